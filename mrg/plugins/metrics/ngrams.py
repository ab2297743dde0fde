"""Texts as arrays of hashed n-grams, and the n-grams that reports share with references.

An n-gram is known by Python's 64-bit hash of its words, so no table of n-grams grows as texts arrive. Those hashes
differ between processes: nothing here is stored, and no result depends on their values or their order.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

ORDERS = 4
CACHED_TEXTS = 8192
_PAIRS_AT_ONCE = 128
_BLAS_LOCK = threading.Lock()
_thread_pools = cache(ThreadpoolController)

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
def ngrams_of(text: str) -> NGrams:
    words = text.split()
    shifted = [words[n:] for n in range(ORDERS)]
    counter = Counter(map(hash, chain.from_iterable(zip(*shifted[: n + 1], strict=False) for n in range(ORDERS))))
    hashes, counts = np.fromiter(counter, np.int64, len(counter)), np.fromiter(counter.values(), np.int32, len(counter))
    orders = np.arange(ORDERS, dtype=np.int8).repeat(list(map(len, shifted)))
    earlier = (np.arange(len(orders)) - (counts.cumsum() - counts).repeat(counts)).astype(np.int32)
    return NGrams(len(words), hashes.repeat(counts) + earlier, earlier, counts.repeat(counts), orders)


def lengths(texts: Sequence[str]) -> Floats:
    """Each text's number of words."""
    return np.array([ngrams_of(text).length for text in texts], dtype=float)


def _entries(texts: Sequence[str]) -> tuple[Keys, NDArray[np.int8], NDArray[np.intp]]:
    """The keys and orders of all the texts, end to end, and the index of the text that each is from."""
    each = [ngrams_of(text) for text in texts]
    owners = np.arange(len(texts)).repeat([len(own.keys) for own in each])
    return np.concatenate([own.keys for own in each]), np.concatenate([own.orders for own in each]), owners


def _find(wanted: Keys, keys: Keys) -> NDArray[np.intp]:
    """The index in `keys`, which are distinct, of each of `wanted`, or -1.

    A hash table settles nearly all, several times faster than the binary search that settles its collisions.
    """
    if not len(keys):
        return np.full(len(wanted), -1)
    mask = (1 << (8 * len(keys)).bit_length()) - 1
    table = np.full(mask + 1, -1)
    table[keys & mask] = np.arange(len(keys))
    found = table[wanted & mask]
    collided = np.flatnonzero((keys[found] != wanted) & (found >= 0))
    by_key = keys.argsort()
    nearest = by_key[keys[by_key].searchsorted(wanted[collided]).clip(max=len(keys) - 1)]
    found[collided] = np.where(keys[nearest] == wanted[collided], nearest, -1)
    return found


def paired_overlaps(reports: Sequence[str], references: Sequence[str], weigh: Weigh | None = None) -> Floats:
    """[study, order]: the occurrences that each report shares with its own reference, weighed as the reference's."""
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


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Multiply matrices on one thread. These are small, and on a busy machine each would wait for a second thread."""
    with _BLAS_LOCK, _thread_pools().limit(limits=1, user_api="blas"):
        yield


def all_overlaps(reports: Sequence[str], references: Sequence[str], weigh: Weigh | None = None) -> Floats:
    """[order, report, reference]: the same for every report with every reference, by one product for each order."""
    own, orders, writers = _entries(reports)
    # The features are the reports' distinct keys, by order and then by first occurrence.
    first = np.sort(np.unique(own, return_index=True)[1])
    first = first[orders[first].argsort(kind="stable")]
    features, bounds = own[first], orders[first].searchsorted(np.arange(ORDERS + 1))
    # Counts are exact in single precision. A last row takes the keys that no report has.
    kind = np.float64 if weigh else np.float32
    left, right = np.zeros((len(features), len(reports)), kind), np.zeros((len(features) + 1, len(references)), kind)
    left[_find(own, features), writers] = 1
    theirs, _, owners = _entries(references)
    weights = np.concatenate([weigh(text) for text in references]) if weigh else 1
    right.reshape(-1)[_find(theirs, features) * len(references) + owners] = weights
    with _one_blas_thread():
        return np.array([left[begin:end].T @ right[begin:end] for begin, end in pairwise(bounds)], dtype=float)
