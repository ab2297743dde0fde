"""The paired test of two systems, from one set of resamples of the patients.

A p-value that counts resamples cannot fall below one in their number, so after a correction for a hundred pairs
nothing would ever be significant. The resamples therefore give a standard error, and Student's t gives the rest.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mrg.scoring.intervals import Estimate

LEVEL = 0.05
_ROUNDING = 1e-9


def paired_test(value: float, resampled: NDArray[np.float64], sizes: Sequence[int]) -> dict[str, float]:
    """Return a difference's `value`, the `low` and `high` of its 95% interval, and its two-sided `p`.

    resampled: the difference in each resample.
    sizes: each patient's number of studies.
    """
    from scipy.special import stdtr, stdtrit  # Student's t. scipy.stats takes four times as long to import.

    shares = np.array(sizes) / sum(sizes)
    squares, cubes = float((shares**2).sum()), float((shares**3).sum())
    # A score is drawn towards its patients, the more so the more studies they have, so resampling them understates
    # its variance by this factor. For n equal patients it is (n - 1) / n.
    understated = max(1 - 2 * cubes / squares + squares, _ROUNDING)
    error = math.sqrt(np.nanvar(resampled, ddof=1) / understated)
    # Where a few patients have most of the studies, there are in effect fewer. The resamples add noise of their own.
    freedom = max(1.0, 1 / (1 / max(1.0, 1 / squares - 1) + 1 / (len(resampled) - 1)))
    value, error = (0.0 if abs(number) < _ROUNDING else number for number in (value, error))
    p = 2 * float(stdtr(freedom, -abs(value / error))) if error else float(value == 0)
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    # However alike their differences, n patients all favour one system by chance in 2 of 2^n cases.
    return {"value": value, "low": value - margin, "high": value + margin, "p": max(p, 0.5 ** (len(sizes) - 1))}


def paired_tests(first: Estimate, second: Estimate) -> dict[str, dict[str, float]]:
    """Test the first system's scores minus the second's, for each score that both have."""
    change = first.minus(second)
    return {key: paired_test(value, change.resampled[key], change.sizes) for key, (value,) in change.by_seed.items()}


def outcome(difference: Mapping[str, float], higher_is_better: bool) -> Literal["better", "worse", "unclear"]:
    """Judge a paired difference by its p-value: the corrected one, if it has that."""
    if not difference.get("p_holm", difference["p"]) < LEVEL:
        return "unclear"
    return "better" if (difference["value"] > 0) == higher_is_better else "worse"
