"""Splitting a MIMIC-CXR report into its sections."""

import re
from collections import defaultdict
from dataclasses import dataclass

_SECTION_OF = {
    header: section
    for section, headers in {
        "findings": "FINDINGS, FINDING",
        "impression": "IMPRESSION, IMPRESSIONS, CONCLUSION, CONCLUSIONS, FINDINGS AND IMPRESSION, FINDINGS/IMPRESSION",
        "history": "CLINICAL HISTORY, HISTORY, PATIENT HISTORY, CLINICAL INFORMATION",
        "reason": "REASON FOR EXAMINATION, REASON FOR EXAM, REASON FOR THE EXAMINATION",
        "indication": "INDICATION, INDICATIONS, CLINICAL INDICATION",
        "other": "COMPARISON, COMPARISONS, TECHNIQUE, EXAMINATION, EXAM, TYPE OF EXAMINATION, NOTIFICATION, "
        "RECOMMENDATION, RECOMMENDATIONS, RECOMMENDATION(S), COMPARISON(S), ADDENDUM, WET READ",
    }.items()
    for header in headers.split(", ")
}
_TARGETS = ("findings", "impression")
_BANNER = re.compile(r"^[ \t]*FINAL REPORT[ \t]*$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_MARK = re.compile(
    # Three underscores mark removed text; a longer run is a rule between a report and its addendum.
    r"^[ \t]*(?:_{10,}|FINAL ADDENDUM)[ \t]*$"
    r"|^[ \t]*(?P<leading>[A-Z][A-Za-z ()/,-]{1,60}):"
    # Even in the middle of a line, lest the target pass for part of the indication.
    r"|\b(?P<inline>FINDINGS AND IMPRESSION|FINDINGS|IMPRESSION|CONCLUSION):",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Sections:
    findings: str = ""
    impression: str = ""
    history: str = ""
    """The clinical history, the reason for examination and the indication, joined in that order."""


def parse_sections(report: str) -> Sections:
    """Split a report into unwrapped sections. One without a heading is empty; one headed twice is joined."""
    text = "\n".join(report.splitlines())
    # What stands above the banner is a wet read or an addendum, with headers of its own.
    text = _BANNER.split(text, maxsplit=1)[-1]
    parts: dict[str, list[str]] = defaultdict(list)
    section, start = "other", 0
    for mark in _MARK.finditer(text):
        if following := _section_after(mark, section):
            parts[section].append(text[start : mark.start()])
            section, start = following, mark.end()
    parts[section].append(text[start:])
    # Only the first paragraph: text that follows a history without a header of its own is the report itself.
    history = [
        _BLANK_LINE.split(part.strip())[0] for name in ("history", "reason", "indication") for part in parts[name]
    ]
    return Sections(_joined(parts["findings"]), _joined(parts["impression"]), _joined(history))


def _section_after(mark: re.Match[str], current: str) -> str | None:
    """The section that `mark` opens, or None if it is part of the current one."""
    header = " ".join((mark["leading"] or mark["inline"] or "").split())
    if not header:
        return "other"
    if known := _SECTION_OF.get(header.upper()):
        return known
    # "PORTABLE CHEST FINDINGS:"
    if (last := _SECTION_OF.get(header.split()[-1])) in _TARGETS:
        return last
    # "LUNGS:" among the findings is a subheading. After a history, "PA AND LATERAL CHEST:" opens the report.
    return "other" if header.isupper() and current not in _TARGETS else None


def _joined(parts: list[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts))))
