"""Finding addresses and named hospitals."""

import re
from collections.abc import Iterator
from functools import cache

from mrg.plugins.deidentifiers.cues import is_qualified
from mrg.plugins.deidentifiers.extent import before_medicine, is_closed
from mrg.plugins.deidentifiers.lexicon import any_of, listed
from mrg.plugins.deidentifiers.passage import NUMBER_END, NUMBER_START, Passage
from mrg.sdk import Identifier

_MOST_WORDS = 5
_FLAT = r"(?:(?:apt|apartment|suite|ste|unit|flat|floor|building)\.? ?#?|#)\d\w{0,4}"
_HOUSE = re.compile(rf"{NUMBER_START}(?:{_FLAT},? )?\d{{1,5}}[a-z]?,? (?:\d{{1,3}}(?:st|nd|rd|th) )?$", re.IGNORECASE)
_AFTER_STREET = re.compile(rf"(?:\.(?=,))?(?: [NS][EW]\b)?(\.?,? {_FLAT})?", re.IGNORECASE)
_ADDRESSED = re.compile(r"\b(?:address|addr|home|(?:lives?|living|resides?|residing|home|located) at)[ \t:]*$")
_FOREIGN_STREET = re.compile(
    r"(?:\b[a-z][a-z-]{2,30}(?:stra(?:ße|sse)|str\.|gasse|straat|laan) \d{1,4}[a-z]?\b"
    rf"|{NUMBER_START}\d{{1,4}},? (?:rue|avenue|boulevard|chemin)(?: [a-z]{{2,3}}){{0,2}} (?-i:[A-Z][a-z])[\w'-]+"
    r"|\b(?:calle|avenida)(?: [a-z]{2,20}){1,4},? \d{1,4}\b|\bp\.? ?o\.? box \d+)(?:,? \d{4,5}(?= [a-z]))?",
    re.IGNORECASE,
)
_IN_NAME = (" ", "-", "'s ", "'S ", "' ", " & ")


@cache
def _postcode() -> re.Pattern[str]:
    return re.compile(
        rf",? +(?:(?:{any_of('states')},? +)?(?:\d{{5}}(?:-\d{{4}})?|[a-z]\d[a-z] \d[a-z]\d)"
        rf"|[a-z]{{1,2}}\d[a-z\d]? \d[abd-hjlnp-uw-z]{{2}}){NUMBER_END}"
        rf"|, {any_of('states')}(?=[.,;]|[ \t]*(?:\r?\n|$)|  | (?:on|tel)\b)",
        re.IGNORECASE,
    )


def _is_proper(passage: Passage, index: int) -> bool:
    """Tell whether a word can be what names a place, as "Mercy" is in "Mercy General Hospital"."""
    word = passage.words[index]
    if word.key in listed("place-words") or len(word.key) < 3:
        return False
    if word.key in listed("proper-place-words"):
        return True
    if word.entry.ordinary:
        return word.entry.name and not (word.entry.function or word.entry.medical) and passage.stands_out(index)
    return not word.entry.wordlike or passage.stands_out(index)


def _is_part(passage: Passage, index: int) -> bool:
    """Tell whether a word can stand in a place's name."""
    word = passage.words[index]
    if word.key in listed("place-words", "proper-place-words") or word.key in ("st", "mt") or not word.entry.ordinary:
        return True
    return word.entry.name and not word.entry.function and word.key not in listed("heads", "terms")


def _town_end(passage: Passage, end: int) -> int:
    """Return where an address ends, given where its street does: after the town and postcode, if any."""
    text, first = passage.text, passage.index(end)
    if (code := _postcode().match(text, end)) and not passage.has_unit(code.end()):
        return code.end()
    for index in range(first, min(first + _MOST_WORDS, len(passage.words))):
        word = passage.words[index]
        if (text[end : word.start] if index == first else passage.gap(index)) not in (", ", " ", "-"):
            break
        if (code := _postcode().match(text, word.end)) and not passage.has_unit(code.end()):
            has_number = code[0][-1].isdigit() or code[0][-3:-2].isdigit()
            has_state = code[0].startswith(",") and code[0].lstrip(", ")[:2].isalpha()
            if _is_part(passage, index) or (has_state and (has_number or index > first)):
                return code.end()
        if word.entry.function or (word.entry.medical and not _is_part(passage, index)):
            break
        is_set_off = "," in text[end : word.start] or text[end - 1].isdigit()
        is_set_off = is_set_off and all(_is_part(passage, part) for part in range(first, index))
        if is_set_off and _is_proper(passage, index) and not word.entry.eponym and is_closed(passage, index):
            first, end = index + 1, word.end
    return end


def _street_start(passage: Passage, last: int) -> int | None:
    """Return where the house's number starts, for the street whose last word is `last`."""
    for first in range(last, max(last - _MOST_WORDS, -1), -1):
        word = passage.words[first]
        if first < last and (
            word.entry.function or word.key in listed("streets", "heads", "terms", "units") - listed("place-words")
        ):
            return None
        house = _HOUSE.search(passage.text, max(0, word.start - 30), word.start)
        if house and (first < last or house[0][-3:-1].isalpha()):
            return house.start()
        if passage.gap(first) not in (*_IN_NAME, ". " if len(passage.key(first - 1)) <= 2 else " "):
            return None
    return None


def _is_street(passage: Passage, start: int, last: int, has_town: bool) -> bool:
    """Tell "12 Oak Street" from "2 car road accident" and "1 small bowel loop"."""
    name, key = range(passage.index(start), last), passage.key(last)
    is_named = any(_is_proper(passage, index) and not passage.words[index].entry.eponym for index in name)
    is_plain = all(_is_part(passage, index) for index in name)
    if key in listed("streets"):
        return is_named or is_plain or has_town or passage.stands_out(last)
    if has_town or _ADDRESSED.search(passage.before(start)):
        return is_named or is_plain
    return is_named and is_plain and key in ("st", "drive", "court")


def find_addresses(passage: Passage) -> Iterator[Identifier]:
    """Yield each street address with its town, and each town with its state and postcode."""
    text = passage.text
    if not re.search(r"\d", text):
        return
    for found in _FOREIGN_STREET.finditer(text):
        yield Identifier(found.start(), _town_end(passage, found.end()), "address")
    for index, word in enumerate(passage.words):
        if word.key in listed("streets", "doubtful-streets") and (start := _street_start(passage, index)) is not None:
            flat = _AFTER_STREET.match(text, word.end)
            street_end = flat.end() if flat else word.end
            end = _town_end(passage, street_end)
            if _is_street(passage, start, index, has_town=end > word.end + 1):
                yield Identifier(start, end, "address")
        elif text.startswith(",", word.end) and _is_proper(passage, index):
            code = _postcode().match(text, word.end)
            if code and re.search(r"[A-Za-z],? +\d", code[0]) and not passage.has_unit(code.end()):
                yield Identifier(word.start, code.end(), "address")


def _name_start(passage: Passage, facility: int) -> int:
    """Return the first word of the name before a word such as "hospital"."""
    first, limit = facility, max(facility - _MOST_WORDS, 0)
    while first > limit:
        gap, previous = passage.gap(first), passage.key(first - 1)
        if previous in ("of", "and") and first > 1 and passage.key(first - 2) in ("university", "lady", "brigham"):
            first -= 2
        elif (gap in _IN_NAME or (gap == ". " and previous in ("st", "mt"))) and _is_part(passage, first - 1):
            first -= 1
        else:
            break
    # Between a preposition and a capitalised "Hospital", capitalised words of any kind are its name.
    for index in range(facility, limit, -1):
        if passage.gap(index) not in _IN_NAME or not passage.stands_out(index) or passage.words[index].entry.function:
            break
        if index < facility and passage.key(index) in listed("facilities"):
            break
        if passage.key(index - 1) in ("at", "from", "to") and passage.words[index - 1].text.islower():
            return min(first, index)
    return first


def _name_end(passage: Passage, last: int) -> int:
    """Return the last word of the name that goes on after word `last`, as in "Hospital de la Paz"."""
    for index in range(last + 1, min(last + 1 + _MOST_WORDS, len(passage.words))):
        if passage.gap(index) not in (*_IN_NAME, ". " if passage.key(index - 1) in ("st", "mt") else " "):
            break
        is_town = passage.key(index - 1) == "of" and not passage.words[index].entry.ordinary
        if (is_town or _is_proper(passage, index)) and not passage.is_eponym(index, index):
            last = index
        elif not (_is_part(passage, index) or passage.key(index) in listed("particles") | {"of", "the"}):
            break
    return last


def _sent_from(passage: Passage, cue: int) -> tuple[int, int] | None:
    """Return the words of the hospital after a phrase such as "transferred from", if they can be no ward."""
    first, last = cue + 1, _name_end(passage, cue)
    if last < first or passage.key(first) == "the" or before_medicine(passage, last):
        return None
    if last == first and (passage.words[last].entry.eponym or len(passage.key(last)) < 5):
        return None
    is_named = passage.key(first) in ("st", "saint", "mt", "mount") or passage.stands_out(last)
    return (first, last) if is_named else None


def _facility(passage: Passage, index: int, size: int) -> tuple[int, int] | None:
    """Return the words of the hospital whose last `size` words, such as "medical center", end at `index`."""
    key, opening = passage.key(index), index - size + 1
    first, last = _name_start(passage, opening), index
    names = [passage.words[part] for part in range(first, opening) if _is_proper(passage, part)]
    if key in ("clinica", "clinique"):  # Its name follows it. After a noun it is an adjective: "Sospecha Clínica".
        if is_qualified(passage, index):
            return None
        first, names = opening, []
    if key in ("clinic", "general", "memorial"):  # "Marfan clinic" treats a disease, and "general" is a word.
        names = [word for word in names if word.entry.name or not word.entry.eponym]
        if key != "clinic" and not (is_closed(passage, index) and passage.key(first - 1) in ("at", "from", "to")):
            return None
    if passage.key(index + 1) in ("of", "de") or (not names and key in listed("leading-facilities")):
        last = _name_end(passage, index)
        if key == "hospital" and last == index + 1 and not passage.stands_out(last):
            last = index
    is_term = passage.joined(last + 1) and passage.key(last + 1) in listed("after-facility-in-term")
    return (first, last) if (names or last > index) and not is_term else None


def find_hospitals(passage: Passage) -> Iterator[Identifier]:
    """Yield each hospital that has a name. "An outside hospital" and "the Mayo Clinic classification" stay."""
    for index, word in enumerate(passage.words):
        if word.key not in _last_words():
            continue
        if passage.phrase_ending(index, "sent-from"):
            span = _sent_from(passage, index)
        else:
            size = passage.phrase_ending(index, "facilities", "leading-facilities")
            span = _facility(passage, index, size) if size else None
        if span:
            end = passage.words[span[1]].end
            yield Identifier(passage.words[span[0]].start, end + 2 * passage.text.startswith("'s", end), "hospital")


@cache
def _last_words() -> set[str]:
    return {phrase.rpartition(" ")[2] for phrase in listed("facilities", "leading-facilities", "sent-from")}
