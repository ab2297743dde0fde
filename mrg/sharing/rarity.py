"""Finding the tokens, the topics and the boxes' findings that too few training patients have."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.study import Study
from mrg.core.evaluation.topics import is_present
from mrg.core.labelling import Topics
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.recipes.recipe import Recipe
from mrg.core.segmenter import split_tokens

_BLOCK = 1024


class _PatientCounter:
    """Finds the things that at least `least` patients have. It remembers no more patients than that of each."""

    def __init__(self, least: int) -> None:
        self._least = least
        self._patients: defaultdict[Hashable, set[str]] = defaultdict(set)
        self.common: set[Hashable] = set()

    def add(self, patient: str, things: Iterable[Hashable]) -> None:
        for thing in set(things) - self.common:
            self._patients[thing].add(patient)
            if len(self._patients[thing]) >= self._least:
                self.common.add(thing)


def common_tokens(vocabulary: FittedTokenizer, recipe: Recipe, train: Sequence[Study], least: int) -> list[int]:
    """Return the ids of the special tokens, and of those that the texts of at least `least` patients use.

    A single character counts as used within longer tokens too, so that common characters can spell any other word.
    So does a word within a phrase.
    """
    pieces, counter = vocabulary.pieces(), _PatientCounter(least)
    for study in train:
        texts = [study.report, *(study.columns.get(name, "") for name in recipe.text_columns)]
        texts += [study.indication] if recipe.reads("indication") else []
        used = {pieces[token] for text in texts for token in vocabulary.encode(text) if token not in vocabulary.special}
        words = {word.replace(" ", "▁") for piece in used for word in split_tokens(piece.replace("▁", " "))}
        counter.add(study.patient, used.union(words, *used))
    return [token for token, piece in enumerate(pieces) if token in vocabulary.special or piece in counter.common]


@dataclass(frozen=True)
class SharedTopics:
    """The topics as a shared run names them."""

    names: list[str]
    """The run's topics in their order, with a number in place of each name that is withheld."""
    withheld: int
    present: NDArray[np.bool_]
    """[validation studies, topics]. A topic that the labelers no longer give is never present."""


def shared_topics(
    topics: Sequence[str], recipe: Recipe, train: Sequence[Study], val: Sequence[Study], least: int
) -> SharedTopics:
    """Withhold the name of each topic that came from the data and that fewer than `least` patients have.

    A name that a labeler has before it is fitted comes from its code or from the recipe, and stays.
    """
    present = np.zeros((len(val), len(topics)), dtype=bool)
    if not topics:
        return SharedTopics([], 0, present)
    labelers = [(part.use, part.make()) for part in recipe.labelers]
    counter = _PatientCounter(least)
    for owner, labeler in labelers:
        counter.common.update(name for topic in labeler.topics for name in (topic, f"{owner}.{topic}"))
    fitted = Topics(labelers, train)
    for begin in range(0, len(train), _BLOCK):
        if counter.common.issuperset(topics):
            break
        block = train[begin : begin + _BLOCK]
        for study, row in zip(block, is_present(fitted.label(block)), strict=True):
            counter.add(study.patient, (fitted.names[column] for column in np.flatnonzero(row)))
    for name, column in zip(fitted.names, is_present(fitted.label(val)).T, strict=True):
        if name in topics:
            present[:, topics.index(name)] = column
    names = [name if name in counter.common else f"withheld topic {n}" for n, name in enumerate(topics, 1)]
    return SharedTopics(names, sum(name not in counter.common for name in topics), present)


def shared_boxes(learnt: Mapping[str, Any], train: Sequence[Study], least: int) -> dict[str, Any]:
    """Return `run.json`'s `boxes`, without the name of a finding that fewer than `least` patients have boxes of."""
    counter = _PatientCounter(least)
    for study in train:
        counter.add(study.patient, (box.finding for box in study.boxes))
    numbered = enumerate(learnt["findings"], 1)
    names = {name: name if name in counter.common else f"withheld finding {n}" for n, name in numbered}

    def renamed(by_finding: Mapping[str, Any]) -> dict[str, Any]:
        return {names[name]: value for name, value in by_finding.items()}

    return dict(learnt) | {
        "findings": list(names.values()),
        "shown": [name for name in learnt["shown"] if name in counter.common],
        "usual_places": renamed(learnt["usual_places"]),
        "validation": learnt["validation"] | {"findings": renamed(learnt["validation"]["findings"])},
        "test": renamed(learnt.get("test", {})),
    }
