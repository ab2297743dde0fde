"""A metric: a row of numbers for each study. mrg supplies the scores' intervals and controls."""

import re
from collections.abc import Sequence

import numpy as np
from mrg.sdk import Metric, Scale
from numpy.typing import NDArray
from pydantic import PositiveInt


class PinnedMetric(Metric):
    """The F1 of the words that a draft shares with its reference.

    min_length: shorter words do not count.
    """

    def __init__(self, *, min_length: PositiveInt = 1) -> None:
        self.min_length = min_length
        self.scores = {"pinned-metric": Scale(low=0, high=1, higher_is_better=True)}

    def _words(self, text: str) -> set[str]:
        return {word for word in re.findall(r"\w+", text.lower()) if len(word) >= self.min_length}

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """[studies, 1]. Each column's mean is a score; override `reduce` for one that is not a mean."""
        rows = np.zeros((len(reports), 1))
        for row, report, reference in zip(rows, reports, references, strict=True):
            said, wanted = self._words(report), self._words(reference)
            row[0] = 2 * len(said & wanted) / max(len(said) + len(wanted), 1)
        return rows
