"""Counting the outcomes of findings over studies, when any name may come up and each study has only a few."""

from collections import defaultdict
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from mrg.sdk import ERRORS

FOUND = "found"
OUTCOMES = (FOUND, *ERRORS)
"""A finding that both reports state is found, even if it also has a wrong detail."""


class Tally:
    """The outcomes of studies as a sparse matrix, with a row for each study and a column for each outcome of each name.

    studies: for each study, a tuple of pairs of a finding's name and one of the `OUTCOMES`.
    """

    def __init__(self, studies: NDArray[np.object_]) -> None:
        from scipy.sparse import csr_array

        numbers = defaultdict[tuple[str, str], int](count().__next__)
        indices = np.fromiter(map(numbers.__getitem__, chain.from_iterable(studies)), np.int64)
        self.names = sorted({name for name, _ in numbers})
        places = {name: place for place, name in enumerate(self.names)}
        columns = np.array([OUTCOMES.index(kind) * len(places) + places[name] for name, kind in numbers], np.int64)
        shape, ends = (len(studies), len(OUTCOMES) * len(places)), np.cumsum([0, *map(len, studies)])
        self.matrix = csr_array((np.ones(len(indices)), columns[indices], ends), shape=shape)

    def counts(self, totals: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
        """Split sums of the matrix's rows, [..., column], into each outcome's counts: [..., name]."""
        return dict(zip(OUTCOMES, np.split(totals, len(OUTCOMES), axis=-1), strict=True))


def f1(found: NDArray[np.float64], missed: NDArray[np.float64], invented: NDArray[np.float64]) -> NDArray[np.float64]:
    """Compute F1 from counts. It is NaN where there is nothing to count."""
    with np.errstate(invalid="ignore"):
        return np.divide(2 * found, 2 * found + missed + invented)
