"""The paired test of two systems, from one set of resamples of the patients, and from the systems' seeds.

A p-value that counts resamples cannot fall below one in their number, so after a correction for a hundred pairs
nothing would ever be significant. The resamples therefore give a standard error and a skewness, and Student's t gives
the rest. `benchmarks/calibration.py` measures how often the test errs.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mrg.scoring.intervals import Estimate

Sizes = Sequence[int] | NDArray[np.int64]

LEVEL = 0.05
LEAST_PATIENTS = 10
"""Fewer give no verdict: their p is 1."""
_PATIENTS_A_DEGREE = 3
"""A small sample of skewed differences often lacks their tail, and so looks less skewed and less varied than they are.
Counting so many patients as one degree of freedom holds the level for log-normal differences."""
_ROUNDING = 1e-9


def _of_patients(resampled: NDArray[np.float64], sizes: Sizes) -> tuple[float, float, float]:
    """Return the variance of a difference over test sets, its degrees of freedom, and its third central moment."""
    shares = np.asarray(sizes) / np.sum(sizes)
    squares, cubes = float(shares @ shares), float(shares**2 @ shares)
    # A score is drawn towards its patients, the more so the more studies they have, so resampling them understates
    # its variance by this factor. For n equal patients it is (n - 1) / n.
    understated = max(1 - 2 * cubes / squares + squares, _ROUNDING)
    defined = resampled[~np.isnan(resampled)]
    if len(defined) < 2:
        return 0.0, 1.0, 0.0
    centred = (defined - defined.mean()) / math.sqrt(understated)
    # Where a few patients have most of the studies, there are in effect fewer. The resamples add noise of their own.
    freedom = 1 / (1 / max(1.0, (1 / squares - 1) / _PATIENTS_A_DEGREE) + 1 / (len(defined) - 1))
    return float(centred @ centred) / (len(defined) - 1), freedom, float(centred**2 @ centred) / len(defined)


def _of_seeds(seeds: Sequence[Sequence[float]]) -> tuple[float, float]:
    """Return the variance of a difference over repeated training, and Welch's degrees of freedom for it."""
    parts = []
    for scores in seeds:
        if (count := len(scores)) > 1:
            mean = sum(scores) / count
            # Two seeds are often alike by chance, and hold the level only if they count as half a degree.
            freedom = count - 1 if count > 2 else 0.5
            parts.append((sum((score - mean) ** 2 for score in scores) / (count - 1) / count, freedom))
    total, spread = sum(part for part, _ in parts), sum(part**2 / freedom for part, freedom in parts)
    return total, total**2 / spread if spread else math.inf


def _unskewed(t: float, skewness: float) -> float:
    """Transform the t statistic of a skewed estimate, so that it is symmetric (Hall, 1992)."""
    return t + skewness * t**2 / 3 + skewness**2 * t**3 / 27 + skewness / 6


def _skewed(t: float, skewness: float) -> float:
    """Invert `_unskewed`."""
    return 3 / skewness * (math.cbrt(1 + skewness * (t - skewness / 6)) - 1) if abs(skewness) > 1e-6 else t


def paired_test(
    value: float, resampled: NDArray[np.float64], sizes: Sizes, seeds: Sequence[Sequence[float]] = ()
) -> dict[str, float]:
    """Return a difference's `value`, the `low` and `high` of its 95% interval, and its two-sided `p`.

    A difference must be clear both with and without a correction for skewness.

    resampled: the difference in each resample.
    sizes: each patient's number of studies.
    seeds: for each side of the difference that was trained on its own, its score with each seed.
    """
    from scipy.special import stdtr, stdtrit  # Student's t. scipy.stats takes four times as long to import.

    of_patients, patients_freedom, third_moment = _of_patients(resampled, sizes)
    of_seeds, seeds_freedom = _of_seeds(seeds)
    value, error = (0.0 if abs(number) < _ROUNDING else number for number in (value, math.sqrt(of_patients + of_seeds)))
    p, below, above = float(value == 0), 0.0, 0.0
    if error:
        # A harmonic mean by variance. Satterthwaite's is too generous where the seeds agree by chance.
        freedom = error**2 / (of_patients / patients_freedom + of_seeds / seeds_freedom)
        t, skewness, critical = value / error, third_moment / error**3, float(stdtrit(freedom, 1 - LEVEL / 2))
        evidence = min(abs(t), max(0.0, math.copysign(1, t) * _unskewed(t, skewness)))
        p = 2 * float(stdtr(freedom, -evidence))
        below, above = (error * max(critical, sign * _skewed(sign * critical, skewness)) for sign in (1, -1))
    # However alike their differences, n patients all favour one system by chance in 2 of 2^n cases.
    least = 0.5 ** (len(sizes) - 1) if len(sizes) >= LEAST_PATIENTS else 1.0
    return {"value": value, "low": value - below, "high": value + above, "p": max(p, least)}


def paired_tests(first: Estimate, second: Estimate, same_runs: bool = False) -> dict[str, dict[str, float]]:
    """Test the first system's scores minus the second's, for each score that both have.

    same_runs: whether both sides' drafts come from the same runs, seed for seed, as a system's and its shuffled ones.
    """
    change, sizes, tests = first.minus(second), np.array(first.sizes), {}
    for key, (value,) in change.by_seed.items():
        sides = [first.by_seed[key], second.by_seed[key]]
        seeds = [[a - b for a, b in zip(*sides, strict=True)]] if same_runs else sides
        tests[key] = paired_test(value, change.resampled[key], sizes, seeds)
    return tests


def outcome(difference: Mapping[str, float], higher_is_better: bool) -> Literal["better", "worse", "unclear"]:
    """Judge a paired difference by its p-value: the corrected one, if it has that."""
    if not difference.get("p_holm", difference["p"]) < LEVEL:
        return "unclear"
    return "better" if (difference["value"] > 0) == higher_is_better else "worse"
