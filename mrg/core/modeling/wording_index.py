"""An index of the training reports' wording, which tells how many patients share any run of words.

It is a suffix array over hashed words. Case and punctuation are ignored, and a Chinese character counts as half a word.
"""

import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load_file

from mrg.core.contracts.study import Study
from mrg.core.contracts.wording import SHARED_BY
from mrg.core.io.tensors import save_tensors
from mrg.core.segmenter import is_han, split_words

_LARGE_PART, _SHORTEST, _LONG_RUN = 0.75, 6, 30
"""A run that one patient alone has is a copy if it is that share of their report and that long, or this long."""
_GRAM, _PRIVATE_GRAMS = 4, 8
"""So is a text with so many runs of four words that only one and the same patient has, wherever they stand."""

_ID = np.dtype(">u4")
"""Big-endian, so that runs of words compare as their bytes do."""


def _hashed(text: str) -> bytes:
    """Return the ids of a text's words. Zero is left for the end of a report."""
    return np.array([zlib.crc32(word.lower().encode()) or 1 for word in split_words(text)], _ID).tobytes()


def _suffix_array(ids: NDArray[np.uint32], longest: int) -> NDArray[np.int32]:
    """Sort the positions by the first `longest` ids from each, doubling the length that is compared."""
    ranks, compared = np.unique(ids, return_inverse=True)[1].astype(np.int64), 1
    while compared < longest and ranks.max() + 1 < len(ids):
        following = np.concatenate([ranks[compared:] + 1, np.zeros(min(compared, len(ids)), np.int64)])
        ranks, compared = np.unique(ranks * (len(ids) + 1) + following, return_inverse=True)[1], 2 * compared
    return ranks.argsort(kind="stable").astype(np.int32)


class _Match(NamedTuple):
    report: int
    """The report that shares the most words."""
    lengths: list[int]
    """The longest run that at least one patient has, at least two, and so on."""


class WordingIndex:
    """The suffix array of one run's training reports."""

    """Counts the training patients who have a run of words."""

    def __init__(
        self, ids: NDArray[np.uint32], order: NDArray[np.int32], starts: NDArray[np.int64], patients: NDArray[np.int64]
    ) -> None:
        """`ids` has the reports end to end, each from its place in `starts`, and `order` is its suffix array."""
        self._arrays = {"ids": ids.view(np.int32), "order": order, "starts": starts, "patients": patients}
        self._text, self._order = ids.astype(_ID).tobytes(), order.data
        self._starts, self._patients = starts.tolist(), patients.tolist()

    @classmethod
    def fit(cls, train: Iterable[Study]) -> "WordingIndex":
        """Index the studies' reports."""
        holders: dict[str, dict[str, None]] = defaultdict(dict)
        for study in train:
            if len(holders[study.report]) < SHARED_BY:  # More copies of a report would tell nothing more.
                holders[study.report][study.patient] = None
        numbers: dict[str, int] = {}
        patients = [numbers.setdefault(patient, len(numbers)) for each in holders.values() for patient in each]
        rows = [row for text, each in holders.items() for row in [_hashed(text) + bytes(_ID.itemsize)] * len(each)]
        ids, lengths = np.frombuffer(b"".join(rows), _ID).astype(np.uint32), [len(row) // _ID.itemsize for row in rows]
        return cls(ids, _suffix_array(ids, max(lengths)), np.cumsum([0, *lengths]), np.array(patients, np.int64))

    def save(self, path: Path) -> None:
        """Write the index, which holds hashes and no text."""
        save_tensors({name: torch.from_numpy(array) for name, array in self._arrays.items()}, path)

    @classmethod
    def load(cls, path: Path) -> "WordingIndex":
        """Read what `save` wrote."""
        arrays = load_file(path)
        return cls(arrays["ids"].view(np.uint32), arrays["order"], arrays["starts"], arrays["patients"])

    def _run_at(self, position: int, size: int) -> bytes:
        return self._text[_ID.itemsize * position : _ID.itemsize * position + size]

    def _match(self, query: bytes, patients: int) -> _Match:
        """Find the longest openings of `query` that up to so many patients have."""
        size, wanted = len(query), int.from_bytes(query)

        def shared(rank: int) -> int:
            if not 0 <= rank < len(self._order):
                return 0
            differs = int.from_bytes(self._run_at(self._order[rank], size).ljust(size, b"\0")) ^ wanted
            return (8 * size - differs.bit_length()) // (8 * _ID.itemsize)

        # Runs are less and less alike on both sides of where the query would stand.
        after = bisect_left(self._order, query, key=lambda position: self._run_at(position, size))
        sides = [[shared(after - 1), after - 1, -1], [shared(after), after, 1]]
        lengths: dict[int, int] = {}
        reports = []
        while len(lengths) < patients and (side := max(sides))[0]:
            length, rank, step = side
            reports.append(bisect_right(self._starts, self._order[rank]) - 1)
            lengths.setdefault(self._patients[reports[-1]], length)
            side[:2] = shared(rank + step), rank + step
        return _Match(reports[0] if reports else -1, [*lengths.values(), *[0] * (patients - len(lengths))])

    def patients_with(self, text: str) -> int:
        """Count the training patients whose reports contain the text, up to `SHARED_BY`."""
        query = _hashed(text)
        return sum(length * _ID.itemsize == len(query) for length in self._match(query, SHARED_BY).lengths)

    def is_copy(self, text: str) -> bool:
        """Tell whether a text repeats much of a report that one training patient alone has."""
        words, query = split_words(text), _hashed(text)
        weights = [0.5 if is_han(word) else 1 for word in words]
        private: dict[int, float] = defaultdict(float)
        for first in range(len(words)):
            report, (length, also_anothers) = self._match(query[_ID.itemsize * first :], 2)
            if length == also_anothers:
                continue
            weight, whole = sum(weights[first : first + length]), self._starts[report + 1] - self._starts[report] - 1
            long = weight >= _LONG_RUN or (weight >= _SHORTEST and length >= _LARGE_PART * whole)
            # Common wording that goes on for a word or two as one report does is not yet that report.
            if long and (length == whole or length - also_anothers > 2):
                return True
            if also_anothers < _GRAM <= length:
                private[self._patients[report]] += weights[first]
                if private[self._patients[report]] >= _PRIVATE_GRAMS:
                    return True
        return False


class TrainingWording:
    """The wording that a model has learnt from: its own run's index first, then those of the runs that it began from.

    has_all: whether the indexes hold all of that.
    """

    def __init__(self, indexes: Sequence[WordingIndex] = (), has_all: bool = True) -> None:
        self.indexes, self.has_all = tuple(indexes), has_all
        self.complete = has_all or not indexes  # With nothing to go by, every word would be suspect.
        self._counted = lru_cache(maxsize=65_536)(self._count)

    def _count(self, text: str) -> int:
        return max((index.patients_with(text) for index in self.indexes), default=0)

    def patients_with(self, text: str) -> int:
        """Count the patients who have a text. Two indexes may hold the same patient, so they do not add up."""
        return self._counted(text)

    def is_copy(self, text: str) -> bool:
        """Tell whether a text repeats much of a report that one patient alone has."""
        return any(index.is_copy(text) for index in self.indexes)

    def own(self) -> "TrainingWording":
        """Return the wording of this run's own training reports alone."""
        return TrainingWording(self.indexes[:1])
