"""The rule labeler: from the mentions in a report's sentences to a state for each finding."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mrg.plugins.labelers.chexpert.rules import DEVICES, OTHER, Mention, has_other_script, load_rules, read, sentences
from mrg.sdk import Labeler, State

_RANK = {State.UNMENTIONED: 0, State.NEGATIVE: 1, State.UNCERTAIN: 2, State.POSITIVE: 3}


# Radiologists, and models even more, repeat their sentences.
@lru_cache(maxsize=65_536)
def _mentions(sentence: str) -> tuple[Mention, ...]:
    return tuple(read(sentence, load_rules()))


class ChexpertLabeler(Labeler):
    """Rules for the 14 CheXpert findings in English chest X-ray reports. It has no options and needs no fitting.

    This is not Stanford's labeler: the phrases and rules are mrg's own, so its labels, and scores made from them,
    differ from published ones. Across a report's mentions of a finding, positive outranks uncertain, which outranks
    negative. No Finding is positive when a report has words and affirms or suspects nothing but Support Devices.
    A report with text in another script never gets it, since that text may name a finding.
    """

    rules_version = "2"

    def __init__(self) -> None:
        self.topics = ("No Finding", *(finding.name for finding in load_rules().findings if finding.name != OTHER))

    def _label(self, report: str) -> list[State]:
        states = dict.fromkeys((*self.topics, OTHER), State.UNMENTIONED)
        said = list(sentences(report))
        for sentence in said:
            for finding, state in _mentions(sentence):
                if _RANK[state] > _RANK[states[finding]]:
                    states[finding] = state
        present = {name for name, state in states.items() if state in (State.POSITIVE, State.UNCERTAIN)}
        if said and present <= {DEVICES} and not has_other_script(report):
            states["No Finding"] = State.POSITIVE
        return [states[topic] for topic in self.topics]

    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        rows = [self._label(report) for report in reports]
        return np.array(rows, dtype=np.int8).reshape(len(reports), len(self.topics))
