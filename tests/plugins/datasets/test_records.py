import pytest

from mrg.plugins.datasets.records import BadRecord, label_state, number_id, record_split
from mrg.sdk import State, normalise_cell


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        (State.POSITIVE, ["1", "1.0", "1,00", "1.0E+00", "１", "+1", "TRUE", "positive"]),
        (State.UNCERTAIN, ["-1.0", "−1", "–1"]),
        (State.UNMENTIONED, ["", "NA", "NaN", "None", "<NA>", "\\N", "-"]),
        (State.NEGATIVE, ["0", "0.0", "no"]),
    ],
)
def test_labels_as_other_programs_save_them(expected, cells):
    assert {label_state(cell) for cell in cells} == {expected}


@pytest.mark.parametrize("cell", ["1.000", "1,003", "5E+07", "Total", ""])
def test_an_id_that_would_match_nothing_is_refused(cell):
    with pytest.raises(BadRecord, match="uid is"):
        number_id({"uid": cell}, "uid")


def test_splits_are_spelt_as_in_a_manifest():
    assert [record_split(cell) for cell in (" Dev ", "validate", "ｔｅｓｔ", "NA")] == ["val", "val", "test", None]
    with pytest.raises(BadRecord, match="'holdout' is not train, val or test"):
        record_split("holdout")


def test_only_whole_numbers_and_blanks_are_normalised():
    cells = ["7.0", "７", "–3,00", "1.000", "2.5", "<NA>", "NaT", "PA"]
    assert [normalise_cell(cell) for cell in cells] == ["7", "7", "-3", "1.000", "2.5", "", "", "PA"]
