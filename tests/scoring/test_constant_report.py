import random

import pytest
from pycocoevalcap.bleu.bleu import Bleu

from mrg.core.evaluation.protocol import prepare
from mrg.core.registry.options import make
from mrg.plugins.metrics import coco
from mrg.scoring.constant_report import constant_report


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


@pytest.mark.parametrize("corpus", [1, 1000])
@pytest.mark.parametrize(("words", "longest"), [("ab", 9), ("abcdefgh", 7), ("abcdefghijklmnop", 4), ("a", 3)])
def test_the_constant_report_is_the_first_of_the_best_even_if_long_ngrams_never_match(
    words, longest, corpus, monkeypatch
):
    monkeypatch.setattr(coco, "_CORPUS", corpus)
    generator = random.Random(0)
    texts = [" ".join(generator.choices(words, k=generator.randint(0, longest))) for _ in range(50)]
    train, val = [*texts[:40], *(f"{text}." for text in texts[:40])], {i: [text] for i, text in enumerate(texts[40:])}

    def bleu_4(report):
        return Bleu().compute_score(val, {i: [prepare(report)] for i in val}, verbose=0)[0][3]

    assert constant_report(train, texts[40:], make("protocol", "default")) == max(train, key=bleu_4)
