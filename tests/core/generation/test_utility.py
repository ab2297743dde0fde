import sys
from types import SimpleNamespace

import numpy as np
import pytest

from mrg import MrgError
from mrg.core.evaluation.protocol import prepare
from mrg.core.generation.utility import Utility, sample_reports
from mrg.sdk import Metric, Scale, make_plugin


class Gap(Metric):
    """The difference in characters, undefined for an empty report."""

    def __init__(self, raw=True):
        self.scores, self.raw, self.fits = {"gap": Scale(high=99, higher_is_better=False)}, raw, []

    def fit(self, train):
        self.fits.append([study.report for study in train])

    def statistics(self, reports, references):
        return np.array([[abs(len(a) - len(b)) if a else np.nan] for a, b in zip(reports, references, strict=True)])


def part(metric):
    return SimpleNamespace(make=lambda: metric)


def test_scores_are_weighed_and_added_with_lower_is_better_reversed():
    judge = Utility([part(make_plugin("metric", "rouge-l")), part(Gap())], [])
    mix = {"rouge-l": 2, "gap": 0.1}
    assert judge.expected(mix, ["A b", "c", ""], ["a b", "c"], [3, 1]) == pytest.approx([1.5 - 0.05, 0.5 - 0.15, 0])
    assert judge.score(mix, ["A b", "c"], ["a b", "dd"]) == pytest.approx(1 - 0.05)


@pytest.mark.parametrize("raw", [True, False])
def test_a_metric_is_fitted_once_when_needed_and_gets_the_texts_in_its_form(raw):
    metric, text = Gap(raw), "The  Heart:  normal."
    judge, form = Utility([part(metric)], [text]), text if raw else prepare(text)
    assert not metric.fits
    assert judge.score({"gap": 1}, [text], ["a"]) == judge.expected({"gap": 1}, [text], ["a"], [1]) == 1 - len(form)
    assert metric.fits == [[form]]


def test_a_broken_metric_matters_only_when_its_score_is_needed():
    def broken():
        raise MrgError("absent")

    judge = Utility([SimpleNamespace(make=broken), part(Gap())], [])
    assert judge.score({"gap": 1}, ["a"], ["abc"]) == -2
    with pytest.raises(MrgError, match="needs the score 'cider'"):
        judge.score({"cider": 1}, ["a"], ["a"])


def test_a_large_corpus_is_sampled_repeatably():
    reports = list(map(str, range(12_000)))
    assert len(set(sample_reports(reports))) == 10_000 and sample_reports(reports) == sample_reports(reports)
    assert sorted(sample_reports(["b", "a"])) == ["a", "b"]


def test_no_draft_is_kept_even_if_it_is_also_a_reference():
    utility = Utility([part(make_plugin("metric", name)) for name in ("bleu", "cider", "rouge-l")], ["a b", "c"])
    draft = " ".join(["a", "private", "draft"])
    held = sys.getrefcount(draft)
    assert utility.expected({"bleu-4": 1, "cider": 1, "rouge-l": 1}, [draft], [draft, "a b"], [1, 1]) > 0
    assert sys.getrefcount(draft) == held
