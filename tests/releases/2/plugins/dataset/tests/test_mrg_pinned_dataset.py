from pathlib import Path

import pytest
from mrg.sdk import conformance_cases

from mrg_pinned_dataset.plugin import PinnedDataset

SAMPLE = Path(__file__).parents[1] / "sample"


@pytest.mark.parametrize("case", conformance_cases("dataset", "pinned-dataset", data=SAMPLE), ids=str)
def test_conforms(case):
    case()


def test_a_bad_date_is_reported_and_the_rest_is_read(tmp_path):
    for day in ("2020-02-29", "2020-02-30"):
        (tmp_path / "patients" / "007" / day).mkdir(parents=True)
    data = PinnedDataset().read(tmp_path)
    assert [study.id for study in data.studies] == ["007-2020-02-29"]
    assert [problem.study for problem in data.problems] == ["007-2020-02-30"]
