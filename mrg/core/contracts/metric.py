"""The contract of a metric."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.study import Study


@dataclass(frozen=True)
class Scale:
    """The range and direction of a score."""

    low: float = 0.0
    high: float = 1.0
    higher_is_better: bool = True


class Metric(ABC):
    """Scores reports in two steps, so that one bootstrap can resample the studies of any metric.

    The constructor runs whenever a recipe is read, even to draft, so slow work belongs in `fit`.
    """

    scores: Mapping[str, Scale]
    """The keys that `reduce` gives."""

    raw: bool = False
    """Whether to get the texts as they were written, rather than as the protocol prepares them."""

    counts_findings: bool = False
    """Whether `findings` gives counts. If none of a recipe's metrics does, a build adds one of mined findings."""

    @property
    def headline(self) -> str | None:
        """The score on which a system should beat the controls: by default the last. None if there is none."""
        return list(self.scores)[-1]

    @property
    def rules_versions(self) -> Mapping[str, str]:
        """The version of each set of rules that the scores depend on, by name. Results record them."""
        return {}

    def fit(self, train: Sequence[Study]) -> None:  # noqa: B027
        """Load and check what scoring needs. It runs before any training. `train` may be empty."""

    @abstractmethod
    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """Return a row of numbers for each study. Unless `raw` is set, the protocol has prepared both texts."""

    def reduce(self, statistics: NDArray[np.float64]) -> dict[str, float]:
        """Compute the scores of these rows. By default, each column's mean is a score. An undefined score is NaN."""
        return dict(zip(self.scores, statistics.mean(axis=0).tolist(), strict=True))

    def expected(
        self, key: str, reports: Sequence[str], references: Sequence[str], weights: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Compute each report's expected score `key`, if its reference is drawn from `references` by `weights`.

        Minimum Bayes risk decoding and self-critical training use it. Override it for speed, or if rows depend on each
        other.
        """
        pairs = self.statistics([report for report in reports for _ in references], [*references] * len(reports))
        pooled = self.reduce(pairs)
        # Scores that are their columns' means have an exact expectation. Others are estimated from draws.
        if np.array_equal([pooled[name] for name in self.scores], pairs.mean(axis=0), equal_nan=True):
            return pairs[:, list(self.scores).index(key)].reshape(len(reports), -1) @ weights
        draws = 1 if len(references) == 1 else 4 * len(references)
        drawn = np.searchsorted(weights.cumsum(), (np.arange(draws) + 0.5) / draws)
        return np.array([self.reduce(rows[drawn])[key] for rows in np.split(pairs, len(reports))])

    def undefined_scores(self, references: Sequence[str]) -> Mapping[str, str]:
        """Name the scores that mean nothing against these references, each with the reason. They get no value."""
        return {}

    def warnings_for(self, reports: Sequence[str], references: Sequence[str]) -> Sequence[str]:
        """Say what a reader of these texts' scores should know, such as that some were cut. Quote no text."""
        return ()

    def findings(self, statistics: NDArray[np.float64]) -> dict[str, dict[str, dict[str, float | None]]]:
        """Return counts to report beside the scores: for each way of labelling, for each finding, named numbers."""
        return {}
