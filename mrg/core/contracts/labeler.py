"""The contract of a labeler."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.study import Study


class Labeler(ABC):
    """Gives each report a `State` for each topic. Its options are its constructor's keyword-only parameters."""

    topics: tuple[str, ...] = ()
    """Known after `fit`, at the latest."""

    rules_version: str | None = None
    """Recorded beside its labels and scores. Change it whenever the same report may get other labels."""

    def fit(self, train: Sequence[Study]) -> None:  # noqa: B027
        """Learn the topics, or load a model. The core passes the training split only."""

    @abstractmethod
    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        """`State` values, [reports, topics]."""

    def probabilities(self, reports: Sequence[str]) -> NDArray[np.float64]:
        """Optional: the probability that each topic is positive or uncertain, [reports, topics]. It gives an AUC."""
        raise NotImplementedError

    def label_studies(self, studies: Sequence[Study]) -> NDArray[np.int8]:
        """The same for whole studies. Override it to use more than their reports."""
        return self.label([study.report for study in studies])
