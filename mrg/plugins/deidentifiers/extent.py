"""Where a name ends, and what follows it. It stops before the first word that may belong to a finding."""

import re
from functools import cache

from mrg.plugins.deidentifiers.lexicon import any_of, listed
from mrg.plugins.deidentifiers.passage import Passage

_MOST_PARTS = 7
_DEGREE = re.compile(r"(,?) ?\(?\b((?:[a-z]{1,2}\.){1,2}[a-z]\b\.?|[a-z]+(?:-c)?\b)", re.IGNORECASE)
_MARK = re.compile(r"[ \t]?(?:$|[\r\n.,;:()\[\]<|/]|- )|'|[ \t]{2}|\t")
_CLOSES = re.compile(rf"{_MARK.pattern}| #?\d{{4}}| \d+/| (?:at|on) \d", re.IGNORECASE)
_WHEN = re.compile(r" (?:at \d\d?[:.]?\d\d|on \d\d?[-/.]\d\d?[-/.]\d)", re.IGNORECASE)
_AGE = re.compile(r"(?:,| is| was)(?: an?)? \d{1,3}[- ]?(?:y|[mf]\b)", re.IGNORECASE)
_WRAP = re.compile(r" ?\r?\n[ \t]*")


@cache
def _record_label() -> re.Pattern[str]:
    return re.compile(rf"(?:(?<=\b[a-z])\.)?[ \t,(\[|-]{{1,12}}{any_of('record-labels')}\b", re.IGNORECASE)


def has_degree(passage: Passage, last: int) -> bool:
    """Tell whether a credential follows a word. One such as "PA" needs a comma, and no medical word after it."""
    if not (found := _DEGREE.match(passage.text, passage.words[last].end)):
        return False
    degree = found[2].replace(".", "").lower()
    if degree in listed("degrees"):
        return True
    if degree not in listed("doubtful-degrees"):
        return False
    following = passage.index(found.end())
    ends = _CLOSES.match(passage.text, found.end()) or has_verb(passage, following - 1, "person-verbs")
    return bool(ends and (found[1] or "." in found[2] or passage.text[found.end() : found.end() + 3].lower() == "(r)"))


def has_record_label(passage: Passage, last: int) -> bool:
    """Tell whether a label such as "MRN" or "DOB" follows a word."""
    return _record_label().match(passage.text, passage.words[last].end) is not None


def has_age(passage: Passage, last: int) -> bool:
    """Tell whether an age follows a word: "is a 54-year-old"."""
    return _AGE.match(passage.text, passage.words[last].end) is not None


def has_verb(passage: Passage, last: int, *lists: str) -> bool:
    """Tell whether a verb of the named lists follows a word."""
    return passage.joined(last + 1) and passage.phrase_starts(last + 1, *lists)


def acts(passage: Passage, last: int) -> bool:
    """Tell whether what follows a word is said only of a person: "was notified", "MD", "DOB"."""
    return has_verb(passage, last, "person-verbs") or has_degree(passage, last) or has_record_label(passage, last)


def is_timed(passage: Passage, last: int) -> bool:
    """Tell whether the time or date of a call follows a word. "Mass at 10:15" has a place on the clock face."""
    end = passage.words[last].end
    return _WHEN.match(passage.text, end) is not None and not passage.sentence_has(end, "clock-face")


def is_closed(passage: Passage, last: int) -> bool:
    """Tell whether a mark, a credential or a verb follows a word, so that it qualifies no noun."""
    ends = _CLOSES.match(passage.text, passage.words[last].end) is not None
    return ends or acts(passage, last) or has_verb(passage, last, "verbs")


def before_medicine(passage: Passage, last: int) -> bool:
    """Tell whether a word runs on into a medical word or a measurement."""
    if is_closed(passage, last):
        return False
    following = passage.words[last + 1].entry if passage.joined(last + 1) else None
    return following is None or ((following.medical or following.wordlike) and not following.function)


def is_link(passage: Passage, index: int) -> bool:
    """Tell whether a word is an initial or a particle, which belongs to a name only if more of it follows."""
    key = passage.key(index)
    return len(key) == 1 or key in listed("particles") or (len(key) == 2 and passage.words[index].entry.derived)


def name_end(passage: Passage, first: int, inverted: bool) -> int | None:
    """Return the last word of the name that starts at `first`. `inverted` allows "Surname, Given".

    It is None if there are only initials and particles.
    """
    last = first if passage.words[first].entry.name or not is_link(passage, first) else None
    after_comma = False
    for index in range(first + 1, min(first + _MOST_PARTS, len(passage.words))):
        word, gap = passage.words[index], passage.gap(index)
        comma = gap in (",", ", ") and inverted and not after_comma
        if not (comma or _joins(passage, first, index)) or (last == index - 1 and has_degree(passage, last)):
            break
        if passage.text.startswith(":", word.end) and (word.entry.ordinary or len(word.key) == 1):
            break
        after_comma |= comma or gap == "^"
        if is_link(passage, index):
            is_last_initial = len(word.key) == 1 and after_comma and not comma and is_closed(passage, index)
            is_surname = word.entry.surname and is_closed(passage, index)
            last = index if is_last_initial or is_surname else last
        elif _continues(passage, first, index):
            last = index
        else:
            break
    return last


def _joins(passage: Passage, first: int, index: int) -> bool:
    gap, previous = passage.gap(index), passage.words[index - 1]
    if len(previous.key) == 1 or previous.key == "st":
        return gap in (" ", ".", ". ", ".-", "-", "^")
    if _WRAP.fullmatch(gap):
        entry, is_titled = passage.words[index].entry, passage.key(first - 1) in listed("titles", "doubtful-titles")
        in_sentence = index == first + 1 and passage.joined(first) and not is_titled and not previous.entry.surname
        is_due = (previous.entry.given and not previous.entry.surname) or (in_sentence and not entry.wordlike)
        return is_due and not (entry.ordinary or passage.text.startswith(":", passage.words[index].end))
    return gap in (" ", "-", "^")


def _continues(passage: Passage, first: int, index: int) -> bool:
    """Tell whether a word is a further part of a name."""
    word, previous, opening = passage.words[index], passage.words[index - 1], passage.words[first].text
    entry, gap = word.entry, passage.gap(index)
    if opening[0].isupper() and word.text.islower() and (entry.ordinary or gap != "-"):
        return False
    # A part is due after a given name, an initial or a comma. But in "Dr. Patel R mass", R is a side.
    is_side = index > first + 1 and (entry.medical or entry.eponym) and (previous.key in ("l", "r") or "." not in gap)
    due = gap in (",", ", ", "^") or (previous.entry.given and not previous.entry.surname)
    due = due or (is_link(passage, index - 1) and not is_side)
    # After a title, a surname is a whole name. Without one, the first word is more likely a given name.
    is_second = index == first + 1 and passage.key(first - 1) not in listed("titles", "doubtful-titles")
    complete = not (due or is_second) and gap != "-" and previous.entry.surname and not previous.entry.given
    if entry.ordinary:
        if not entry.name:
            is_surname = due and (entry.derived or not (entry.function or entry.medical))
            return is_surname and (has_degree(passage, index) or (entry.derived and acts(passage, index)))
        needs_given = "," in gap or (previous.entry.surname and not (previous.entry.given or due or gap == "-"))
        return (entry.given or not needs_given) and _is_name_here(passage, index, due)
    if passage.phrase_starts(index, "full-eponyms") and not due:
        return False
    if passage.is_eponym(index, index, cued=due) and not (entry.name and (due or not entry.eponym)):
        return False
    if entry.name or is_timed(passage, index) or (acts(passage, index) and not (complete and entry.eponym)):
        return True
    if entry.eponym:
        return (
            (due or previous.entry.given or (is_second and passage.stands_out(index)))
            and not complete
            and not before_medicine(passage, index)
        )
    if entry.wordlike:
        is_noun = passage.stands_out(index) or due or gap == "-" or previous.entry.given
        is_noun = is_noun or (is_second and ":" in passage.gap(first))
        return is_noun and not complete and not before_medicine(passage, index)
    if len(word.key) <= 4 and word.text.isupper() and not opening.isupper() and not due:
        return False
    if complete:
        return passage.stands_out(index) and _ends_phrase(passage, index)
    return (
        due or gap == "-" or (index == first + 1 and not previous.entry.surname) or not before_medicine(passage, index)
    )


def _ends_phrase(passage: Passage, index: int) -> bool:
    """Tell whether a mark or a preposition follows a word, rather than a noun, a verb or a number."""
    if not passage.joined(index + 1):
        return _MARK.match(passage.text, passage.words[index].end) is not None
    return passage.key(index + 1) in ("at", "on", "in", "by", "of", "from", "and", "who", "via", "about", "regarding")


def _is_name_here(passage: Passage, index: int, due: bool) -> bool:
    """Tell whether a word that is also a name, such as "Long" or "Mass", is one at this place."""
    word, after_given = passage.words[index], passage.words[index - 1].entry.given
    if acts(passage, index):
        return True
    if word.entry.function:
        return due and (is_closed(passage, index) or (passage.stands_out(index) and word.entry.surname))
    is_last = _MARK.match(passage.text, word.end) is not None
    if word.key in listed("heads", "terms"):
        return is_last and (due or (after_given and passage.stands_out(index)))
    if word.entry.given and passage.joined(index + 1) and not passage.words[index + 1].entry.ordinary:
        return True
    if due:
        return not (word.entry.medical and before_medicine(passage, index))
    if word.entry.medical:
        return is_last or (passage.stands_out(index) and _ends_phrase(passage, index))
    return is_closed(passage, index) or (passage.stands_out(index) and (after_given or _ends_phrase(passage, index)))
