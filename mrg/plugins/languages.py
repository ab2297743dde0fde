"""Telling a report's language, so that rules for one are not applied to another."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache

from mrg.sdk import HAN, KANA, counted, package_yaml

_WORD = re.compile(r"[^\W\d_]+")
_ASCII_LETTERS = "".join(letter if letter.isalpha() else " " for letter in map(chr, range(128)))
"""A table for `str.translate`, which finds the same words several times faster."""
_HAN, _KANA = re.compile(f"[{HAN}]"), re.compile(f"[{KANA}]")
# A lone Greek letter is English enough, as in a unit.
_OTHER_SCRIPT = re.compile(rf"[^\W\d_a-zA-Z\u00aa-\u03ff\u1e00-\u1eff{HAN}]|[\u0370-\u03ff]{{2}}")
_NAMES = {"en": "English", "es": "Spanish", "zh": "Chinese"}
_TELLING = 20
"""So many different words of English are not without a common one."""
_READ = 2000
"""So many characters of a report are enough."""


@cache
def _languages_of_words() -> dict[str, set[str]]:
    languages: dict[str, set[str]] = {}
    for language, words in package_yaml(__package__, "languages.yaml").items():
        for word in words.split():
            languages.setdefault(word, set()).add(language)
    return languages


@cache
def _words_of_others() -> frozenset[str]:
    """Return the common words that are not English too."""
    return frozenset(word for word, languages in _languages_of_words().items() if "en" not in languages)


def language_of(text: str) -> str | None:
    """Return "en", "es", "zh" or "other". None if the text does not show it, as "Pneumothorax." does not.

    Scripts decide first, and then the words that are common in one language's reports. English wins a tie.
    """
    text = unicodedata.normalize("NFKC", text[:_READ]).lower()
    known, accented = _languages_of_words(), 0
    if text.isascii():
        words = text.translate(_ASCII_LETTERS).split()
        if _words_of_others().isdisjoint(words) and not known.keys().isdisjoint(words):
            return "en"
    else:
        words = _WORD.findall(text)
        if _KANA.search(text) or sum(1 for word in words if _OTHER_SCRIPT.search(word)) * 5 > len(words):
            return "other"
        if _HAN.search(text):
            return "zh"
        accented = sum(1 for word in words if not word.isascii() and word not in known and len(word) > 2)
    votes = Counter(language for word in words for language in known.get(word, ()))
    english = votes.pop("en", 0)
    most = max(votes.values(), default=0)
    if most + accented <= english:
        return "en" if english else "other" if len(set(words)) >= _TELLING else None
    return "es" if most and votes["es"] == most else "other"


def other_language_warnings(
    reports: Sequence[str], known: Collection[str], reader: str, does: str = "reads nothing there"
) -> list[str]:
    """Say how many reports are in none of the `known` languages. `reader` is what reads those, as in "'chexpert'"."""
    count = sum(language_of(report) not in (None, *known) for report in reports)
    if not count:
        return []
    which = "The report is" if len(reports) == 1 else f"{counted(count, 'report')} of {len(reports):,}"
    verb = "" if len(reports) == 1 else " is" if count == 1 else " are"
    languages = " or ".join(_NAMES[language] for language in _NAMES if language in known)
    return [f"{which}{verb} in another language than {languages}, so {reader} {does}."]
