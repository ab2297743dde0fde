from dataclasses import replace

import numpy as np
import pytest

from mrg.core.registry.options import make
from mrg.scoring import intervals
from mrg.scoring.metric_specs import make_metrics
from mrg.scoring.scorer import Scorer
from mrg.sdk import Metric, MrgError, Scale, Study

TEXTS = [f"A nodule of {size} mm." for size in range(40)]
STUDIES = [Study(str(i), str(i), report=text, findings=text) for i, text in enumerate(TEXTS)]


class Wrong(Metric):
    def __init__(self):
        self.scores = {"wrong": Scale(higher_is_better=False)}

    def statistics(self, reports, references):
        return (np.array(reports) != np.array(references))[:, None]


def test_the_identity_follows_the_references_and_not_their_order():
    def identity(studies=STUDIES, protocol="default", **options):
        return Scorer([], protocol, studies, **options).identity

    assert identity() == identity(STUDIES[::-1], "default-v1", target="findings")
    for other in (STUDIES[1:], [replace(STUDIES[0], report="Other."), *STUDIES[1:]]):
        assert identity(other)["fingerprint"] != identity()["fingerprint"]
    assert identity(protocol="r2gen", train=STUDIES) != identity(protocol="r2gen", train=STUDIES[:1])


def test_any_rows_reduce_as_those_studies_would_alone():
    whole, part = (Scorer(make_metrics(["bleu", "chrf"]), "default", studies) for studies in (STUDIES, STUDIES[:5]))
    drafts = [TEXTS[3]] * 40
    assert whole.reduce(whole.statistics(drafts)[:5]) == part.reduce(part.statistics(drafts[:5]))


def test_a_good_system_gets_no_warning_even_if_lower_is_better():
    result = Scorer([Wrong()], "default", STUDIES, train=STUDIES[:1]).evaluate(TEXTS)
    assert result["warnings"] == []
    assert result["scales"] == {"wrong": {"low": 0, "high": 1, "higher_is_better": False}}


def test_one_report_for_all_is_called_what_it_is():
    warnings = Scorer([Wrong()], "default", STUDIES, train=STUDIES[:1]).evaluate([TEXTS[0]] * 40)["warnings"]
    for words in ("collapsed to 1 distinct report for 40", "beat one constant report on wrong", "beat its own drafts"):
        assert sum(words in warning for warning in warnings) == 1


def test_a_lead_within_chance_does_not_beat_a_control():
    result = Scorer([Wrong()], "default", STUDIES, train=STUDIES[:1]).evaluate(TEXTS[:2] + TEXTS[3:] + [""])
    assert result["scores"]["wrong"]["value"] < result["controls"]["constant"]["wrong"]["value"]
    assert "constant report on wrong (0.950 against 0.975)" in " ".join(result["warnings"])
    assert "1 of 40 drafts have no words" in " ".join(result["warnings"])


def test_what_cannot_be_computed_is_said_to_be_unavailable():
    result = Scorer(make_metrics(["diversity"]), "default", STUDIES[:1]).evaluate(TEXTS[:1])
    assert result["controls"] == {"constant": None, "shuffled": None} and list(result["scores"]) == ["distinct-share"]
    for words in ("constant report is unavailable", "shuffled control is unavailable", "copied-share", "1 patient,"):
        assert words in " ".join(result["warnings"])


def test_accents_match_however_they_are_encoded():
    scorer = Scorer([Wrong()], "as-is", [Study("1", "1", report="Opacit\u00e9")])
    assert scorer.reduce(scorer.statistics(["Opacite\u0301"])) == {"wrong": 0}


def test_two_metrics_may_not_share_a_key():
    with pytest.raises(MrgError, match="Two metrics give the score 'wrong'"):
        Scorer([Wrong(), Wrong()], "default", STUDIES)


def test_intervals_cover_the_true_score_of_patients_with_several_studies(monkeypatch):
    """Test sets of 80 patients are drawn from a population whose corpus BLEU is known."""
    monkeypatch.setattr(intervals, "RESAMPLES", 200)
    random, (bleu,) = np.random.default_rng(0), make_metrics(["bleu"])
    words = np.array(list("abcdefghijklmnopqrst"))

    def visits(skill):
        drafts = [" ".join(np.where(random.random(20) < skill, words, "x")) for _ in range(random.integers(1, 5))]
        return bleu.statistics(drafts, [" ".join(words)] * len(drafts))

    population = [visits(skill) for skill in random.uniform(0.3, 1, 1000)]
    truth, covered = bleu.reduce(np.concatenate(population))["bleu-4"], []
    for _ in range(250):
        drawn = [population[number] for number in random.integers(len(population), size=80)]
        patients = [str(patient) for patient, rows in enumerate(drawn) for _ in rows]
        score = intervals.with_intervals(bleu.reduce, np.concatenate(drawn), patients)["bleu-4"]
        covered.append(score["low"] <= truth <= score["high"])
    assert np.mean(covered) == pytest.approx(0.95, abs=0.04)


METRICS = [make("metric", name) for name in ("bleu", "rouge-l", "cider")]


REFERENCES = ["the heart is normal and the lungs are clear", "there is a small left effusion", "no acute disease seen"]


def test_a_perfect_system_beats_both_controls():
    studies = [Study(str(i), str(i), report=text) for i, text in enumerate(REFERENCES)]
    result = Scorer(METRICS, "default", studies, train=studies[:1]).evaluate(REFERENCES)
    assert result["scores"]["rouge-l"] == pytest.approx({"value": 1, "low": 1, "high": 1})
    assert result["controls"]["shuffled"]["rouge-l"]["value"] < result["controls"]["constant"]["rouge-l"]["value"] < 0.5
    assert (result["studies"], result["distinct"]) == (3, 3)
