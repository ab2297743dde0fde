"""Several labelers as one list of topics."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.jobs import naming_studies
from mrg.core.contracts.labeler import Labeler, means_normal
from mrg.core.contracts.study import State, Study
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError

_ANY_LANGUAGE = DEFAULTS["wording"]["labeler"].rpartition(":")[2]
OTHER_LABELER = f"It may not read their language or body part: choose another labeler, such as '{_ANY_LANGUAGE}'."


class Topics:
    """The topics of named labelers, which are fitted on `train`.

    A topic keeps its own name. Of two with one name, the later becomes `LABELER.NAME`.
    """

    def __init__(self, labelers: Sequence[tuple[str, Labeler]], train: Sequence[Study]) -> None:
        self._labelers = tuple(labelers)
        names: dict[str, None] = {}
        for owner, labeler in self._labelers:
            labeler.begin_job(train)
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
            labeler.begin_job(studies)
            with naming_studies(studies):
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

    def warnings(self, states: NDArray[np.int8], reports: Sequence[str] = ()) -> list[str]:
        """Pass on what the labelers say of the reports, and warn of each that found no mention in its `states`."""
        warnings: list[str] = []
        begin = 0
        for owner, labeler in self._labelers:
            warnings += labeler.warnings_for(reports)
            columns = [begin + i for i, topic in enumerate(labeler.topics) if not means_normal(topic)]
            begin += len(labeler.topics)
            if columns and (states[:, columns] == State.UNMENTIONED).all():
                warnings.append(f"The labeler '{owner}' finds no mention of a finding in any report. {OTHER_LABELER}")
        return list(dict.fromkeys(warnings))
