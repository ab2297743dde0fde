"""Splitting, comparing and wording texts as a reader would."""

import re
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

BLANK = "___"
"""What stands in a text where something was taken out."""
_ANY_BLANK = re.compile(r"_{3}|(?<!\S)_ ?_|\b[Xx]{4}\b|\[\*\*")

_HAN = "\u3400-\u9fff"
_LETTER = rf"(?:(?![{_HAN}])[^\s!-/:-@\[-`{{-~\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f])"
_WORD = re.compile(rf"\s*(?:{_LETTER}+(?:(?:['-]|(?<=\d)[.,](?=\d)){_LETTER}+)*|\S)")
STOPS = tuple(".!?;。！？；")
NUMBERING = re.compile(r"\s*\d{1,2}\.(?!\d)")


def collapse_spaces(text: str) -> str:
    """Collapse white space, so that texts which differ only in spacing compare equal."""
    return " ".join(text.split())


def has_blank(text: str) -> bool:
    """Tell whether a text has a blank: ours, or one that a model learnt from a de-identified data set."""
    return _ANY_BLANK.search(text) is not None


def counted(count: int, one: str, many: str = "") -> str:
    """Word a count with its noun, as in "1 study" and "1,200 studies". `many` defaults to `one` with an s."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def split(text: str) -> list[str]:
    """Words, numbers, Chinese characters and marks, each with the space before it, so that they join to `text`."""
    return _WORD.findall(text)


def sentence_numbers(words: Sequence[str]) -> list[int]:
    numbers = [0]
    for word in words:
        numbers.append(numbers[-1] + (word.strip() in STOPS))
    return numbers[:-1]


def sentences(text: str) -> list[str]:
    """Split a text into sentences, each with the space before it. A list's number stays with its sentence."""
    words, found = split(text), list[str]()
    for _, group in groupby(zip(sentence_numbers(words), words, strict=True), key=itemgetter(0)):
        sentence = "".join(word for _, word in group)
        if found and (NUMBERING.fullmatch(found[-1]) or not any(map(str.isalnum, sentence))):
            sentence = found.pop() + sentence
        found.append(sentence)
    return found
