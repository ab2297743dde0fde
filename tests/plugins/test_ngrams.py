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


def some_texts(count):
    generator = random.Random(0)
    return [" ".join(generator.choices("abcd", k=generator.randint(0, 14))) for _ in range(count)]


def clipped(first, second):
    shared = counted(first) & counted(second)
    return [sum(count for gram, count in shared.items() if len(gram) == n) for n in range(1, 5)]


@pytest.mark.parametrize("texts", [some_texts(12), [""] * 12, ["a", "b  a\tb", *"cdefghijkl"]])
def test_a_corpus_and_an_index_give_the_clipped_counts(texts):
    reports, references, weights = texts[:6], texts[6:], np.arange(6.0)
    wanted = np.array([[clipped(report, reference) for reference in references] for report in reports])
    counts, *indices = ngrams.COUNTS.of(reports, references)
    assert np.array_equal([shared.sum(axis=1) for shared in counts.shared(*indices)], wanted.diagonal())
    assert np.array_equal(counts.expected_overlaps(*indices, weights), weights @ wanted)
    assert np.array_equal(ngrams.NGramIndex(references).overlaps(reports), wanted.transpose(2, 0, 1))


def test_references_that_come_again_are_not_indexed_again_and_give_the_very_same_sums(monkeypatch):
    monkeypatch.setattr(ngrams, "_FEW", 3)
    texts, sizes, index = list(dict.fromkeys(some_texts(40))), [], ngrams.NGramIndex
    monkeypatch.setattr(ngrams, "NGramIndex", lambda texts, weigh: sizes.append(len(texts)) or index(texts, weigh))

    def weigh(text):
        return np.random.default_rng(len(text)).random(len(ngrams.ngrams_of(text).keys))

    overlaps = ngrams.Overlaps(weigh)
    for references in (texts[:10], texts[20:23], [*texts[10:12], *texts[8:0:-1]], texts[5:20]):
        assert np.array_equal(overlaps.of(texts[25:], references), index(references, weigh).overlaps(texts[25:]))
    assert sizes == [10, 3, 2, 15]


def test_the_latest_corpus_serves_its_texts_in_any_order_and_keeps_none():
    sizes, text = [], " ".join("xyz")
    held, corpus = sys.getrefcount(text), ngrams.LatestCorpus(lambda texts: sizes.append(len(texts)))
    assert [side.tolist() for side in corpus.of([text, "a"], ["a", "b"])[1:]] == [[0, 1], [1, 2]]
    assert [side.tolist() for side in corpus.of(["b"], [text])[1:]] == [[2], [0]]
    assert sizes == [3] and sys.getrefcount(text) == held
    corpus.of(["c"], ["a"])
    assert sizes == [3, 2]


def test_the_cache_is_bounded_and_keeps_no_text(monkeypatch):
    monkeypatch.setattr(ngrams, "CACHED_TEXTS", 2)
    calls = []
    cached, text = ngrams.cached_by_hash(lambda text: calls.append(len(text))), " ".join("xyz")
    held = sys.getrefcount(text)
    for each in (text, text, "a", "bb", text):
        cached(each)
    del each
    assert calls == [5, 1, 2, 5] and sys.getrefcount(text) == held
