"""Metrics of how often a system repeats itself or copies a training report."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mrg.sdk import Metric, Scale, Study

_NOT_A_WORD = re.compile(r"[\W_]+")


def _wording(text: str) -> str:
    return _NOT_A_WORD.sub("", unicodedata.normalize("NFC", text).casefold())


class Diversity(Metric):
    """The distinct reports as a share of all, and the share that are a training report word for word.

    Case, punctuation and spacing do not count. Without training studies, the second is undefined.
    """

    raw = True

    def __init__(self) -> None:
        self.scores = {"distinct-share": Scale(), "copied-share": Scale(higher_is_better=False)}
        self.fit([])

    @property
    def headline(self) -> None:
        """None, because neither score reads the references, and so shuffling cannot change them."""
        return None

    def fit(self, train: Sequence[Study]) -> None:
        self._reports = [study.report for study in train]
        vars(self).pop("_train", None)

    @cached_property
    def _train(self) -> set[str]:
        return set(map(_wording, self._reports))

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """Return for each study one over the number of equal reports, and whether its own is a training report.

        Counting distinct reports within a resample instead would count the resample's own repeats.
        """
        wordings = list(map(_wording, reports))
        counts = Counter(wordings)
        rows = [[1 / counts[text], text in self._train if self._train else np.nan] for text in wordings]
        return np.array(rows, dtype=float)
