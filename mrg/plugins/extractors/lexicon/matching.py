"""Finding a lexicon's terms, a language's cues and measurements in a text, in one pass."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, pairwise, product
from typing import Any, NamedTuple

from mrg.sdk import HAN

_NUMBER = r"(?:\d{1,4}(?:(?:[.,．]|\ \.\ )\d{1,3})?|(?<!\w)\.\d{1,2})"
_UNIT = r"(?:[mc]m|(?:milli|centi)met(?:er|re)s?|[毫厘]米|[㎜㎝])"
_BY = r"\s{0,2}(?:[x×*]|by)\s{0,2}"
_TOKEN = re.compile(
    rf"""(?=[\d.])(?P<size>(?:{_NUMBER}\ ?(?:[-–~～]|to)\ ?)?  # Of a range, the upper end counts.
        (?P<lengths>(?:{_NUMBER}\s?{_UNIT}?{_BY}){{0,2}}{_NUMBER}[\s-]{{0,2}}{_UNIT})(?![a-z]))
    |[^\W\d_{HAN}]+|\d+(?:\.\d+)?|(?!(?<=\w)[-‐‑](?=\w))\S""",
    re.IGNORECASE | re.VERBOSE,
)
_LENGTH = re.compile(rf"({_NUMBER})[\s-]*({_UNIT})?", re.IGNORECASE | re.VERBOSE)
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_NESTED = re.compile(r"\([^()]*\([^()]*\|")


class Sense(NamedTuple):
    """What a term or a cue means."""

    kind: str
    """"finding", "place", "part", "attribute", "side", "size", or a kind of cue."""
    value: str


class Mark(NamedTuple):
    """A sense at a place in a text. Any other word, number or sign has the kind "word", and itself as value."""

    kind: str
    value: str
    start: int
    end: int


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """Return the form in which words are compared: lower case, singular, and spelt as in America."""
    word = unicodedata.normalize("NFKC", word).lower()
    if word in ("are", "was", "were"):
        return "is"
    if len(word) > 4:
        word = re.sub(r"[ao]e(?=[a-z]{2})", "e", word).replace("ise", "ize").replace("isation", "ization")
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"ies$", "y", word))


def words_of(term: str) -> tuple[str, ...]:
    """Return the words by which a term is matched."""
    if (letters := term.replace(" ", "")).isascii() and letters.isalpha():  # Most are, and there are thousands.
        return tuple(map(stem, term.split()))
    return tuple(stem(token[0]) for token in _TOKEN.finditer(term))


def _measurement(text: str) -> str:
    """Write lengths as "1.5 cm" or "12 x 8 mm". If their units differ, all become millimetres."""
    numbers, units = [], []
    for number, unit in _LENGTH.findall(unicodedata.normalize("NFKC", text).lower()):
        numbers.append(re.sub(r"^\.", "0.", number.replace(" ", "").replace(",", ".")))
        units.append(unit and ("cm" if unit[0] in "c厘" else "mm"))
    if {"cm", "mm"} <= set(units):
        numbers = [f"{float(n) * 10:g}" if unit == "cm" else n for n, unit in zip(numbers, units, strict=True)]
        units = ["mm"]
    return f"{' x '.join(numbers)} {units[-1]}"


def expand(pattern: str) -> Iterator[str]:
    """Yield the terms that a pattern stands for. "(a|b|)" is a, b or nothing, and may hold further choices."""
    pieces = [piece.split("|") if odd % 2 else [piece] for odd, piece in enumerate(_CHOICE.split(pattern))]
    terms = map("".join, product(*pieces))
    return chain.from_iterable(map(expand, terms)) if _NESTED.search(pattern) else terms


def cue_terms(cues: Mapping[str, Any]) -> Iterator[tuple[str, Sense]]:
    """Yield the terms of a file of cues: `KIND: [TERM]` or `KIND: {VALUE: [TERM]}`."""
    for kind, values in cues.items():
        for value, patterns in values.items() if isinstance(values, Mapping) else [("", values)]:
            yield from ((term, Sense(kind, value)) for pattern in patterns for term in expand(pattern))


@dataclass(slots=True)
class _Node:
    senses: list[Sense] = field(default_factory=list)
    following: dict[str, "_Node"] = field(default_factory=dict)


class Matcher:
    """Marks the longest term that begins at each word. Case, hyphens, spaces and English plurals do not count."""

    def __init__(self, terms: Iterable[tuple[str, Sense]]) -> None:
        self._root = _Node()
        self._after_stops: set[str] = set()
        for term, sense in terms:
            node, words = self._root, words_of(term)
            if "." in words:
                self._after_stops.update(word for before, word in pairwise(words) if before == ".")
            for word in words:
                node = node.following.get(word) or node.following.setdefault(word, _Node())
            if sense not in node.senses:
                node.senses.append(sense)

    def may_continue(self, text: str) -> bool:
        """Tell whether a term could run over a full stop before a text and into it, as "St. Jude" does."""
        token = _TOKEN.search(text)
        return token is not None and stem(token[0]) in self._after_stops

    def marks(self, text: str, start: int = 0, end: int | None = None) -> list[Mark]:
        """Mark a text, or a part of it, from left to right. A term with several senses has a mark for each."""
        tokens = list(_TOKEN.finditer(text, start, len(text) if end is None else end))
        words = [stem(token[0]) for token in tokens]
        marks: list[Mark] = []
        first, count = 0, len(words)
        while first < count:
            node, senses, last, index = self._root.following.get(words[first]), None, first, first
            while node is not None:
                if node.senses:
                    senses, last = node.senses, index
                index += 1
                node = node.following.get(words[index]) if index < count else None
            token = tokens[first]
            if senses:
                span = token.start(), tokens[last].end()
                for sense in senses:
                    marks.append(Mark._make(sense + span))
            elif token["size"]:
                marks.append(Mark("size", _measurement(token["lengths"]), *token.span()))
            else:
                marks.append(Mark("word", words[first], *token.span()))
            first = last + 1
        return marks
