"""Whether a system writes, or repeats."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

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
        self._train: set[str] = set()

    @property
    def headline(self) -> None:
        """Neither score reads the references, so shuffling cannot change them."""
        return None

    def fit(self, train: Sequence[Study]) -> None:
        self._train = {_wording(study.report) for study in train}

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """Equal reports share one unit between them. Counting within a resample would count its own repeats."""
        wordings = list(map(_wording, reports))
        counts = Counter(wordings)
        rows = [[1 / counts[text], text in self._train if self._train else np.nan] for text in wordings]
        return np.array(rows, dtype=float)
