"""Looking a report's words up in section_words.yaml, for evidence of the section that they belong to."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

from mrg.sdk import FULL_STOPS, HAN, KANA, package_yaml

UNSPACED = KANA + HAN
"""The scripts without spaces that the lists have words of."""
_WORD = re.compile(rf"[{UNSPACED}?]|[^\W\d_{UNSPACED}]+")
_ACCENT = re.compile("[\u0300-\u036f]")
OWN_WORDS = {
    "indication": {"indication", "diagnosis", "side", "request", "background", "purpose", "part"},
    "comparison": {"comparison", "examination", "part"},
    "technique": {"technique", "examination", "part", "comparison"},
    "signature": {"signature"},
    "notification": {"notification"},
    "header": {"header", "examination", "part", "comparison"},
}
"""The lists of section_words.yaml that are evidence of each section."""
OF_IMAGES = {"statement", "sign"}
EMPTY = {"filler", "neutral"}
"""The lists of words that are evidence of nothing."""
_LONGEST_NAME = 100


def folded(text: str) -> str:
    """Drop a text's case and accents."""
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))


@cache
def _lists() -> tuple[dict[str, set[str]], set[str]]:
    """Return the lists that each entry is in, and all beginnings of phrases."""
    entries: dict[str, set[str]] = defaultdict(set)
    beginnings = set()
    for name, text in package_yaml(__package__, "section_words.yaml").items():
        for entry in text.split():
            words = _WORD.findall(folded(entry))
            entries["*" * entry.startswith("*") + " ".join(words) + "*" * entry.endswith("*")].add(name)
            beginnings |= {" ".join(words[:length]) for length in range(1, len(words))}
    return dict(entries), beginnings


@lru_cache(maxsize=1 << 14)
def _lists_of(phrase: str) -> frozenset[str]:
    """Name the lists that hold a word or phrase or, failing that, its longest beginning or ending."""
    entries, _ = _lists()
    if phrase in entries:
        return frozenset(entries[phrase] | entries.get(f"{phrase}*", set()))
    for length in range(min(len(phrase), 24), 2, -1):
        stem = entries.get(f"{phrase[:length]}*") if " " not in phrase[length:] else None
        if found := stem or (" " not in phrase and entries.get(f"*{phrase[-length:]}")):
            return frozenset(found)
    return frozenset()


def evidence(text: str) -> list[frozenset[str]]:
    """Name the lists of each word or phrase of a text. An unknown word has none."""
    words, (_, beginnings), found, start = _WORD.findall(folded(text)), _lists(), [], 0
    while start < len(words):
        phrase, lists, end = words[start], _lists_of(words[start]), start + 1
        for position in range(start + 1, len(words)):
            if phrase not in beginnings:
                break
            if longer := _lists_of(phrase := f"{phrase} {words[position]}"):
                lists, end = longer, position + 1
        found.append(lists)
        start = end
    return found


def kinds_of(text: str) -> set[str]:
    """Name the lists that any of a text's words is in."""
    return set[str]().union(*evidence(text))


def describes_images(text: str) -> bool:
    """Tell whether a text has any word for what images show."""
    return bool(kinds_of(text) & OF_IMAGES)


def known_share(text: str, section: str) -> float:
    """Return the share of a text's words that are usual in a section. Numbers and small words do not count."""
    own = OWN_WORDS[section]
    words = [lists for lists in evidence(text) if not lists & EMPTY]
    return sum(bool(lists & own) for lists in words) / len(words) if words else 1.0


def names_examination(text: str) -> bool:
    """Tell whether a text is no more than an examination's name or a status, as "XR CHEST 2 VIEWS" and "Final" are."""
    if not 2 < len(text) <= _LONGEST_NAME:
        return False
    kinds, (first, _) = kinds_of(text), opening(text)
    if "statement" in kinds or kinds >= {"sign", "descriptor"}:
        return False
    titled = "examination" in first and not text.endswith(FULL_STOPS)
    return titled or ("sign" not in kinds and max(known_share(text, "header"), known_share(text, "technique")) > 0.6)


def opening(text: str) -> list[frozenset[str]]:
    """Name the lists of a text's first two words. A word that it lacks has none."""
    return [*evidence(text[:_LONGEST_NAME]), frozenset(), frozenset()][:2]


def ends_with(text: str, *kinds: str) -> bool:
    """Tell whether a text's last word is in one of these lists, and no mark follows it."""
    tail = text[-40:].rstrip()
    return tail[-1:].isalpha() and any(kind in lists for lists in evidence(tail)[-1:] for kind in kinds)
