import pytest

from mrg import MrgError
from mrg.core.data.settings import DataSettings
from mrg.core.registry.events import Events
from mrg.scoring.report_data import load_reports
from mrg.scoring.scorer import Scorer
from mrg.scoring.subgroups import read_groupings, score_subgroups
from mrg.sdk import make_plugin


def grouped(cells, asked="x", reports=None):
    rows = [{"study_id": f"s{n}", "report": reports[n] if reports else "Clear.", "X": c} for n, c in enumerate(cells)]
    data = load_reports(rows, DataSettings(), Events())
    return read_groupings([asked], rows, data, DataSettings(), data.studies)[0], data.studies


@pytest.mark.parametrize(
    ("cells", "asked", "sizes"),
    [
        (["F", "f", "F", "M", "", "n/a"], "x", {"F": 3, "M": 1, "(missing)": 2}),
        (["1", "1.0", "10", "2"], "x", {"1": 2, "2": 1, "10": 1}),
        (["039Y", "40", "59,5", "60"], "X:60,40", {"under 40": 1, "40 to under 60": 2, "60 and over": 1}),
        (["−1,5", "１２", "1.250", "1 250,5"], "x:0, 1000", {"under 0": 1, "0 to under 1000": 1, "1000 and over": 2}),
        (["PA", "PA", "pa.", "ＰＡ", "é", "é", "e\u0301"], "x", {"PA": 4, "é": 3}),
        (["true", "TRUE", "true", "false"], "x", {"true": 3, "false": 1}),
        (list(map(str, range(12))), "x", {"under 3": 3, "3 to under 6": 3, "6 to under 9": 3, "9 and over": 3}),
    ],
)
def test_cells_as_people_type_them_fall_into_the_right_groups(cells, asked, sizes):
    assert {name: kept.sum() for name, kept in grouped(cells, asked)[0].groups.items()} == sizes


def test_a_column_of_too_many_values_is_refused():
    with pytest.raises(MrgError, match="51 values"):
        grouped([f"v{n}" for n in range(51)])


@pytest.mark.parametrize(("cells", "asked"), [([*map(str, range(60)), ">89"], "x"), (["55%"], "x:40")])
def test_the_cell_that_keeps_a_column_from_bands_is_named(cells, asked):
    with pytest.raises(MrgError, match=f"bands need numbers.*'{cells[-1]}'"):
        grouped(cells, asked)


def test_a_comma_that_may_mark_thousands_is_refused():
    with pytest.raises(MrgError, match="'1,200' may mark thousands"):
        grouped(["900", "1,200"], "x:1000")


def test_a_subgroup_s_own_style_earns_nothing_over_its_shuffled_drafts():
    reports = ["The heart is of normal size."] * 12 + ["No focal lesion in the liver."] * 12 + ["Alone."]
    grouping, studies = grouped(["a"] * 12 + ["b"] * 12 + ["c"], reports=reports)
    scorer = Scorer([make_plugin("metric", "bleu")], "default", studies)
    first, _, lone = score_subgroups(scorer, reports, scorer.statistics(reports), grouping)
    assert first["controls"]["shuffled"]["bleu-4"]["value"] == pytest.approx(1)
    assert (lone["studies"], lone["scores"]) == (1, None)
