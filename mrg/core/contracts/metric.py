"""The contract of a metric."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mrg.core.contracts.jobs import Failure, JobAware
from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError

Statistics = NDArray[Any]
"""A row for each study, [studies, columns]: numbers or, where no fixed columns can hold them, Python objects."""


def as_statistics(rows: ArrayLike) -> Statistics:
    """Convert what a metric's `statistics` returned to floats, unless it is an array of objects."""
    return rows if isinstance(rows, np.ndarray) and rows.dtype == object else np.asarray(rows, dtype=float)


@dataclass(frozen=True)
class Scale:
    """The range and direction of a score."""

    low: float = 0.0
    high: float = 1.0
    higher_is_better: bool = True


@dataclass(frozen=True)
class Sums:
    """Scores that depend on the studies only through sums, so that one matrix product gives all their resamples."""

    terms: Any
    """What each row of the statistics adds to each sum: [rows, sums], as an array or a SciPy sparse array."""
    scores: Callable[[NDArray[np.float64]], Mapping[str, NDArray[np.float64]]]
    """From the totals of some resamples, [resamples, sums], to each score's value in each. An undefined one is NaN."""

    @classmethod
    def of_means(cls, keys: Iterable[str], statistics: Statistics) -> "Sums":
        """Make the sums of scores that are the means of their columns, as those of the default `reduce` are."""
        names, terms = list(keys), np.column_stack([statistics, np.ones(len(statistics))])
        return cls(terms, lambda totals: dict(zip(names, totals.T[:-1] / totals.T[-1], strict=True)))

    def reduce(self) -> dict[str, float]:
        """Compute the scores with each row taken once."""
        totals = np.asarray(self.terms.sum(axis=0), float).reshape(1, -1)
        return {key: float(values[0]) for key, values in self.scores(totals).items()}


class Metric(JobAware, ABC):
    """Scores reports in two steps, so that one bootstrap can resample the studies of any metric.

    The constructor runs whenever a recipe is read, even to draft, so slow work belongs in `fit`.
    """

    scores: Mapping[str, Scale]
    """The keys that `reduce` gives."""

    raw: bool = False
    """Whether to get the texts as they were written, rather than as the protocol prepares them."""

    @property
    def headline(self) -> str | None:
        """The score on which a system should beat the controls: by default the last. None if there is none."""
        return list(self.scores)[-1]

    @property
    def rules_versions(self) -> Mapping[str, str]:
        """The version of each set of rules that the scores depend on, by name. Results record them."""
        return {}

    def fit(self, train: Sequence[Study]) -> None:
        """Load and check what scoring needs. It runs before any training. `train` may be empty."""

    @abstractmethod
    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> Statistics:
        """Return a row for each study, of one width in all calls. Unless `raw` is set, the texts are prepared."""

    def failures(self, statistics: Statistics) -> Mapping[int, Failure]:
        """Name the rows whose studies could not be scored, by number. `reduce` must leave them out. Optional."""
        return {}

    def reduce(self, statistics: Statistics) -> dict[str, float]:
        """Compute the scores of these rows. By default, each column's mean is a score. An undefined score is NaN."""
        return dict(zip(self.scores, statistics.mean(axis=0).tolist(), strict=True))

    def sums(self, statistics: Statistics) -> Sums | None:
        """Restate `reduce` as a function of sums, if it is one. Otherwise the bootstrap calls it for each resample."""
        return None

    def expected(
        self, key: str, reports: Sequence[str], references: Sequence[str], weights: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Compute each report's expected score `key`, if its reference is drawn from `references` by `weights`.

        Minimum Bayes risk decoding and self-critical training use it. Override it for speed, or if rows depend on each
        other.
        """
        repeated = [report for report in reports for _ in references]
        pairs = complete_statistics(self, repeated, [*references] * len(reports))
        scores = self.reduce(pairs)
        pooled = [scores[name] for name in self.scores]
        # Scores that are their columns' means have an exact expectation. Others are estimated from draws.
        if pairs.dtype != object and np.array_equal(pooled, pairs.mean(axis=0), equal_nan=True):
            return np.asarray(pairs[:, list(self.scores).index(key)].reshape(len(reports), -1) @ weights)
        draws = 1 if len(references) == 1 else 4 * len(references)
        drawn = np.searchsorted(weights.cumsum(), (np.arange(draws) + 0.5) / draws)
        return np.array([self.reduce(rows[drawn])[key] for rows in np.split(pairs, len(reports))])

    def undefined_scores(self, references: Sequence[str]) -> Mapping[str, str]:
        """Name the scores that mean nothing against these references, each with the reason. They get no value."""
        return {}

    def warnings_for(self, reports: Sequence[str], references: Sequence[str]) -> Sequence[str]:
        """Say what a reader of these texts' scores should know, such as that some were cut. Quote no text."""
        return ()

    def findings(self, statistics: Statistics) -> dict[str, dict[str, dict[str, float | None]]]:
        """Return counts to report beside the scores: for each way of reading, for each finding, named numbers."""
        return {}

    def finding_sums(self, statistics: Statistics) -> Mapping[str, Sums]:
        """Return, for each way of reading, the sums that give each finding's F1. Those get intervals and controls."""
        return {}


def complete_statistics(metric: Metric, reports: Sequence[str], references: Sequence[str]) -> Statistics:
    """Return the `statistics` by which a model is trained or chosen. A failure is an error: it could sway that."""
    rows = metric.statistics(reports, references)
    if failures := metric.failures(rows):
        raise MrgError(
            f"The metric {type(metric).__name__} failed on {len(failures):,} of {len(rows):,} drafts, so it cannot "
            f"guide training or decoding. {next(iter(failures.values())).reason}"
        )
    return rows
