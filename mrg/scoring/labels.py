"""Labelling a data set with the labelers that a command names, as columns of a manifest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.jobs import naming_studies
from mrg.core.contracts.labeler import Labeler
from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError
from mrg.core.findings.topics import FindingTopics
from mrg.core.io.cells import LABEL_CELLS
from mrg.core.io.table_header import LABEL
from mrg.core.labelling import Topics
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events
from mrg.core.registry.options import make_plugin
from mrg.scoring.extractor_specs import Choice, extractor_specs

_BLOCK = 256


class _EveryFinding(FindingTopics):
    """An extractor as a table, with a topic for each finding that it reads."""

    def fit(self, train: Sequence[Study]) -> None:
        """Learn nothing, as a finding of any split needs its column."""

    def name_topics(self, studies: Sequence[Study]) -> None:
        """Take the names of these studies' findings as the topics."""
        with naming_studies(studies):
            read = self.extract([study.report for study in studies])
        names = {finding.name for findings in read for finding in findings}
        self.restore(sorted(names), [], [])


def make_labelers(choices: Sequence[Choice], settings: Mapping[str, Any]) -> list[tuple[str, Labeler]]:
    """Make the chosen labelers, each after its name. Any other extractor is made into one."""

    def labeler(spec: dict[str, Any]) -> Labeler:
        is_one = installed().find("extractor", spec["use"]).kind == "labeler"
        return make_plugin("labeler", spec) if is_one else _EveryFinding(extractor=spec)

    return [(spec["use"], labeler(spec)) for spec in extractor_specs(choices, settings)]


@dataclass(frozen=True)
class Labels:
    """The state of every topic in every study, as `mrg label` writes it."""

    ids: tuple[str, ...]
    topics: tuple[str, ...]
    states: NDArray[np.int8]
    """[studies, topics]"""
    warnings: tuple[str, ...] = ()

    def columns(self) -> list[str]:
        """Return the header of the labels' table."""
        return ["study_id", *(LABEL + topic for topic in self.topics)]

    def rows(self) -> list[list[str]]:
        """Return the cells under `columns`, as a manifest writes them."""
        return [
            [id, *(LABEL_CELLS[state] for state in row)] for id, row in zip(self.ids, self.states.tolist(), strict=True)
        ]

    def counts(self) -> dict[str, dict[str, int]]:
        """Count the studies in each state, for each topic."""
        return {
            topic: {state.name.lower(): int((column == state).sum()) for state in LABEL_CELLS}
            for topic, column in zip(self.topics, self.states.T, strict=True)
        }


def label_studies(
    labelers: Sequence[tuple[str, Labeler]], studies: Sequence[Study], events: Events | None = None
) -> Labels:
    """Label every study, with labelers fitted on those of the training split."""
    train = [study for study in studies if study.split == "train"]
    events = events or Events(checks_only=True)
    with events.task("Fitting the labelers", 1):
        for _, labeler in labelers:
            labeler.begin_job(studies)
            if isinstance(labeler, _EveryFinding):
                labeler.name_topics(studies)
        topics = Topics(labelers, train)
    reports = [study.report for study in studies]
    if not topics.names:
        for warning in topics.warnings(np.empty((0, 0), np.int8), reports):
            events.warn(warning)
        raise MrgError(
            f"The labeler {' and '.join(name for name, _ in labelers)} found no topics in the {len(train)} training "
            "studies. Give data with a larger training split, or choose another labeler."
        )
    blocks = []
    with events.task("Labelling", len(studies)) as advance:
        for begin in range(0, len(studies), _BLOCK):
            blocks.append(topics.label(studies[begin : begin + _BLOCK]))
            advance(len(blocks[-1]))
    states = np.concatenate(blocks)
    return Labels(tuple(study.id for study in studies), topics.names, states, tuple(topics.warnings(states, reports)))
