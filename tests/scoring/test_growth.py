"""The work of scoring, counted in calls."""

import cProfile
import pstats
import random
from itertools import product

import numpy as np
import pytest

from mrg.plugins import ngrams
from mrg.scoring import intervals
from mrg.scoring.metric_specs import make_metrics, with_findings
from mrg.scoring.scorer import Scorer
from mrg.sdk import Study

SENTENCES = [
    " ".join(words)
    for words in product(["A small", "A large", "No"], ["nodule", "effusion", "fracture"], ["on the left.", "is seen."])
]


def scoring(count, specs=()):
    generator = random.Random(count)
    texts = [" ".join(generator.sample(SENTENCES, 4)) for _ in range(2 * count + 20)]
    studies = [Study(str(n), str(n // 3), report=text) for n, text in enumerate(texts[count:])]
    metrics = with_findings(make_metrics(specs), None)
    return Scorer(metrics, "default", studies[:count], train=studies[count:]), texts[:count]


def test_calls_grow_no_faster_than_the_studies():
    def calls(count):
        scorer, drafts = scoring(count)
        with cProfile.Profile() as profile:
            scorer.evaluate(drafts)
        return pstats.Stats(profile).total_calls

    calls(10)  # It imports what is needed.
    few, some, many = map(calls, (30, 150, 270))
    assert many - some < 1.1 * (some - few)


def test_the_shuffles_count_no_text_again_and_no_metric_reduces_each_resample(monkeypatch):
    counted = []
    monkeypatch.setattr(ngrams.COUNTS, "_build", lambda texts: counted.append(len(texts)) or ngrams.Counts(texts))
    monkeypatch.setattr(intervals.Reduction, "reduce", None)
    scorer, drafts = scoring(40)
    scorer.evaluate(drafts)
    assert counted == [80, 20, 41]  # The drafts, the search for the constant report, and that report.


@pytest.mark.parametrize("subset", [False, True])
def test_sums_give_the_resamples_that_reducing_each_would(monkeypatch, subset):
    monkeypatch.setattr(intervals, "_PATIENTS_AT_ONCE", 4)
    scorer, drafts = scoring(30, ["bleu", "rouge-l", "cider", "clinical"])
    rows = np.concatenate([scorer.statistics(drafts), scorer.statistics(drafts[::-1])])
    kept = np.arange(30) % 4 > 0 if subset else np.ones(30, bool)
    resampled = scorer.estimate([rows], kept).resampled
    names, patient = np.unique(np.array(scorer.patients)[kept], return_inverse=True)
    generator = np.random.default_rng(0)
    for number in range(3):
        times = np.bincount(generator.integers(len(names), size=len(names)), minlength=len(names))[patient]
        wanted = scorer.reduce(rows[np.tile(kept, 2)].repeat(np.tile(times, 2)))
        assert {key: values[number] for key, values in resampled.items()} == pytest.approx(wanted, abs=1e-12)
