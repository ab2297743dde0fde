"""Bootstrap intervals. Patients are resampled, because a patient's studies resemble each other."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.metric import Sums

RESAMPLES = 1000
_PATIENTS_AT_ONCE = 1024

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


class Reduction(NamedTuple):
    """Scores that are not functions of sums, and so are computed again for each resample."""

    rows: Rows
    function: Reduce

    def reduce(self) -> dict[str, float]:
        """Compute the scores with each row taken once."""
        return self.function(self.rows)


Part = Sums | Reduction
"""Some scores of one seed. It has a row for each study, or several rounds of those."""


@lru_cache(3)  # A comparison has up to three sets of studies.
def _draws(patients: int, resamples: int) -> NDArray[np.uint8]:
    """Count how often each resample draws each patient: [patient, resample]. Each count's mean is 1."""
    random, draws = np.random.default_rng(0), np.empty((resamples, patients), np.uint8)
    for times in draws:
        times[:] = np.bincount(random.integers(patients, size=patients), minlength=patients)
    return np.ascontiguousarray(draws.T)


def _resampled(part: Part, patient: NDArray[np.intp], draws: NDArray[np.uint8]) -> Mapping[str, NDArray[np.float64]]:
    """Compute a part's scores in every resample. `patient` has the number of each study's patient."""
    if isinstance(part, Reduction):
        owners = np.resize(patient, len(part.rows))
        samples = [part.function(part.rows.repeat(times[owners], axis=0)) for times in draws.T]
        return {key: np.array([sample[key] for sample in samples], float) for key in samples[0]}
    from scipy.sparse import csr_array

    owners = np.resize(patient, part.terms.shape[0])
    owned = csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))))
    by_patient = owned @ csr_array(part.terms)
    totals = np.zeros((by_patient.shape[1], RESAMPLES))
    for begin in range(0, len(draws), _PATIENTS_AT_ONCE):
        block = slice(begin, begin + _PATIENTS_AT_ONCE)
        totals += by_patient[block].toarray().T @ draws[block].astype(float)
    return part.scores(totals.T)


def resample(seeds: Sequence[Sequence[Part]], patients: Sequence[str], without: Collection[str] = ()) -> Estimate:
    """Estimate a system's scores. The same patients always get the same draws, so two systems' results pair up.

    without: the scores to leave out.
    """
    names, patient = np.unique(patients, return_inverse=True)
    draws, values, samples = (
        _draws(len(names), RESAMPLES),
        list[dict[str, float]](),
        list[dict[str, NDArray[np.float64]]](),
    )
    for parts in seeds:
        values.append({key: value for part in parts for key, value in part.reduce().items()})
        samples.append({key: sample for part in parts for key, sample in _resampled(part, patient, draws).items()})
    keys = [key for key in values[0] if key not in without and not any(np.isnan(scores[key]) for scores in values)]
    return Estimate(
        {key: [float(scores[key]) for scores in values] for key in keys},
        {key: np.mean([sample[key] for sample in samples], 0) for key in keys},
        list(Counter(patients).values()),
    )


def bootstrap(reduce: Reduce, seeds: Sequence[Rows], patients: Sequence[str]) -> Estimate:
    """Estimate the scores that `reduce` computes from each seed's rows."""
    return resample([[Reduction(rows, reduce)] for rows in seeds], patients)


def with_intervals(reduce: Reduce, rows: Rows, patients: Sequence[str]) -> dict[str, Score]:
    """Compute each score of `rows`, with its bootstrap interval."""
    return bootstrap(reduce, [rows], patients).scores
