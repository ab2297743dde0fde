"""A labeler: reports in, a state for each topic out. To learn the topics from the training split, override `fit`."""

import re
from collections.abc import Sequence

import numpy as np
from mrg.sdk import Labeler, State
from numpy.typing import NDArray

_SENTENCE_END = re.compile(r"[.;](?!\d)")
_DENIAL = re.compile(r"\b(no|not|without|resolved)\b")
_DOUBT = re.compile(r"\b(may|possible|possibly|probable|probably)\b")


def _state(keyword: str, report: str) -> State:
    states = {
        State.NEGATIVE if _DENIAL.search(sentence) else State.UNCERTAIN if _DOUBT.search(sentence) else State.POSITIVE
        for sentence in _SENTENCE_END.split(report.lower())
        if keyword.lower() in sentence
    }
    # "No left effusion. Small right effusion." states an effusion.
    precedence = (State.POSITIVE, State.UNCERTAIN, State.NEGATIVE)
    return min(states, key=precedence.index, default=State.UNMENTIONED)


class PinnedLabeler(Labeler):
    """Findings by keyword, with simple negation.

    keywords: each is a topic, and is looked for in every sentence.
    """

    def __init__(self, *, keywords: tuple[str, ...] = ("nodule", "effusion", "fracture", "hernia")) -> None:
        self.topics = keywords

    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        states = [[_state(keyword, report) for keyword in self.topics] for report in reports]
        return np.array(states, dtype=np.int8).reshape(len(reports), len(self.topics))
