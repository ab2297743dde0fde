import pytest

from mrg.explain.finding_changes import finding_changes
from tests.explain.drafts import read


@pytest.mark.parametrize(
    ("prior", "draft", "expected"),
    [
        ("The heart is enlarged.", "Cardiomegaly.", ["kept"]),
        ("The heart size is normal.", "The heart is not enlarged.", []),
        ("A new left pleural effusion.", "The left pleural effusion is unchanged.", ["kept"]),
        ("A left nodule.", "A right nodule.", ["differs"]),
        ("A 5 mm nodule.", "A 2 cm nodule.", ["differs"]),
        ("A left pleural effusion.", "No pleural effusion.", ["gone"]),
        ("A left pleural effusion.", "No right pleural effusion.", ["unmentioned"]),
        ("A left nodule. No pneumothorax.", "A pneumothorax.", ["unmentioned", "new"]),
    ],
)
def test_reports_are_compared_by_findings_and_not_by_wording(prior, draft, expected):
    assert [row["change"] for row in finding_changes(read(prior), read(draft))] == expected


def test_each_row_says_what_both_reports_do():
    (row,) = finding_changes(read("No pneumothorax."), read("A small left pneumothorax."))
    assert (row["prior"], row["draft"]) == ("no pneumothorax", "small left pneumothorax")
