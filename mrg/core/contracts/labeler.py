"""The contract of a labeler."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.study import Study


class Labeler(ABC):
    """Gives each report a `State` for each topic. Its options are its constructor's keyword-only parameters."""

    topics: tuple[str, ...] = ()
    """Known after `fit`, at the latest."""

    rules_version: str | None = None
    """Recorded beside its labels and scores. Change it whenever the same report may get other labels."""

    needs_reports: ClassVar[bool] = True
    """Set it to False if `label_studies` reads no report. A model can then learn its labels from data without any."""

    def fit(self, train: Sequence[Study]) -> None:  # noqa: B027
        """Learn the topics, or load a model. The core passes the training split only."""

    @abstractmethod
    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        """Label the reports. Returns `State` values, [reports, topics]."""

    def probabilities(self, reports: Sequence[str]) -> NDArray[np.float64]:
        """Return the probability that each topic is positive or uncertain, [reports, topics]. Optional: for an AUC."""
        raise NotImplementedError

    def gives_probabilities(self) -> bool:
        """Tell whether `probabilities` works, by calling it with no reports. This may be asked before `fit`."""
        try:
            self.probabilities([])
        except Exception as error:  # Before `fit` it may lack its model. A real fault is raised again when it is used.
            return not isinstance(error, NotImplementedError)
        return True

    def label_studies(self, studies: Sequence[Study]) -> NDArray[np.int8]:
        """Label whole studies, [studies, topics]. Override it to use more than their reports."""
        return self.label([study.report for study in studies])
