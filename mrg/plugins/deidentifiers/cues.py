"""Weighing the title, label or phrase that stands before a possible name."""

import re
from enum import IntEnum

from mrg.plugins.deidentifiers.extent import (
    acts,
    has_degree,
    has_verb,
    is_closed,
)
from mrg.plugins.deidentifiers.lexicon import listed
from mrg.plugins.deidentifiers.passage import Passage

_SPACE = r"(?:[ \t]*\r?\n)?[ \t]*"
_AFTER_TITLE = re.compile(rf"(?: ?\.)?{_SPACE}")
_AFTER_LABEL = re.compile(rf"(?:\(s\)|[.)]|\*\*)?[ \t]*[:=]\**{_SPACE}[\"'*\[]*")
_AFTER_CUE = re.compile(rf"(?:,| -| \(|/)?{_SPACE}")
_DASH = re.compile(r" ?--? ")
_STAFF = ("pa", "np", "md", "fellow", "tech")

Span = tuple[int, int]
"""The first and last word of a name."""


class Cue(IntEnum):
    """How surely the words before a place announce a name."""

    NONE = 0
    WEAK = 1
    SURE = 2
    LABEL = 3
    NAME_LABEL = 4
    TITLE = 5


def _title(passage: Passage, index: int) -> Cue:
    """Weigh the title before a word, if there is one."""
    place = index - 1
    while passage.key(place) in listed("title-extensions") and place > index - 4:
        place -= 1
    title, gap = passage.key(place), passage.gap(index)
    if title not in listed("titles", "spelt-titles", "doubtful-titles") or not _AFTER_TITLE.fullmatch(gap):
        return Cue.NONE
    if title in listed("doubtful-titles"):
        return _doubtful_title(passage, index)
    after_article = passage.joined(place) and passage.key(place - 1) in listed("articles")
    if title in listed("spelt-titles"):
        if "." in gap or "\n" in gap:
            return Cue.NONE
        written_as_name = passage.stands_out(place) and passage.stands_out(index) and not after_article
        is_person = has_verb(passage, index, "patient-verbs") or _phrase(passage, place) >= Cue.SURE
        is_plain = not passage.words[index].entry.medical and not after_article
        return Cue.TITLE if written_as_name or (is_person and is_plain) else Cue.SURE
    # "The Dr.", "portable DR." and "DR chest".
    is_noun = (after_article and passage.key(place - 1) not in listed("particles")) or (
        is_qualified(passage, place) and not passage.stands_out(place)
    )
    return Cue.SURE if is_noun or "\n" in gap or (is_abbreviation(passage, place) and "." not in gap) else Cue.TITLE


def _doubtful_title(passage: Passage, index: int) -> Cue:
    """Tell "mr okonkwo" from "severe MR.", "known MS." and "200 ms."."""
    place, entry = index - 1, passage.words[index].entry
    if passage.gap(place)[-2:].strip().isdigit() and not (passage.stands_out(place) and passage.key(place)[0] == "m"):
        return Cue.NONE
    if passage.key(place) not in ("mr", "ms", "sr"):
        return Cue.WEAK
    is_noun = is_qualified(passage, place)
    if passage.stands_out(place) and not is_noun:
        return Cue.TITLE
    if _phrase(passage, place) >= Cue.SURE:
        return Cue.SURE if entry.medical or passage.is_eponym(index, index) else Cue.TITLE
    if is_noun or is_abbreviation(passage, place):
        is_plain = not (entry.ordinary or entry.eponym)
        is_shouted = not is_noun and is_abbreviation(passage, index) and len(passage.key(index)) > 5
        is_person = entry.name or is_shouted or has_verb(passage, index, "patient-verbs") or acts(passage, index)
        return Cue.SURE if is_plain and is_person else Cue.NONE
    if has_verb(passage, index, "patient-verbs") and (entry.name or not entry.ordinary) and not entry.function:
        return Cue.TITLE
    if entry.function or not entry.name:
        return Cue.SURE
    is_surname = entry.name and not entry.medical and (is_closed(passage, index) or not entry.ordinary)
    return Cue.TITLE if is_surname and not passage.is_eponym(index, index) else Cue.SURE


def is_qualified(passage: Passage, index: int) -> bool:
    """Tell whether the word before this one makes it a medical noun."""
    if not passage.joined(index) or passage.key(index - 1) in listed("particles"):
        return False
    previous = passage.words[index - 1]
    is_adjective = (previous.entry.medical or previous.entry.wordlike) and not previous.entry.function
    return is_adjective or passage.phrase_ending(index - 1, "articles", "before-modalities", "diagnosis-leads") > 0


def is_abbreviation(passage: Passage, index: int) -> bool:
    """Tell whether a word is in capitals among words that are not."""
    return passage.words[index].text.isupper() and passage.near_lower_case(index)


def _label(passage: Passage, last: int) -> Cue:
    """Weigh the label that ends with word `last` and a colon."""
    if passage.key(last) in listed("name-labels"):
        is_thing = passage.joined(last) and passage.key(last - 1) in listed("named-things")
        return Cue.NONE if is_thing else Cue.NAME_LABEL
    if passage.phrase_ending(last, "signed-by"):
        return Cue.NAME_LABEL
    if passage.phrase_ending(last, "roles", "doubtful-roles", "titles", "spelt-titles", "told"):
        return Cue.LABEL
    if passage.phrase_ending(last, "perhaps-told") > 1:
        return Cue.LABEL
    return Cue.WEAK if passage.key(last) in listed("doubtful-labels") else Cue.NONE


def _phrase(passage: Passage, index: int) -> Cue:
    """Weigh the label or phrase before a word."""
    key, gap = passage.key(index - 1), passage.gap(index)
    if _AFTER_LABEL.fullmatch(gap) or (key in listed("name-labels") and _DASH.fullmatch(gap)):
        return _label(passage, index - 1)
    if not key or not _AFTER_CUE.fullmatch(gap):
        return Cue.NONE
    if key in listed("roles") or (key == "w" and passage.key(index - 2) in listed("telling")):
        return Cue.SURE
    if key == "s":  # A typed signature: "/s/".
        return Cue.NAME_LABEL if passage.gap(index - 1).endswith("/") and gap == "/ " else Cue.NONE
    if gap.strip():
        return Cue.WEAK if key in ("patient", "pt", "regards", "sincerely", "thanks") else Cue.NONE
    if passage.phrase_ending(index - 1, "signed-by") or (key == "name" and passage.key(index - 2) in ("patient", "pt")):
        return Cue.LABEL
    if passage.phrase_ending(index - 1, "told") or (key in _STAFF and passage.phrase_ending(index - 2, "told")):
        return Cue.SURE
    if passage.phrase_ending(index - 1, "perhaps-told", "doubtful-roles") or key == "name":
        return Cue.WEAK
    sentence = passage.before(passage.words[index].start).split() if key in ("with", "to", "by") else ()
    return Cue.NONE if listed("telling").isdisjoint(sentence) else Cue.WEAK


def _after_name(passage: Passage, index: int, previous: Span | None) -> Cue:
    """Weigh what joins the previous name to a word: "and", "by" or a mark."""
    if previous is None or previous[1] < index - 2:
        return Cue.NONE
    link = passage.text[passage.words[previous[1]].end : passage.words[index].start].strip().lower()
    plural = passage.key(previous[0] - 1) in ("drs", "doctors", "dres")
    if link in ("by", "/") or (plural and link in ("and", ", and", "&", ",")):
        return Cue.SURE
    return Cue.WEAK if link in ("and", ", and", "&") else Cue.NONE


def cue_before(passage: Passage, index: int, previous: Span | None) -> Cue:
    """Weigh what stands before a word. `previous` is the last name found before it."""
    # The "MD" of the previous name announces no other.
    after_degree = previous is not None and previous[1] == index - 2 and has_degree(passage, previous[1])
    phrase = Cue.NONE if after_degree else _phrase(passage, index)
    return max(_title(passage, index), phrase, _after_name(passage, index, previous))
