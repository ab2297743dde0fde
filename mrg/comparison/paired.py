"""Paired differences between systems, from one set of resamples of the patients.

A p-value that counts resamples cannot fall below one in their number, so after a correction for a hundred pairs
nothing would ever be significant. The resamples therefore give a standard error, and Student's t gives the rest.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from mrg.core.evaluation.intervals import Reduce, Score, intervals, resample

Rows = NDArray[np.float64]
"""A metric's statistics, [studies, columns]; or those of several rounds of drafts, one round after the other."""

LEVEL = 0.05
_ROUNDING = 1e-9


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


def _shrinkage(freedom: float) -> float:
    return (8 * freedom + 1) / (8 * freedom + 3)


def t_tails(t: float, freedom: float) -> float:
    """Both tails of Student's t, through Wallace's transformation to a normal deviate."""
    return math.erfc(_shrinkage(freedom) * math.sqrt(freedom * math.log1p(t * t / freedom) / 2))


def t_critical(freedom: float) -> float:
    """The t at which `t_tails` is `LEVEL`."""
    z = NormalDist().inv_cdf(1 - LEVEL / 2) / _shrinkage(freedom)
    return math.sqrt(freedom * math.expm1(z * z / freedom))


def difference(first: Estimate, second: Estimate, key: str) -> dict[str, float]:
    """First minus second: its `value`, the `low` and `high` of its 95% interval, and its two-sided `p`."""
    value, sizes = first.value(key) - second.value(key), first.sizes
    # Where a few patients have most of the studies, there are in effect fewer patients.
    patients = max(2.0, sum(sizes) ** 2 / sum(size * size for size in sizes))
    # Resampling n patients understates a variance by (n - 1) / n.
    error = math.sqrt(np.nanvar(first.resampled[key] - second.resampled[key]) * patients / (patients - 1))
    value, error = (0.0 if abs(number) < _ROUNDING else number for number in (value, error))
    p = t_tails(value / error, patients - 1) if error else float(value == 0)
    margin = t_critical(patients - 1) * error
    # However alike their differences, n patients all favour one system by chance in 2 of 2^n cases.
    return {"value": value, "low": value - margin, "high": value + margin, "p": max(p, 0.5 ** (len(sizes) - 1))}


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values corrected so that the chance of any false positive among them stays at the level."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        corrected[index] = min(1.0, highest)
    return corrected
