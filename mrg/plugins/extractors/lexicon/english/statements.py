"""Cutting a report's marks into statements: at full stops, and at the lines, bullets and labels that stand for them.

A line break may end a statement, as in a list, or mean nothing, as in text that was wrapped. The marks on its two
sides decide.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mrg.plugins.extractors.lexicon.matching import Mark

_WRAPPED_WIDTH = 55
"""Text is seldom wrapped at fewer characters."""
_LONGEST_LABEL = 8
"""In marks."""

_BULLET = re.compile(r"[-*+>–—](?!\d)|[•·▪◦●‣]|\(?(?:\d{1,2}|[a-h]|[ivx]{2,4})[.)](?!\d)|#\d")
_INLINE_BULLET = re.compile(r"(?<!\S)(?:\(?(?:\d{1,2}|[a-h]|[ivx]{2,4})\)\s|#\d|\*\s)|[•·▪◦●‣]")
_FIELD = re.compile(r"[A-Z][\w/&, ]{0,40}:")
_CAPITAL = re.compile(r"[A-Z][a-z]|A [a-z\d]")
_FULL_STOP = re.compile(r"[^\d.]\.(?!\S)")
_ANSWER = re.compile(r"\s{0,9}(?:no|none|yes|absent|present|negative|[yn])[ \t]{0,9}(?:[.,;|\r\n]|$)", re.IGNORECASE)

_UNFINISHED = frozenset({"joint", "at", "near", "article", "verb", "no", "not", "maybe", "ignore", "lead"})
_CONTINUING = frozenset({"joint", "at", "verb", "seen", "not", "excluded", "end"})
_WHOLE = frozenset({"finding", "seen", "normal", "anything", "excluded"})
_OPENING = frozenset({"no", "size", "change"})


class Statement(NamedTuple):
    """The marks of a sentence, or of an item in a list."""

    marks: list[Mark]
    opens_line: bool


def _is_wrapped(report: str, marks: Sequence[Mark], following: Mark, looks_like_prose: bool) -> bool:
    """Tell whether the line break after these marks lies within their statement."""
    last = marks[-1]
    if _FIELD.match(report, following.start):
        return False
    if last.value == "colon":
        return True
    is_answer = len(marks) > 1 and marks[-2].value in ("colon", "dash") and last.kind in ("no", "maybe")
    if report.count("\n", last.end, following.start) > 1 or (is_answer and following.kind != "lead"):
        return False
    if last.kind in _UNFINISHED and last.value not in ("after", "resolved"):
        return True
    if _CAPITAL.match(report, following.start):
        return False
    if last.kind == "attribute" or (following.kind in _CONTINUING and following.value != "but"):
        return True
    if following.value in ("after", "modal"):
        return True
    return looks_like_prose and last.kind not in _WHOLE and following.kind not in _OPENING


def _lost_its_stop(report: str, last: Mark, following: Mark) -> bool:
    """Tell whether a new sentence begins, by its capital, after one that is whole."""
    return (
        last.kind in _WHOLE
        and (following.kind not in _CONTINUING or following.value == "but")
        and following.kind != "word"
        and report[last.start].islower()
        and bool(_CAPITAL.match(report, following.start))
        and not _ANSWER.match(report, following.start)
    )


def _label_start(marks: Sequence[Mark]) -> int:
    """Return where the label begins that these marks end with: "pleural effusion" of "edema: no pleural effusion"."""
    first = len(marks) - 1
    while first > max(1, len(marks) - _LONGEST_LABEL):
        before = marks[first - 1]
        joins_places = before.value in ("and", "or") and marks[first - 2].kind == "place"
        if not (before.kind in ("place", "side") or before.start == marks[first].start or joins_places):
            break
        first -= 1
    return first


def _as_read(report: str, mark: Mark) -> Sequence[Mark]:
    """Read a sign by what follows it. Before an answer, as in "Edema? No", several stand for a colon."""
    if mark.kind in ("question", "end") and report[mark.start] in "?|" and _ANSWER.match(report, mark.end):
        return [mark._replace(kind="joint", value="colon")]
    if mark.kind == "question":
        doubt = mark._replace(kind="maybe")
        return [doubt] if report[mark.end : mark.end + 1].isalpha() else [doubt, mark._replace(kind="end")]
    if mark.value == "dash" and _CAPITAL.match(report, mark.end + 1):
        return [mark._replace(value="colon")]
    return [mark]


def statements(report: str, marks: Sequence[Mark], *, is_first: bool) -> Iterator[Statement]:
    """Yield the statements, without their bullets and full stops. Unless the text `is_first`, it follows a stop."""
    has_full_stops = not is_first or bool(_FULL_STOP.search(report))
    current: list[Mark] = []
    opens_line, has_label, in_denied_list = is_first, False, False
    previous_end = line_start = bullet_end = brackets = 0
    for found in marks:
        breaks_line = report.find("\n", previous_end, found.start) >= 0 or (is_first and not previous_end)
        if found.start < bullet_end:
            continue
        is_sign = found.kind in ("word", "joint", "article")
        bullet = (_BULLET if breaks_line else _INLINE_BULLET).match(report, found.start) if is_sign else None
        if bullet and (breaks_line or not brackets):
            bullet_end = bullet.end()
        else:
            bullet = None
        ends = False
        if current and bullet:
            # "No evidence of:" denies each item of the list below it.
            in_denied_list |= current[-1].value == "colon" and any(mark.kind == "no" for mark in current[-4:])
            ends = not in_denied_list and current[-1].value != "colon"
            if in_denied_list and current[-1].value != "colon":
                current.append(found._replace(kind="joint", value="or"))
        elif current and breaks_line:
            is_prose = has_full_stops or previous_end - line_start >= _WRAPPED_WIDTH
            ends = not _is_wrapped(report, current, found, is_prose)
        elif current and found.start >= previous_end:
            ends = _lost_its_stop(report, current[-1], found)
            if not ends and "\t" in report[previous_end : found.start] and _ANSWER.match(report, found.start):
                ends_label = Mark("joint", "colon", previous_end, found.start)
                current += [ends_label] if current[-1].value != "colon" else []
        if ends:
            yield Statement(current, opens_line)
            current, opens_line, has_label, in_denied_list = [], False, False, False
        if breaks_line:
            line_start, brackets, opens_line = found.start, 0, opens_line or not current
        previous_end = max(found.end, bullet_end)
        if bullet:
            continue
        for mark in _as_read(report, found) if found.kind in ("question", "end", "joint") else (found,):
            if mark.kind == "end":
                if current:
                    yield Statement(current, opens_line)
                    current, opens_line, has_label, in_denied_list = [], False, False, False
                continue
            if mark.kind == "joint":
                brackets = {"(": 1, ")": 0}.get(report[mark.start], brackets)
                if mark.value == "colon" and report[mark.start] == ":" and current:
                    first = _label_start(current) if has_label or current[-1].kind == "heading" else 0
                    if first and current[first - 1].value != "colon":
                        yield Statement(current[:first], opens_line)
                        current, opens_line = current[first:], False
                    has_label = True
            current.append(mark)
    if current:
        yield Statement(current, opens_line)
