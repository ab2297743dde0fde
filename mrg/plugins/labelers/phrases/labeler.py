"""The labeler whose topics are the phrases that best tell the training reports apart."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from mrg.plugins.labelers.phrases.negation import LANGUAGES
from mrg.plugins.labelers.phrases.runs import Phrase, Run, runs_of
from mrg.plugins.labelers.phrases.tokens import RULES_VERSION, follows_prefix, spell
from mrg.plugins.languages import other_language_warnings
from mrg.sdk import Labeler, MrgError, State, Study, is_unspaced

_MOST_WORDS = 3
_MOST_CHARACTERS = 8
_COMMONEST = 0.9
"""The largest share of the reports that a phrase may be in. A commoner one is boilerplate."""
_BOUND = 0.85
"""A phrase that has the same neighbour in this share of its uses is a fragment of a longer one."""
_FREE = 0.1
"""A phrase must meet the edge of a run in this share of its uses, where nothing else shows it to be whole."""
_SAME, _SAME_IF_RELATED = 0.9, 0.6
"""Two phrases are one topic above this Jaccard index of their reports; the lower figure holds for related ones."""


@lru_cache(maxsize=16_384)
def singular(units: Phrase) -> Phrase:
    """Reduce a word to a key that "opacity" and "opacities" share. It need not be a word."""
    return tuple(u[:-3] + "y" if u.endswith("ies") else u.removesuffix("s") if len(u) > 3 else u for u in units)


def _longest(unit: str) -> int:
    return _MOST_CHARACTERS if is_unspaced(unit) else _MOST_WORDS


def spans(units: Phrase) -> Iterator[tuple[int, int]]:
    """Enumerate the start and end of each candidate phrase."""
    for start, unit in enumerate(units):
        for end in range(start + 1, min(start + _longest(unit), len(units)) + 1):
            yield start, end


def _whole_phrases(runs: Counter[Phrase]) -> dict[Phrase, str]:
    """Return the repeated phrases that are not fragments, each with its commonest spelling."""
    uses: Counter[Phrase] = Counter()
    starts: Counter[Phrase] = Counter()
    ends: Counter[Phrase] = Counter()
    spellings: Counter[Phrase] = Counter()
    for units, times in runs.items():
        keys = singular(units)
        for start, end in spans(units):
            phrase = keys[start:end]
            uses[phrase] += times
            starts[phrase] += times * (start == 0)
            ends[phrase] += times * (end == len(units))
            spellings[units[start:end]] += times
    fragments = {
        part for phrase, times in uses.items() for part in (phrase[1:], phrase[:-1]) if times >= _BOUND * uses[part]
    }

    def is_whole(phrase: Phrase) -> bool:
        if uses[phrase] < 2 or phrase in fragments:
            return False
        opens, closes = (edge[phrase] >= _FREE * uses[phrase] for edge in (starts, ends))
        if is_unspaced(phrase[0]):
            # Without spaces, only the edges of runs show where words begin and end.
            return len(phrase) > 1 and opens and closes
        # A word that never closes a run is a modifier: "left", "mild".
        return len(phrase) > 1 or (closes and len(phrase[0]) > 2)

    commonest_last = sorted(spellings, key=lambda written: (spellings[written], written))
    return {singular(written): spell(written) for written in commonest_last if is_whole(singular(written))}


def _score(phrase: Phrase, share: float) -> float:
    """Score a phrase by the entropy of its presence, halved for a lone word, which says less to a reader."""
    entropy = -sum(p * math.log2(p) for p in (share, 1 - share))
    return entropy / 2 if len(phrase) <= (2 if is_unspaced(phrase[0]) else 1) else entropy


def _are_related(phrase: Phrase, other: Phrase) -> bool:
    """Tell whether two phrases share a word or, where units are characters, most of the shorter one."""
    shared = len(set(phrase) & set(other))
    return shared > (min(len(phrase), len(other)) / 2 if is_unspaced(phrase[0]) else 0)


def mine(reports: Sequence[Sequence[Run]], count: int) -> dict[Phrase, str]:
    """At most `count` phrases, the most informative first, each with its spelling. Negated runs do not count."""
    affirmed = [[run.units for run in report if not run.negated] for report in reports]
    names = _whole_phrases(Counter(units for report in affirmed for units in report))
    found_in: defaultdict[Phrase, set[int]] = defaultdict(set)
    for number, report in enumerate(affirmed):
        for keys in map(singular, report):
            for start, end in spans(keys):
                if keys[start:end] in names and not follows_prefix(keys, start):
                    found_in[keys[start:end]].add(number)

    total = len(reports)
    merits = {
        p: _score(p, len(found) / total) for p, found in found_in.items() if 2 <= len(found) <= _COMMONEST * total
    }

    def repeats(phrase: Phrase, other: Phrase) -> bool:
        both = len(found_in[phrase] & found_in[other])
        either = len(found_in[phrase]) + len(found_in[other]) - both
        return both > either * (_SAME_IF_RELATED if _are_related(phrase, other) else _SAME)

    chosen: dict[Phrase, str] = {}
    for phrase in sorted(merits, key=lambda phrase: (-merits[phrase], -len(phrase), phrase)):
        if len(chosen) == count:
            break
        if not any(repeats(phrase, other) for other in chosen):
            chosen[phrase] = names[phrase]
    return chosen


# More reports hardly change the commonest phrases, and would take gigabytes to count.
_MOST_REPORTS = 20_000


class PhraseLabeler(Labeler):
    """Topics mined from the training reports, in place of the 100 noun phrases of the three-module model's code.

    It takes the phrases that best tell reports apart, passing over boilerplate, fragments and near-duplicates. A
    phrase is positive where it occurs, negative where it occurs only under a negation, and otherwise unmentioned.

    count: the most topics to mine. Little or uniform data gives fewer.
    negation: whether to heed English, Spanish and Chinese negations ("no", "sin", "未见"). If false, every occurrence
        is positive, as in that code.
    topics: these phrases, such as those that an earlier run mined, in place of mining.
    """

    rules_version = RULES_VERSION

    def __init__(
        self, *, count: Annotated[int, Field(ge=1)] = 100, negation: bool = True, topics: list[str] | None = None
    ) -> None:
        self._count = count
        self._negation = negation
        self._columns: dict[Phrase, int] | None = None
        self._given = topics is not None
        if topics is not None:
            units = (tuple(unit for run in self._runs(topic) for unit in run.units) for topic in topics)
            self.topics, self._columns = tuple(topics), {singular(each): column for column, each in enumerate(units)}

    def _runs(self, report: str) -> list[Run]:
        return list(runs_of(report, negation=self._negation))

    def fit(self, train: Sequence[Study]) -> None:
        if self._given:
            return
        # Sorted, so that the sample does not depend on the order of the studies.
        reports = sorted(study.report for study in train)
        step = max(1, math.ceil(len(reports) / _MOST_REPORTS))
        phrases = mine([self._runs(report) for report in reports[::step]], self._count)
        self._columns = {phrase: column for column, phrase in enumerate(phrases)}
        self.topics = tuple(phrases.values())

    def warnings_for(self, reports: Sequence[str]) -> list[str]:
        does = "takes a negated phrase there for a positive one"
        return other_language_warnings(reports, LANGUAGES, "the labeler 'phrases'", does) if self._negation else []

    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        if self._columns is None:
            raise MrgError("The labeler 'phrases' has no topics yet. Fit it on the training studies first.")
        states = np.full((len(reports), len(self.topics)), State.UNMENTIONED, dtype=np.int8)
        for row, report in zip(states, reports, strict=True):
            for units, negated in self._runs(report):
                keys = singular(units)
                for start, end in spans(keys):
                    column = self._columns.get(keys[start:end])
                    if column is not None and row[column] != State.POSITIVE:
                        denied = negated or (self._negation and follows_prefix(keys, start))
                        row[column] = State.NEGATIVE if denied else State.POSITIVE
        return states
