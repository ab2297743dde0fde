"""The word lists in `words/`, and what they say of a word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from mrg.sdk import package_yaml

_INFLECTIONS = (("s", ""), ("es", ""), ("ies", "y"), ("ied", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"))
_SUFFIX = re.compile(r"(?<=.{4})(?:ly|ments?|like|less|est|ive|able|al|ance|ence)$")
_MEDICAL = ("medical", "heads", "terms", "eponym-leads", "quantities", "counted", "clock-face")
_ROLES = ("titles", "spelt-titles", "roles", "doubtful-roles", "name-labels", "degrees", "signing")


@cache
def _lists() -> dict[str, str]:
    documents = (package_yaml(__package__, f"words/{name}.yaml") for name in ("cues", "names", "vocabulary"))
    return {name: text for document in documents for name, text in document.items()}


@cache
def listed(*names: str) -> frozenset[str]:
    """Return the entries of the named lists. A list with commas holds phrases, and any other holds words."""
    texts = (_lists()[name] for name in names)
    return frozenset(entry.strip() for text in texts for entry in text.split("," if "," in text else None))


def any_of(*names: str) -> str:
    """Return a regular expression for an entry of the named lists."""
    return f"(?:{'|'.join(map(re.escape, sorted(listed(*names), key=lambda entry: (-len(entry), entry))))})"


@dataclass(frozen=True, slots=True)
class Entry:
    """What the lists say of a word. Several fields can be true: "long" is medical, ordinary and a surname."""

    function: bool
    medical: bool
    ordinary: bool
    """Any word of the vocabulary: a function word, an everyday word or a medical one."""
    derived: bool
    """Medical by its root or ending alone."""
    wordlike: bool
    """In no list, but with an ending such as -ing."""
    eponym: bool
    given: bool
    surname: bool

    @property
    def name(self) -> bool:
        """Whether it is a listed given name or surname."""
        return self.given or self.surname


def _stems(word: str) -> Iterator[str]:
    yield word
    for ending, restored in _INFLECTIONS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending) + restored) > 2:
            yield stem
            if ending in ("ed", "ing") and stem[-1] == stem[-2]:
                yield stem[:-1]


@cache
def _derivation() -> re.Pattern[str]:
    return re.compile(rf"^(?=.{{6}}).*{any_of('roots')}|^(?=.{{7}}).*{any_of('endings')}s?$")


def _is_derived(word: str) -> bool:
    """Tell whether a word is medical by its form: "subcarinal", "cholecystitis", "PTX"."""
    if (len(word) > 1 and word.isascii() and not re.search("[aeiouy]", word)) or _derivation().match(word):
        return True
    bare = _SUFFIX.sub("", word)
    roots = {word.removeprefix(prefix) for prefix in listed("prefixes")} | {bare, f"{bare}e"}
    stems = {stem for root in roots - {word, f"{word}e"} if len(root) > 3 for stem in _stems(root) if len(stem) > 3}
    return len(word) > 6 and not listed("medical", "everyday").isdisjoint(stems)


def _is_wordlike(word: str) -> bool:
    """Tell whether a word ends like an ordinary one, or is a medical one in a Romance language, as "obeso" is."""
    cognates = {word[:-1] + ending for ending in ("", "e", "us", "um")} if word.endswith(("a", "o", "e")) else set()
    return len(word) > 4 and (
        not listed("medical").isdisjoint(cognates) or (len(word) > 5 and word.endswith(tuple(listed("likely-endings"))))
    )


@lru_cache(maxsize=1 << 16)
def look_up(word: str, english: bool) -> Entry:
    """Classify a word, given in lower case and without accents. In `english` text, foreign words can be names."""
    given = word in listed("given")
    surname = word in listed("surnames") or (word.startswith(("mc", "o'", "al-", "el-")) and len(word) > 4)
    if word.startswith(("l'", "d'")):
        word = word[2:]
    stems = set(_stems(word))
    function, eponym = word in listed("function"), not listed("eponyms").isdisjoint({word, word.removesuffix("s")})
    medical = not listed(*_MEDICAL).isdisjoint(stems) and len(word) > 1
    medical = medical or not (english or listed("foreign").isdisjoint(stems))
    everyday = not listed("everyday", *_ROLES).isdisjoint(stems)
    unlisted = not (given or surname or eponym or function or medical or everyday)
    derived = unlisted and _is_derived(word)
    wordlike = unlisted and not derived and _is_wordlike(word)
    ordinary = function or medical or everyday or derived
    return Entry(function, medical or derived, ordinary, derived, wordlike, eponym, given, surname)
