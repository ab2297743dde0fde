"""`Metric.expected`: what a report scores against references that are drawn by weight."""

import random

import numpy as np
import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider

from mrg.sdk import Metric, Study, make_plugin

WEIGHTS = np.array([0.5, 0.25, 0.125, 0.125])


def texts(seed, count):
    """Of few words, so that n-grams repeat within a text and must be clipped."""
    generator = random.Random(seed)
    return [" ".join(generator.choices("abc", k=generator.randint(1, 14))) for _ in range(count)]


def keyed(texts):
    return {number: [text] for number, text in enumerate(texts)}


@pytest.mark.parametrize("seed", range(4))
def test_bleu_equals_pycocoevalcap_on_a_corpus_in_those_shares_and_the_default(seed):
    reports, references, metric = [*texts(seed, 5), ""], texts(seed + 10, 4), make_plugin("metric", "bleu")
    corpus = np.repeat(references, (8 * WEIGHTS).astype(int)).tolist()
    theirs = [Bleu().compute_score(keyed(corpus), keyed([report] * 8), verbose=0)[0] for report in reports]
    for key, column in zip(metric.scores, np.transpose(theirs), strict=True):
        assert metric.expected(key, reports, references, WEIGHTS) == pytest.approx(column, abs=1e-3)
        assert Metric.expected(metric, key, reports, references, WEIGHTS) == pytest.approx(column, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_cider_equals_pycocoevalcap_when_the_training_reports_are_its_corpus(seed):
    reports, train, metric = [*texts(seed, 4), "a b unseen", ""], texts(seed + 10, 9), make_plugin("metric", "cider")
    metric.fit([Study(str(n), str(n), report=text) for n, text in enumerate(train)])
    theirs = np.array([Cider().compute_score(keyed(train), keyed([report] * 9))[1] for report in reports])
    assert theirs.any() and metric.expected("cider", reports, train[:4], WEIGHTS) == pytest.approx(
        theirs[:, :4] @ WEIGHTS
    )


@pytest.mark.parametrize(("name", "key"), [("bleu", "bleu-4"), ("cider", "cider"), ("rouge-l", "rouge-l")])
def test_empty_reports_score_zero(name, key):
    assert make_plugin("metric", name).expected(key, ["", ""], texts(0, 4), WEIGHTS) == pytest.approx([0, 0], abs=1e-6)


def test_the_default_gives_the_weighted_mean_of_a_mean_score():
    reports, references, metric = texts(0, 3), texts(1, 4), make_plugin("metric", "rouge-l")
    pairs = np.array([metric.statistics([report] * 4, references)[:, 0] for report in reports])
    assert metric.expected("rouge-l", reports, references, WEIGHTS) == pytest.approx(pairs @ WEIGHTS)
    uneven = np.array([0.61, 0.3, 0.1, -0.01])  # No number of draws gives these.
    assert Metric.expected(metric, "rouge-l", reports, references, uneven) == pytest.approx(pairs @ uneven)
    assert metric.expected("rouge-l", reports, references[:1], np.ones(1)) == pytest.approx(pairs[:, 0])


def test_the_default_pools_the_counts_of_a_clinical_score():
    metric = make_plugin("metric", {"use": "clinical", "labeler": "chexpert"})
    metric.fit([])
    key = next(key for key in metric.scores if "micro-f1" in key)
    effusion, both = "There is a pleural effusion.", "There is a pleural effusion. There is a pneumothorax."
    found = metric.expected(key, [effusion, both, "There is edema."], [effusion, both], np.array([0.75, 0.25]))
    assert found == pytest.approx([2 * 4 / (4 + 5), 2 * 5 / (8 + 5), 0])
