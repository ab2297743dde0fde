"""The n-gram module, against counts by `Counter`."""

import random
import sys
from collections import Counter

import numpy as np
import pytest

from mrg.plugins import ngrams


def counted(text):
    words = text.split()
    return Counter(tuple(words[at : at + n]) for n in range(1, 5) for at in range(len(words) - n + 1))


def test_expected_matches_are_the_weighted_clipped_counts():
    generator = random.Random(0)
    texts = [" ".join(generator.choices("abc", k=size)) for size in (0, 1, 3, 9, 20, 20, 0, 5, 30)]
    first, second, drafts = (ngrams.NGramMatrix(part) for part in (texts[:3], texts[3:6], texts[6:]))
    weights = np.array([0.5, -0.1, 0.6])
    expected = ngrams.mixture([(first.expectation(weights), 0.25), (second.expectation(weights), 0.75)])
    shared = [[(counted(draft) & counted(text)).total() for text in texts[:6]] for draft in texts[6:]]
    wanted = np.array(shared) @ np.concatenate([0.25 * weights, 0.75 * weights])
    assert drafts.matches(expected) == pytest.approx(wanted / 4)
    assert drafts.precisions(expected) == pytest.approx(wanted / [1, 14, 114])
    assert drafts.lengths.tolist() == [0, 5, 30]


def test_no_texts_and_empty_texts_match_nothing():
    nothing, some = ngrams.NGramMatrix([]), ngrams.NGramMatrix(["a b"])
    assert some.matches(nothing.expectation(np.empty(0))).tolist() == [0]
    assert some.matches(ngrams.NGramMatrix([""]).expectation(np.ones(1))).tolist() == [0]
    assert nothing.precisions(some.expectation(np.ones(1))).tolist() == []


def test_word_ids_are_never_negative_and_tell_words_apart():
    """rapidfuzz 3 raises OverflowError on a negative id. So many words would collide in 32 bits."""
    ids = ngrams.word_ids(" ".join(f"w{number}" for number in [*range(300_000), 0]))
    assert min(ids) >= 0 and len(set(ids)) == 300_000 and ids[0] == ids[-1]


def test_keys_that_share_a_slot_of_the_hash_table_are_told_apart():
    keys = np.array([3, 1, -2]) << 40
    assert ngrams._find(np.array([1 << 40, 5 << 40, -2 << 40, 7, 3 << 40, 0]), keys).tolist() == [1, -1, 2, -1, 0, -1]


def test_the_cache_is_bounded_and_keeps_no_text(monkeypatch):
    monkeypatch.setattr(ngrams, "CACHED_TEXTS", 2)
    calls = []
    cached, text = ngrams.cached_by_hash(lambda text: calls.append(len(text))), " ".join("xyz")
    held = sys.getrefcount(text)
    for each in (text, text, "a", "bb", text):
        cached(each)
    del each
    assert calls == [5, 1, 2, 5] and sys.getrefcount(text) == held
