"""Bootstrap intervals. Patients are resampled, because a patient's studies resemble each other."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000

Rows = NDArray[np.float64]
"""A metric's statistics, [studies, columns]; or those of several rounds of drafts, one round after the other."""
Reduce = Callable[[Rows], dict[str, float]]
Score = dict[str, float]
"""`value`, and the `low` and `high` ends of its 95% interval."""


@dataclass(frozen=True)
class Estimate:
    """A system's scores, each the mean over its seeds. A score that is undefined on these studies is left out."""

    by_seed: dict[str, list[float]]
    resampled: dict[str, NDArray[np.float64]]
    """Each score in every resample of the patients."""
    sizes: list[int]
    """Each patient's number of studies."""

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Each score with its 95% percentile interval. Resamples in which it is undefined (NaN) are left out."""
        scores = {}
        for key, values in self.by_seed.items():
            low, high = np.nanpercentile(self.resampled[key], [2.5, 97.5]).tolist()
            scores[key] = {"value": float(np.mean(values)), "low": low, "high": high}
        return scores

    def minus(self, other: "Estimate") -> "Estimate":
        """Subtract another system's scores on the same studies, resample by resample."""
        keys = [key for key in self.by_seed if key in other.by_seed]
        values = {key: [self.scores[key]["value"] - other.scores[key]["value"]] for key in keys}
        return Estimate(values, {key: self.resampled[key] - other.resampled[key] for key in keys}, self.sizes)


def bootstrap(reduce: Reduce, seeds: Sequence[Rows], patients: Sequence[str]) -> Estimate:
    """Estimate a system's scores. The same patients always get the same draws, so two systems' results pair up."""
    names, patient = np.unique(patients, return_inverse=True)
    patient = np.tile(patient, len(seeds[0]) // len(patients))
    random, samples = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        drawn = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))[patient]
        samples.append([reduce(rows.repeat(drawn, axis=0)) for rows in seeds])
    values = [reduce(rows) for rows in seeds]
    keys = [key for key in values[0] if not any(np.isnan(scores[key]) for scores in values)]
    return Estimate(
        {key: [float(scores[key]) for scores in values] for key in keys},
        {key: np.mean([[sample[seed][key] for sample in samples] for seed in range(len(seeds))], 0) for key in keys},
        list(Counter(patients).values()),
    )


def with_intervals(reduce: Reduce, rows: Rows, patients: Sequence[str]) -> dict[str, Score]:
    """Compute each score of `rows`, with its bootstrap interval."""
    return bootstrap(reduce, [rows], patients).scores
