import json

import numpy as np
import pytest

from mrg.core.generation.confidence import Confidence, evidence_for, withheld_below
from mrg.core.generation.draft import Draft
from mrg.core.generation.expectation import TextMatrix
from mrg.core.generation.findings import Findings

FINDINGS = Findings(["nodule", "fall"], [0.5, 0.3], 10)


def report(nodule, fall):
    return ("There is a nodule." if nodule else "The lungs are clear.") + " This follows a fall." * bool(fall)


def studies(count, seed):
    """A model that sees nodules, more or less clearly, and guesses at falls: its drafts, beliefs and references."""
    random = np.random.default_rng(seed)
    texts = [report(nodule, fall) for nodule in (0, 1) for fall in (0, 1)]
    matrix = TextMatrix(texts, FINDINGS.stated(texts))
    for nodule, fall in zip(random.beta(0.4, 0.4, count), random.uniform(0, 0.7, count), strict=True):
        expected = matrix.expectation(np.outer([1 - nodule, nodule], [1 - fall, fall]).ravel())
        yield report(nodule > 0.5, fall > 0.5), expected, report(random.random() < nodule, random.random() < 0.3)


@pytest.fixture(scope="module")
def confidence():
    val = list(studies(400, seed=0))
    fitted = Confidence.fit(FINDINGS, [evidence_for(*each[:2]) for each in val], [each[2] for each in val])
    return Confidence(FINDINGS, json.loads(json.dumps(fitted.state)))


@pytest.fixture(scope="module")
def rated(confidence):
    return [
        (confidence.rate(Draft(study_id="s", report=text, priors=[]), expected), reference)
        for text, expected, reference in studies(600, seed=1)
    ]


def assert_calibrated(probabilities, outcomes):
    order = np.argsort(probabilities)
    thirds = [
        (np.mean(np.take(probabilities, rows)), np.mean(np.take(outcomes, rows))) for rows in np.array_split(order, 3)
    ]
    assert all(abs(said - found) < 0.1 for said, found in thirds)
    assert thirds[-1][1] > thirds[0][1] + 0.25


def test_a_drafts_confidence_is_how_often_such_drafts_are_right_on_new_studies(rated):
    assert_calibrated([draft.confidence for draft, _ in rated], [draft.report == text for draft, text in rated])


def test_so_is_a_sentences(rated):
    pairs = [(each, reference) for draft, reference in rated for each in draft.sentences]
    assert_calibrated([each.confidence for each, _ in pairs], [each.text in reference for each, reference in pairs])


def test_what_the_model_guesses_is_named_and_its_sentences_are_marked(confidence, rated):
    assert confidence.unknowable == ["fall"]
    for draft, _ in rated:
        assert "".join(each.text for each in draft.sentences) == draft.report
        assert [each.unknowable for each in draft.sentences] == [[], ["fall"]][: len(draft.sentences)]
        assert ("unknowable" in draft.warnings) == ("fall" in draft.report)


def test_a_withheld_draft_keeps_nothing_of_its_text(rated):
    draft = next(draft for draft, _ in rated if "fall" in draft.report)
    assert withheld_below(draft, draft.confidence) is draft
    withheld = withheld_below(draft, draft.confidence + 0.01).as_json()
    assert withheld["withheld"] and withheld["report"] == "" and list(withheld["warnings"]) == ["low-confidence"]
    assert "fall" not in json.dumps(withheld) and withheld["confidence"] == draft.confidence
