import csv
import random

import numpy as np
import pytest
from pycocoevalcap.bleu.bleu import Bleu

from mrg.core.evaluation.controls import constant_report, shuffles
from mrg.core.evaluation.intervals import with_intervals
from mrg.core.evaluation.protocol import prepare
from mrg.core.evaluation.scorer import Scorer
from mrg.core.evaluation.topics import auc
from mrg.core.registry.options import make
from mrg.sdk import Study

METRICS = [make("metric", name) for name in ("bleu", "rouge-l", "cider")]
REFERENCES = ["the heart is normal and the lungs are clear", "there is a small left effusion", "no acute disease seen"]


def scores(reports, references):
    return {k: v for metric in METRICS for k, v in metric.reduce(metric.statistics(reports, references)).items()}


def test_the_default_protocol():
    assert prepare("A 1.5-cm Nodule;\nX-ray_2.") == "a 1 5 cm nodule x ray 2"
    assert prepare("右肺见CT值，30。") == "右 肺 见 ct 值 30"
    assert prepare("फेफड़े साफ़।") == "फेफड़े साफ़"


@pytest.mark.parametrize(
    "reports",
    [["the heart is normal", "", "no no acute disease"], [f"{text} today" for text in REFERENCES]],
    ids=["short", "long"],
)
def test_bleu_equals_pycocoevalcap(reports):
    theirs, _ = Bleu(4).compute_score(*({i: [t] for i, t in enumerate(x)} for x in (REFERENCES, reports)), verbose=0)
    assert [scores(reports, REFERENCES)[f"bleu-{n}"] for n in (1, 2, 3, 4)] == pytest.approx(theirs, abs=1e-12)


def test_published_scores_are_reproduced(real_data):
    with (real_data / "scored" / "cvt2distilgpt2-pairs.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    ours = scores([row["prediction"] for row in rows], [row["reference"] for row in rows])
    assert list(ours.values()) == pytest.approx([0.473413, 0.303623, 0.223991, 0.175243, 0.376114, 0.694108], abs=1e-6)


def test_the_constant_report_is_the_training_report_that_suits_validation_best():
    train = ["No acute disease seen.", "There is a small left effusion.", "The heart is big."]
    assert (
        constant_report(
            train, ["There is a small right effusion.", "There is a small nodule."], make("protocol", "default")
        )
        == train[1]
    )


@pytest.mark.parametrize("place", [0, 1234, 4998])
def test_the_constant_report_is_found_among_thousands(place):
    train = [f"The heart measures {number} units." for number in range(4999)]
    train.insert(place, "There is a small left effusion.")
    assert constant_report(train, ["There is a small right effusion."], make("protocol", "default")) == train[place]


@pytest.mark.parametrize(("words", "longest"), [("ab", 9), ("abcdefgh", 7), ("abcdefghijklmnop", 4), ("a", 3)])
def test_the_constant_report_is_the_first_of_the_best_even_if_long_ngrams_never_match(words, longest):
    generator = random.Random(0)
    texts = [" ".join(generator.choices(words, k=generator.randint(0, longest))) for _ in range(50)]
    train, val = [*texts[:40], *(f"{text}." for text in texts[:40])], {i: [text] for i, text in enumerate(texts[40:])}

    def bleu_4(report):
        return Bleu().compute_score(val, {i: [prepare(report)] for i in val}, verbose=0)[0][3]

    assert constant_report(train, texts[40:], make("protocol", "default")) == max(train, key=bleu_4)


def test_no_study_keeps_its_own_report_in_a_shuffle():
    for order in shuffles(list("abcde")):
        assert sorted(order) == list("abcde") and all(a != b for a, b in zip(order, "abcde", strict=True))


def test_a_perfect_system_beats_both_controls():
    studies = [Study(str(i), str(i), report=text) for i, text in enumerate(REFERENCES)]
    result = Scorer(METRICS, "default", studies, train=studies[:1]).evaluate(REFERENCES)
    assert result["scores"]["rouge-l"] == pytest.approx({"value": 1, "low": 1, "high": 1})
    assert result["controls"]["shuffled"]["rouge-l"]["value"] < result["controls"]["constant"]["rouge-l"]["value"] < 0.5
    assert (result["studies"], result["distinct"]) == (3, 3)


def test_intervals_resample_patients_not_studies():
    values = np.random.default_rng(0).normal(size=(100, 1))
    patients = [str(i) for i in range(100)]

    def width(rows, owners):
        score = with_intervals(lambda drawn: {"mean": drawn.mean()}, rows, owners)["mean"]
        return score["high"] - score["low"]

    assert width(values, patients) == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)
    assert width(np.tile(values, (9, 1)), patients * 9) == pytest.approx(width(values, patients))


def test_auc_counts_ties_as_half_and_needs_both_classes():
    assert auc(np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, False])) == 3.5 / 4
    assert np.isnan(auc(np.array([0.9, 0.5]), np.array([True, True])))
