"""The findings that are mined from a run's training reports, by which it is tuned, rated and scored."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.labeler import Labeler
from mrg.core.contracts.metric import Metric
from mrg.core.contracts.study import Study
from mrg.core.defaults import DEFAULTS
from mrg.core.evaluation.topics import is_present
from mrg.core.registry.options import make

_SETTINGS = DEFAULTS["findings"]


class MinedFindings:
    """Reads texts for `topics`."""

    def __init__(self, topics: Sequence[str]) -> None:
        self.topics = tuple(topics)

    @classmethod
    def fit(cls, train: Sequence[Study]) -> "MinedFindings":
        """Mine the topics from the training reports."""
        miner: Labeler = make("labeler", _SETTINGS["labeler"], {"count": _SETTINGS["count"]})
        miner.fit(train)
        return cls(miner.topics)

    @cached_property
    def _labeler(self) -> Labeler:
        return make("labeler", _SETTINGS["labeler"], {"topics": list(self.topics)})

    def metric(self) -> Metric:
        """Make the metric that scores drafts by these findings."""
        labeler = {"use": _SETTINGS["labeler"], "topics": list(self.topics)}
        return make("metric", _SETTINGS["metric"], {"labeler": labeler, "name": _SETTINGS["name"]})

    def states(self, texts: Sequence[str]) -> NDArray[np.int8]:
        """Label the texts with `State` values, [texts, topics]."""
        if not (self.topics and texts):
            return np.empty((len(texts), len(self.topics)), np.int8)
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        return self._labeler.label(list(rows))[[rows[text] for text in texts]]

    def stated(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        """Tell which findings the texts give as present or uncertain, [texts, topics]."""
        return is_present(self.states(texts))

    def macro_f1(self, reports: Sequence[str], references: Sequence[str]) -> float:
        """Return the mean over the findings of the reports' F1."""
        drafted, true = self.stated(reports), self.stated(references)
        by_finding = 2 * (drafted & true).sum(0) / (drafted.sum(0) + true.sum(0)).clip(1)
        return float(by_finding.mean()) if self.topics else 0.0
