from pathlib import Path

import pytest

from mrg.core.contracts.study import Study
from mrg.core.data.validators import check_views
from mrg.core.data.views import arrange, side_warning, view_name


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
        **dict.fromkeys(["AP_horizontal", "POSTEROANTERIOR", "AP port", "Thorax p.a.", "AP/PA", "后前位"], "frontal"),
        **dict.fromkeys(["XTABLE LATERAL", "cross-table lateral", "RL", "R LAT", "L Lat", "左侧位"], "lateral"),
        **dict.fromkeys(["UNK", "GENERICA"], ""),
        **dict.fromkeys(["LAO", "left anterior oblique"], "lao"),
        **dict.fromkeys(["LCC", "L CC", "l-cc", "CC_L", "Left cranio-caudal", "CC (left breast)", "左CC"], "left cc"),
        **dict.fromkeys(["RMLO", "RT MLO", "MLO right", "right medio-lateral oblique"], "right mlo"),
        **dict.fromkeys(["LLM", "left latero-medial"], "left lm"),
        "LMLO": "left mlo",
        "LMO": "lmo",
        "LML": "left ml",
        "RCCID": "right cc displaced",
        "L CC mag spot": "left cc spot magnified",
        "Left side AP": "left-side frontal",
        "AP LLD": "ap lld",
        "COSTAL": "costal",
    }
    assert [view_name(name) for name in expected.values()] == list(expected.values())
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
        (("right cc", "left cc"), ["LCC", "LMLO", "RCC"], "b-a"),
        (("left cc", "right cc", "right mlo"), ["cc", "mlo"], "bc"),
        (("right cc", "left cc"), ["cc", "cc"], "ba"),
        (("left cc spot", "left cc", "right cc spot"), ["LCC", "RCC"], "bc"),
        (("right-side", "cc"), ["LCC", "RCC"], "-a"),
        (("right-side frontal", "left-side lateral", "right-side lateral"), ["frontal", "lateral"], "ac"),
    ],
)
def test_arrange(has, wanted, expected):
    study = Study("1", "1", tuple(map(Path, "abcd"[: len(has) or 1])), has)
    assert "".join(str(image or "-") for image in arrange(study, wanted)) == expected


@pytest.mark.parametrize(
    ("has", "wanted", "expected"),
    [
        (("left cc", "right cc"), ["cc"], "Only the left side was read"),
        (("", ""), ["LCC", "RCC"], "in the order given"),
        (("left cc", "right cc"), ["LCC", "RCC"], ""),
        (("right cc", "right mlo"), ["cc"], ""),
    ],
)
def test_a_side_that_is_unread_or_taken_on_trust_is_a_warning(has, wanted, expected):
    warning = side_warning(Study("1", "1", (Path("a"), Path("b")), has), wanted) or ""
    assert expected in warning and bool(warning) == bool(expected)


def test_a_misspelt_view_is_a_warning_and_another_view_is_not():
    (problem,) = check_views([Study("1", "1", views=("frontal", "latreal", "oblique", "lateral decubitus"))])
    assert "'latreal'" in problem.message and "meant to be lateral" in problem.message and not problem.error
