"""Bootstrap intervals. Patients are resampled, because a patient's studies resemble each other."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000

Score = dict[str, float]
"""`value`, and the `low` and `high` ends of its 95% interval."""

Reduce = Callable[[NDArray[np.float64]], dict[str, float]]


def resample(reduce: Reduce, rows: NDArray[np.float64], patients: Sequence[str]) -> dict[str, NDArray[np.float64]]:
    """Each score in every resample. The same patients always get the same draws, so two systems' results pair up."""
    names, patient = np.unique(patients, return_inverse=True)
    random = np.random.default_rng(0)
    samples = []
    for _ in range(RESAMPLES):
        drawn = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))
        samples.append(reduce(rows.repeat(drawn[patient], axis=0)))
    return {key: np.array([sample[key] for sample in samples]) for key in samples[0]}


def intervals(values: Mapping[str, float], samples: Mapping[str, NDArray[np.float64]]) -> dict[str, Score]:
    """Give each value its 95% percentile interval. Values and resamples that are undefined (NaN) are left out."""
    scores = {}
    for key, value in values.items():
        if not np.isnan(value):
            low, high = np.nanpercentile(samples[key], [2.5, 97.5]).tolist()
            scores[key] = {"value": float(value), "low": low, "high": high}
    return scores


def with_intervals(reduce: Reduce, rows: NDArray[np.float64], patients: Sequence[str]) -> dict[str, Score]:
    """Compute each score of `rows`, with its bootstrap interval."""
    return intervals(reduce(rows), resample(reduce, rows, patients))
