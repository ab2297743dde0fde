from pathlib import Path

import pytest

from mrg.core.contracts.study import Study
from mrg.core.data.validators import check_views
from mrg.core.data.views import arrange, view_name


def test_view_names():
    expected = {
        **dict.fromkeys(["PA", "AP", "AP Supine", "ap_semi_erect", " Frontal "], "frontal"),
        **dict.fromkeys(["L", "LL", "LATERAL", "Left lateral"], "lateral"),
        **dict.fromkeys(["", "NaN", "unknown"], ""),
        **dict.fromkeys(["PA.", "ＰＡ", "P.A.", "P-A", "(PA)", "AP, erect", "postero-anterior", "正位。"], "frontal"),
        **dict.fromkeys(["Lat.", "ＬＬ", "lateral (left)"], "lateral"),
        "Oblique.": "oblique",
        "PA/LAT": "pa/lat",
        "Left": "left",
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
        (("lateral", "erect"), ["frontal", "lateral"], "ba"),
        (("supine", "erect"), ["Erect", "supine"], "ba"),
        (("left",), ["frontal"], "-"),
        ((), ["frontal", "lateral"], "a-"),
    ],
)
def test_arrange(has, wanted, expected):
    study = Study("1", "1", tuple(map(Path, "abcd"[: len(has) or 1])), has)
    assert "".join(str(image or "-") for image in arrange(study, wanted)) == expected


def test_a_misspelt_view_is_a_warning_and_another_view_is_not():
    (problem,) = check_views([Study("1", "1", views=("frontal", "latreal", "oblique", "lateral decubitus"))])
    assert "'latreal'" in problem.message and "meant to be lateral" in problem.message and not problem.error
