import pytest
from mrg.sdk import conformance_cases

from mrg_pinned_metric.plugin import PinnedMetric


@pytest.mark.parametrize("case", conformance_cases("metric", "pinned-metric"), ids=str)
def test_conforms(case):
    case()


def test_short_words_can_be_left_out():
    metric = PinnedMetric(min_length=3)
    statistics = metric.statistics(["A small nodule"], ["A large nodule"])
    assert metric.reduce(statistics) == {"pinned-metric": 0.5}
