"""The contract of a labeler: an extractor of names alone."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.extractor import Extractor, Finding, FindingState
from mrg.core.contracts.study import State, Study

LABEL_OF: dict[FindingState, State] = {
    "absent": State.NEGATIVE,
    "uncertain": State.UNCERTAIN,
    "present": State.POSITIVE,
}
"""The label for each state of a finding. Each outranks those before it."""
_STATES: dict[int, FindingState] = {label: state for state, label in LABEL_OF.items()}


def means_normal(topic: str) -> bool:
    """Tell whether a topic means "no finding". Silence implies it, so it is no sign that a text was understood."""
    return topic.lower() in ("no finding", "normal")


class Labeler(Extractor):
    """An extractor with a fixed list of names, its topics, each of which has a `State` in every report."""

    topics: tuple[str, ...] = ()
    """Known after `fit`, at the latest."""

    needs_reports: ClassVar[bool] = True
    """Set it to False if `label_studies` reads no report. A model can then learn its labels from data without any."""

    def fit(self, train: Sequence[Study]) -> None:
        """Learn the topics, or load a model. The core passes the training split only."""

    @abstractmethod
    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        """Label the reports. Returns `State` values, [reports, topics]."""

    def extract(self, reports: Sequence[str]) -> Sequence[Sequence[Finding]]:
        """Return the topics that each report mentions, as findings without details. "No finding" is none."""
        return [
            [
                Finding(name=topic, state=_STATES[state])
                for topic, state in zip(self.topics, row, strict=True)
                if state in _STATES and not means_normal(topic)
            ]
            for row in np.asarray(self.label(reports)).tolist()
        ]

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
