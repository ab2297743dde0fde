import pytest

from mrg.plugins.datasets.cells import number_id, state
from mrg.plugins.datasets.records import BadRecord
from mrg.sdk import State


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        (State.POSITIVE, ["1", "1.0", "1,00", "1.0E+00", "１"]),
        (State.UNCERTAIN, ["-1.0", "−1"]),
        (State.UNMENTIONED, ["", "NA", "NaN"]),
    ],
)
def test_labels_as_other_programs_save_them(expected, cells):
    assert {state(cell) for cell in cells} == {expected}


@pytest.mark.parametrize("cell", ["1.000", "1,003", "5E+07", "Total", ""])
def test_an_id_that_would_match_nothing_is_refused(cell):
    with pytest.raises(BadRecord, match="uid is"):
        number_id({"uid": cell}, "uid")
