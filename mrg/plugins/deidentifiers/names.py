"""Finding people's names by a title, a label, a cue or the patient's record. Capitals alone show nothing."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import combinations

from mrg.plugins.deidentifiers.extent import (
    acts,
    before_medicine,
    has_degree,
    has_record_label,
    has_verb,
    is_closed,
    is_link,
    name_end,
)
from mrg.plugins.deidentifiers.lexicon import listed
from mrg.plugins.deidentifiers.passage import Passage

_SPACE = r"(?:[ \t]*\r?\n)?[ \t]*"
_AFTER_TITLE = re.compile(rf"\.?{_SPACE}")
_AFTER_LABEL = re.compile(rf"(?:\(s\)|[.)])?[ \t]*[:=]{_SPACE}[\"'*\[]*")
_AFTER_CUE = re.compile(rf"(?:,| -| \(|/)?{_SPACE}")
_LINE_START = re.compile(r"(?:^|\n)[ \t]*$")
_LINE_END = re.compile(r"\.?[ \t]*(?:\r?\n|$)")
_HEADER_NUMBER = re.compile(r"[ \t,|(#]{1,12}[A-Za-z]{0,4}-?\d(?:[-/]?\d){5}")
_AGE = re.compile(r"(?:,| is| was)(?: an?)? \d{1,3}[- ]?(?:y|[mf]\b)", re.IGNORECASE)
_WHEN = re.compile(r" (?:at|on) \d", re.IGNORECASE)
_STAFF = ("pa", "np", "md", "fellow", "tech")
_MOST_KNOWN_PARTS = 8

Span = tuple[int, int]
"""The first and last word of a name."""


class _Cue(IntEnum):
    """How surely the words before a place announce a name."""

    NONE = 0
    WEAK = 1
    SURE = 2
    LABEL = 3
    NAME_LABEL = 4
    TITLE = 5


def _title(passage: Passage, index: int) -> _Cue:
    """Weigh the title before a word, if there is one."""
    place = index - 1
    while passage.key(place) in listed("title-extensions") and place > index - 4:
        place -= 1
    title, gap = passage.key(place), passage.gap(index)
    if title not in listed("titles", "spelt-titles", "doubtful-titles") or not _AFTER_TITLE.fullmatch(gap):
        return _Cue.NONE
    if title in listed("doubtful-titles"):
        return _doubtful_title(passage, index)
    after_article = passage.joined(place) and passage.key(place - 1) in listed("articles")
    if title in listed("spelt-titles"):
        if "." in gap or "\n" in gap:
            return _Cue.NONE
        written_as_name = passage.stands_out(place) and passage.stands_out(index) and not after_article
        return _Cue.TITLE if written_as_name else _Cue.SURE
    # "The Dr.", "portable DR." and "DR chest".
    is_noun = after_article or (_is_qualified(passage, place) and not passage.stands_out(place))
    return _Cue.SURE if is_noun or "\n" in gap or (_is_abbreviation(passage, place) and "." not in gap) else _Cue.TITLE


def _doubtful_title(passage: Passage, index: int) -> _Cue:
    """Tell "mr okonkwo" from "severe MR.", "known MS." and "200 ms."."""
    place, entry = index - 1, passage.words[index].entry
    if passage.gap(place)[-2:].strip().isdigit() and not (passage.stands_out(place) and passage.key(place)[0] == "m"):
        return _Cue.NONE
    if passage.key(place) not in ("mr", "ms", "sr"):
        return _Cue.WEAK
    is_noun = _is_qualified(passage, place)
    if passage.stands_out(place) and not is_noun:
        return _Cue.TITLE
    if _phrase(passage, place) >= _Cue.SURE:
        return _Cue.SURE if entry.medical or passage.is_eponym(index, index) else _Cue.TITLE
    if is_noun or _is_abbreviation(passage, place):
        return _Cue.WEAK
    if entry.function or not (entry.name or entry.eponym):
        return _Cue.SURE
    if has_verb(passage, index, "patient-verbs"):
        return _Cue.TITLE
    is_surname = entry.name and not entry.medical and (is_closed(passage, index) or not entry.ordinary)
    return _Cue.TITLE if is_surname and not passage.is_eponym(index, index) else _Cue.SURE


def _is_qualified(passage: Passage, index: int) -> bool:
    """Tell whether the word before this one makes it a medical noun."""
    return passage.joined(index) and (
        passage.words[index - 1].entry.medical
        or passage.key(index - 1) in listed("articles", "before-modalities")
        or passage.phrase_ending(index - 1, "diagnosis-leads") > 0
    )


def _is_abbreviation(passage: Passage, index: int) -> bool:
    return passage.words[index].text.isupper() and passage.near_lower_case(index)


def _label(passage: Passage, last: int) -> _Cue:
    """Weigh the label that ends with word `last` and a colon."""
    if passage.key(last) in listed("name-labels"):
        is_thing = passage.joined(last) and passage.key(last - 1) in listed("named-things")
        return _Cue.NONE if is_thing else _Cue.NAME_LABEL
    if passage.phrase_ending(last, "signed-by"):
        return _Cue.NAME_LABEL
    if passage.phrase_ending(last, "roles", "doubtful-roles", "titles", "spelt-titles", "told"):
        return _Cue.LABEL
    if passage.phrase_ending(last, "perhaps-told") > 1:
        return _Cue.LABEL
    return _Cue.WEAK if passage.key(last) in listed("doubtful-labels") else _Cue.NONE


def _phrase(passage: Passage, index: int) -> _Cue:
    """Weigh the label or phrase before a word."""
    key, gap = passage.key(index - 1), passage.gap(index)
    if _AFTER_LABEL.fullmatch(gap):
        return _label(passage, index - 1)
    if not key or not _AFTER_CUE.fullmatch(gap):
        return _Cue.NONE
    if key in listed("roles") or (key == "w" and passage.key(index - 2) in listed("telling")):
        return _Cue.SURE
    if key == "s":  # A typed signature: "/s/".
        return _Cue.NAME_LABEL if passage.gap(index - 1).endswith("/") and gap == "/ " else _Cue.NONE
    if gap.strip():
        return _Cue.WEAK if key in ("patient", "pt", "regards", "sincerely", "thanks") else _Cue.NONE
    if passage.phrase_ending(index - 1, "signed-by") or (key == "name" and passage.key(index - 2) in ("patient", "pt")):
        return _Cue.LABEL
    if passage.phrase_ending(index - 1, "told") or (key in _STAFF and passage.phrase_ending(index - 2, "told")):
        return _Cue.SURE
    if passage.phrase_ending(index - 1, "perhaps-told", "doubtful-roles") or key == "name":
        return _Cue.WEAK
    sentence = passage.before(passage.words[index].start).split() if key in ("with", "to", "by") else ()
    return _Cue.NONE if listed("telling").isdisjoint(sentence) else _Cue.WEAK


def _after_name(passage: Passage, index: int, previous: Span | None) -> _Cue:
    """Weigh what joins the previous name to a word: "and", "by" or a mark."""
    if previous is None or previous[1] < index - 2:
        return _Cue.NONE
    link = passage.text[passage.words[previous[1]].end : passage.words[index].start].strip().lower()
    plural = passage.key(previous[0] - 1) in ("drs", "doctors", "dres")
    if link in ("by", "/") or (plural and link in ("and", ", and", "&", ",")):
        return _Cue.SURE
    return _Cue.WEAK if link in ("and", ", and", "&") else _Cue.NONE


def _parts(passage: Passage, first: int, last: int) -> list[int]:
    """Return the words of a name without its initials and particles."""
    return [index for index in range(first, last + 1) if index == last or not is_link(passage, index)]


def _is_titled(passage: Passage, first: int, last: int) -> bool:
    """Tell whether the words after a title are a name. They are, unless they begin a finding or a clause."""
    index = _parts(passage, first, last)[0]
    entry, acting = passage.words[index].entry, acts(passage, last)
    if entry.function:
        return entry.name and (last > first or acting or passage.stands_out(index) or is_closed(passage, index))
    if not entry.ordinary or entry.name or acting:
        return True
    return (entry.derived or not entry.medical) and passage.stands_out(index) and not before_medicine(passage, last)


def _is_announced(passage: Passage, first: int, last: int, cue: _Cue) -> bool:
    """Tell whether the words are a name, given the cue before them. A weaker cue needs words more like a name."""
    if cue == _Cue.TITLE:
        return _is_titled(passage, first, last)
    parts, several, acting = _parts(passage, first, last), last > first, acts(passage, last)
    word, entries = passage.words[parts[0]], [passage.words[index].entry for index in parts]
    plain = [entry for entry in entries if not (entry.ordinary or entry.eponym or entry.wordlike)]
    is_whole = several and (cue >= _Cue.LABEL or any(entry.name for entry in plain))
    if passage.is_full_eponym(first, last) and cue < _Cue.LABEL and not acting:
        return False
    if passage.is_eponym(first, last, cued=cue >= _Cue.SURE) and not is_whole:
        return False
    if word.entry.ordinary:
        return _is_word_announced(passage, first, last, cue)
    if cue == _Cue.NAME_LABEL or acting or any(entry.name for entry in plain):
        return True
    if word.entry.eponym and not plain:
        return is_whole or (word.entry.name and (several or (cue >= _Cue.SURE and not before_medicine(passage, last))))
    if not several and (len(word.key) < 3 or (len(word.key) < 6 and _is_abbreviation(passage, last))):
        return False
    if cue >= _Cue.SURE and (several or not word.entry.wordlike):
        return True
    if before_medicine(passage, last):
        return False
    speaks = has_verb(passage, last, "verbs") and passage.key(last + 1) != "and" and not word.entry.wordlike
    return (several and bool(plain)) or speaks or (passage.stands_out(parts[0]) and cue != _Cue.LABEL)


def _is_word_announced(passage: Passage, first: int, last: int, cue: _Cue) -> bool:
    """Tell whether words that begin with an ordinary one, such as "Long" or "Frank", are a name after a cue."""
    index = _parts(passage, first, last)[0]
    entry, acting, runs_on = passage.words[index].entry, acts(passage, last), before_medicine(passage, last)
    if not entry.name:
        return cue == _Cue.NAME_LABEL and last > first and not entry.function and not runs_on
    if last > first:
        return entry.given or cue >= _Cue.LABEL or acting or not runs_on
    if acting or entry.function:
        return acting and not entry.function
    if cue == _Cue.NAME_LABEL:
        return not runs_on
    alone = passage.stands_out(index) or (entry.given and is_closed(passage, last))
    return cue >= _Cue.SURE and alone and (entry.given or not entry.medical) and not runs_on


def _is_followed(passage: Passage, first: int, last: int) -> bool:
    """Tell whether the words are a name by what follows them: a credential, a person's verb or a record's number."""
    words = passage.words[first : last + 1]
    parts = [passage.words[index].entry for index in _parts(passage, first, last)]
    opening, several, end = parts[0], last > first, words[-1].end
    plain = any(not (part.ordinary or part.eponym or part.wordlike) for part in parts)
    named = any(part.name and not part.function for part in parts)
    is_surname = len(words[0].key) == 1 or passage.gap(first + 1) in (",", ", ", "^")
    if opening.ordinary and not (opening.given or (opening.name and is_surname)):
        return False
    if (opening.eponym and not opening.name) or not (plain or named) or passage.is_eponym(first, last):
        return False
    if has_degree(passage, last):
        return several or (not opening.ordinary and (passage.text[end] == "," or (opening.name and plain)))
    if has_verb(passage, last, "person-verbs") or has_record_label(passage, last) or _AGE.match(passage.text, end):
        return several or (not opening.ordinary and (opening.name or len(words[0].key) > 4))
    if not several:
        return False
    if passage.gap(last + 1) in (", ", " (") and passage.key(last + 1) in listed("roles"):
        return True
    opens_line = _LINE_START.search(passage.gap(first)[-40:]) is not None and (first == 0 or "\n" in passage.gap(first))
    if opens_line and _HEADER_NUMBER.match(passage.text, end):
        return True
    is_subject = has_verb(passage, last, "verbs") or (opens_line and _LINE_END.match(passage.text, end) is not None)
    has_surname = len(parts) > 1 and (not opening.ordinary or (parts[-1].name and not parts[-1].ordinary))
    return is_subject and opening.given and has_surname


def _name_at(passage: Passage, first: int, cue: _Cue) -> int | None:
    """Return the last word of the name that starts at `first`, or None if there is no evidence of one."""
    word = passage.words[first]
    if word.key in ("a", "i", "y") and not passage.text.startswith(".", word.end):
        return None
    last, inverted = name_end(passage, first, inverted=False), name_end(passage, first, inverted=True)
    if inverted is None:  # "Dr. K."
        return first if cue == _Cue.TITLE and len(word.key) == 1 and not before_medicine(passage, first) else None
    is_timed = cue == _Cue.SURE and _WHEN.match(passage.text, passage.words[inverted].end) is not None
    announced = inverted if cue in (_Cue.LABEL, _Cue.NAME_LABEL) or is_timed else last
    if cue and announced is not None and _is_announced(passage, first, announced, cue):
        return announced
    opens = first == 0 or passage.gap(first).rstrip(" \t").endswith(("\n", "."))
    ends = (inverted, last) if cue or opens else (last,)
    return next((end for end in ends if end is not None and _is_followed(passage, first, end)), None)


def cued_names(passage: Passage) -> Iterator[Span]:
    """Yield each name that a title, a label or a cue before or after it shows."""
    previous: Span | None = None
    cues = listed("titles", "spelt-titles", "doubtful-titles", "name-labels", "title-extensions")
    for index, word in enumerate(passage.words):
        may_start = not word.entry.ordinary or word.entry.name or is_link(passage, index)
        if word.key in cues or not (may_start or passage.key(index - 1) in cues) or (previous and index <= previous[1]):
            continue
        # The "MD" of the previous name announces no other.
        after_degree = previous is not None and previous[1] == index - 2 and has_degree(passage, previous[1])
        phrase = _Cue.NONE if after_degree else _phrase(passage, index)
        cue = max(_title(passage, index), phrase, _after_name(passage, index, previous))
        if (last := _name_at(passage, index, cue)) is not None:
            previous = (index, last)
            yield previous


class KnownNames:
    """Finds the names of a patient's record, and names that a cue showed elsewhere, wherever they stand.

    A part that is also a word or an eponym counts only beside another part, or before a person's verb.
    """

    def __init__(self, names: Iterable[str], ordinary: Iterable[str]) -> None:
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
        if has_verb(passage, index, "person-verbs") or _AGE.match(passage.text, word.end):
            return not word.entry.function and (word.entry.name or not word.entry.ordinary)
        if word.entry.ordinary or len(word.key) < 3 or word.key in self._ordinary:
            return False
        after_article = passage.joined(index) and passage.key(index - 1) in listed("articles")
        if after_article or passage.is_eponym(index, index, cued=True):
            return False
        if word.entry.eponym:
            return word.entry.name and not before_medicine(passage, index)
        if word.entry.wordlike:
            return not word.text.islower() and not before_medicine(passage, index)
        return not (len(word.key) < 5 and word.text.isupper() and passage.near_lower_case(index))
