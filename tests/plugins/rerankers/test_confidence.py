import json

import numpy as np
import pytest

from mrg.plugins.rerankers.confidence import Confidence, evidence_for
from mrg.plugins.rerankers.pseudo_references import TextMatrix, WeightedTexts, expectation
from tests.plugins.rerankers.contexts import context_of

CONTEXT = context_of(["Normal."], topics=["nodule", "fall"])


def report(nodule, fall):
    return ("There is a nodule." if nodule else "The lungs are clear.") + " This follows a fall." * bool(fall)


def studies(count, seed):
    """A model that sees nodules, more or less clearly, and guesses at falls: its evidence and the references."""
    random = np.random.default_rng(seed)
    texts = [report(nodule, fall) for nodule in (0, 1) for fall in (0, 1)]
    matrix = TextMatrix(texts, CONTEXT)
    for nodule, fall in zip(random.beta(0.4, 0.4, count), random.uniform(0, 0.7, count), strict=True):
        expected = expectation([(WeightedTexts(matrix, np.outer([1 - nodule, nodule], [1 - fall, fall]).ravel()), 1)])
        evidence = evidence_for(report(nodule > 0.5, fall > 0.5), expected, CONTEXT)
        yield evidence, report(random.random() < nodule, random.random() < 0.3)


@pytest.fixture(scope="module")
def confidence():
    state = Confidence.fit(CONTEXT, *zip(*studies(400, seed=0), strict=True))
    return Confidence(CONTEXT, json.loads(json.dumps(state)))


@pytest.fixture(scope="module")
def rated(confidence):
    return [(confidence.rate(evidence), evidence.report, reference) for evidence, reference in studies(600, seed=1)]


def assert_calibrated(probabilities, outcomes):
    order = np.argsort(probabilities)
    thirds = [
        (np.mean(np.take(probabilities, rows)), np.mean(np.take(outcomes, rows))) for rows in np.array_split(order, 3)
    ]
    assert all(abs(said - found) < 0.1 for said, found in thirds)
    assert thirds[-1][1] > thirds[0][1] + 0.25


def test_a_drafts_confidence_is_how_often_such_drafts_are_right_on_new_studies(rated):
    assert_calibrated([rating.confidence for rating, *_ in rated], [draft == text for _, draft, text in rated])


def test_so_is_a_sentences(rated):
    pairs = [(each, reference) for rating, _, reference in rated for each in rating.sentences]
    assert_calibrated([each.confidence for each, _ in pairs], [each.text in reference for each, reference in pairs])


def test_what_the_model_guesses_is_named_and_its_sentences_are_marked(confidence, rated):
    assert confidence.at_chance == ["fall"]
    for rating, draft, _ in rated:
        assert "".join(each.text for each in rating.sentences) == draft
        assert [each.unknowable for each in rating.sentences] == [[], ["fall"]][: len(rating.sentences)]
        assert rating.at_chance == ["fall"] * ("fall" in draft)
