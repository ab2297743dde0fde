"""Which studies count as abnormal. Most references are normal, and a system can score well on those alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.labeler import means_normal
from mrg.core.contracts.study import State, Study
from mrg.core.errors import MrgError, suggest
from mrg.core.evaluation.topics import is_present
from mrg.core.labelling import Topics
from mrg.core.messages import setting
from mrg.core.registry.options import make_plugin


@dataclass(frozen=True)
class Abnormal:
    """Which studies are abnormal, and the definition that was used."""

    flags: NDArray[np.bool_]
    """Whether each study is abnormal."""
    definition: str
    warnings: list[str]


def _check_names(wanted: Sequence[str], names: Collection[str], problem: str) -> None:
    if unknown := [name for name in wanted if name not in names]:
        raise MrgError(setting("abnormal") + f": {problem} '{unknown[0]}'. {suggest(unknown[0], names)}")


def by_findings(stated: Sequence[Collection[str]], wanted: Sequence[str]) -> Abnormal:
    """Flag the studies whose references state any finding, or one of those `wanted`. `stated` has each one's names."""
    studies, wanted = [set(map(str.lower, names)) for names in stated], [name.lower() for name in wanted]
    _check_names(wanted, names := sorted(set[str]().union(*studies)), "no reference states a finding called")
    flags = np.array([not found.isdisjoint(wanted or found) for found in studies])
    which = f"any of these: {', '.join(wanted)}" if wanted else "any finding"
    definition = f"A study is abnormal if the extractor reads in its reference, as present or uncertain, {which}."
    return Abnormal(flags, definition, [] if names else ["No study counts as abnormal: no finding was read in any."])


def by_labels(
    studies: Sequence[Study],
    train: Sequence[Study],
    own_labels: Sequence[str],
    labeler: str | None,
    wanted: Sequence[str],
) -> Abnormal:
    """Flag the abnormal studies by a labeler's topics or, without one, by the data's `own_labels`."""
    warnings = []
    if labeler is None:
        names, basis = tuple(own_labels), "in the data's own labels"
        states = np.array([[s.labels.get(name, State.UNMENTIONED) for name in names] for s in studies], dtype=np.int8)
    else:
        topics = Topics([(labeler, make_plugin("labeler", labeler))], train)
        names, states, basis = topics.names, topics.label(studies), f"as the labeler {labeler} reads its reference"
        warnings = [f"No study counts as abnormal. {text}" for text in topics.warnings(states)]
    _check_names(wanted, names, "no topic is called")
    if not wanted and (normal := next((name for name in names if means_normal(name)), None)):
        labelled = (states != State.UNMENTIONED).any(axis=1)
        flags = labelled & (states[:, names.index(normal)] != State.POSITIVE)
        definition = f"A study is abnormal if it has some label, and '{normal}' is not positive, {basis}."
        return Abnormal(flags, definition, warnings)
    chosen = list(wanted or names)
    flags = np.asarray(is_present(states[:, [names.index(name) for name in chosen]]).any(axis=1))
    definition = f"A study is abnormal if any of these is positive or uncertain {basis}: {', '.join(chosen)}."
    return Abnormal(flags, definition, warnings)
