"""BLEU, ROUGE-L and CIDEr against pycocoevalcap itself."""

import csv
import random

import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from mrg.core.registry.options import make
from mrg.plugins.metrics.coco import _hashed_words
from mrg.sdk import make_plugin


def texts(seed, count):
    """Of few words, so that n-grams repeat. Some are empty, some have double spaces, and some pass 64 words."""
    generator, words = random.Random(seed), ["a", "b", "c", "lung", "肺", ""]
    return [" ".join(generator.choices(words, k=generator.choice([0, 1, 2, 3, 9, 14, 70]))) for _ in range(count)]


@pytest.mark.parametrize("count", [1, 2, 5, 140])
def test_each_metric_equals_pycocoevalcap_as_the_references_change(count):
    bleu, rouge, cider = (make_plugin("metric", name) for name in ("bleu", "rouge-l", "cider"))
    for seed in (0, 1):
        reports, references = texts(seed, count), ["a b a", *texts(seed + 10, count - 1)]
        keyed = [{number: [text] for number, text in enumerate(each)} for each in (references, reports)]
        corpus, by_study = Bleu().compute_score(*keyed, verbose=0)
        rows = bleu.statistics(reports, references)
        assert list(bleu.reduce(rows).values()) == pytest.approx(corpus, abs=1e-9)
        assert [bleu.reduce(row[None])["bleu-4"] for row in rows] == pytest.approx(by_study[3], abs=1e-9)
        for ours, theirs in ((rouge, Rouge()), (cider, Cider())):
            assert ours.statistics(reports, references)[:, 0] == pytest.approx(
                theirs.compute_score(*keyed)[1], abs=1e-9
            )


METRICS = [make("metric", name) for name in ("bleu", "rouge-l", "cider")]


REFERENCES = ["the heart is normal and the lungs are clear", "there is a small left effusion", "no acute disease seen"]


def scores(reports, references):
    return {k: v for metric in METRICS for k, v in metric.reduce(metric.statistics(reports, references)).items()}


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


def test_hashed_words_are_never_negative_and_tell_words_apart():
    """rapidfuzz 3 raises OverflowError on a negative id. So many words would collide in 32 bits."""
    ids = _hashed_words(" ".join(f"w{number}" for number in [*range(300_000), 0]))
    assert min(ids) >= 0 and len(set(ids)) == 300_000 and ids[0] == ids[-1]
