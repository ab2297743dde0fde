"""Finding the names of a patient's record where no cue shows them."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations

from mrg.plugins.deidentifiers.cues import Span, is_qualified
from mrg.plugins.deidentifiers.extent import (
    before_medicine,
    has_age,
    has_record_label,
    has_verb,
    is_closed,
    is_link,
)
from mrg.plugins.deidentifiers.lexicon import listed
from mrg.plugins.deidentifiers.passage import Passage

_MOST_KNOWN_PARTS = 8


class KnownNames:
    """Finds the names of a patient's record, and names that a cue showed elsewhere, wherever they stand.

    A part that is also a word or an eponym counts only beside another part, or before a person's verb.
    """

    def __init__(self, names: Iterable[str], ordinary: Collection[str]) -> None:
        self._parts: set[str] = set()
        self._pairs: set[frozenset[str]] = set()
        for name in set(names):
            words = Passage(name).words[:_MOST_KNOWN_PARTS]
            parts = [word.key for word in words if len(word.key) > 1 and (word.entry.name or not word.entry.function)]
            parts = [part for part in parts if part not in listed("titles", "doubtful-titles", "degrees", "particles")]
            self._parts.update(parts)
            self._pairs.update(map(frozenset, combinations(parts, 2)))
        self._ordinary = {word for word in self._parts if word in ordinary}

    def find(self, passage: Passage) -> Iterator[Span]:
        """Yield the known names of a passage."""
        last = -1
        for index, word in enumerate(passage.words if self._parts else ()):
            if index <= last or word.key not in self._parts:
                continue
            if (paired := self._pair_end(passage, index)) is not None:
                last = paired
            elif self._is_name_alone(passage, index):
                last = index
            else:
                continue
            first = index - (len(passage.key(index - 1)) == 1 and passage.gap(index) in (".", ". "))
            has_given = passage.gap(index) == " " and index > 0 and passage.words[index - 1].entry.given
            yield first - (has_given and not passage.words[index - 1].entry.ordinary), last

    def _pair_end(self, passage: Passage, first: int) -> int | None:
        """Return the last word of a run of parts of one name, if there are two or more."""
        last = None
        for index in range(first + 1, min(first + _MOST_KNOWN_PARTS, len(passage.words))):
            if passage.gap(index) not in (" ", ",", ", ", "^", "-", "_") and not (
                len(passage.key(index - 1)) == 1 and passage.gap(index) == ". "
            ):
                break
            if frozenset((passage.key(first), passage.key(index))) in self._pairs:
                last = index
            elif not is_link(passage, index):
                break
        if last is None:
            return None
        entries = [word.entry for word in passage.words[first : last + 1]]
        if all(entry.ordinary for entry in entries):
            written_as_name = passage.stands_out(first) and passage.stands_out(last) and is_closed(passage, last)
            is_name = written_as_name or has_verb(passage, last, "person-verbs") or has_record_label(passage, last)
            return last if is_name and any(entry.name for entry in entries) else None
        is_term = all(entry.ordinary or entry.eponym for entry in entries) and passage.is_eponym(first, last)
        return None if is_term else last

    def _is_name_alone(self, passage: Passage, index: int) -> bool:
        word = passage.words[index]
        if has_verb(passage, index, "person-verbs") or has_age(passage, index):
            return not word.entry.function and (word.entry.name or not word.entry.ordinary)
        if word.entry.ordinary or len(word.key) < 3 or word.key in self._ordinary:
            return False
        after_article = passage.joined(index) and passage.key(index - 1) in listed("articles")
        if after_article or passage.is_eponym(index, index, cued=True):
            return False
        if word.entry.eponym:
            is_place = passage.joined(index) and passage.key(index - 1) in ("in", "at", "de", "im")
            return word.entry.name and not (before_medicine(passage, index) or is_qualified(passage, index) or is_place)
        if word.entry.wordlike:
            return not word.text.islower() and not before_medicine(passage, index)
        return not (len(word.key) < 5 and word.text.isupper() and passage.near_lower_case(index))
