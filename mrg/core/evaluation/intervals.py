"""Bootstrap intervals. Patients are resampled, because a patient's studies resemble each other."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000

Score = dict[str, float]
"""`value`, and the `low` and `high` ends of its 95% interval."""


def with_intervals(
    reduce: Callable[[NDArray[np.float64]], dict[str, float]], rows: NDArray[np.float64], patients: Sequence[str]
) -> dict[str, Score]:
    """Each score of `rows`. A score may be NaN where it is undefined; such resamples do not count."""
    names, patient = np.unique(patients, return_inverse=True)
    random = np.random.default_rng(0)
    resampled = []
    for _ in range(RESAMPLES):
        drawn = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))
        resampled.append(reduce(rows.repeat(drawn[patient], axis=0)))
    scores = {}
    for key, value in reduce(rows).items():
        if not np.isnan(value):
            low, high = np.nanpercentile([sample[key] for sample in resampled], [2.5, 97.5]).tolist()
            scores[key] = {"value": float(value), "low": low, "high": high}
    return scores
