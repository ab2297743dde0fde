"""Small helpers for texts: blanks, spacing and counts with their nouns."""

import re

BLANK = "___"
"""What stands in a text where something was taken out."""
_ANY_BLANK = re.compile(r"_{3}|(?<!\S)_ ?_|\b[Xx]{4}\b|\[\*\*")


def collapse_spaces(text: str) -> str:
    """Collapse white space, so that texts which differ only in spacing compare equal."""
    return " ".join(text.split())


def has_blank(text: str) -> bool:
    """Tell whether a text has a blank: ours, or one that a model learnt from a de-identified data set."""
    return _ANY_BLANK.search(text) is not None


def counted(count: int, one: str, many: str = "") -> str:
    """Word a count with its noun, as in "1 study" and "1,200 studies". `many` defaults to `one` with an s."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"
