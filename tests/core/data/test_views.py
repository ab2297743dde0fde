from pathlib import Path

import pytest

from mrg.core.contracts.study import Study
from mrg.core.data.views import arrange, view_name


def test_view_names():
    expected = {
        **dict.fromkeys(["PA", "AP", "AP Supine", "ap_semi_erect", " Frontal "], "frontal"),
        **dict.fromkeys(["L", "LL", "LATERAL", "Left lateral"], "lateral"),
        **dict.fromkeys(["", "NaN", "unknown"], ""),
        "AP  Axial": "ap axial",
    }
    assert {text: view_name(text) for text in expected} == expected


@pytest.mark.parametrize(
    ("has", "wanted", "expected"),
    [
        (("oblique", "lateral", "", "frontal"), "all", "dbac"),
        (("lateral", "frontal", "frontal"), ["frontal", "lateral"], "ba"),
        (("lateral",), ["PA", "lateral"], "-a"),
        (("", "frontal"), ["frontal", "lateral"], "ba"),
        ((), ["frontal", "lateral"], "a-"),
    ],
)
def test_arrange(has, wanted, expected):
    study = Study("1", "1", tuple(map(Path, "abcd"[: len(has) or 1])), has)
    assert "".join(str(image or "-") for image in arrange(study, wanted)) == expected
