import csv
import json
import shutil

import pytest

from mrg.core.io.tables import read_table
from tests.support import write_rows


@pytest.fixture
def out(compared, tmp_path):
    return shutil.copytree(compared.out, tmp_path / "out")


@pytest.fixture
def sheet(compared, out):
    return out / compared.results["rating_sheet"]


def rows_of(sheet):
    return [row for _, row in read_table(sheet)]


def test_the_sheet_is_blind_and_shuffled(sheet):
    text, rows = sheet.read_text("utf-8"), rows_of(sheet)
    assert len(rows) == 96 and "oracle" not in text and "lazy" not in text
    assert list(sheet.parent.iterdir()) == [sheet]
    assert {number % 3 for number, row in enumerate(rows) if row["draft"] == row["reference"]} == {0, 1, 2}
    assert not any(cell.startswith("=") for row in csv.reader(text.splitlines()) for cell in row)


def test_ratings_go_to_the_systems_that_wrote_the_drafts(compare, out, sheet):
    marks = iter(["7", "8,5", "9.0", "10", "3", *[""] * 27])
    rows = [
        row | {"rating": next(marks) if row["draft"] == row["reference"] else "2" if "Film" in row["draft"] else ""}
        for row in rows_of(sheet)
    ]
    result = compare("--ratings", write_rows(sheet, rows[::-1]), "--out", out, "--json")
    summary = json.loads(result.stdout)
    oracle, lazy, unrated = summary["systems"]
    figures = {"mean": 7.5, "min": 3, "max": 10, "median": 8.5, "q1": 7, "q3": 9}
    assert oracle == {"name": "oracle", "rated": 5, "unrated": 27, **figures}
    assert (lazy["mean"], lazy["rated"], unrated["mean"], summary["same_studies"]) == (2, 32, None, False)
    assert "SYNTHETIC" in (out / "rating-summary.tex").read_text()


def test_a_filled_in_sheet_outlives_later_comparisons(compared, compare, out, sheet):
    filled = write_rows(sheet, [row | {"rating": "6"} for row in rows_of(sheet)]).read_bytes()
    for files in (compared.files.values(), [compared.files["lazy"]]):
        assert compare(*files, "--data", compared.data, "--out", out, "--metric=rouge-l", "--overwrite").exit_code == 0
    assert sheet.read_bytes() == filled and len(list(sheet.parent.iterdir())) == 2
    assert compare("--ratings", sheet, "--out", out).stdout.count("6.000") == 3
    (out / "rating-summary.md").write_text("Mine.")
    assert "--overwrite" in compare("--ratings", sheet, "--out", out).stderr
    assert (out / "rating-summary.md").read_text() == "Mine."
    assert compare("--ratings", sheet, "--out", out, "--overwrite").exit_code == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rating": "11"}, "row 2: the rating is '11'"),
        ({"rating": "-1"}, "row 2: the rating is '-1'"),
        ({"rating": "good"}, "row 2: the rating is 'good'"),
        ({"rating": ""}, "has no ratings yet"),
        ({"rating": "5", "item": "7"}, "row 2: the item is '7'"),
        ({"rating": "5", "item": "s00000000-1"}, "different sheets"),
    ],
)
def test_a_faulty_sheet_is_refused(compare, out, sheet, change, message):
    first, *rest = rows_of(sheet)
    result = compare("--ratings", write_rows(sheet, [first | change, *rest]), "--out", out)
    assert result.exit_code == 1 and message in result.stderr
