from collections import Counter

import pytest
import torch

from mrg.core.generation.sampling import fixed_noise, sample_hypotheses
from tests.core.generation.toys import END, Constant, limits, one, score, steps, texts, toy


def draw(decoder, memories, samples, bounds, **options):
    batch = len(memories["m"].values) if memories else 1
    return sample_hypotheses(decoder, memories, fixed_noise(batch, samples, bounds), bounds, **options)


def shares(found):
    return {words: count / len(found) for words, count in Counter(tuple(each.tokens) for each in found).items()}


def test_each_text_is_drawn_as_often_as_the_model_says_and_scored_as_a_beam_is():
    decoder, memories = toy(0)
    for study, found in enumerate(draw(decoder, memories, 3000, limits(3), length_penalty=0.5)):
        drawn, scores = shares(found), {tuple(each.tokens): each.score for each in found}
        assert len(found) == 3000 and len(drawn) > 3
        for words in texts(3):
            p, chance = steps(decoder, one(memories, study), words), 1.0
            for t, token in enumerate([*words, END][:3]):
                chance *= p[t, token].item() / p[t, END + (t == 0) :].sum().item()
            assert drawn.get(words, 0) == pytest.approx(chance, abs=0.02)
            assert words not in scores or scores[words] == pytest.approx(score(p, words, 0.5), abs=1e-4)


@pytest.mark.parametrize(
    ("options", "odds"),
    [
        ({}, [2, 5, 3]),
        ({"temperature": 0.5}, [4, 25, 9]),
        ({"temperature": 1e-3}, [0, 1, 0]),
        ({"top_p": 0.45}, [0, 1, 0]),
        ({"top_p": 0.55}, [0, 5, 3]),
        ({"top_p": 0.85}, [2, 5, 3]),
        ({"top_p": 0.6, "temperature": 0.5}, [0, 1, 0]),
    ],
)
def test_temperature_and_top_p_reshape_the_odds(options, odds):
    """The tolerance is far below chance's, as the noise is spread evenly."""
    (found,) = draw(Constant(0.5, 0.1, 0.25, 0.15), {}, 200, limits(1), **options)
    expected = {(word,): each / sum(odds) for word, each in zip((3, 4, 5), odds, strict=True) if each}
    assert shares(found) == pytest.approx(expected, abs=0.011)


@pytest.mark.parametrize("seed", range(3))
def test_samples_depend_on_neither_batch_mates_nor_the_random_state(seed):
    decoder, memories = toy(seed)
    together = [[each.tokens for each in own] for own in draw(decoder, memories, 3, limits(30))]
    for study in range(4):
        torch.manual_seed(study)
        assert [each.tokens for each in draw(decoder, one(memories, study), 3, limits(30))[0]] == together[study]


def test_only_the_samples_that_the_limit_ends_are_called_truncated():
    (found,) = draw(Constant(0.2, 0.4, 0.2, 0.2), {}, 100, limits(4))
    assert {(len(each.tokens), each.truncated) for each in found} == {(1, False), (2, False), (3, False), (4, True)}


def test_samples_keep_to_the_limits():
    (found,) = draw(Constant(0.5, 0.4, 0.05, 0.05), {}, 200, limits(9, min_tokens=2, no_repeat=1))
    assert len(found) == 200 and {len(each.tokens) for each in found} == {2, 3}
    assert all(len(set(each.tokens)) == len(each.tokens) for each in found)
    assert draw(Constant(0.5, 0.4, 0.05, 0.05), {}, 5, limits(9, min_tokens=4, no_repeat=1)) == [[]]


@pytest.mark.parametrize(("noise", "word"), [(0.0, 3), (1.0, 4)])
def test_extreme_noise_picks_no_impossible_token(noise, word):
    ((found,),) = sample_hypotheses(Constant(0.2, 0.4, 0.4, 0), {}, torch.full((2, 1, 1), noise), limits(1))
    assert found.tokens == [word]
