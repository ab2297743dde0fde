"""Several labelers as one list of topics, and their labels as a manifest's columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.labeler import Labeler
from mrg.core.contracts.study import State, Study
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError, suggest
from mrg.core.io.cells import LABEL_CELLS
from mrg.core.io.table_header import LABEL
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events
from mrg.core.registry.options import make, options_of

_BLOCK = 256
_ANY_LANGUAGE = DEFAULTS["findings"]["labeler"].rpartition(":")[2]
OTHER_LABELER = f"It may not read their language or body part: choose another labeler, such as '{_ANY_LANGUAGE}'."


def means_normal(topic: str) -> bool:
    """Tell whether a topic means "no finding". Silence implies it, so it is no sign that a text was understood."""
    return topic.lower() in DEFAULTS["normal_topics"]


class Topics:
    """The topics of named labelers, which are fitted on `train`.

    A topic keeps its own name. Of two with one name, the later becomes `LABELER.NAME`.
    """

    def __init__(self, labelers: Sequence[tuple[str, Labeler]], train: Sequence[Study]) -> None:
        self._labelers = tuple(labelers)
        names: dict[str, None] = {}
        for owner, labeler in self._labelers:
            labeler.fit(train)
            for name in labeler.topics:
                while name in names:
                    name = f"{owner}.{name}"
                names[name] = None
        self.names: tuple[str, ...] = tuple(names)

    def label(self, studies: Sequence[Study]) -> NDArray[np.int8]:
        """Label the studies. Returns `State` values, [studies, topics]."""
        blocks = [np.empty((len(studies), 0), dtype=np.int8)]
        for owner, labeler in self._labelers:
            states = np.asarray(labeler.label_studies(studies))
            if states.shape != (len(studies), len(labeler.topics)):
                raise MrgError(
                    f"The labeler '{owner}' gave states of shape {states.shape} for {len(studies)} studies and "
                    f"{len(labeler.topics)} topics. It must give one state for each study and topic."
                )
            if not (valid := np.isin(states, list(State))).all():
                raise MrgError(
                    f"The labeler '{owner}' gave the state {states[~valid][0]}. It must give values of `State`: "
                    f"{', '.join(f'{state.value} {state.name.lower()}' for state in State)}."
                )
            blocks.append(states.astype(np.int8))
        return np.concatenate(blocks, axis=1)

    def warnings(self, states: NDArray[np.int8]) -> list[str]:
        """Warn of each labeler that found no mention at all. `states` is from `label`."""
        warnings, begin = [], 0
        for owner, labeler in self._labelers:
            columns = [begin + i for i, topic in enumerate(labeler.topics) if not means_normal(topic)]
            begin += len(labeler.topics)
            if columns and (states[:, columns] == State.UNMENTIONED).all():
                warnings.append(f"The labeler '{owner}' finds no mention of a finding in any report. {OTHER_LABELER}")
        return warnings


def make_labelers(names: Sequence[str], settings: Mapping[str, Any]) -> list[tuple[str, Labeler]]:
    """Build the named labelers. A key of `settings` is `LABELER.OPTION`, or `OPTION` for each labeler that has it."""
    offered = {name: options_of(installed().find("labeler", name).load()) for name in names}
    options: dict[str, dict[str, Any]] = {name: {} for name in offered}
    # A key that names its labeler is applied last, so that it wins.
    for key in sorted(settings, key=lambda key: "." in key):
        owner, _, option = key.rpartition(".")
        takers = [name for name in offered if option in offered[name] and owner in ("", name)]
        if not takers:
            valid = [f"{name}.{known}" if owner else known for name in offered for known in offered[name]]
            raise MrgError(f"'{key}' is not an option of the labeler {' or '.join(offered)}. {suggest(key, valid)}")
        for name in takers:
            options[name][option] = settings[key]
    return [(name, make("labeler", name, given)) for name, given in options.items()]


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
        topics = Topics(labelers, train)
    if not topics.names:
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
    return Labels(tuple(study.id for study in studies), topics.names, states, tuple(topics.warnings(states)))
