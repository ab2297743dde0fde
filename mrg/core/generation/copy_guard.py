"""The copy guard: it takes out of a draft what is particular to one training patient, and leaves the findings.

A word goes only on three grounds together: it stands in wording that one other patient alone has, it is no word for
what an image shows, and there is a sign that it tells of a person. Stock phrases therefore stay in any order, and so
does a finding that one patient had.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from mrg.core.generation.personal_words import Kind, ReadSentence
from mrg.core.generation.wording import SHARED_BY, WordingIndex
from mrg.core.segmenter import is_han, split_sentences, split_words
from mrg.core.text import BLANK

_CONTEXT = 4
"""A word stands in one patient's wording if a run of up to so many words through it is theirs alone."""
_READABLE = 0.6
"""The lexicon reads a draft's language if it has this share of the draft's common words."""


class Guarded(NamedTuple):
    """What the guard made of a text."""

    text: str
    """With a blank for each passage that is particular to another patient."""
    unread: bool
    """Whether it keeps words that one patient alone has, because the guard cannot read their language."""


class CopyGuard:
    """Guards texts against the wording of a run's training reports, and of those of the runs that it began from.

    complete: whether `indexes` has all that the model learnt from. If not, wording that nobody has may be anybody's.
    """

    def __init__(self, indexes: Sequence[WordingIndex], complete: bool = True) -> None:
        self.indexes, self.complete = tuple(indexes), complete
        self._patients = lru_cache(maxsize=65_536)(self._count_patients)

    def _count_patients(self, *words: str) -> int:
        """Count the patients who have a run of words. Two indexes may hold the same patient, so they do not add up."""
        return max((index.patients_with(" ".join(words)) for index in self.indexes), default=0)

    def _is_private(self, words: Sequence[str], at: int, own: str) -> bool:
        """Tell whether a word stands in wording that one patient alone has, other than the draft's own."""
        runs = (
            words[first : first + size]
            for size in range(1, _CONTEXT + 1)
            for first in range(max(0, at - size + 1), min(at, len(words) - size) + 1)
        )
        return any(
            self._patients(*run) in ((1,) if self.complete else (0, 1)) and f" {' '.join(run)} " not in own
            for run in runs
        )

    def _is_rare(self, sentence: ReadSentence, at: int) -> bool:
        """Tell whether few patients use a word. A Chinese character counts with each of its neighbours."""
        words = sentence.words
        if not is_han(words[at]):
            return self._patients(words[at]) < SHARED_BY
        pairs = [words[end - 1 : end + 1] for end in (at, at + 1) if sentence.adjoins(end)] or [words[at : at + 1]]
        return all(self._patients(*pair) < SHARED_BY for pair in pairs)

    def _private(self, sentence: ReadSentence, own: str, kind: Kind) -> list[int]:
        """Return the places of the words of a kind that are another patient's alone, and stand for no finding."""

        def is_suspect(at: int) -> bool:
            if kind is Kind.PERSONAL:
                return not sentence.is_introduced(at)
            if kind is Kind.NUMBER:
                return sentence.is_age_or_record(at)
            return self._is_rare(sentence, at) and not sentence.is_framed(at)

        return [
            at
            for at, word in enumerate(sentence.words)
            if sentence.kinds[at] is kind
            and (is_han(word) or f" {word} " not in own)
            and is_suspect(at)
            and self._is_private(sentence.words, at, own)
        ]

    def _particular(self, sentence: ReadSentence, own: str, readable: bool) -> set[int]:
        """Return the places of the words to take out. In a language that is not `readable`, unlisted ones stay."""
        places = {*self._private(sentence, own, Kind.PERSONAL), *self._private(sentence, own, Kind.NUMBER)}
        if readable:
            places.update(sentence.telling(self._private(sentence, own, Kind.UNLISTED)))
            for at in self._private(sentence, own, Kind.DISEASE):
                if sentence.is_history(at, at) or sentence.continues(at, places):
                    places.add(at)
        return places

    def _is_readable(self, parts: Sequence[ReadSentence]) -> bool:
        kinds = [
            kind
            for part in parts
            for word, kind in zip(part.words, part.kinds, strict=True)
            if (len(word) > 2 or is_han(word)) and kind is not Kind.NUMBER and self._patients(word) == SHARED_BY
        ]
        return kinds.count(Kind.UNLISTED) <= (1 - _READABLE) * len(kinds)

    def guard(self, text: str, own: Sequence[str] = ()) -> Guarded:
        """Blank what is particular to another patient. `own` are the texts of the patient whose draft it is."""
        if not self.indexes:
            return Guarded(text, False)
        known = "".join(f" {' '.join(split_words(unicodedata.normalize('NFC', each).lower()))} " for each in own)
        parts = list(map(ReadSentence, split_sentences(text)))
        readable = self._is_readable(parts)
        taken = [self._particular(part, known, readable) for part in parts]
        unread = not readable and any(self._private(part, known, Kind.UNLISTED) for part in parts)
        return Guarded("".join(map(_blanked, parts, taken)) if any(taken) else text, unread)

    def topics(self, names: Sequence[str]) -> tuple[str, ...]:
        """Put a numbered blank for each mined topic whose name is particular to one patient."""
        return tuple(
            f"{BLANK} {number}" if self._patients(name) and self.guard(name).text != name else name
            for number, name in enumerate(names, 1)
        )


def _blanked(sentence: ReadSentence, places: set[int]) -> str:
    """Put one blank for each run of these words, with the blanks and the function words that lie between them."""
    text, spans, kinds = sentence.text, sentence.spans, sentence.kinds
    joinable = (Kind.BLANK, Kind.FUNCTION)
    groups = groupby(range(len(spans)), key=lambda at: at in places or kinds[at] in joinable)
    for run in reversed([list(run) for _, run in groups]):
        if places.intersection(run):
            ends = [at for at in run if at in places or kinds[at] is Kind.BLANK]
            text = text[: spans[ends[0]][0]] + BLANK + text[spans[ends[-1]][1] :]
    return text
