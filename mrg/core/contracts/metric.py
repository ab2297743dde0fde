"""The contract of a metric."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Scale:
    """The range and direction of a score."""

    low: float = 0.0
    high: float = 1.0
    higher_is_better: bool = True


class Metric(ABC):
    """Scores reports in two steps, so that one bootstrap can resample the studies of any metric."""

    scores: Mapping[str, Scale]
    """The keys that `reduce` gives."""

    @abstractmethod
    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """A row of numbers for each study. The protocol has already prepared both texts."""

    def reduce(self, statistics: NDArray[np.float64]) -> dict[str, float]:
        """The scores of these rows. By default, each column's mean is a score."""
        return dict(zip(self.scores, statistics.mean(axis=0).tolist(), strict=True))
