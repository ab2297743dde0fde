"""Bootstrap intervals. Patients are resampled, because a patient's studies resemble each other."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.metric import Resampler

RESAMPLES = 1000

Rows = NDArray[Any]
"""Statistics with a row for each study; or those of several rounds of drafts, one round after the other."""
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


def resample(seeds: Sequence[Resampler], patients: Sequence[str], rounds: int = 1) -> Estimate:
    """Estimate a system's scores. The same patients always get the same draws, so two systems' results pair up.

    rounds: how many rows each study has, one round after the other.
    """
    names, patient = np.unique(patients, return_inverse=True)
    patient = np.tile(patient, rounds)
    random, samples = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        drawn = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))[patient]
        samples.append([scores(drawn) for scores in seeds])
    values = [scores(np.ones_like(patient)) for scores in seeds]
    keys = [key for key in values[0] if not any(np.isnan(scores[key]) for scores in values)]
    return Estimate(
        {key: [float(scores[key]) for scores in values] for key in keys},
        {key: np.mean([[sample[seed][key] for sample in samples] for seed in range(len(seeds))], 0) for key in keys},
        list(Counter(patients).values()),
    )


def bootstrap(reduce: Reduce, seeds: Sequence[Rows], patients: Sequence[str]) -> Estimate:
    """Estimate the scores that `reduce` computes from each seed's rows."""

    def resampler(rows: Rows) -> Resampler:
        return lambda times: reduce(rows.repeat(times, axis=0))

    return resample(list(map(resampler, seeds)), patients, len(seeds[0]) // len(patients))


def with_intervals(reduce: Reduce, rows: Rows, patients: Sequence[str]) -> dict[str, Score]:
    """Compute each score of `rows`, with its bootstrap interval."""
    return bootstrap(reduce, [rows], patients).scores
