import numpy as np
import pytest

from mrg.plugins.metrics.clinical import agreement_aucs
from mrg.scoring.scorer import Scorer
from mrg.sdk import Labeler, MrgError, Study, make_plugin

# Without its full stop, the first reference would deny the cardiomegaly too.
REFERENCES = ["No edema. Cardiomegaly.", "Possible edema. Pneumothorax.", "The lungs are clear."]
DRAFTS = ["Cardiomegaly. Edema.", "Edema.", "The lungs are clear."]
STUDIES = [Study(str(i), str(i), report=text, labels={"urgent": i % 2}) for i, text in enumerate(REFERENCES)]


def scorer(train=(), **options):
    return Scorer([make_plugin("metric", {"use": "clinical", **options})], "default", STUDIES, train=train)


def scores(**options):
    made = scorer(**options)
    return made.reduce(made.statistics(DRAFTS))


def test_every_average_over_fourteen_and_five_findings():
    expected = {
        "accuracy-14": 40 / 42,
        "exact-match-14": 1 / 3,
        "micro-precision-14": 3 / 4,
        "micro-recall-14": 3 / 4,
        "macro-precision-14": (1 + 1 / 2 + 1) / 14,
        "macro-f1-14": (1 + 2 / 3 + 1) / 14,
        "study-recall-14": (1 + 1 / 2 + 1) / 3,
        "study-f1-14": (2 / 3 + 2 / 3 + 1) / 3,
        "micro-f1-5": 4 / 5,
        "macro-recall-5": 2 / 5,
        "study-precision-5": (1 / 2 + 1 + 0) / 3,
    }
    found = scores()
    assert {key: found[f"chexpert/u-pos/{key}"] for key in expected} == pytest.approx(expected)
    assert list(found) == list(scorer().scales) and len(found) == 22


def test_the_treatment_of_uncertain_findings_changes_the_name_and_the_score():
    assert scores(uncertain="negative")["chexpert/u-neg/micro-precision-14"] == 2 / 4


def test_a_result_counts_each_chosen_finding():
    result = scorer(topics=["Edema", "Fracture"], name="rules").evaluate(DRAFTS)
    assert result["findings"] == {
        "rules/u-pos": {
            "Edema": {"tp": 1, "fp": 1, "fn": 0, "tn": 1, "f1": 2 / 3},
            "Fracture": {"tp": 0, "fp": 0, "fn": 0, "tn": 3, "f1": None},
        }
    }
    assert result["scores"]["rules/u-pos/micro-recall-2"]["value"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labeler": "columns", "train": STUDIES}, "cannot label a text"),
        ({"labeler": "phrases"}, "no topics in 0 training studies"),
        ({"topics": ["Oedema"]}, "no topic 'Oedema'"),
        ({"labeler": {"count": 3}}, "use: NAME"),
        ({"labeler": {"use": "interpreter", "run": "run"}, "uncertain": "negative"}, "count uncertain as positive"),
    ],
)
def test_a_labeler_that_cannot_serve_is_refused_before_any_scoring(options, message):
    with pytest.raises(MrgError, match=message):
        scorer(**options)


def test_the_macro_auc_passes_over_findings_with_one_class():
    wanted, probabilities = np.array([[1, 0], [0, 0], [0, 0.0]]), np.array([[0.6, 0.9], [0.7, 0.1], [0.2, 0.1]])
    assert agreement_aucs(wanted, probabilities) == {"micro-auc": 3 / 5, "macro-auc": 1 / 2}


class ByLength(Labeler):
    topics = ("long",)

    def probabilities(self, reports):
        return np.array([[len(report) / 45] for report in reports])

    def label(self, reports):
        return (self.probabilities(reports) > 0.5).astype(np.int8)


def test_the_auc_ranks_the_drafts_probabilities_against_the_references_labels(monkeypatch):
    monkeypatch.setattr("mrg.plugins.metrics.clinical.make_plugin", lambda *_: ByLength())
    # The first two references are long. Of their drafts, one is as long as the third study's and one shorter.
    result = scorer(labeler="length").evaluate(DRAFTS)
    assert (
        result["scores"]["length/u-pos/macro-auc"]["value"] == result["findings"]["length/u-pos"]["long"]["auc"] == 0.25
    )


@pytest.mark.parametrize("texts", [["Выпот слева.", "Сердце увеличено."], ["Derrame izquierdo.", "Corazón grande."]])
def test_references_that_the_labeler_cannot_read_give_a_warning(texts):
    studies = [Study(str(i), str(i), report=text) for i, text in enumerate(texts)]
    result = Scorer([make_plugin("metric", "clinical")], "default", studies).evaluate(texts[::-1])
    assert "sees no finding in any reference" in result["warnings"][0]


def test_findings_are_counted_for_any_rows():
    made = scorer()
    assert made.findings(made.statistics(DRAFTS)[:1])["chexpert/u-pos"]["Edema"]["fp"] == 1
    assert not any("sees no finding" in text for text in made.evaluate(DRAFTS)["warnings"])
