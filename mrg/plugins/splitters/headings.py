"""Splitting a whole report at its known headings, so that a model learns only what it should write.

No finding is dropped: a section outside the target takes only what is certainly its own, and the rest stays.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from mrg.plugins.splitters.heading_search import (
    ADDENDUM,
    CONTEXT,
    HEADER,
    SECTIONS,
    SIGNATURE,
    Heading,
    find_headings,
    meaning_of,
)
from mrg.plugins.splitters.section_text import Setting, divide
from mrg.plugins.splitters.section_words import describes_images
from mrg.sdk import STOPS, Splitter

IN_TARGET = (*SECTIONS, ADDENDUM)
_FINDINGS, _IMPRESSION = SECTIONS
_RULE = re.compile(r"^[ \t]*+[_=*-]{5,}+[ \t]*+$\n?", re.MULTILINE)
_COMMA_FOR_BREAK = re.compile(r"(?<=[.:]),(?=[ \t]*+[A-Z\d])[ \t]*+")
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>\w{2,40})>")
_SEPARATORS = " \t\n\u3000,;|~^，"


def section_of(heading: str) -> str | None:
    """Name the section that a heading opens, if it is a known one or joins known ones, as "History/Indication" does."""
    meaning = meaning_of(heading)
    return meaning.section if meaning else None


def _trimmed(text: str) -> str:
    return _RULE.sub("", text).strip(_SEPARATORS)


def _as_heading(tag: re.Match[str]) -> str:
    """Turn a tag that names a section, as in "<findings>Clear.</findings>", into its heading."""
    name = tag["name"].replace("_", " ")
    if not meaning_of(name):
        return tag[0]
    return "\n\n" if tag["closes"] else f"\n{name.upper()}: "


def _opening_sections(text: str, headings: Sequence[Heading]) -> list[Heading]:
    """Keep the headings that open a section where they stand. The others are labels within a section's text."""
    last = {heading.meaning.section: heading.start for heading in headings if heading.meaning.firm}
    counts = Counter(heading.meaning.section for heading in headings)
    kept: list[Heading] = []
    opened: set[str] = set()
    body = None  # The section of the target that was opened last.
    for heading in headings:
        section, firm, _ = heading.meaning
        current = kept[-1].meaning.section if kept else None
        within = current in IN_TARGET and bool(text[kept[-1].end : heading.start].strip())
        apart = heading.opens_sentence or current in CONTEXT
        if section == ADDENDUM:
            opens = heading.opens_sentence or text[heading.start : heading.end].isupper()
        elif section not in SECTIONS:
            # Where a report covers several examinations, their names say what each finding is about.
            several = section == "technique" and not firm and counts[section] > 1 and counts[_FINDINGS] > 1
            capitals = text[heading.start : heading.end].isupper()
            stands_out = heading.opens_line or (heading.opens_sentence and (firm or capitals))
            opens = not several and (stands_out or not within)
        elif firm:
            # Findings may lack their last full stop. Elsewhere in a sentence of the target, it is a subheading.
            opens = heading.opens_sentence or not within or (current, section) == SECTIONS
        elif section == _IMPRESSION:
            opens = apart and not (body == _FINDINGS and last.get(section, -1) > heading.start)
        else:
            opens = apart and not (within and (current == _FINDINGS or not heading.opens_line))
            opens = opens and not opened >= {*SECTIONS}
        if opens:
            kept.append(heading)
            body = section if section in SECTIONS else body
            opened.add(section)
    return kept


class _Reader:
    """Goes through a report from the top, and gives each text to a section."""

    def __init__(self, text: str, headings: Sequence[Heading]) -> None:
        self.texts: dict[str, list[str]] = defaultdict(list)
        self._text = text
        self._parts = list(zip(headings, [*(heading.start for heading in headings[1:]), len(text)], strict=True))
        self._section_at = {heading.start: heading.meaning.section for heading in headings}
        self._last = {heading.meaning.section: heading.start for heading in headings}
        filled = (heading for heading, end in self._parts if _trimmed(text[heading.end : end]))
        self._findings_at = max((heading.start for heading in filled if self._heads_findings(heading)), default=-1)
        below = (heading for heading, end in self._parts if self._describes(heading, end))
        self._described_at = max((heading.start for heading in below), default=-1) if self._findings_at < 0 else -1
        self._combined = any(heading.meaning.combined for heading in headings) and _FINDINGS not in self._last
        self._cased = not (text.isupper() or text.islower())
        self._opened: set[str] = set()
        self._begun = self._amending = self._signed = False
        self._above(text[: headings[0].start])
        for heading, end in self._parts:
            self._read(heading, end)

    @staticmethod
    def _heads_findings(heading: Heading) -> bool:
        return heading.meaning.section == _FINDINGS or heading.meaning.combined

    def _describes(self, heading: Heading, end: int) -> bool:
        """Tell whether the lines below the first of a history, comparison or technique describe the images."""
        below = self._text[heading.end : end].lstrip().partition("\n")[2]
        return heading.meaning.section in CONTEXT and describes_images(below)

    def _add(self, section: str, text: str) -> None:
        if text := _trimmed(text):
            self.texts[section].append(text)
            self._begun |= section == _FINDINGS and (section in self._opened or describes_images(text))

    def _keep(self, text: str) -> None:
        """Keep in the target a text that has no heading of its own."""
        concluded = _IMPRESSION in self.texts
        if self._amending or (concluded and (self._signed or self._begun)):
            self._add(ADDENDUM, text)
        else:
            self._add(_IMPRESSION if self._combined else _FINDINGS, text)

    def _above(self, text: str) -> None:
        if sum(heading.meaning.section == _FINDINGS for heading, _ in self._parts) > 1:
            self._keep(text)  # It may name the first of several examinations.
        elif text.strip():
            taken, left = divide(text, 0, Setting(HEADER, bounded=self._findings_at >= 0, certain=False, headed=False))
            self._add(HEADER, taken)
            self._keep(left)

    def _read(self, heading: Heading, end: int) -> None:
        section = heading.meaning.section
        if section == ADDENDUM:
            self._amending = True
        elif section in SECTIONS:
            # An addendum may have findings and an impression of its own, beside the report's.
            repeated = section in self._opened or self._last[section] > heading.start
            self._amending &= repeated or _IMPRESSION in self._opened
            if not self._amending:
                self._opened.add(section)
        else:
            self._read_other(heading, end)
            return
        self._add(ADDENDUM if self._amending else section, self._text[heading.end : end])

    def _read_other(self, heading: Heading, end: int) -> None:
        (section, firm, _), text = heading.meaning, self._text[heading.start : end]
        if section in (*CONTEXT, HEADER) and firm and not self.texts.keys() & SECTIONS:
            self._amending = False  # The report begins, below its addendum.
        within = self._begun or self._amending
        bounded = self._findings_at > heading.start and not within
        label = self._begun and not firm and section in CONTEXT and _IMPRESSION not in self._opened
        if (label and _FINDINGS in self._opened) or (section == "indication" and self._amending):
            self._keep(text)
            return
        if section in (SIGNATURE, HEADER):
            certain = firm or not (within or self._opened)
        elif section == "indication":
            certain = bounded or (firm and (not within or (heading.opens_line and _IMPRESSION in self._opened)))
        else:
            certain = not within and (firm or bounded or heading.opens_line)
        inline = "\n" not in text.lstrip() and (end < len(self._text) or "\n" not in self._text)
        last = not bounded and self._section_at.get(end) not in CONTEXT
        enclosed = self._described_at > heading.start and not (last or inline)
        setting = Setting(section, bounded, certain, inline, last, self._cased, enclosed)
        taken, left = divide(text, heading.end - heading.start, setting)
        self._add(section, taken)
        self._signed |= section == SIGNATURE
        self._keep(left)


class HeadingSplitter(Splitter):
    """Splits a report at the headings of `headings.yaml`, in twelve languages.

    Text that no section can be shown to own goes to the findings or, below a complete report, to the addendum.
    """

    def split(self, report: str) -> dict[str, str]:
        text = _TAG.sub(_as_heading, report)
        if "\n" not in text and re.search(r":,|\.,[A-Z]{4}", text):
            text = _COMMA_FOR_BREAK.sub("\n", text)
        if not (headings := _opening_sections(text, find_headings(text))):
            return {}
        firm = {heading.meaning.section for heading in headings if heading.meaning.firm}
        above = text[: headings[0].start].strip()
        if not firm & {*SECTIONS} and above and (not firm or above.endswith(STOPS) or describes_images(above)):
            return {}  # It opens with its findings, so "Summary:" or "History:" further down is a label within them.
        texts = _Reader(text, headings).texts
        if _IMPRESSION in texts:  # Some systems print it both above and below the findings.
            texts[_IMPRESSION] = list(dict.fromkeys(texts[_IMPRESSION]))
        headed = any(heading.meaning.section in SECTIONS for heading in headings)
        if not (texts.keys() & IN_TARGET and (headed or texts.keys() & firm & {*CONTEXT})):
            return {}
        return {section: "\n".join(parts) for section, parts in texts.items()}

    def split_body(self, text: str) -> dict[str, str]:
        return self.split(f"FINDINGS:\n{text}")
