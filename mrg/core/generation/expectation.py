"""What a study's unknown report is expected to hold: n-grams and findings, averaged over weighted texts."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrg.core.evaluation.protocol import prepare

Floats = NDArray[np.float64]
_ORDERS = 4


class Expectation(NamedTuple):
    keys: NDArray[np.int64]
    """The hashes of occurrences of n-grams, sorted. They hold within one process."""
    ngrams: Floats
    """The probability of each. Negative weights can take an estimate a little outside 0 to 1."""
    findings: Floats


def mixed(parts: Sequence[tuple[Expectation, float]]) -> Expectation:
    """Average expectations by their shares."""
    if len(parts := [part for part in parts if part[1]]) == 1:
        return parts[0][0]
    keys, columns = np.unique(np.concatenate([each.keys for each, _ in parts]), return_inverse=True)
    ngrams = np.bincount(columns, np.concatenate([each.ngrams * share for each, share in parts]), len(keys))
    return Expectation(keys, ngrams.astype(float), np.sum([each.findings * share for each, share in parts], 0))


def _occurrences(words: Sequence[str]) -> NDArray[np.int64]:
    """Hash the n-grams of every order. Each repeat has a key of its own, so that matches are clipped as in BLEU."""
    counts = Counter(
        ngram for n in range(1, _ORDERS + 1) for ngram in zip(*(words[i:] for i in range(n)), strict=False)
    )
    return np.array([hash((ngram, repeat)) for ngram, count in counts.items() for repeat in range(count)], np.int64)


class TextMatrix:
    """Texts as a sparse matrix of n-grams, beside the findings that they state, [texts, topics]."""

    def __init__(self, texts: Sequence[str], stated: NDArray[np.bool_]) -> None:
        self.texts, self.stated = texts, stated
        words = [prepare(text).split() for text in texts]
        each = list(map(_occurrences, words))
        self.lengths, self._sizes = (np.array([len(own) for own in rows], int) for rows in (words, each))
        self._rows = np.arange(len(texts)).repeat(self._sizes)
        self._keys, self._columns = np.unique(np.concatenate([np.empty(0, np.int64), *each]), return_inverse=True)

    def expectation(self, weights: Floats) -> Expectation:
        ngrams = np.bincount(self._columns, weights[self._rows], len(self._keys))
        return Expectation(self._keys, ngrams.astype(float), weights @ self.stated)

    def matches(self, expected: Expectation) -> Floats:
        """Return the n-grams that each text is expected to share with the report, as a mean over the orders."""
        if not len(expected.keys):
            return np.zeros(len(self.texts))
        at = expected.keys.searchsorted(self._keys).clip(max=len(expected.keys) - 1)
        probabilities = np.where(expected.keys[at] == self._keys, expected.ngrams[at], 0)
        return np.bincount(self._rows, probabilities[self._columns], len(self.texts)) / _ORDERS

    def precisions(self, expected: Expectation) -> Floats:
        """Return the share of each text's n-grams that the report is expected to have."""
        return _ORDERS * self.matches(expected) / self._sizes.clip(1)
