"""Reading a radiologist's report from a DICOM SR, and telling it from a machine's."""

from collections import defaultdict
from collections.abc import Iterator

from pydicom import Dataset, uid

from mrg.core.data.headings import SECTIONS, joined, section_of, split_report
from mrg.core.data.identity import attribute_text
from mrg.export.document import MARK, SOFTWARE

REPORT_CLASSES = (
    uid.BasicTextSRStorage,
    uid.EnhancedSRStorage,
    uid.ComprehensiveSRStorage,
    uid.Comprehensive3DSRStorage,
)
_SECTION_OF_CODE = {
    **dict.fromkeys(("59776-5", "18782-3", "121070", "121071"), "findings"),
    **dict.fromkeys(("19005-8", "55110-1", "18783-1", "121072", "121073", "121076", "121077"), "impression"),
    **dict.fromkeys(("121074", "121075"), "impression"),  # Recommendations.
    **dict.fromkeys(("11329-0", "18785-6", "55115-0", "121060", "121062", "121109"), "indication"),
    **dict.fromkeys(("55111-9", "55114-3", "18834-2", "121064", "121065", "121066", "121068"), "technique"),
    **dict.fromkeys(("55107-7", "121078"), "addendum"),
}
"""The headings and elements of PS3.16 CID 7001 and 7002, whose meanings may be written in any language."""
_NO_NARRATIVE = ("113701", "113500", "126000")
"""The titles of dose and measurement reports."""
_OBSERVER_TYPE, _DEVICE = "121005", "121007"


def _code(item: Dataset, sequence: str = "ConceptNameCodeSequence") -> tuple[str, str]:
    """Return the value and the meaning of an item's code, or two blanks."""
    code = (item.get(sequence) or [Dataset()])[0]
    return attribute_text(code.get("CodeValue")), attribute_text(code.get("CodeMeaning"))


def _texts(item: Dataset, section: str | None = None) -> Iterator[tuple[str | None, str]]:
    """Yield the texts below an item, each with the outermost section that is named above it."""
    for child in item.get("ContentSequence") or ():
        if child.get("RelationshipType") not in ("HAS OBS CONTEXT", "HAS ACQ CONTEXT", "HAS CONCEPT MOD"):
            value, meaning = _code(child)
            own = _SECTION_OF_CODE.get(value) or section_of(meaning)
            named = own if section is None or (section, own) == SECTIONS else section
            if text := attribute_text(child.get("TextValue")):
                yield named, "\n".join(text.splitlines())
            yield from _texts(child, named)


def is_verified(report: Dataset) -> bool:
    return bool(report.get("VerificationFlag") == "VERIFIED")


def is_machine_draft(report: Dataset) -> bool:
    """Tell whether an SR is one of mrg's, even if edited or copied, or is by any device and unverified."""
    marks = [attribute_text(report.get("SeriesDescription")), *(text for _, text in _texts(report))]
    if report.get("ManufacturerModelName") == SOFTWARE or any(MARK in text for text in marks):
        return True
    items = report.get("ContentSequence") or ()
    observers = [_code(each, "ConceptCodeSequence")[0] for each in items if _code(each)[0] == _OBSERVER_TYPE]
    authors = [each.get("ObserverType") for each in report.get("AuthorObserverSequence") or ()]
    return not is_verified(report) and (_DEVICE in observers or "DEV" in authors)


def narrative(report: Dataset, target: str) -> str:
    """Return an SR's findings and impression, or the one that is the run's `target`. "" if it has no narrative."""
    if _code(report)[0] in _NO_NARRATIVE:
        return ""
    named: dict[str | None, list[str]] = defaultdict(list)
    loose: dict[str | None, list[str]] = defaultdict(list)
    for section, text in _texts(report):
        # Many systems put the whole report, with its headings, in one item.
        parts = split_report(text) if section in (None, "findings") else {}
        for name, part in parts.items() or [(section, text)]:
            (named if section else loose)[name].append(part)
    # An item outside the sections, such as a comment, may repeat them.
    sections = {name: "\n".join(named[name] or loose[name]) for name in SECTIONS}
    sections["findings"] = sections["findings"] or "\n".join(loose[None])
    return sections.get(target) or joined(sections)
