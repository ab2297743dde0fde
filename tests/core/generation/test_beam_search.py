import pytest
import torch

from mrg.core.generation.beam_search import beam_search
from mrg.sdk import TokenDecoder
from tests.core.generation.toys import END, START, WORDS, Constant, limits, one, score, steps, texts, toy

LIMIT = 4


class Uncached(TokenDecoder):
    """A decoder with only `forward`."""

    def __init__(self, inner):
        super().__init__()
        self.inner, self.vocabulary = inner, inner.vocabulary

    def forward(self, memories, tokens):
        return self.inner(memories, tokens)


def search(decoder, memories, beams, penalty=1.0, limit=LIMIT, look_every=1):
    batch, bounds = len(memories["m"].values), limits(limit)
    found = beam_search(decoder, memories, batch, bounds, beams=beams, length_penalty=penalty, look_every=look_every)
    return [best for (best,) in found]


def repeats(words, n):
    grams = [tuple(words[i : i + n]) for i in range(len(words) - n + 1)]
    return len(set(grams)) < len(grams)


@pytest.mark.parametrize("seed", range(2))
def test_a_wide_beam_keeps_the_best_of_an_exhaustive_search(seed):
    decoder, memories = toy(seed)
    every = [{words: steps(decoder, one(memories, study), words) for words in texts(LIMIT)} for study in range(4)]
    cases = [
        (0.0, 1, 1, 0),
        (1.0, 1, 1, 0),
        (2.0, 1, 1, 0),
        (0.0, 7, 1, 0),
        (1.0, 7, 3, 0),
        (2.0, 7, 1, 2),
        (1, 7, 1, 1),
    ]
    for penalty, keep, shortest, n in cases:
        bounds = limits(LIMIT, shortest, n)
        found = beam_search(decoder, memories, 4, bounds, beams=4 * 27, length_penalty=penalty, keep=keep)
        for kept, own in zip(found, every, strict=True):
            scores = {
                w: score(p, w, penalty) for w, p in own.items() if len(w) >= shortest and not (n and repeats(w, n))
            }
            best = sorted(scores, key=scores.get, reverse=True)[:keep]
            assert [tuple(each.tokens) for each in kept] == best
            assert [each.score for each in kept] == pytest.approx([scores[words] for words in best], abs=1e-4)
            cut = [len(words) == LIMIT and own[words][-1, END:].argmax() > 0 for words in best]
            assert [each.truncated for each in kept] == cut


def test_fewer_are_kept_than_asked_for_when_the_limits_allow_no_more():
    def found(bounds):
        (kept,) = beam_search(Constant(0.1, 0.2, 0.4, 0.3), {}, 1, bounds, beams=8, length_penalty=1, keep=8)
        return [each.tokens for each in kept]

    assert found(limits(1)) == found(limits(1, min_tokens=5)) == [[4], [5], [3]]
    assert found(limits(9, min_tokens=4, no_repeat=1)) == []


@pytest.mark.parametrize("seed", range(4))
def test_one_beam_is_greedy_and_reports_a_cut(seed):
    decoder, memories = toy(seed)
    for study, found in enumerate(search(decoder, memories, beams=1)):
        words = []
        for _ in range(LIMIT + 1):
            logits = decoder(one(memories, study), torch.tensor([[START, *words]]))[0, -1]
            if (word := max([*WORDS, END] if words else WORDS, key=logits.__getitem__)) == END:
                break
            words.append(word)
        assert (found.tokens, found.truncated) == (words[:LIMIT], len(words) > LIMIT)


@pytest.mark.parametrize("seed", range(4))
def test_results_depend_on_neither_the_cache_nor_batch_mates(seed):
    decoder, memories = toy(seed)
    together = [found.tokens for found in search(decoder, memories, 3, limit=12)]
    assert together == [found.tokens for found in search(Uncached(decoder), memories, 3, limit=12)]
    assert together == [found.tokens for found in search(decoder, memories, 3, limit=12, look_every=8)]
    assert together == [search(decoder, one(memories, study), 3, limit=12)[0].tokens for study in range(4)]


def test_special_tokens_and_empty_drafts_are_never_written():
    decoder, memories = toy(0)
    decoder.w_p.register_forward_hook(lambda _m, _i, logits: logits + torch.tensor([90.0, 90, 60, 0, 0, 0]))
    for found in search(decoder, memories, 3, penalty=0.0):
        assert len(found.tokens) == 1 and found.tokens[0] in WORDS
