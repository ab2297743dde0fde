"""BLEU, ROUGE-L and CIDEr against pycocoevalcap itself."""

import random

import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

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
