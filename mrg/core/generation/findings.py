"""The findings mined from a run's training reports, by which it chooses, tunes and rates its drafts."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.labeler import Labeler
from mrg.core.contracts.metric import Metric
from mrg.core.contracts.study import Study
from mrg.core.defaults import DEFAULTS
from mrg.core.evaluation.protocol import prepare
from mrg.core.evaluation.topics import is_present
from mrg.core.generation.utility import sample_reports
from mrg.core.registry.options import make

_THRESHOLD, _RARE = 0.6, 0.01


class Findings:
    """Reads texts for `topics`, which the training reports state in the shares `prevalence`.

    mean_length: the words of an average training report.
    """

    def __init__(self, topics: Sequence[str], prevalence: Sequence[float], mean_length: float) -> None:
        self.topics, self.prevalence, self.mean_length = tuple(topics), np.array(prevalence), mean_length

    @classmethod
    def fit(cls, train: Sequence[Study]) -> "Findings":
        miner: Labeler = make("labeler", DEFAULTS["findings"]["labeler"], {"count": DEFAULTS["findings"]["count"]})
        miner.fit(train)
        reports = sample_reports([study.report for study in train])
        mean_length = float(np.mean([len(prepare(report).split()) for report in reports]))
        prevalence = cls(miner.topics, (), mean_length).stated(reports).mean(0)
        return cls(miner.topics, prevalence.tolist(), max(1.0, mean_length))

    @property
    def state(self) -> Mapping[str, Any]:
        """The constructor's arguments, as JSON."""
        return {"topics": self.topics, "prevalence": self.prevalence.tolist(), "mean_length": self.mean_length}

    @cached_property
    def _labeler(self) -> Labeler:
        return make("labeler", DEFAULTS["findings"]["labeler"], {"topics": list(self.topics)})

    def metric(self) -> Metric:
        """Make the metric that scores drafts by these findings."""
        settings = DEFAULTS["findings"]
        labeler = {"use": settings["labeler"], "topics": list(self.topics)}
        return make("metric", settings["metric"], {"labeler": labeler, "name": settings["name"]})

    def states(self, texts: Sequence[str]) -> NDArray[np.int8]:
        """Label the texts: `State` values, [texts, topics]."""
        if not self.topics:
            return np.empty((len(texts), 0), np.int8)
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        return self._labeler.label(list(rows))[[rows[text] for text in texts]]

    def stated(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        return is_present(self.states(texts))

    def gains(self, probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
        """Estimate what stating each finding adds to macro-F1, given the probability that it is true.

        F1 gains from a statement that is likelier than half of that F1, and the more the rarer the finding is.
        That half is taken to grow with the root of the prevalence, as it does on ultrasound reports.
        """
        weights = 1 / (self.prevalence + _RARE)
        return weights * (probabilities - _THRESHOLD * np.sqrt(self.prevalence)) / max(1, len(self.topics))

    def macro_f1(self, reports: Sequence[str], references: Sequence[str]) -> float:
        given, wanted = self.stated(reports), self.stated(references)
        each = 2 * (given & wanted).sum(0) / (given.sum(0) + wanted.sum(0)).clip(1)
        return float(each.mean()) if self.topics else 0.0
