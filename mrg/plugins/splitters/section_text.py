"""Telling which of the sentences under a heading such as HISTORY or TECHNIQUE belong to that section.

Such a section has a known start but no known end: findings often follow it without a heading of their own. So it takes
a sentence only on evidence, and the further the sentence lies from the heading, the more evidence it needs.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise, takewhile
from typing import NamedTuple

from mrg.plugins.splitters.section_words import (
    EMPTY,
    OF_IMAGES,
    OWN_WORDS,
    UNSPACED,
    describes_images,
    ends_with,
    evidence,
    kinds_of,
    known_share,
    names_examination,
    opening,
)
from mrg.sdk import FULL_STOPS, sentence_end

_BEFOREHAND = {"request", "background", "purpose"}
_HOLD_NAMES = ("signature", "notification", "header")
_CAPITALISED = re.compile(r"(?<![\w'’-])[A-ZÀ-Þ][\w'’-]*")
_NAME_WORDS = 4
_DEGREE = re.compile(r",? (?:M\.?D|D\.?O|FRCR|MBBS)\b")
_LABEL = r"[A-ZÀ-Þ][^\W\d_]{2,20}(?:[ /][A-ZÀ-Þ]{2,20}){0,2} ?:(?!\d)"
"""As "LUNGS:", which is no known heading."""
_LABELLED = re.compile(rf"{_LABEL}|(?:[^\W\d_]{{2,20}} ){{0,2}}[^\W\d_]{{2,20}} ?[:：]")
_BREAK = re.compile(
    r"(?P<line>\n\s*+)|(?P<stop>(?<=[.!?])(?:[ \t,]++(?!\n)|(?=[A-Z][a-z]))|(?<=[。！？；])(?!\s*\n))"
    r"|(?<=[\s,;|~^，])(?=\w)"
)
"""A line break, a full stop, or the start of a word, before which a line break may have been lost."""
_MAY_OPEN = re.compile(rf"[A-ZÀ-Þ](?:[^\WA-Z\d]|[A-Z]{{0,4}} [a-z\d])|\d[\d.]{{0,4}} ?(?i:[cm]m)\b|[{UNSPACED}]")
_SET_APART = re.compile(r"(?:[;|~^\t，] ?|- |\S,|  )$")
_SENTENCE_CASE = re.compile(rf"(?:[A-ZÀ-Þ][a-zß-ÿ][\w'/-]*|A)(?:,? (?![A-ZÀ-Þ][a-z])|$)|[{UNSPACED}]")
_SENTENCE_END = sentence_end(FULL_STOPS, also="\n")
_ACRONYM = re.compile(r"[A-Z]{2,4} [a-z]")
_NAME = re.compile(r"[A-ZÀ-Þ][\w'’-]*+[,.]? ++[A-ZÀ-Þ]")
_TITLE = re.compile(r"\b(?:Drs?|Mrs?|Ms|Prof|St|DR|vs)\.$")
_ABBREVIATED = re.compile(r"(?:\b(?:pt|approx|eval|hx|[a-z])|(?:^|[\n:])\s*\d\d?)\.$", re.I)
_LIST_MARK = re.compile(r"(?:[-*•·]|\d\d?[.)])\s")
_WRAPPED_WIDTH, _FULL_WIDTH = 36, 60
"""The least width at which text is wrapped: where a lower-case word follows, and where case tells nothing."""
_REACH = 200
"""How many characters are searched for the evidence that a sentence has lost its full stop."""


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
    last: bool = False
    """The findings have no heading, and only the impression or the report's end follows, so they would begin here."""
    cased: bool = True
    """The report has both cases, so a capital may show where a sentence starts."""
    enclosed: bool = False
    """The findings have no heading, but they stand below a later one."""
    headed: bool = True
    """False for the text above all headings."""


class _Passage:
    """A heading and the text below it, up to the next heading."""

    def __init__(self, text: str, start: int, setting: Setting) -> None:
        self._text, self._setting = text, setting
        self._start = len(text) - len(text[start:].lstrip())
        self.below = "\n" in text[start : self._start]
        """Whether the heading's own line holds no text."""
        self._last_paragraph = text.rstrip().rfind("\n\n")
        self._enclosed = setting.enclosed or (
            not setting.bounded
            and self._last_paragraph > self._start
            and describes_images(text[self._last_paragraph :])
        )
        """Whether unheaded findings stand further down, so that the heading's own paragraph is unlikely to hold any."""

    def sentences(self) -> Iterator[_Sentence]:
        """Yield where each sentence starts. A line break, or a lost one, may end a sentence that has no full stop."""
        text, start = self._text, self._start
        yield _Sentence(start, distance := _Distance.FIRST if self._setting.headed else _Distance.NEW_PARAGRAPH)
        for found in _BREAK.finditer(text, start + 1):
            reach = max(0, found.start() - _REACH)
            before, after = text[max(start, reach) : found.start()], text[found.end() : found.end() + _REACH]
            if found["line"]:
                line = text[reach : found.start()].rpartition("\n")[2].rstrip()
                step = self._line_break(line, found, after, self._divisible(before, distance))
            elif found["stop"] is None:
                opens = self._may_open(before, after) and self._divisible(before, distance)
                step = _Distance.NEW_LINE if opens and self._lost_break(before, after) else None
            else:
                abbreviated = _ABBREVIATED.search(before[-12:]) and not self._lost_break(before, after)
                step = None if abbreviated or _TITLE.search(before[-8:]) else _Distance.SAME_LINE
            if step is not None and after.strip():
                distance = max(distance, step, _Distance.NEW_LINE if _LABELLED.match(after) else step)
                yield _Sentence(start := found.end(), distance)

    def _divisible(self, sentence: str, distance: _Distance) -> bool:
        """Tell whether to look for a sentence's end short of its full stop.

        That matters where it is taken on trust, or a request would shield what follows. Any other is judged whole,
        lest its "No" be taken from it.
        """
        return (distance == _Distance.FIRST and self._setting.certain) or bool(kinds_of(sentence) & _BEFOREHAND)

    def _line_break(self, line: str, found: re.Match[str], after: str, divisible: bool) -> _Distance | None:
        """Judge a line break. None if it only wraps a sentence."""
        following, bounded = after.partition("\n")[0], self._setting.bounded
        if found[0].count("\n") > 1:
            return _Distance.NEW_PARAGRAPH
        if _LIST_MARK.match(following) or (_LABELLED.match(following) and following[0].isupper()):
            return _Distance.NEW_LINE
        width = len(line) + len(following.partition(" ")[0])
        apart = _Distance.SAME_LINE if width >= _FULL_WIDTH else _Distance.NEW_LINE
        if _TITLE.search(line[-8:]):
            return None
        if line.endswith((".", "?", "!", "。")):
            return _Distance.NEW_LINE if describes_images(following.partition(".")[0]) else apart
        if not divisible and (following[:1].islower() or ends_with(line, "descriptor")):
            return None
        unfinished = line.endswith((",", "-", "/", "，", "、")) or ends_with(line, "filler", "request")
        if self._setting.cased and following[:1].islower():
            wrapped = unfinished or (width >= _WRAPPED_WIDTH and not self._opens_findings(following))
            return None if wrapped else apart
        if unfinished:
            return None if bounded or (width >= _WRAPPED_WIDTH and not self._lost_break(line, after)) else apart
        in_capitals = (
            not self._setting.cased
            and width >= _FULL_WIDTH
            and (bounded or not divisible or found.end() < self._last_paragraph)
        )
        return None if in_capitals else apart

    def _opens_findings(self, text: str) -> bool:
        """Tell whether a text opens as "large effusion" does, in the place where unheaded findings would."""
        return self._setting.last and "descriptor" in opening(text)[0] and "sign" in kinds_of(text)

    def _may_open(self, before: str, after: str) -> bool:
        """Tell whether a word in mid-line looks like a sentence's first: by its case, its sense or a gap."""
        if _MAY_OPEN.match(after) or _SET_APART.search(before[-2:]) or re.match(_LABEL, after):
            return True
        return not self._setting.cased and self._setting.last and "descriptor" in kinds_of(after.partition(" ")[0])

    def _lost_break(self, before: str, after: str) -> bool:
        """Tell whether another sentence begins in mid-line, where a comma or a space stands for a line break."""
        setting, sentence = self._setting, _SENTENCE_END.split(after, maxsplit=1)[0]
        if not any(map(str.isalnum, before)) or (before.rstrip()[-1].isdigit() and after[:2].lower() in ("cm", "mm")):
            return False
        if re.match(_LABEL, after):
            return True
        kinds, capital = kinds_of(sentence), bool(_SENTENCE_CASE.match(sentence))
        if ends_with(before, "filler", "request"):
            return capital and ("descriptor" in kinds or sentence.startswith("The "))
        if setting.section in _HOLD_NAMES:
            first, _ = opening(sentence)
            if setting.cased and (first & OWN_WORDS[setting.section] or (not first and _NAME.match(sentence))):
                return False
            unknown = sum(not lists for lists in evidence(_CAPITALISED.sub("", sentence)))
            return (bool(kinds & OF_IMAGES) and not describes_images(before)) or (capital and unknown > 1)
        if before.endswith(("; ", " - ")) and self._opens_findings(sentence):
            return True
        if setting.bounded and (ends_with(before, "background") or self._is_title(before + sentence)):
            return capital and "descriptor" in kinds
        if "statement" in kinds or (
            capital and not setting.bounded and (setting.inline or "sign" in kinds or not self._enclosed)
        ):
            return True
        if setting.inline and setting.last and _ACRONYM.match(sentence) and "examination" in opening(sentence)[0]:
            return True  # "PA and lateral views ..." opens findings.
        if setting.section != "indication":
            return "sign" in kinds and not describes_images(before)
        if (
            kinds & _BEFOREHAND
            or ends_with(before, "descriptor", *_BEFOREHAND)
            or (setting.cased and after[:1].islower())
        ):
            return False
        return "sign" in kinds and (setting.last or (capital and "descriptor" in kinds))

    def owns(self, sentence: str, distance: _Distance) -> bool:
        """Tell whether a sentence is certainly the section's."""
        setting, kinds = self._setting, kinds_of(sentence)
        near = setting.bounded and distance <= _Distance.SAME_LINE
        if near and (
            _cites_earlier_study(sentence, setting.section)
            or _states_own_matter(sentence, setting.section)
            or (distance == _Distance.FIRST and self._is_title(sentence))
        ):
            return True
        if setting.section == "comparison" and "change" in kinds:
            return False
        if "statement" in kinds or not (sentence or setting.certain):
            return False
        share = known_share(sentence, setting.section)
        first = distance == _Distance.FIRST and not (self.below and _LABELLED.match(sentence))
        if first and setting.inline and setting.last and not (setting.cased or setting.section in _HOLD_NAMES):
            return share == 1  # Neither a line break nor a capital shows where it ends.
        if distance > _Distance.SAME_LINE and not setting.bounded and _is_subheading(sentence):
            return False
        if setting.section == "indication":
            return self._is_history(sentence, share, distance if first else max(distance, _Distance.SAME_LINE))
        first = first and setting.certain
        if "sign" in kinds and not (first and kinds & {"request", "purpose"}):
            return False
        if first and setting.section != "notification" and self._is_own_line(share):
            return True
        if setting.section in _HOLD_NAMES:
            return self._is_formality(sentence.strip(), share, distance)
        if setting.bounded and setting.certain:
            return share >= (0.5 if distance == _Distance.SAME_LINE else 0.7)
        return share >= (0.5 if distance == _Distance.SAME_LINE and self._enclosed and setting.certain else 1)

    def _is_title(self, sentence: str) -> bool:
        """Tell whether a sentence is an examination's name, which may name what it seeks: "CT Chest Embolism"."""
        text = sentence.strip()
        titled = self._setting.section == "technique" and not re.search(r"\b[a-z]{4}", text)
        return titled and not text.endswith(".") and names_examination(text)

    def _is_own_line(self, share: float) -> bool:
        """Tell whether the first sentence is the heading's by its place, rather than what follows an empty section."""
        room = self._setting.bounded or self._last_paragraph > self._start
        return not self.below or share >= 0.5 or (room and self._setting.section not in _HOLD_NAMES)

    def _is_history(self, sentence: str, share: float, distance: _Distance) -> bool:
        words = [lists for lists in evidence(sentence) if not lists & EMPTY]
        kinds = set[str]().union(*words)
        asked = bool(words) and "request" in words[0]
        # "Concern for pneumonia" is a history, and "Opacity concerning for pneumonia" a finding.
        leading = takewhile(lambda lists: "sign" not in lists, words)
        beforehand = "purpose" in kinds or "?" in sentence or any(lists & _BEFOREHAND for lists in leading)
        excused = beforehand or "sign" not in kinds
        if distance == _Distance.FIRST:
            if not self._setting.certain:
                return asked or (excused and share > 0.5)
            if self._setting.bounded:
                return True
            # Under an empty heading, or without line breaks, even the first sentence may hold findings.
            if self.below:
                return excused and (asked or self._is_own_line(share))
            return excused or len(words) < 4 or not (self._setting.inline and self._setting.last)
        if self._setting.bounded:
            if distance == _Distance.SAME_LINE:
                return excused or not kinds & {"descriptor", "side"}
            return beforehand or (excused and (share >= 1 / 3 or bool(kinds & {"indication", "diagnosis"})))
        if distance == _Distance.NEW_PARAGRAPH:
            return False
        if distance == _Distance.SAME_LINE and self._enclosed:
            return excused and "descriptor" not in kinds
        usual = share == 1 or ("request" in kinds and share >= 0.6)
        return asked or (usual and not kinds & {"sign", "diagnosis"})

    def _is_formality(self, text: str, share: float, distance: _Distance) -> bool:
        """Tell whether a sentence holds nothing but names, numbers and its section's usual words."""
        section, words = self._setting.section, len(text.split())
        stopped = text.endswith(FULL_STOPS) and not _ABBREVIATED.search(text[-12:])
        cued = bool(kinds_of(text) & OWN_WORDS[section])
        if share == 1:
            return True
        if text.isupper() and (stopped or words > _NAME_WORDS):  # Capitals tell no name from a word.
            return cued and share >= 0.6
        if known_share(_CAPITALISED.sub("", text), section) < 1:
            return False
        if stopped:  # Its first word has a capital, whatever it is.
            return cued and (known_share(text.partition(" ")[0], section) == 1 or bool(_DEGREE.search(text)))
        return cued or distance == _Distance.FIRST or (words > 1 and (section == "signature" or self._setting.bounded))


def _cites_earlier_study(sentence: str, section: str) -> bool:
    """Tell whether what a sentence states is of other images, as in "Outside CT shows" and "was seen on prior CT"."""
    first, second = opening(sentence)
    if "background" in first and "examination" in second:
        return True
    kinds = kinds_of(sentence)
    if kinds & {"statement", "change"}:
        return False
    cited = any(one & {"sign", "past"} and "citation" in other for one, other in pairwise(evidence(sentence)))
    return cited or (section == "comparison" and "examination" in first and "past" in kinds)


def _states_own_matter(sentence: str, section: str) -> bool:
    """Tell whether all that follows a sentence's "There is" is usual in its section, as a pain or two views are."""
    first, _ = opening(sentence)
    rest = [lists for lists in evidence(sentence)[1:] if not lists & EMPTY]
    shown = {*OF_IMAGES, "diagnosis", "descriptor", "change"}
    return "presence" in first and bool(rest) and all(each & OWN_WORDS[section] and not each & shown for each in rest)


def _is_subheading(sentence: str) -> bool:
    """Tell whether a sentence only names a part, as "Left knee." does above its findings."""
    words = [lists for lists in evidence(sentence) if "filler" not in lists]
    return bool(words) and all("part" in lists for lists in words)


def divide(text: str, start: int, setting: Setting) -> tuple[str, str]:
    """Divide a heading, which ends at `start`, and its text into what is the section's and what stays in the report.

    A heading whose first sentence is not its section's stays with that sentence, whose sense it may bear on.
    """
    passage = _Passage(text, start, setting)
    sentences = list(passage.sentences())
    ends = [*(sentence.start for sentence in sentences[1:]), len(text)]
    taken, left, owned = list[str](), list[str](), True
    for (begin, distance), end in zip(sentences, ends, strict=True):
        sentence = text[begin:end]
        if left:
            # Once the findings have begun, a section resumes only on a line of its own, and on the fullest evidence.
            resumes = owned or left[-1].rstrip(" \t").endswith("\n")
            resumes = resumes and (setting.bounded or setting.section == "signature")
            owned = resumes and passage.owns(sentence, _Distance.NEW_PARAGRAPH)
        else:
            owned = passage.owns(sentence, distance)
        if owned:
            taken.append(sentence)
        else:
            left.append(text[:end] if distance == _Distance.FIRST and not passage.below else sentence)
    return "".join(taken), "".join(left)
