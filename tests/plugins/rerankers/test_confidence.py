import json

import numpy as np
import pytest

from mrg.plugins.rerankers.confidence import Confidence, evidence_for
from mrg.plugins.rerankers.finding_probabilities import omitted
from mrg.plugins.rerankers.pseudo_references import TextMatrix, WeightedTexts, expectation
from mrg.sdk import compare_findings, is_supported
from tests.plugins.rerankers.contexts import context_of

CONTEXT = context_of(["Normal."], topics=["fracture", "nodule", "nodule: left", "nodule: right"])
NODULES = ["No nodule is seen.", "There is a left nodule.", "There is a right nodule."]
ADVICE = " A visit is advised."


def report(nodule, fracture):
    return NODULES[nodule] + " There is a fracture." * bool(fracture)


def studies(count, seed):
    """A model that sees nodules and their sides more or less clearly, guesses at fractures, and invents advice."""
    random = np.random.default_rng(seed)
    matrix = TextMatrix([report(nodule, fracture) for nodule in range(3) for fracture in (0, 1)], CONTEXT)
    for nodule, fracture in zip(random.dirichlet([0.5] * 3, count), random.uniform(0, 0.7, count), strict=True):
        expected = expectation([(WeightedTexts(matrix, np.outer(nodule, [1 - fracture, fracture]).ravel()), 1)])
        evidence = evidence_for(report(nodule.argmax(), fracture > 0.5) + ADVICE, expected, {}, CONTEXT)
        yield evidence, report(random.choice(3, p=nodule), random.random() < 0.2)


@pytest.fixture(scope="module")
def confidence():
    state = Confidence.fit(CONTEXT, *zip(*studies(1200, seed=0), strict=True))
    return Confidence(CONTEXT, json.loads(json.dumps(state)))


@pytest.fixture(scope="module")
def rated(confidence):
    """New studies' ratings, each with the reference's findings."""
    return [(confidence.rate(each), CONTEXT.findings.extract([text])[0]) for each, text in studies(1800, seed=1)]


def assert_calibrated(pairs, spread):
    thirds = [rows.mean(0) for rows in np.array_split(np.array(sorted(pairs, key=lambda pair: pair[0])), 3)]
    assert all(abs(said - found) < 0.1 for said, found in thirds)
    assert thirds[-1][1] > thirds[0][1] + spread


def test_a_drafts_confidence_is_how_often_such_drafts_have_no_error(rated):
    right = [not any(each.errors for each in compare_findings(rating.findings, true)) for rating, true in rated]
    assert_calibrated([(rating.confidence, each) for (rating, _), each in zip(rated, right, strict=True)], 0.25)


@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_findings_probability_is_how_often_it_is_right_with_its_side(rated, state):
    nodules = [(rating.findings[0], true) for rating, true in rated if rating.findings[0].state == state]
    assert_calibrated([(nodule.probability, is_supported(nodule, true)) for nodule, true in nodules], 0.2)


def test_a_sentence_follows_its_finding_and_else_its_wording(rated):
    for rating, _ in rated:
        assert [each.confidence for each in rating.sentences[:-1]] == [each.probability for each in rating.findings]
        assert rating.sentences[-1].text == ADVICE and rating.sentences[-1].confidence < 0.05


def test_what_the_model_guesses_is_named_and_marked(confidence, rated):
    assert confidence.at_chance == ["fracture"]
    for rating, _ in rated:
        assert [finding.at_chance for finding in rating.findings] == [False, True][: len(rating.findings)]
        assert [each.unknowable for each in rating.sentences[:-1]] == [[], ["fracture"]][: len(rating.findings)]


def test_a_likely_finding_that_is_left_out_is_offered_with_its_probability(rated):
    offered = [(each, rating.findings[0], true) for rating, true in rated for each in rating.omitted]
    nodules = [(each, drafted, true) for each, drafted, true in offered if each.name == "nodule"]
    assert {(drafted.side, each.side) for each, drafted, _ in nodules} == {
        (None, None),
        ("left", "right"),
        ("right", "left"),
    }
    said, found = np.mean([(each.probability, is_supported(each, true)) for each, _, true in nodules], 0)
    assert said == pytest.approx(found, abs=0.1)


def test_a_common_finding_at_chance_is_not_offered():
    assert [each.name for each in omitted([], {"fracture": 0.6, "nodule": 0.4}, ["fracture"])] == ["nodule"]


def test_a_draft_is_no_surer_than_any_of_its_findings(rated):
    assert all(rating.confidence <= each.probability for rating, _ in rated for each in rating.findings)
