"""Splitting a MIMIC-CXR report into its sections.

The section names, their misspellings and the single studies' exceptions are those that the data set's authors list in
`txt/section_parser.py` of github.com/MIT-LCP/mimic-cxr. The rules differ from theirs, which `mimic_official` follows.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

_SECTION_OF = {
    heading: section
    for section, headings in {
        "findings": "FINDINGS, FINDING, FINDINS, FINDINDGS, FINDGINGS, FINDNGS, FINDNINGS, FINIDNGS",
        "impression": "IMPRESSION, IMPRESSIONS, CONCLUSION, CONCLUSIONS, FINDINGS AND IMPRESSION, FINDINGS/IMPRESSION, "
        "IMPRESSON, IMPRRESSION, IMORESSION, IMPRESSOIN, IMPRSSION, IMPRESION, IMPERSSION, MPRESSION, IMPESSION, "
        "NDICATION",
        "history": "CLINICAL HISTORY, HISTORY, PATIENT HISTORY, CLINICAL INFORMATION",
        "reason": "REASON FOR EXAMINATION, REASON FOR EXAM, REASON FOR THE EXAMINATION",
        "indication": "INDICATION, INDICATIONS, CLINICAL INDICATION, IDICATION",
        "examination": "EXAMINATION, EXAM, TYPE OF EXAMINATION",
        "technique": "TECHNIQUE",
        "recommendations": "RECOMMENDATION, RECOMMENDATIONS, RECOMMENDATION(S)",
        "note": "NOTE",
        # PFI, the provisional findings and impression, is history to the authors. As an input it would be the answer.
        "other": "COMPARISON, COMPARISONS, COMPARISON(S), COMPARISION, COMPARISIONS, COMPARSION, COMPARRISON, "
        "REFERENCE EXAM, NOTIFICATION, COMMENT, DATE, WET READ, WETREAD, PFI, SIGNED OUT BY, SIGNED BY, DICTATED BY",
        "addendum": "ADDENDUM, FINAL ADDENDUM",
    }.items()
    for heading in headings.split(", ")
}
_SECTION_BY_WORD = {
    "ADDENDUM": "addendum",
    "IMPRESSION": "impression",
    "FINDINGS": "findings",
    "HISTORY": "history",
    "COMPARISON": "other",
}
"""For any other heading, the first of these that it contains."""
FINDINGS_SPELLINGS = frozenset(heading for heading, section in _SECTION_OF.items() if section == "findings")
VIEW_HEADING = re.compile(
    r"CHEST|PORTABLE|RIBS|BONE WINDOW|PA AND LAT|AP AND LATERAL|LATERAL AND (PA|AP)|TWO VIEWS"
    r"|(ONE|PA|AP|FRONTAL|LATERAL) VIEW|FRONTAL (AND|(SEMI-)?UPRIGHT)"
)
"""A heading that names the views stands for the findings."""
_BODY_PART = re.compile(
    r"\b(LUNGS?|HEART|CARDI\w+|MEDIASTIN\w+|HILA|PLEURAL?|BONES|OSSEOUS|TISSUES|CHEST WALL|LINES|TUBES|DEVICES)\b"
)
_TARGETS = ("findings", "impression")
_KEPT = (*_TARGETS, "addendum")
_HISTORIES = ("history", "reason", "indication")
_BANNER = re.compile(r"^[ \t]*FINAL REPORT[ \t]*$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_MARK = re.compile(
    # Three underscores mark removed text; a longer run is a rule between a report and its addendum.
    r"^[ \t]*(?:_{10,}|(?P<banner>(?:FINAL )?ADDENDUM))[ \t]*$"
    r"|^[ \t]*(?P<leading>[A-Z][A-Za-z ()/,-]{1,78}):\s?"
    # Even in the middle of a line, lest the target pass for part of the indication.
    r"|\b(?P<inline>FINDINGS AND IMPRESSION|FINDINGS|IMPRESSION|CONCLUSION):",
    re.MULTILINE,
)

_MISFILED = {
    study: section
    for section, studies in {
        "recommendations": "50913680 56482935 58157373 58375018 59067458 59087630 59768032",
        "examination": "50743547 53356173 55157853 59215320 59363654",
        "technique": "50808053 53202765 59279892",
        "indication": "50058765 51966317 54365831 54654948 55124749 57936451",
        "history": "51491012",
        "note": "56451190",
    }.items()
    for study in studies.split()
}
"""Studies whose report stands under the heading of another section."""
_SPANS = {
    study: slice(int(start), int(end))
    for study, start, end in re.findall(
        r"(\d+):(\d+)-(\d+)",
        """
        50196495:59-399 50525523:201-349 51410602:47-320 52119491:179-454 52648681:292-631 52674888:145-296
        53182247:59-412 53488209:149-475 53514462:73-377 54875119:234-988 54986978:59-306 55258338:192-568
        56412866:522-822 56579911:59-218 56760320:219-457 57150433:61-394 57564132:233-554 59003148:262-505
        59330497:140-655 59505494:59-450 59562049:158-348 59889364:172-453 59982525:313-717
        50798377:0-0 52035334:0-0 53071062:0-0 53607029:0-0 54168089:0-0 54231141:0-0 56724958:0-0 58235663:0-0
        """,
    )
}
"""Studies whose report no rule finds, each with the characters that hold it. The last eight have none."""
EXCEPTED_STUDIES = frozenset([*_MISFILED, *_SPANS])


@dataclass(frozen=True, slots=True)
class Sections:
    """The parts of a report that a study takes."""

    findings: str = ""
    impression: str = ""
    history: str = ""
    """The clinical history, the reason for examination and the indication, joined in that order."""
    addendum: str = ""
    """The addenda above and below the report, with their own findings and impressions."""


class _Part(NamedTuple):
    section: str
    text: str


def parse_sections(report: str, study: str = "", *, last_paragraph: bool = False) -> Sections:
    """Split a report into unwrapped sections. Several findings or impressions are joined.

    With `last_paragraph`, a report that has neither gets as its findings all that follows the first paragraph of its
    last section, and the authors' exceptions apply to the `study`.
    """
    text = "\n".join(report.splitlines())
    if last_paragraph and study in _SPANS:
        return Sections(_unwrapped(text[_SPANS[study]]))  # No history, which may hold the same words.
    # What stands above the banner is a wet read or an addendum, with headings of its own.
    *above, below = _BANNER.split(text, maxsplit=1)
    parts = _parts(below)
    addendum = _text([*_parts("".join(above), above=True), *parts], "addendum")
    parts = [part for part in parts if part.section != "addendum"]
    if last_paragraph and study in _MISFILED:
        misfiled = (_MISFILED[study], *["reason"] * (_MISFILED[study] == "indication"))
        parts = [_Part("findings", part.text) if part.section in misfiled else part for part in parts]
    elif last_paragraph and not any(part.section in _TARGETS and part.text.strip() for part in parts):
        *parts, last = [part for part in parts if part.section not in _TARGETS]
        parts += map(_Part, (last.section, "findings"), _BLANK_LINE.split(last.text, maxsplit=1))
    # Only the first paragraph: text that follows a history without a heading of its own is the report itself.
    history = (_BLANK_LINE.split(part.text.strip())[0] for name in _HISTORIES for part in parts if part.section == name)
    joined = " ".join(dict.fromkeys(filter(None, map(_unwrapped, history))))
    return Sections(_text(parts, "findings"), _text(parts, "impression"), joined, addendum)


def _text(parts: list[_Part], section: str) -> str:
    """Join a section's parts. One that is only a removed date, as under a view's heading, gives way to the others."""
    texts = list(dict.fromkeys(text for part in parts if part.section == section and (text := _unwrapped(part.text))))
    return " ".join([text for text in texts if any(map(str.isalnum, text))] or texts[-1:])


def _parts(text: str, *, above: bool = False) -> list[_Part]:
    """Cut a text at its headings. `above` says that it stands above the banner, where the report cannot begin."""
    parts: list[_Part] = []
    section, start, amending, opened = "other", 0, False, set[str]()
    last = {name: text.rfind(f"{name.upper()}:") for name in _TARGETS}
    for mark in _MARK.finditer(text):
        if not (following := _section_after(mark, section, first_line=bool(parts) and mark.start() == start)):
            continue
        parts += _with_unheaded(_Part(section, text[start : mark.start()]), parts, amending)
        if following == "addendum":
            amending = True
        elif above:
            amending &= "WET READ" not in mark[0]
        elif following in _TARGETS:  # It is the addendum's own if the report has another.
            amending &= bool(opened & {following, "impression"}) or last[following] >= mark.end()
        elif following in _HISTORIES and not opened:
            amending = False
        section, start = "addendum" if amending and following in (*_TARGETS, *_HISTORIES) else following, mark.end()
        opened |= {section} & set(_TARGETS)
    return parts + _with_unheaded(_Part(section, text[start:]), parts, amending)


def _with_unheaded(part: _Part, above: list[_Part], amending: bool) -> list[_Part]:
    """Give back to an addendum or to the findings the paragraphs below a heading, such as COMPARISON, within them."""
    owner = "addendum" if amending else above[-1].section if above else None
    if part.section in _KEPT or owner not in ("findings", "addendum"):
        return [part]
    return list(map(_Part, (part.section, owner), _BLANK_LINE.split(part.text.lstrip(), maxsplit=1)))


def _section_after(mark: re.Match[str], current: str, first_line: bool) -> str | None:
    """Return the section that `mark` opens, or None if it is part of the current one."""
    heading = " ".join((mark["leading"] or mark["inline"] or mark["banner"] or "").split())
    if not heading:
        return "other"
    known, in_target = _SECTION_OF.get(heading.upper()), current in _KEPT
    if not heading.isupper():
        # "Findings:" opens a section, but a sentence of the report may well begin with "Note:".
        known = known or (heading.split()[-1].lower() if heading.split()[-1] in ("FINDINGS", "IMPRESSION") else None)
        return known if known in _KEPT or not in_target else None
    if known := known or next((section for word, section in _SECTION_BY_WORD.items() if word in heading), None):
        return known
    # An unknown heading such as "LUNGS:" is a subheading, and so is a view's directly below a bare "IMPRESSION:".
    view = VIEW_HEADING.search(heading)
    if in_target and (not view or first_line or not mark[0][-1].isspace() or _BODY_PART.search(heading)):
        return None
    return "findings" if view else "other"


def _unwrapped(text: str) -> str:
    return " ".join(text.split())
