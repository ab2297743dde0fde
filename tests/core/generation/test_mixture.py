import pytest

from mrg.core.generation.beam_search import beam_search
from mrg.core.generation.mixture import Mixture
from tests.core.generation.toys import Constant, limits, one, score, steps, texts, toy


def test_a_search_of_a_mixture_equals_an_exhaustive_one_of_the_mean_probabilities():
    members = [(*toy(0), 0.7), (*toy(1), 0.3)]
    found = beam_search(Mixture(members), {}, 4, limits(3), beams=36, length_penalty=0, keep=3)
    for study, kept in enumerate(found):
        scores = {
            words: score(sum(w * steps(decoder, one(own, study), words) for decoder, own, w in members), words, 0)
            for words in texts(3)
        }
        best = sorted(scores, key=scores.get, reverse=True)[:3]
        assert {tuple(each.tokens): each.score for each in kept} == pytest.approx(
            {w: scores[w] for w in best}, abs=1e-4
        )


def test_a_study_that_leaves_the_batch_leaves_every_member():
    members = [(*toy(2), 0.5), (*toy(3), 0.5)]

    def search(members, batch):
        return [
            best.tokens for (best,) in beam_search(Mixture(members), {}, batch, limits(12), beams=3, length_penalty=0)
        ]

    alone = [search([(decoder, one(own, study), w) for decoder, own, w in members], 1)[0] for study in range(4)]
    assert search(members, 4) == alone


def test_an_abstaining_member_leaves_the_choice_to_the_others():
    speaker = Constant(0.4, 0.1, 0.3, 0.2)
    mixture = Mixture([(Constant(0, 0, 0, 0.0), {}, 0.9), (speaker, {}, 0.1)])
    ((mixed,),), ((alone,),) = (beam_search(d, {}, 1, limits(3), beams=2, length_penalty=1) for d in (mixture, speaker))
    assert (mixed.tokens, mixed.score) == (alone.tokens, pytest.approx(alone.score))
