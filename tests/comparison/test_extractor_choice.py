import pytest

from mrg import MrgError
from mrg.comparison.extractor_choice import choose_extractor, extractor_of
from mrg.core.recipes.loading import load_recipe


def recipes(**extractors):
    return [
        (name, extractor_of(load_recipe("baselines/constant", {"extractor": spec})))
        for name, spec in extractors.items()
    ]


def test_recipes_that_agree_lend_their_extractor_however_they_spell_it():
    chosen = choose_extractor(None, recipes(a="chexpert", b="mrg-toolkit:chexpert"))
    assert chosen["use"] == "mrg-toolkit:chexpert" and choose_extractor(None, []) is None


def test_recipes_that_differ_need_a_choice():
    differing = recipes(a="chexpert", b="lexicon")
    with pytest.raises(MrgError, match=r"(?s)--extractor.*a: .*chexpert.*b: .*lexicon"):
        choose_extractor(None, differing)
    assert choose_extractor("{use: lexicon}", differing) == {"use": "lexicon"}
