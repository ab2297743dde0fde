from collections import Counter
from random import Random

import numpy as np
import pytest

from mrg.core.registry.options import make
from mrg.scoring import intervals
from mrg.scoring.scorer import Scorer
from mrg.sdk import Finding, Study, compare_findings

SPANISH = "Se observa un derrame en el lado derecho, sin otros hallazgos que destacar en este paciente."
EFFUSION, FRACTURE, CLEAR = "Left pleural effusion.", "Rib fracture.", "No pneumothorax."


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 200)


def errors(draft, reference, **options):
    metric = make("metric", "errors", options)
    metric.fit([])
    scores = metric.reduce(metric.statistics([draft], [reference]))
    counts = {key.removeprefix("errors/"): n for key, n in scores.items() if n and key.startswith("errors/")}
    assert counts.pop("total", 0) == sum(counts.values())
    return counts


def scorer(references, *metrics, constant=CLEAR, **options):
    studies = [Study(str(n), str(n), report=text) for n, text in enumerate(references)]
    metrics = [*metrics, make("metric", "errors", options)]
    return Scorer(metrics, "as-is", studies, train=[Study("t", "t", report=constant)])


@pytest.mark.parametrize(
    ("draft", "reference", "expected"),
    [
        ("The lungs are clear.", "Left effusion and a rib fracture.", {"missed": 2}),
        ("Left effusion.", "The lungs are clear.", {"invented": 1}),
        ("The heart is enlarged.", "Cardiomegaly.", {}),
        ("Left effusion.", "Right-sided effusion.", {"wrong-side": 1}),
        ("Left effusion and right pneumothorax.", "Right effusion and left pneumothorax.", {"wrong-side": 2}),
        ("Left effusion.", "Effusion.", {}),
        ("Left effusion.", "Bilateral effusions.", {"wrong-side": 1}),
        ("A 3 cm nodule.", "A 9 mm nodule.", {"wrong-size": 1}),
        ("A 1 cm nodule.", "A 9 mm nodule.", {}),
        ("The effusion has decreased.", "The effusion has increased.", {"wrong-change": 1}),
        ("Stable cardiomegaly.", "Cardiomegaly.", {"false-comparison": 1}),
        ("Stable cardiomegaly.", "Cardiomegaly is unchanged.", {}),
    ],
)
def test_each_kind_of_error(draft, reference, expected):
    assert errors(draft, reference) == expected


def test_an_uncertain_finding_counts_as_present_unless_told_otherwise():
    assert errors("Possible pneumothorax.", CLEAR) == {"invented": 1}
    assert errors("Possible pneumothorax.", CLEAR, uncertain="negative") == {}


def test_a_perfect_system_has_no_error_and_an_f1_of_one():
    references = [EFFUSION, FRACTURE, *[CLEAR] * 6]
    scores = scorer(references).evaluate(references)["scores"]
    assert scores["findings/macro-f1"] == scores["findings/micro-f1"] == {"value": 1, "low": 1, "high": 1}
    assert scores["errors/total"] == {"value": 0, "low": 0, "high": 0}


def test_each_finding_has_its_counts_its_interval_and_the_controls():
    references = [EFFUSION] * 20 + [FRACTURE] * 10 + [CLEAR] * 10
    drafts = [EFFUSION] * 12 + ["Right pleural effusion."] * 3 + [CLEAR] * 23 + [EFFUSION, "Hiatal hernia."]
    result = scorer(references, make("metric", "clinical"), constant=EFFUSION).evaluate(drafts)
    assert list(result["findings"]) == ["errors", "chexpert/u-pos"] and result["rules"].keys() >= {"errors", "lexicon"}
    table = result["findings"]["errors"]
    effusion, hernia = table["pleural effusion"], table["hiatal hernia"]
    assert [effusion[key] for key in ("tp", "fp", "fn", "tn", "wrong_side")] == [15, 1, 5, 19, 3]
    assert effusion["f1_low"] < effusion["f1"] == 30 / 36 < effusion["f1_high"]
    assert effusion["f1_constant"] == 40 / 60 and effusion["f1_shuffled"] == pytest.approx(0.44, abs=0.1)
    assert effusion["lead_low"] > 0 and effusion["lead_p"] < 0.01
    # No reference has a hernia, so it lowers the micro average alone.
    assert (hernia["fp"], hernia["f1"], hernia["f1_constant"]) == (1, 0, None)
    assert result["scores"]["findings/macro-f1"]["value"] == pytest.approx(30 / 36 / 2)
    assert result["scores"]["findings/micro-f1"]["value"] == pytest.approx(30 / 47)


def test_a_resample_scores_as_its_rows_would():
    made = scorer([EFFUSION, FRACTURE, CLEAR, EFFUSION])
    metric, times = made._metrics[0], np.array([2, 1, 0, 3])
    rows = metric.statistics([EFFUSION, "Stable edema.", FRACTURE, CLEAR], [EFFUSION, FRACTURE, CLEAR, EFFUSION])
    sums = metric.sums(rows)
    resampled = {key: value for key, (value,) in sums.scores(times[None] @ sums.terms).items()}
    assert resampled == metric.reduce(rows.repeat(times, axis=0))


def test_pooled_details_are_compared_as_the_findings_would_be(monkeypatch):
    generator, metric = Random(0), scorer([EFFUSION])._metrics[0]
    values = {
        "name": ["nodule", "mass"],
        "state": ["present", "uncertain", "absent"],
        "side": [None, "left", "right", "bilateral"],
        "size": [None, "small", "large", "5 mm", "2 cm"],
        "change": [None, "worse", "larger", "new"],
    }
    findings = {
        f"text {n}": [Finding(**{key: generator.choice(some) for key, some in values.items()}) for _ in range(3)]
        for n in range(400)
    }
    monkeypatch.setattr(metric._extractor, "extract", lambda texts: [findings[text] for text in texts])
    drafts, references = list(findings)[:200], list(findings)[200:]
    for row, draft, reference in zip(metric.statistics(drafts, references), drafts, references, strict=True):
        outcomes = compare_findings(findings[draft], findings[reference])
        wanted = [(outcome.name, error) for outcome in outcomes for error in outcome.errors]
        assert [pair for pair in row[2] if pair[1] != "found"] == wanted


def test_rare_findings_that_a_resample_lacks_do_not_raise_the_macro_average():
    rare = ["Scoliosis.", "Hiatal hernia.", "Emphysema.", "Pneumothorax.", FRACTURE]
    score = scorer([EFFUSION] * 20 + rare).evaluate([EFFUSION] * 20 + [CLEAR] * 5)["scores"]["findings/macro-f1"]
    assert score == pytest.approx({"value": 1 / 6, "low": 1 / 6, "high": 1 / 6})


def test_each_distinct_text_is_read_once(monkeypatch):
    made, read = scorer([EFFUSION, FRACTURE, EFFUSION]), Counter()
    extractor = made._metrics[0]._extractor
    extract = extractor.extract
    monkeypatch.setattr(extractor, "extract", lambda texts: (read.update(texts), extract(texts))[1])
    for drafts in ([FRACTURE, "Edema.", "Edema."], ["Edema.", EFFUSION, "Scoliosis."]):
        made.evaluate(drafts)
        made.findings_by_study(drafts)
    assert read == Counter([EFFUSION, FRACTURE, CLEAR, "Edema.", "Scoliosis."])


def test_references_that_cannot_be_read_give_no_score():
    result = scorer([SPANISH] * 3 + [EFFUSION]).evaluate([SPANISH] * 4)
    assert result["scores"] == {} and "findings" not in result
    assert "cannot read most of the references" in result["unavailable"]["errors/total"]


def test_a_few_unread_references_are_left_out_rather_than_counted_as_right():
    result = scorer([SPANISH] + [EFFUSION * 4] * 9).evaluate([SPANISH] + [CLEAR] * 9)
    assert result["scores"]["errors/missed"]["value"] == 1
    assert any("reads nothing in 1 of the 10 references" in text for text in result["warnings"])


def test_a_labeler_counts_names_and_claims_nothing_of_details():
    labeler = {"use": "terms", "topics": {"Pleural Effusion": ["effusion"], "Fracture": ["fracture"]}}
    result = scorer([EFFUSION, FRACTURE], labeler=labeler, name="rules").evaluate(["Right effusion.", CLEAR])
    assert result["scores"]["rules/total"]["value"] == result["scores"]["rules/macro-f1"]["value"] == 0.5
    assert "names of findings alone" in result["unavailable"]["rules/wrong-side"]
    assert result["findings"]["rules"]["Pleural Effusion"]["wrong_side"] is None


def test_chexpert_keeps_the_extractors_details():
    assert errors("Right effusion.", EFFUSION, labeler="chexpert") == {"wrong-side": 1}


def test_the_expected_errors_follow_the_weights():
    metric = make("metric", "errors")
    metric.fit([])
    expected = metric.expected("errors/total", [EFFUSION, CLEAR], [EFFUSION, CLEAR], np.array([0.75, 0.25]))
    assert expected.tolist() == [0.25, 0.75]
