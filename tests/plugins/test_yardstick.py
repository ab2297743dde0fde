"""Only the training split is used here, so that changes to the lexicon are not fitted to held-out reports."""

from collections import Counter

import pytest

from benchmarks.yardstick import TOPICS, against_translation, against_yardstick, compare
from mrg.core.registry.options import make


def test_each_difference_is_counted_under_its_reason():
    reports = ["左乳见结节。", "左乳未见结节。", "左乳结节切除术后。", "临床诊断：左乳结节。"]
    row = compare(reports, make("extractor", "lexicon").extract(reports), ["结节"], TOPICS["breast"]["nodule"])
    assert row == (3, 1, Counter({"- a nodule that was removed": 1, "- unexplained": 1}))


@pytest.mark.parametrize(("organ", "topic", "published"), [("breast", "nodule", 1133), ("liver", "stone", 170)])
def test_differences_from_the_yardstick_are_explained(real_data, organ, topic, published):
    rows = against_yardstick(real_data / "ultrasound" / organ, "train")
    assert rows[topic].yardstick == published
    for name, row in rows.items():
        assert row.differences["+ unexplained"] + row.differences["- unexplained"] <= 0.01 * row.yardstick, name


def test_a_report_and_its_translation_agree(real_data):
    counts, sides = against_translation(real_data / "cov-ctr", "train")
    total = sum(counts.values(), Counter())
    assert 2 * total["both"] / (total["both"] + total.total()) >= 0.85
    assert sum(sides) >= 0.95 * len(sides)
