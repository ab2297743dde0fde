"""Finding people's names by a cue before or after them. Capitals alone show nothing."""

import re
from collections.abc import Iterator

from mrg.plugins.deidentifiers.cues import Cue, Span, cue_before, is_abbreviation
from mrg.plugins.deidentifiers.extent import (
    acts,
    before_medicine,
    has_age,
    has_degree,
    has_record_label,
    has_verb,
    is_closed,
    is_link,
    is_timed,
    name_end,
)
from mrg.plugins.deidentifiers.lexicon import listed
from mrg.plugins.deidentifiers.passage import Passage

_LINE_START = re.compile(r"(?:^|\n)[ \t]*$")
_LINE_END = re.compile(r"\.?[ \t]*(?:\r?\n|$)")
_HEADER_NUMBER = re.compile(r"\.?[ \t,|(#]{1,12}[A-Za-z]{0,4}-?\d(?:[-/]?\d){5}")


def _parts(passage: Passage, first: int, last: int) -> list[int]:
    """Return the words of a name without its initials and particles."""
    return [index for index in range(first, last + 1) if index == last or not is_link(passage, index)]


def _is_titled(passage: Passage, first: int, last: int) -> bool:
    """Tell whether the words after a title are a name. They are, unless they begin a finding or a clause."""
    index = _parts(passage, first, last)[0]
    entry, acting = passage.words[index].entry, acts(passage, last)
    if entry.function:
        return entry.name and (last > first or acting or passage.stands_out(index) or is_closed(passage, index))
    if not entry.ordinary or entry.name or acting or is_timed(passage, last):
        return True
    if passage.key(last + 1) in ("reports", "presents", "fell", "came") and passage.joined(last + 1):
        return True
    return (entry.derived or not entry.medical) and passage.stands_out(index) and not before_medicine(passage, last)


def _is_announced(passage: Passage, first: int, last: int, cue: Cue) -> bool:
    """Tell whether the words are a name, given the cue before them. A weaker cue needs words more like a name."""
    if cue == Cue.TITLE:
        return _is_titled(passage, first, last)
    parts, several, acting = _parts(passage, first, last), last > first, acts(passage, last)
    word, entries = passage.words[parts[0]], [passage.words[index].entry for index in parts]
    plain = [entry for entry in entries if not (entry.ordinary or entry.eponym or entry.wordlike)]
    is_whole = several and (cue >= Cue.LABEL or any(entry.name for entry in plain))
    if passage.is_full_eponym(first, last) and cue < Cue.LABEL and not acting:
        return False
    if passage.is_eponym(first, last, cued=cue >= Cue.SURE) and not is_whole:
        return False
    if word.entry.ordinary:
        return _is_word_announced(passage, first, last, cue)
    if cue == Cue.NAME_LABEL or acting or is_timed(passage, last) or any(entry.name for entry in plain):
        return True
    if word.entry.eponym and not plain:
        return is_whole or (word.entry.name and (several or (cue >= Cue.SURE and not before_medicine(passage, last))))
    if not several and (len(word.key) < 3 or (len(word.key) < 6 and is_abbreviation(passage, last))):
        return False
    if cue >= Cue.SURE and (several or not word.entry.wordlike):
        return True
    if before_medicine(passage, last):
        return False
    speaks = has_verb(passage, last, "verbs") and passage.key(last + 1) != "and" and not word.entry.wordlike
    return (several and bool(plain)) or speaks or (passage.stands_out(parts[0]) and cue != Cue.LABEL)


def _is_word_announced(passage: Passage, first: int, last: int, cue: Cue) -> bool:
    """Tell whether words that begin with an ordinary one, such as "Long" or "Frank", are a name after a cue."""
    index = _parts(passage, first, last)[0]
    entry, acting, runs_on = passage.words[index].entry, acts(passage, last), before_medicine(passage, last)
    if not entry.name:
        return cue == Cue.NAME_LABEL and last > first and not entry.function and not runs_on
    if last > first:
        return entry.given or cue >= Cue.LABEL or acting or not runs_on
    if acting or entry.function:
        return acting and not entry.function
    if cue == Cue.NAME_LABEL:
        return not runs_on
    alone = passage.stands_out(index) or (entry.given and is_closed(passage, last))
    return cue >= Cue.SURE and alone and (entry.given or not entry.medical) and not runs_on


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
    is_term = (
        opening.eponym and not opening.name and (len(parts) != 2 or parts[1].eponym or not has_degree(passage, last))
    )
    if is_term or not (plain or named) or passage.is_eponym(first, last, cued=several and opening.given):
        return False
    if has_degree(passage, last):
        return several or (not opening.ordinary and (passage.text[end] == "," or (opening.name and plain)))
    if has_verb(passage, last, "person-verbs") or has_record_label(passage, last) or has_age(passage, last):
        return several or (not opening.ordinary and (opening.name or len(words[0].key) > 4))
    if not several:
        return False
    if passage.gap(first + 1) == "^" and all(part.name or not (part.ordinary or part.wordlike) for part in parts):
        return True  # As DICOM and HL7 write a name.
    if passage.gap(last + 1) in (", ", " (") and passage.key(last + 1) in listed("roles"):
        return True
    opens_line = _LINE_START.search(passage.gap(first)[-40:]) is not None and (first == 0 or "\n" in passage.gap(first))
    if opens_line and _HEADER_NUMBER.match(passage.text, end):
        return True
    is_subject = has_verb(passage, last, "verbs") or (opens_line and _LINE_END.match(passage.text, end) is not None)
    has_surname = len(parts) > 1 and (not opening.ordinary or (parts[-1].name and not parts[-1].ordinary))
    return is_subject and opening.given and has_surname


def _name_at(passage: Passage, first: int, cue: Cue) -> int | None:
    """Return the last word of the name that starts at `first`, or None if there is no evidence of one."""
    word = passage.words[first]
    if word.key in ("a", "i", "y") and not passage.text.startswith(".", word.end):
        return None
    last, inverted = name_end(passage, first, inverted=False), name_end(passage, first, inverted=True)
    if inverted is None:  # "Dr. K."
        return first if cue == Cue.TITLE and not word.entry.derived and not before_medicine(passage, first) else None
    may_invert = cue in (Cue.LABEL, Cue.NAME_LABEL) or (cue == Cue.SURE and is_timed(passage, inverted))
    announced = inverted if may_invert else last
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
        if (last := _name_at(passage, index, cue_before(passage, index, previous))) is not None:
            previous = (index, last)
            yield previous
