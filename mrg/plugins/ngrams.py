"""Counting the n-grams that texts share, for the metrics, the retrievers and minimum Bayes risk decoding.

Texts arrive as a protocol has prepared them, as words between spaces. An n-gram is known by Python's 64-bit hash of
its words, so no table of n-grams grows as texts arrive. Those hashes differ between processes: nothing here is stored,
and no result depends on their values or their order.
"""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

ORDERS = 4
CACHED_TEXTS = 8192
_PAIRS_AT_ONCE = 128

T = TypeVar("T")
Keys = NDArray[np.int64]
Floats = NDArray[np.float64]
Weigh = Callable[[str], Floats]
"""Gives a weight for each entry of a text's `NGrams`."""


class NGrams(NamedTuple):
    """One entry for each occurrence of an n-gram in a text: by order, then by where the n-gram first occurs.

    An n-gram's second occurrence has a key of its own, so clipped counts are the sizes of intersections.
    """

    length: int
    """The number of words."""
    keys: Keys
    """The n-gram's hash, plus the number of its earlier occurrences."""
    earlier: NDArray[np.int32]
    """That number."""
    counts: NDArray[np.int32]
    """How often the n-gram occurs in all."""
    orders: NDArray[np.int8]
    """n - 1."""


def cached_by_hash(function: Callable[[str], T]) -> Callable[[str], T]:
    """Cache the results for the latest texts without keeping the texts, which may be patients' drafts."""
    slots: Callable[[int], list[T]] = lru_cache(CACHED_TEXTS)(lambda _: [])

    def cached(text: str) -> T:
        if not (slot := slots(hash(text))):
            slot.append(function(text))
        return slot[0]

    return cached


@cached_by_hash
def word_ids(text: str) -> "array[int]":
    """Number a text's words by their hashes, without the sign, which rapidfuzz 3 cannot take.

    As in pycocoevalcap's ROUGE-L, words end at single spaces, so an empty text has one.
    """
    return array("Q", (hash(word) % 2**64 for word in text.split(" ")))


@cached_by_hash
def ngrams_of(text: str) -> NGrams:
    """List the occurrences of a text's n-grams, of orders 1 to 4."""
    words = text.split()
    shifted = [words[n:] for n in range(ORDERS)]
    counter = Counter(map(hash, chain.from_iterable(zip(*shifted[: n + 1], strict=False) for n in range(ORDERS))))
    hashes, counts = np.fromiter(counter, np.int64, len(counter)), np.fromiter(counter.values(), np.int32, len(counter))
    orders = np.arange(ORDERS, dtype=np.int8).repeat(list(map(len, shifted)))
    earlier = (np.arange(len(orders)) - (counts.cumsum() - counts).repeat(counts)).astype(np.int32)
    return NGrams(len(words), hashes.repeat(counts) + earlier, earlier, counts.repeat(counts), orders)


def lengths(texts: Sequence[str]) -> Floats:
    """Count each text's words."""
    return np.array([ngrams_of(text).length for text in texts], dtype=float)


def _entries(texts: Sequence[str]) -> tuple[Keys, NDArray[np.int8], NDArray[np.intp]]:
    """Return the keys and orders of all the texts, end to end, and the index of the text that each is from."""
    rows = [ngrams_of(text) for text in texts]
    owners = np.arange(len(rows)).repeat([len(row.keys) for row in rows])
    return np.concatenate([row.keys for row in rows]), np.concatenate([row.orders for row in rows]), owners


def _find(wanted: Keys, keys: Keys) -> NDArray[np.intp]:
    """Return the index in `keys`, which are distinct, of each of `wanted`, or -1.

    A hash table settles nearly all, several times faster than the binary search that settles its collisions.
    """
    if not len(keys):
        return np.full(len(wanted), -1)
    mask = (1 << (8 * len(keys)).bit_length()) - 1
    table = np.full(mask + 1, -1)
    table[keys & mask] = np.arange(len(keys))
    places = table[wanted & mask]
    collided = np.flatnonzero((keys[places] != wanted) & (places >= 0))
    by_key = keys.argsort()
    nearest = by_key[keys[by_key].searchsorted(wanted[collided]).clip(max=len(keys) - 1)]
    places[collided] = np.where(keys[nearest] == wanted[collided], nearest, -1)
    return places


def paired_overlaps(reports: Sequence[str], references: Sequence[str], weigh: Weigh | None = None) -> Floats:
    """Count the n-grams that each report shares with its own reference, weighed as the reference's: [study, order]."""
    overlaps = np.zeros((len(reports), ORDERS))
    for begin in range(0, len(reports), _PAIRS_AT_ONCE):
        block = slice(begin, begin + _PAIRS_AT_ONCE)
        (own, _, writers), (theirs, orders, owners) = _entries(reports[block]), _entries(references[block])
        # Mixed with the index of its study, a key can match only within its pair.
        shared = _find(theirs ^ _salt(owners), own ^ _salt(writers)) >= 0
        weights = shared * np.concatenate([weigh(text) for text in references[block]]) if weigh else shared
        overlaps[block] = np.bincount(owners * ORDERS + orders, weights, overlaps[block].size).reshape(-1, ORDERS)
    return overlaps


def _salt(indices: NDArray[np.intp]) -> Keys:
    """Spread small numbers over 64 bits (Fibonacci hashing)."""
    return indices.astype(np.int64) * -0x61C8864680B583EB


def all_overlaps(reports: Sequence[str], references: Sequence[str], weigh: Weigh | None = None) -> Floats:
    """Count the n-grams that every report shares with every reference: [order, report, reference]."""
    from scipy.sparse import csr_array

    written, _, writers = _entries(reports)
    features, columns = np.unique(written, return_inverse=True)
    # Counts are exact in single precision. A last row takes the keys that no report has.
    in_reports = np.zeros((len(features) + 1, len(reports)), np.float64 if weigh else np.float32)
    in_reports[columns, writers] = 1
    keys, orders, owners = _entries(references)
    weights = np.concatenate([weigh(text) for text in references]) if weigh else np.ones(len(keys), np.float32)
    # A row for each order of each reference. It keeps the text's order, so that sums round alike in every process.
    starts = np.append(0, np.bincount(owners * ORDERS + orders, minlength=len(references) * ORDERS).cumsum())
    rows = csr_array((weights, _find(keys, features) % len(in_reports), starts), (len(starts) - 1, len(in_reports)))
    return np.asarray(rows @ in_reports, float).reshape(len(references), ORDERS, len(reports)).transpose(1, 2, 0)


class ExpectedNGrams(NamedTuple):
    """The n-grams that an unknown report is expected to have."""

    keys: Keys
    """The keys of their occurrences, as in `NGrams`, sorted."""
    probabilities: Floats
    """The probability of each. Negative weights can take an estimate a little outside 0 to 1."""


def mixture(parts: Sequence[tuple[ExpectedNGrams, float]]) -> ExpectedNGrams:
    """Average expectations by their shares."""
    if len(parts := [part for part in parts if part[1]]) == 1:
        return parts[0][0]
    keys, columns = np.unique(np.concatenate([part.keys for part, _ in parts]), return_inverse=True)
    weighed = np.concatenate([part.probabilities * share for part, share in parts])
    return ExpectedNGrams(keys, np.bincount(columns, weighed, len(keys)).astype(float))


class NGramMatrix:
    """Texts as a sparse matrix with a row for each text, and a column for each occurrence of an n-gram."""

    def __init__(self, texts: Sequence[str]) -> None:
        from scipy.sparse import csr_array

        rows = [ngrams_of(text) for text in texts]
        self.lengths = np.array([row.length for row in rows], int)
        """Each text's number of words."""
        self._sizes = np.array([len(row.keys) for row in rows], int)
        keys = np.concatenate([np.empty(0, np.int64), *(row.keys for row in rows)])
        self._keys, columns = np.unique(keys, return_inverse=True)
        # A row keeps its text's order, not that of the hashes, so that its sums round alike in every process.
        starts = np.append(0, self._sizes.cumsum())
        self._matrix = csr_array((np.ones(len(columns)), columns, starts), (len(texts), len(self._keys)))

    def expectation(self, weights: Floats) -> ExpectedNGrams:
        """Average the rows, with a weight for each text."""
        return ExpectedNGrams(self._keys, weights @ self._matrix)

    def matches(self, expected: ExpectedNGrams) -> Floats:
        """Count the n-grams that each text is expected to share with the report, as a mean over the orders."""
        if not len(expected.keys):
            return np.zeros(len(self.lengths))
        at = expected.keys.searchsorted(self._keys).clip(max=len(expected.keys) - 1)
        shared: Floats = self._matrix @ np.where(expected.keys[at] == self._keys, expected.probabilities[at], 0)
        return shared / ORDERS

    def precisions(self, expected: ExpectedNGrams) -> Floats:
        """Return the share of each text's n-grams that the report is expected to have."""
        return ORDERS * self.matches(expected) / self._sizes.clip(1)
