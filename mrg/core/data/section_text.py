"""Telling which of the sentences under a heading such as HISTORY or TECHNIQUE belong to that section.

Such a section has a known start but no known end: findings often follow it without a heading of their own. So it takes
a sentence only on evidence, and the further the sentence lies from the heading, the more evidence it needs.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from mrg.core.io.yaml import parse

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}?]|[^\W\d_{_UNSPACED}]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_OWN_WORDS = {
    "indication": {"indication", "request", "background"},
    "comparison": {"comparison", "examination"},
    "technique": {"technique", "examination", "comparison"},
    "signature": {"signature"},
    "notification": {"notification"},
    "header": {"header", "examination", "comparison"},
}
"""The lists of section_words.yaml that are evidence of each section."""
_HOLD_NAMES = ("signature", "notification", "header")
_CAPITALISED = re.compile(r"(?<![\w'’-])[A-ZÀ-Þ][\w'’-]*")
_NAME_WORDS = 4
_DEGREE = re.compile(r",? (?:M\.?D|D\.?O|FRCR|MBBS)\b")
_LABEL = r"[A-ZÀ-Þ][^\W\d_]{2,20}(?:[ /][A-ZÀ-Þ]{2,20}){0,2} ?:(?!\d)"
"""As "LUNGS:", which is no known heading."""
_LABELLED = re.compile(rf"{_LABEL}|(?:[^\W\d_]{{2,20}} ){{0,2}}[^\W\d_]{{2,20}} ?[:：]")
_BREAK = re.compile(
    rf"(?P<line>\n\s*+)|(?P<stop>(?<=[.!?])(?:[ \t,]++(?!\n)|(?=[A-Z][a-z]))|(?<=[。！？；])(?!\s*\n))"
    rf"|(?P<weak>(?<![A-Z] )(?<=[\s,;|])(?={_LABEL}|[A-ZÀ-Þ](?:[^\WA-Z\d]| [a-z\d]))"
    rf"|(?<=[;\t，])|(?<=\S  )|(?<=\S,)(?=\w)|(?<=[{_UNSPACED}][ \u3000]))"
)
_ABBREVIATED = re.compile(r"(?:\b(?:drs?|mrs?|ms|prof|pt|st|vs|approx|eval|hx|no|[a-z])|(?:^|[\n:])\s*\d\d?)\.$", re.I)
_LIST_MARK = re.compile(r"(?:[-*•·]|\d\d?[.)])\s")
_WRAPPED_WIDTH, _FULL_WIDTH = 36, 60
"""The least width at which text is wrapped: where a lower-case word follows, and where case tells nothing."""
_REACH = 200
"""How many characters are searched for the evidence that a sentence has lost its full stop."""


def folded(text: str) -> str:
    """Drop a text's case and accents."""
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))


@cache
def _lists() -> tuple[dict[str, set[str]], set[str]]:
    """Return the lists that each entry is in, and all beginnings of phrases."""
    entries: dict[str, set[str]] = defaultdict(set)
    beginnings = set()
    source = files(__package__) / "section_words.yaml"
    for name, text in parse(source.read_text("utf-8"), source.name).items():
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


def _kinds(text: str) -> set[str]:
    return set[str]().union(*evidence(text))


def describes_images(text: str) -> bool:
    """Tell whether a text has any word for what images show."""
    return bool(_kinds(text) & {"statement", "sign"})


def known_share(text: str, section: str) -> float:
    """Return the share of a text's words that are usual in a section. Numbers and small words do not count."""
    own = _OWN_WORDS[section]
    words = [lists for lists in evidence(text) if "filler" not in lists]
    return sum(bool(lists & own) for lists in words) / len(words) if words else 1.0


def names_examination(text: str) -> bool:
    """Tell whether a text is no more than an examination's name or a status, as "XR CHEST 2 VIEWS" and "Final" are."""
    words = evidence(text[:_REACH])
    if not 2 < len(text) <= _REACH // 2 or any("statement" in lists for lists in words):
        return False
    titled = bool(words) and "examination" in words[0] and not text.endswith((".", "。")) and not describes_images(text)
    return titled or max(known_share(text, "header"), known_share(text, "technique")) > 0.6


def ends_with(text: str, *kinds: str) -> bool:
    """Tell whether a text's last word is in one of these lists, and no mark follows it."""
    tail = text[-40:].rstrip()
    return tail[-1:].isalpha() and any(kind in lists for lists in evidence(tail)[-1:] for kind in kinds)


class _Distance(IntEnum):
    """How far a sentence lies from its heading."""

    FIRST = 0
    SAME_LINE = 1
    """Or on a line that was wrapped."""
    NEW_LINE = 2
    NEW_PARAGRAPH = 3


class _Sentence(NamedTuple):
    start: int
    distance: _Distance


@dataclass(frozen=True)
class Setting:
    """What a report's layout says about the text under one heading."""

    section: str
    bounded: bool
    """The findings have a heading of their own further down, so they are unlikely to begin here."""
    certain: bool
    """The heading is surely one, and not a label within the findings."""
    inline: bool = False
    """Another heading shares its line, so the report may have lost its line breaks."""
    headed: bool = True
    """False for the text above all headings."""


def _line_distance(line: str, gap: str, following: str, cased: bool) -> _Distance | None:
    """Judge a line break. None if it only wraps a sentence."""
    if gap.count("\n") > 1:
        return _Distance.NEW_PARAGRAPH
    if _LIST_MARK.match(following) or (_LABELLED.match(following) and following[0].isupper()):
        return _Distance.NEW_LINE
    line = line.rstrip()
    width = len(line) + len(following.partition(" ")[0])
    if line.endswith((".", "?", "!", "。")) and not _ABBREVIATED.search(line[-12:]):
        return _Distance.SAME_LINE if width >= _FULL_WIDTH else _Distance.NEW_LINE
    if line.endswith((",", "-", "/", "，", "、")) or ends_with(line, "filler", "request"):
        return None
    if cased and following[:1].islower():
        return None if width >= _WRAPPED_WIDTH or not describes_images(following) else _Distance.NEW_LINE
    if width < _FULL_WIDTH:
        return _Distance.NEW_LINE
    return _Distance.SAME_LINE if describes_images(following) else None


def _lost_stop(before: str, after: str, setting: Setting) -> bool:
    """Tell whether findings begin in mid-line, where a comma or a space stands for a line break."""
    if not any(map(str.isalnum, before)) or ends_with(before, "filler", "request", "background", "descriptor"):
        return False
    if re.match(_LABEL, after):
        return True
    kinds = _kinds(re.split(r"[.\n。]\s", after, maxsplit=1)[0])
    if setting.section == "indication" and "statement" not in kinds:
        sought = after[:1].islower() or kinds & {"request", "background"}
        return "sign" in kinds and not sought and ("descriptor" in kinds or not setting.bounded)
    return bool(kinds & {"statement", "sign"}) and not describes_images(before)


def _sentences(text: str, start: int, setting: Setting) -> Iterator[_Sentence]:
    """Yield the sentences that follow the heading, which ends at `start`."""
    cased = not (text[:start].islower() or text[start : start + _REACH].isupper())
    start = len(text) - len(text[start:].lstrip())
    yield _Sentence(start, distance := _Distance.FIRST)
    for found in _BREAK.finditer(text, start + 1):
        before, after = text[max(start, found.start() - _REACH) : found.start()], text[found.end() :][:_REACH]
        if found["line"]:
            line = text[max(0, found.start() - _REACH) : found.start()].rpartition("\n")[2]
            step = _line_distance(line, found[0], after.partition("\n")[0], cased)
        elif found["stop"] is not None:
            initial = _ABBREVIATED.search(before[-12:]) and not _lost_stop(before, after, setting)
            step = None if initial else _Distance.SAME_LINE
        else:
            step = _Distance.NEW_LINE if _lost_stop(before, after, setting) else None
        if step is not None and after.strip():
            distance = max(distance, _Distance.NEW_LINE if _LABELLED.match(after) else step, step)
            yield _Sentence(start := found.end(), distance)


def _is_history(sentence: str, distance: _Distance, setting: Setting, below: bool) -> bool:
    words = [lists for lists in evidence(sentence) if lists != {"filler"}]
    kinds = set[str]().union(*words)
    asked = bool(words) and "request" in words[0]
    excused = "sign" not in kinds or bool(kinds & {"request", "background"})
    share = known_share(sentence, "indication")
    if distance == _Distance.FIRST and not (below and _LABELLED.match(sentence)):
        if not setting.certain:
            return asked or (excused and share > 0.5)
        # Under an empty heading, or without line breaks, even the first sentence may be of the findings.
        doubtful = not setting.bounded and (below or setting.inline)
        return not doubtful or ((excused or len(words) < 3) and (share > 0 or not below))
    if setting.bounded:
        if distance == _Distance.SAME_LINE:
            return excused or "descriptor" not in kinds
        return excused and (asked or bool(kinds & {"request", "background"}) or share >= 1 / 3)
    if distance == _Distance.NEW_PARAGRAPH:
        return False
    return asked or ("sign" not in kinds and (share == 1 or "request" in kinds))


def _is_formality(text: str, distance: _Distance, setting: Setting) -> bool:
    """Tell whether a sentence holds nothing but names, numbers and its section's usual words."""
    section, words = setting.section, len(text.split())
    stopped = text.endswith((".", "。")) and not _ABBREVIATED.search(text[-12:])
    share, cued = known_share(text, section), bool(_kinds(text) & _OWN_WORDS[section])
    if share == 1:
        return True
    if text.isupper() and (stopped or words > _NAME_WORDS):  # Capitals tell no name from a word.
        return cued and share >= 0.6
    if known_share(_CAPITALISED.sub("", text), section) < 1:
        return False
    opening = known_share(text.partition(" ")[0], section) == 1
    if stopped:  # Its first word has a capital, whatever it is.
        return cued and (opening or bool(_DEGREE.search(text)))
    return cued or distance == _Distance.FIRST or (words > 1 and (section == "signature" or setting.bounded))


def _belongs(sentence: str, distance: _Distance, setting: Setting, below: bool) -> bool:
    """Tell whether a sentence is certainly its section's. With `below`, the heading's own line holds no text."""
    kinds, section = _kinds(sentence), setting.section
    if "statement" in kinds:
        return False
    if section == "indication":
        return _is_history(sentence, distance, setting, below)
    first = distance == _Distance.FIRST and setting.certain
    if "sign" in kinds and not (first and kinds & {"request"}):
        return False
    share = known_share(sentence, section)
    if first and section != "notification" and not (below and (share == 0 or _LABELLED.match(sentence))):
        return True
    if section in _HOLD_NAMES:
        return _is_formality(sentence.strip(), distance, setting)
    if setting.bounded and setting.certain:
        return share >= (0.5 if distance == _Distance.SAME_LINE else 0.7)
    return share == 1


def divide(text: str, start: int, setting: Setting) -> tuple[str, str]:
    """Divide a heading, which ends at `start`, and its text into what is the section's and what stays in the report.

    A heading whose first sentence is not its section's stays with that sentence, whose sense it may bear on.
    """
    sentences = list(_sentences(text, start, setting))
    below = "\n" in text[start : sentences[0].start]
    ends = [*(sentence.start for sentence in sentences[1:]), len(text)]
    taken, left = list[str](), list[str]()
    for (begin, distance), end in zip(sentences, ends, strict=True):
        sentence = text[begin:end]
        if not setting.headed:
            distance = _Distance.NEW_PARAGRAPH
        if left:
            # Once the findings have begun, only a line that is wholly the section's may still be taken.
            opens_line = text[max(0, begin - _REACH) : begin].rstrip(" \t").endswith("\n")
            apart = (setting.bounded or setting.section == "signature") and (opens_line or not left[-1])
            belongs = apart and _belongs(sentence, _Distance.NEW_PARAGRAPH, setting, below)
        else:
            belongs = _belongs(sentence, distance, setting, below)
        if belongs:
            taken.append(sentence)
            left += [""] * bool(left)
        else:
            left.append(text[:end] if distance == _Distance.FIRST and not below else sentence)
    return "".join(taken), "".join(left)
