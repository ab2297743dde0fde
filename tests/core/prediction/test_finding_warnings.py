from dataclasses import asdict

import pytest

from mrg.core.findings.contradictions import contradictions
from mrg.core.prediction.finding_warnings import finding_warnings, plan_warning
from mrg.sdk import RatedFinding, Sentence
from tests.support import findings_of


def rated(text, **rating):
    return [RatedFinding(**asdict(finding), **rating) for finding in findings_of(text)]


@pytest.mark.parametrize("text", ["The heart size is normal.", "The heart is not enlarged.", "No cardiomegaly."])
def test_a_warning_follows_the_finding_in_any_wording(text):
    assert finding_warnings(rated(text, probability=0.2), [], []) == {
        "unlikely": "More likely wrong than right: no cardiomegaly."
    }
    assert finding_warnings(rated(text, probability=0.8), [], []) == {}


def test_a_finding_at_chance_is_warned_of_only_where_it_is_stated():
    assert "hiatal hernia" in finding_warnings(rated("Hiatal hernia.", at_chance=True), [], [])["unknowable"]
    assert finding_warnings(rated("No hiatal hernia.", at_chance=True), [], []) == {}


def test_a_mined_phrase_is_called_wording():
    sentence = Sentence(text="This follows a fall.", confidence=0.6, unknowable=["wording: a fall"])
    assert 'the wording "a fall"' in finding_warnings([], [sentence], [])["unknowable"]


def test_a_contradiction_names_both_sides():
    pairs = contradictions(findings_of("The heart is not enlarged. Cardiomegaly."))
    assert finding_warnings([], [], pairs) == {
        "contradiction": "The draft contradicts itself: no cardiomegaly against cardiomegaly."
    }


def test_a_departure_from_the_plan_is_warned_of_by_finding():
    plan = {"nodule": True, "nodule: left": True, "hernia": False, "smoker": True}
    assert plan_warning(plan, {"nodule": True, "nodule: left": False, "hernia": False}) == {}
    assert plan_warning(plan, {"nodule": False, "nodule: left": False, "hernia": True}) == {
        "plan": "Expected, and not in the draft: nodule. In the draft, and not expected: hernia."
    }
