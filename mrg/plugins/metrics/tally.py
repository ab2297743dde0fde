"""Counting the outcomes of findings over studies, when any name may come up and each study has only a few."""

import numpy as np
from numpy.typing import NDArray

from mrg.sdk import ERRORS

FOUND = "found"
OUTCOMES = (FOUND, *ERRORS)
"""A finding that both reports state is found, even if it also has a wrong detail."""


class Tally:
    """Sums outcomes for any resample of the studies, in time that grows with the outcomes alone.

    studies: for each study, a tuple of pairs of a finding's name and one of the `OUTCOMES`.
    """

    def __init__(self, studies: NDArray[np.object_]) -> None:
        from scipy.sparse import csc_array

        distinct = {pair for pairs in studies for pair in pairs}
        self.names = sorted({name for name, _ in distinct})
        places = {name: place for place, name in enumerate(self.names)}
        cells = {(name, kind): OUTCOMES.index(kind) * len(places) + places[name] for name, kind in distinct}
        indices = np.fromiter((cells[pair] for pairs in studies for pair in pairs), np.int64)
        shape, ends = (len(OUTCOMES) * len(places), len(studies)), np.cumsum([0, *map(len, studies)])
        self._matrix = csc_array((np.ones(len(indices)), indices, ends), shape=shape)

    def counts(self, times: NDArray[np.int64]) -> dict[str, NDArray[np.float64]]:
        """Count each outcome for each of the `names`, with each study drawn so many times."""
        return dict(zip(OUTCOMES, (self._matrix @ times).reshape(len(OUTCOMES), -1), strict=True))


def f1(found: NDArray[np.float64], missed: NDArray[np.float64], invented: NDArray[np.float64]) -> NDArray[np.float64]:
    """Compute F1 from counts. It is NaN where there is nothing to count."""
    with np.errstate(invalid="ignore"):
        return np.divide(2 * found, 2 * found + missed + invented)
