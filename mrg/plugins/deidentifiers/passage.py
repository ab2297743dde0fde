"""A text prepared for the rules: without accents, cut into words, and able to say what surrounds a place."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from mrg.plugins.deidentifiers.lexicon import Entry, any_of, listed, look_up
from mrg.sdk import HAN, Identifier, sentence_end

NUMBER_START, NUMBER_END = r"(?<![A-Za-z\d])(?<!\d[.,])", r"(?![A-Za-z\d]|[.,]\d)"
"""The edges of a number or code that is no part of a longer one."""

_LETTERS = rf"[^\W\d_{HAN}]++"
_WORD = re.compile(rf"(?<![^\W_{HAN}])((?i:[ae]l-)?{_LETTERS}(?:'(?![sS]\b){_LETTERS})*+)(?!\d)(?:'[sS]\b)?")
_PLAIN = dict(zip("‐‑‒–−’‘ʼ´", "-----''''", strict=True))
_JOINS_WORDS = re.compile(r"[ \t]*\r?\n[ \t]*|[ \t]+|[-/]")
_LINKS = frozenset({"of", "is", "was", "are", "at", "to", "from", "and", "about", "approximately", "now", "de", "von"})
_SENTENCE_REACH, _LONGEST_PHRASE = 120, 3


@lru_cache(maxsize=1 << 14)
def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Mn", "Cf"):
        return ""
    if category == "Zs" or "\uff01" <= character <= "\uff5e":
        return unicodedata.normalize("NFKC", character)
    letters = unicodedata.normalize("NFD", _PLAIN.get(character, character))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _sentence_end() -> re.Pattern[str]:
    return sentence_end(spaced=True, abbreviations=listed("abbreviations"), also=r"\n\s*\n")


@cache
def _unit() -> re.Pattern[str]:
    return re.compile(
        rf" ?(?:[x×*] ?\d|[%°]|/ ?(?:[umμµdc]?l|mm|min)\b|[μµ]|[毫厘微立平]|[克点肋])|[ -]?{any_of('units')}(?![a-z])",
        re.IGNORECASE,
    )


class Word(NamedTuple):
    """A word of a passage. `end` leaves out a possessive, and `key` is the word in lower case."""

    start: int
    end: int
    text: str
    key: str
    entry: Entry


class Passage:
    """A text whose accents, invisible characters and typographic or full-width marks are made plain.

    Every place is one in `text`. `original` turns a span back into one of the text as it was given.
    """

    def __init__(self, text: str) -> None:
        self.text, self._places = text, list[int]()
        if not text.isascii():
            pieces = list(map(_plain, text))
            self.text = "".join(pieces)
            self._places = [place for place, piece in enumerate(pieces) for _ in piece] + [len(text)]
        words = [(*found.span(1), found[1], found[1].lower()) for found in _WORD.finditer(self.text)]
        english = sum(word[-1] in listed("english") for word in words) > 1
        self.words = [Word(*word, look_up(word[-1], english)) for word in words]
        self._starts = [word.start for word in self.words]

    def original(self, found: Identifier) -> Identifier:
        """Return the span in the given text, with the accents of its last letter."""
        if not self._places:
            return found
        end = max(self._places[found.end], self._places[found.end - 1] + 1)
        return Identifier(self._places[found.start], end, found.kind)

    def index(self, place: int) -> int:
        """Return the index of the first word that starts at `place` or later."""
        return bisect_left(self._starts, place)

    def key(self, index: int) -> str:
        """Return a word in lower case, or "" beyond either end."""
        return self.words[index].key if 0 <= index < len(self.words) else ""

    def gap(self, index: int) -> str:
        """Return what stands between a word and the one before it: spaces, marks and numbers."""
        start = self.words[index - 1].end if index else 0
        return self.text[start : self.words[index].start if index < len(self.words) else None]

    def joined(self, index: int) -> bool:
        """Tell whether a word follows another with only space, a hyphen or a slash between."""
        return 0 < index < len(self.words) and _JOINS_WORDS.fullmatch(self.gap(index)) is not None

    def phrase_ending(self, last: int, *lists: str) -> int:
        """Return the number of words in the longest listed phrase that ends with word `last`, or 0."""
        phrases, phrase, longest = listed(*lists), self.key(last), 0
        for size in range(1, _LONGEST_PHRASE + 1):
            longest = size if phrase in phrases else longest
            if not self.joined(last - size + 1):
                break
            phrase = f"{self.key(last - size)} {phrase}"
        return longest

    def phrase_starts(self, first: int, *lists: str) -> bool:
        """Tell whether a listed phrase starts at word `first`."""
        phrase = self.key(first)
        for index in range(first + 1, first + _LONGEST_PHRASE):
            if phrase in listed(*lists) or not self.joined(index):
                break
            phrase = f"{phrase} {self.key(index)}"
        return phrase in listed(*lists)

    def stands_out(self, index: int) -> bool:
        """Tell whether a word is capitalised among words that are not. This settles a cue, and is none itself."""
        text = self.words[index].text
        return text[0].isupper() and not text.isupper() and self.near_lower_case(index)

    def near_lower_case(self, index: int) -> bool:
        """Tell whether any word close to this one is in lower case."""
        return any(word.text.islower() for word in self.words[max(0, index - 4) : index + 5])

    def before(self, place: int) -> str:
        """Return the sentence up to a place, in lower case, and only its end if it is long."""
        return _sentence_end().split(self.text[max(0, place - _SENTENCE_REACH) : place])[-1].lower()

    def after(self, place: int) -> str:
        """Return the sentence from a place on, in lower case, and only its start if it is long."""
        return _sentence_end().split(self.text[place : place + _SENTENCE_REACH], maxsplit=1)[0].lower()

    def sentence_has(self, place: int, *lists: str) -> bool:
        """Tell whether the sentence around a place holds a listed word."""
        return not listed(*lists).isdisjoint(_WORD.findall(f"{self.before(place)} {self.after(place)}"))

    def has_unit(self, end: int) -> bool:
        """Tell whether a unit follows the number that ends here."""
        return _unit().match(self.text, end) is not None

    def is_quantity(self, start: int, end: int) -> bool:
        """Tell whether a number has a unit, or follows a word such as "score" or "image"."""
        words = (word for word in reversed(_WORD.findall(self.before(start).rpartition("\n")[2])) if word not in _LINKS)
        return self.has_unit(end) or next(words, "") in listed("quantities")

    def is_full_eponym(self, first: int, last: int) -> bool:
        """Tell whether these words hold an eponym that reads like a person's whole name, such as "Pierre Robin"."""
        return any(self.phrase_ending(index, "full-eponyms") for index in range(first + 1, last + 1))

    def is_eponym(self, first: int, last: int, *, cued: bool = False) -> bool:
        """Tell whether these words name a disease, a part or a device: "Baker cyst", "pouch of Douglas".

        With `cued`, a word that is no listed eponym is a person before a finding or a device: "Okonkwo's catheter".
        """
        if self.is_full_eponym(first, last):
            return True
        lead = first - 1 - (self.key(first - 1) in ("of", "de", "du", "von") and self.joined(first - 1))
        if self.joined(first) and (
            self.key(lead) in listed("eponym-leads") or self.phrase_ending(first - 1, "diagnosis-leads")
        ):
            return True
        if (
            self.joined(last + 1)
            and self.words[last].entry.eponym
            and self.words[last + 1].entry.eponym
            and not self.words[last + 1].entry.name
        ):
            return True  # "Hill Sachs".
        joined_to = self.words[first - 1].entry if first > 0 and self.gap(first) == "-" else None
        if joined_to and joined_to.eponym and not joined_to.name:
            return True  # "Pancoast-Tobias".
        if not cued and self.joined(last + 1) and self.phrase_starts(last + 1, "diagnosis-tails"):
            return True
        heads = listed("terms") if cued and not self.words[last].entry.eponym else listed("terms", "heads")
        return any(word.key in heads or word.key.removesuffix("s") in heads for word in self._modified(last))

    def _modified(self, last: int) -> Iterator[Word]:
        """Yield the words after `last`, up to the first ordinary one: the "B lines" of "Kerley B lines"."""
        for index in range(last + 1, min(last + 4, len(self.words))):
            if self.gap(index).lower() not in (" ", "-", "'s ", "' "):
                return
            yield (word := self.words[index])
            if word.entry.ordinary:
                return
