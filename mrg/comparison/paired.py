"""Systems' bootstrap estimates, and their paired differences."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mrg.core.evaluation.intervals import Reduce, Score, intervals, resample
from mrg.core.evaluation.significance import paired_test

Rows = NDArray[np.float64]
"""A metric's statistics, [studies, columns]; or those of several rounds of drafts, one round after the other."""


@dataclass(frozen=True)
class Estimate:
    """A system's scores, each the mean over its seeds. A score that is undefined on these studies is left out."""

    by_seed: dict[str, list[float]]
    resampled: dict[str, NDArray[np.float64]]
    sizes: list[int]
    """Each patient's number of studies."""

    def value(self, key: str) -> float:
        return float(np.mean(self.by_seed[key]))

    def scores(self) -> dict[str, Score]:
        return intervals({key: self.value(key) for key in self.by_seed}, self.resampled)


def estimate(reduce: Reduce, seeds: Sequence[Rows], patients: Sequence[str]) -> Estimate:
    """Bootstrap a system's scores. Every system gets the same resamples of patients, which pairs their scores."""
    values = [reduce(rows) for rows in seeds]
    samples = [resample(reduce, rows, list(patients) * (len(rows) // len(patients))) for rows in seeds]
    keys = [key for key in values[0] if not any(math.isnan(each[key]) for each in values)]
    return Estimate(
        {key: [float(each[key]) for each in values] for key in keys},
        {key: np.mean([each[key] for each in samples], axis=0) for key in keys},
        list(Counter(patients).values()),
    )


def difference(first: Estimate, second: Estimate, key: str) -> dict[str, float]:
    """Test the first system's score minus the second's."""
    return paired_test(first.value(key) - second.value(key), first.resampled[key] - second.resampled[key], first.sizes)


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected so that the chance of any false positive among them stays at the level."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        corrected[index] = min(1.0, highest)
    return corrected
