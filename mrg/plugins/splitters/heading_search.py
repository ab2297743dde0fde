"""Finding the known headings and the signatures of a report."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from mrg.plugins.splitters.section_words import describes_images, ends_with, folded, kinds_of
from mrg.sdk import STOPS, package_yaml

SECTIONS = ("findings", "impression")
CONTEXT = ("indication", "comparison", "technique")
ADDENDUM, SIGNATURE, HEADER = "addendum", "signature", "header"

_LONGEST = 40
"""The most characters of a heading."""
_HEADING_END = re.compile(r"[:：](?:\*\*|__(?!_))?|[】\]][:：]?|(?P<dash> [-–—] |\.-|\t)|(?P<line>$)", re.MULTILINE)
_HEADING_SIGN = re.compile(r"[:：】\]\t\n–—-]")
"""Each `_HEADING_END` but a text's end has one in its first two characters. It is far quicker to look for."""
_WORD_START = re.compile(r"(?:[【\[]|\*\*|(?<![\w/'’]))(?=\w)")
_LINE_OPENING = re.compile(r"[\s#*_=•|-]*(?:[一二三四五六]、|(?:\d|[IV]{1,3}|[A-F])[.)、] *)?")
_FEW_WORDS = re.compile(r"\s*+(?:[A-ZÀ-Þ][^\W\d]*+ ){1,3}")
_CONJUNCTION = re.compile(r"[/&及与和]|\b(?:and|et|y|e|und)\b", re.IGNORECASE)
_OPENS_AFTER = (*(stop for stop in STOPS if stop != ";"), ":")
"""The marks after which a heading opens a sentence. After ";" it may be a label within one."""
_DECORATION = "*_#=-<>"
_STAMP = re.compile(
    r"(?:[ \t\d#/.,()*=-]|:(?=\d)|(?i:on|at|of|dated|no|[ap]m|begins|du|del|vom)\b){0,60}?(?:[:：](?!\d)|$| - (?!\d))",
    re.MULTILINE,
)
"""An addendum's number or date, as in "Addendum #2 (01/02/2024):"."""
_OPENING_WORD = re.compile(r"(?:^[ \t*#=_\[(-]*+|(?<=[.!?,] )|(?<=[.,。])|(?<=  ))([^\W\d_]{6,12})\b", re.MULTILINE)
_NAME = r"[A-ZÀ-Þ](?:[\w'-]{1,30}|\.)?(?: [A-ZÀ-Þ](?:[\w'-]{1,30}|\.)?){0,3}"
_SENTENCE_START = r"(?:^[ \t*]*+|(?<=\. )|(?<=\.  )|(?<=\.,)|(?<=\., )|(?=Electronically signed))"
_SIGNED = re.compile(
    rf"{_SENTENCE_START}(?:(?:This report (?:was|has been)|Report) )?(?:(?i:(?:electronically|digitally) (?:signed"
    r"|verified|approved)|(?:(?:signed|dictated|reported|interpreted|transcribed|approved|verified|authori[sz]ed"
    r"|finali[sz]ed) by|(?:signé|validé|dicté) par|(?:firmado|validado) por|(?:befundet|freigegeben) von)"
    r"(?=:| +(?P<name>(?-i:[A-ZÀ-Þ_])\S*)))|I(?:, [^,\n]{1,60},)? have personally reviewed|/es/ )",
    re.MULTILINE,
)
_SIGN_OFF = re.compile(
    r"(?:(?<=[.。\n]\n)[ \t]*+|(?<=[a-z]{2}\. )(?<!Drs\. )(?<!Prof\. ))"
    rf"(?:Dr\.? {_NAME}|{_NAME},? (?:M\.?D\.?|D\.O\.|FRCR|MBBS))"
    r"(?:,? (?:M\.?D\.?|Ph\.?D\.?|FRCR)){0,3}[ \t]*+$(?!\n[ \t]*+[a-z])|^[本此]报告仅供",
    re.MULTILINE,
)
"""A doctor's name alone, or a disclaimer. It is a signature only below the impression's heading."""


class Meaning(NamedTuple):
    """What a heading's words stand for."""

    section: str
    firm: bool
    """False for words that have another sense too, as "Prior" and "Description" do."""
    combined: bool = False
    """Whether it heads both findings and impression."""


class Heading(NamedTuple):
    """A heading's place in a report. A signature's is empty, as its words are its text."""

    start: int
    end: int
    meaning: Meaning
    opens_line: bool = True
    opens_sentence: bool = True


def _key(heading: str) -> str:
    return "".join(folded(heading).replace("(s)", "").replace("’", "'").split()).strip(_DECORATION)


@cache
def _meanings() -> dict[str, Meaning]:
    return {
        _key(heading): Meaning(section, kind == "firm")
        for section, lists in package_yaml(__package__, "headings.yaml").items()
        for kind, headings in lists.items()
        for heading in headings.split(",")
    }


@cache
def _addendum_keys() -> list[str]:
    """List the headings of addenda in ASCII, but for those that hold another."""
    keys = [key for key, meaning in _meanings().items() if meaning.section == ADDENDUM and key.isascii()]
    return [key for key in keys if not any(other in key for other in keys if other != key)]


@lru_cache(maxsize=1 << 12)
def meaning_of(heading: str) -> Meaning | None:
    """Look up a heading, which may join known ones, as "History/Indication" does."""
    if meaning := _meanings().get(_key(heading)):
        return meaning
    parts = [_meanings().get(_key(part)) for part in _CONJUNCTION.split(heading)]
    joins = [part for part in parts if part]
    if len(joins) < len(parts):
        return None
    sections, firm = {part.section for part in joins}, any(part.firm for part in joins)
    if sections == set(SECTIONS):
        return Meaning("impression", firm, combined=True)
    if len(sections) == 1 or sections <= set(CONTEXT):
        return Meaning(joins[0].section, firm)
    return Meaning("findings", firm) if sections - set(CONTEXT) == {"findings"} else None


def _before(text: str, end: re.Match[str]) -> Heading | None:
    """Return the heading that a colon, a dash or a line's end closes, if there is one."""
    reach = max(0, end.start() - 3 * _LONGEST)
    line = text.rfind("\n", reach, end.start()) + 1 or reach
    whole = line == 0 or text[line - 1] == "\n"
    if end["line"] is not None:
        opening = _LINE_OPENING.match(text, line, end.start())
        name = text[opening.end() if opening else line : end.start()].strip()
        # Wrapping can leave "study" alone on a line, but a lower-case report's "findings" is followed by no stop.
        wrapped = name[:1].islower() and not (
            name in SECTIONS and text[max(0, line - 2) : max(0, line - 1)] in ("", ".", "\n")
        )
        meaning = meaning_of(name) if whole and len(name) <= _LONGEST and not wrapped else None
        if meaning and ends_with(above := text[max(0, line - _LONGEST) : line], "qualifier", "filler"):
            meaning = None if above.isupper() and not above.endswith("\n\n") else meaning  # "NO ACUTE", "FINDINGS".
        return meaning and Heading(line, end.end(), meaning)
    for word in _WORD_START.finditer(text, max(line, end.start() - _LONGEST), end.start()):
        name, before = text[word.end() : end.start()].rstrip(), text[line : word.start()]
        if not (meaning := meaning_of(name)):
            continue
        if whole and _LINE_OPENING.fullmatch(before):
            return None if end["dash"] and name[0].islower() else Heading(line, end.end(), meaning)
        stopped = before.rstrip(" ,").endswith(_OPENS_AFTER)
        opens = stopped or before.endswith(("  ", "\t", "|", "| ", ",", ", ")) or word[0] == "【"
        if name[-1 if end["dash"] else 0].islower() and not (stopped and meaning.firm and not end["dash"]):
            return None
        # "Other findings:" and "LUNG FINDINGS:" are each one label, unless capitals set the last word apart.
        if not (opens or (name.isupper() and before.rstrip()[-1:].islower())):
            labelled = whole and _key(name) in ("findings", "finding") and _FEW_WORDS.fullmatch(before)
            if labelled or ends_with(before, "qualifier", "filler"):
                return None
        return Heading(word.start(), end.end(), meaning, False, opens)
    return None


def _addenda(text: str) -> Iterator[Heading]:
    """Yield the headings of addenda that go on, as "Addendum by Dr. Lee" does. Only a number or date is cut off."""
    if text.isascii() and not any(map(text.lower().__contains__, _addendum_keys())):
        return
    for word in _OPENING_WORD.finditer(text):
        if word[1][0].isupper() and (meaning := meaning_of(word[1])) and meaning.section == ADDENDUM:
            if stamp := _STAMP.match(text, word.end()):
                yield Heading(word.start(), stamp.end(), meaning)
            elif word[1].lower() == ADDENDUM or word[1].isupper():
                yield Heading(word.start(), word.start(), meaning)


def _signatures(text: str, concluded: int) -> Iterator[Heading]:
    signature = Meaning(SIGNATURE, True)
    for found in _SIGNED.finditer(text):
        # "Verified by CT" names no one.
        if not kinds_of(found["name"] or "") & {"examination", "part"}:
            yield Heading(found.start(), found.start(), signature)
    for found in _SIGN_OFF.finditer(text, concluded):
        if text[concluded : found.start()].strip() and not describes_images(found[0]):
            yield Heading(found.start(), found.start(), signature)
            break


def find_headings(text: str) -> list[Heading]:
    """List the known headings and the signatures of a text, in order and apart. Their context is not yet judged."""
    start = max(0, sign.start() - 1) if (sign := _HEADING_SIGN.search(text)) else len(text)
    found = [heading for end in _HEADING_END.finditer(text, start) if (heading := _before(text, end))]
    if not (found := [*found, *_addenda(text)]):
        return []
    concluded = max((heading.end for heading in found if heading.meaning.section == "impression"), default=len(text))
    headings: list[Heading] = []
    for heading in sorted([*found, *_signatures(text, concluded)], key=lambda h: (h.start, -h.end)):
        if not headings or (heading.start >= headings[-1].end and heading.start > headings[-1].start):
            headings.append(heading)
    return headings
