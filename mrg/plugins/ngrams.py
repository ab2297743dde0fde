"""Counting the n-grams that texts share, for the metrics, the retrievers and minimum Bayes risk decoding.

Texts arrive as a protocol has prepared them, as words between spaces. They come in two ways:

- A corpus to score is counted all at once, into `Counts`, whose columns are its own n-grams.
- Drafts and their pseudo-references come a few at a time, and many come again. Each is counted alone, into `NGrams`.
  There an n-gram is known by Python's 64-bit hash of its words, so no table of n-grams grows as texts arrive. Those
  hashes differ between processes: nothing here is stored, and no result depends on their values or their order.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, count, repeat
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ORDERS = 4
CACHED_TEXTS = 8192
_FEW = 256
"""So many references are quickly indexed for one use."""

T = TypeVar("T")
Keys = NDArray[np.int64]
Floats = NDArray[np.float64]
Weigh = Callable[[str], Floats]
"""Gives a weight for each entry of a text's `NGrams`."""


class LatestCorpus(Generic[T]):
    """Keeps what `build` made of the latest distinct texts, so that the controls and other metrics can use it again.

    It does not keep the texts, which may be patients' drafts.
    """

    def __init__(self, build: Callable[[Sequence[str]], T]) -> None:
        self._build = build
        self._latest: tuple[T, dict[int, int]] | None = None

    def of(self, reports: Sequence[str], references: Sequence[str]) -> tuple[T, Keys, Keys]:
        """Return what was made of a corpus that has all these texts, and the index in it of each of them."""
        if latest := self._latest:
            with suppress(KeyError):
                return latest[0], _indices(reports, latest[1]), _indices(references, latest[1])
        latest = self._latest = None  # Its memory is freed first.
        distinct = list(dict.fromkeys(chain(reports, references)))
        built, places = self._latest = self._build(distinct), dict(zip(map(hash, distinct), count()))
        return built, _indices(reports, places), _indices(references, places)


def _indices(texts: Sequence[str], places: Mapping[int, int]) -> Keys:
    return np.fromiter(map(places.__getitem__, map(hash, texts)), np.int64, len(texts))


def _renumbered(codes: Keys, bound: int) -> tuple[Keys, int]:
    """Replace codes, which are below `bound`, by their ranks among the distinct ones. Also return their number."""
    if bound > 4 * len(codes):
        distinct, ranks = np.unique(codes, return_inverse=True)
        return ranks, len(distinct)
    occurs = np.zeros(bound, bool)
    occurs[codes] = True
    return (occurs.cumsum() - 1)[codes], int(occurs.sum())


class Counts:
    """How often each text of a corpus has each of its n-grams, of orders 1 to 4."""

    def __init__(self, texts: Sequence[str]) -> None:
        from scipy.sparse import csr_array

        numbers, sizes = defaultdict[str, int](count().__next__), list[int]()

        def split(text: str) -> list[str]:
            sizes.append(len(words := text.split()))
            return words

        words = np.fromiter(map(numbers.__getitem__, chain.from_iterable(map(split, texts))), np.int64)
        # With n-grams in alphabetical order, a text's sums round alike whatever else the corpus has.
        words = np.argsort([numbers[word] for word in sorted(numbers)])[words]
        self.lengths = np.array(sizes, float)
        """Each text's number of words."""
        self.orders: list[csr_array] = []
        """For each order, a sparse [text, n-gram]."""
        self._latest: tuple[tuple[bytes, bytes], list[csr_array]] | None = None
        starts, grams, width = np.arange(len(words)), words, len(numbers)
        ends = np.cumsum(sizes, dtype=np.int64).repeat(sizes)
        for n in range(ORDERS):
            if n:  # An n-gram is the shorter one that starts where it does, and one more word.
                fits = starts + n < ends
                starts, ends = starts[fits], ends[fits]
                grams, width = _renumbered(grams[fits] * len(numbers) + words[starts + n], width * len(numbers))
            rows = np.append(0, (self.lengths - n).clip(0).cumsum()).astype(np.int32)
            matrix = csr_array(
                (np.ones(len(grams), np.int32), grams.astype(np.int32), rows), (len(texts), max(1, width))
            )
            matrix.sum_duplicates()
            self.orders.append(matrix)

    def shared(self, reports: Keys, references: Keys) -> "list[csr_array]":
        """Count the n-grams that each report shares with its own reference, clipped: for each order, [study, n-gram].

        Texts are given by their indices. The latest result is kept, because BLEU and CIDEr both ask for it.
        """
        key, latest = (reports.tobytes(), references.tobytes()), self._latest
        if latest is None or latest[0] != key:
            latest = self._latest = key, [matrix[reports].minimum(matrix[references]) for matrix in self.orders]
        return latest[1]

    def expected_overlaps(self, reports: Keys, references: Keys, weights: Floats) -> Floats:
        """Sum what each report shares with all the references, which have these weights: [report, order].

        The k-th occurrence of an n-gram is shared with the references that have at least k, so no pair is visited.
        """
        overlaps = np.zeros((len(reports), ORDERS))
        for n, matrix in enumerate(self.orders):
            written, wanted = matrix[reports], matrix[references]
            while written.nnz and wanted.nnz:
                overlaps[:, n] += written.sign() @ (weights @ wanted.sign())
                written, wanted = written - written.sign(), wanted - wanted.sign()
        return overlaps


COUNTS = LatestCorpus(Counts)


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


class NGramIndex:
    """An inverted index of references, with which comparing reports costs no more than the n-grams that they share.

    weigh: what each occurrence in a reference counts for, if not 1.
    """

    def __init__(self, references: Sequence[str], weigh: Weigh | None = None) -> None:
        from scipy.sparse import csr_array

        keys, orders, owners = _entries(references)
        self._keys, rows = np.unique(keys, return_inverse=True)
        # Counts are exact in single precision.
        weights = np.concatenate(list(map(weigh, references))) if weigh else np.ones(len(keys), np.float32)
        starts = np.append(0, np.bincount(owners * ORDERS + orders, minlength=len(references) * ORDERS).cumsum())
        by_reference = csr_array((weights, rows, starts), (len(starts) - 1, len(self._keys)))
        self._matrix = by_reference.T.tocsr()

    def overlaps(self, reports: Sequence[str]) -> Floats:
        """Count the n-grams that every report shares with every reference: [order, report, reference]."""
        written, _, writers = _entries(reports)
        features, columns = np.unique(written, return_inverse=True)
        in_reports = np.zeros((len(features), len(reports)), self._matrix.dtype)
        in_reports[columns, writers] = 1
        rows = self._keys.searchsorted(features)
        shared = np.flatnonzero(rows < len(self._keys))
        shared = shared[self._keys[rows[shared]] == features[shared]]
        # In the reports' order, not that of the hashes, sums round alike in every process and with any index.
        first = np.full(len(features), len(written))
        np.minimum.at(first, columns, np.arange(len(written)))
        shared = shared[first[shared].argsort()]
        products = np.asarray(self._matrix[rows[shared]].T @ in_reports[shared], float)
        return products.reshape(-1, ORDERS, len(reports)).transpose(1, 2, 0)


class Overlaps:
    """Counts the n-grams that reports share with references, of which many may have come before.

    The latest large set of references stays indexed, without its texts: in minimum Bayes risk decoding, each study's
    pseudo-references are much the same training reports, and a few samples of its own.
    """

    def __init__(self, weigh: Weigh | None = None) -> None:
        self._weigh = weigh
        self._latest: tuple[NGramIndex, dict[int, int]] | None = None

    def of(self, reports: Sequence[str], references: Sequence[str]) -> Floats:
        """Count them for every report and every reference: [order, report, reference]."""
        if len(references) <= _FEW:
            return NGramIndex(references, self._weigh).overlaps(reports)
        hashes, latest = list(map(hash, references)), self._latest
        if latest is None or len(hashes) - sum(map(latest[1].__contains__, hashes)) > _FEW:
            latest = self._latest = NGramIndex(references, self._weigh), dict(zip(hashes, count()))
        places = np.fromiter(map(latest[1].get, hashes, repeat(-1)), np.int64, len(hashes))
        overlaps = latest[0].overlaps(reports)[:, :, places]
        if others := np.flatnonzero(places < 0).tolist():
            overlaps[:, :, others] = self.of(reports, [references[place] for place in others])
        return overlaps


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
