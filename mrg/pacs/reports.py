"""Reading a radiologist's report from a study's DICOM SRs, and telling it from a machine's draft or a log."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pydicom
from pydicom import Dataset, uid

from mrg.core import limits
from mrg.core.contracts.splitter import ADDENDUM, IN_TARGET
from mrg.core.data.rejections import KEY_OBJECT_CLASS, cited_instances, rejected_by
from mrg.core.data.report_text import joined, run_together
from mrg.core.errors import MrgError
from mrg.core.io.dicom_attributes import UNDECODED, attribute_text
from mrg.export.document import MARK, SOFTWARE
from mrg.pacs.sr_items import Item, concept, content_tree, terms
from mrg.pacs.sr_text import sections_of, sentences
from mrg.patients.identity import identity_of, read_attributes, read_identity
from mrg.plugins.splitters.headings import section_of

REPORT_CLASSES = (
    uid.BasicTextSRStorage,
    uid.EnhancedSRStorage,
    uid.ComprehensiveSRStorage,
    uid.Comprehensive3DSRStorage,
    uid.ExtensibleSRStorage,
)
_SR_CLASSES = "1.2.840.10008.5.1.4.1.1.88."
_OBSERVER_TYPE, _DEVICE, _COMMENT, _ADDENDED = "121005", "121007", "121106", "121361"
_AMENDS = re.compile(
    r"[\W\d]{0,20}(?:addendum|addenda|amendment|correction|nachtrag|补充报告|更正)(?![ \t]+of\b)", re.I
)
_CLOCKS, _VERIFIERS = ("Content", "InstanceCreation"), "VerifyingObserverSequence"
_LATIN_1 = re.compile("[\x80-\xff]")


class NoReportError(MrgError):
    """Says why a study's SRs give no report. It completes the sentence "The study has ...".

    `of_files` completes "The files hold ...", where that needs other words.
    """

    def __init__(self, message: str, of_files: str = "") -> None:
        super().__init__(message)
        self.of_files = of_files or message


def is_verified(report: Dataset) -> bool:
    """Tell whether a person has signed an SR."""
    return bool(report.get("VerificationFlag") == "VERIFIED")


def _texts(item: Dataset) -> Iterator[str]:
    for child in item.get("ContentSequence") or ():
        yield attribute_text(child.get("TextValue"))
        yield from _texts(child)


def is_machine_draft(report: Dataset) -> bool:
    """Tell whether an SR is one of mrg's, even if edited or copied, or is by any device and unverified."""
    marks = [attribute_text(report.get("SeriesDescription")), *_texts(report)]
    if report.get("ManufacturerModelName") == SOFTWARE or any(MARK in text for text in marks):
        return True
    items = report.get("ContentSequence") or ()
    observers = [concept(each, "ConceptCodeSequence").code for each in items if concept(each).code == _OBSERVER_TYPE]
    authors = [each.get("ObserverType") for each in report.get("AuthorObserverSequence") or ()]
    return not is_verified(report) and (_DEVICE in observers or "DEV" in authors)


def predecessors(report: Dataset) -> set[str]:
    """Return the UIDs of the SRs that this one amends or replaces (PS3.3 C.17.2)."""
    return set(cited_instances(report, "PredecessorDocumentsSequence"))


def written(report: Dataset) -> str:
    """Return when an SR was written, as digits that sort by time. One that does not say sorts last."""
    moments = [
        *((attribute_text(report.get(f"{kind}Date")), attribute_text(report.get(f"{kind}Time"))) for kind in _CLOCKS),
        *((attribute_text(each.get("VerificationDateTime")), "") for each in report.get(_VERIFIERS) or ()),
    ]
    day, clock = next((moment for moment in moments if moment[0]), ("9" * 8, ""))
    return re.sub(r"\D", "", day + clock).ljust(20, "0")


def _has_typed_findings(item: Item, in_target: bool = False) -> bool:
    in_target = in_target or item.name.among(*IN_TARGET)
    if item.kind == "TEXT":
        return in_target and item.relation == "CONTAINS"
    return any(_has_typed_findings(child, in_target) for child in item.children)


def _is_narrative(root: Item, description: str, verified: bool) -> bool:
    """Tell a report from a log, a dose report, a device's measurements or a technologist's note."""
    title, series = (set(re.findall(r"\w+", text.casefold())) for text in (root.name.meaning, description))
    titled = root.name.among("reports", ADDENDUM)
    if root.name.among("not reports") or (title & terms("other documents") and not titled):
        return False
    if root.name.among("measurement reports"):
        return verified and _has_typed_findings(root)
    content = [child for child in root.children if child.relation == "CONTAINS" and child.kind != "IMAGE"]
    if any(child.name.among(*IN_TARGET) or section_of(child.name.meaning) in IN_TARGET for child in content):
        return True
    # Some systems give every document the title of a report, and say what it is in the series' description.
    if series & terms("other documents"):
        return False
    says_more = any(child.name.code != _COMMENT and child.kind != "NUM" for child in content)
    return titled or (says_more and not title & terms("doubtful titles"))


def read_sections(report: Dataset) -> dict[str, str]:
    """Return the findings, impression and addendum of one SR, or nothing if it is not a report."""
    root = content_tree(report)
    if not _is_narrative(root, attribute_text(report.get("SeriesDescription")), is_verified(report)):
        return {}
    if report.get("ManufacturerModelName") == SOFTWARE:  # Its comments are notices and the text before an edit.
        root = replace(root, children=[child for child in root.children if child.name.code != _COMMENT])
    return sections_of(root)


@dataclass(frozen=True)
class _Document:
    file: Dataset
    sections: dict[str, str]

    @property
    def uid(self) -> str:
        return attribute_text(self.file.get("SOPInstanceUID"))

    @property
    def announced_as_addendum(self) -> bool:
        """Whether its title, its series, its first word or its link to a predecessor calls it an addendum."""
        labels = concept(self.file).meaning, attribute_text(self.file.get("SeriesDescription"))
        purposes = (
            concept(cited, "PurposeOfReferenceCodeSequence").code
            for study in self.file.get("PredecessorDocumentsSequence") or ()
            for series in study.get("ReferencedSeriesSequence") or ()
            for cited in series.get("ReferencedSOPSequence") or ()
        )
        return (
            set(self.sections) == {ADDENDUM}
            or any("addend" in label.casefold() for label in labels)
            or _ADDENDED in purposes
            or bool(_AMENDS.match(joined(self.sections)))
        )

    @property
    def statements(self) -> set[str]:
        return set().union(*map(sentences, self.sections.values()))


def _standing(documents: Sequence[_Document]) -> list[_Document]:
    """Drop the documents that another of these names as its predecessor."""
    replaced = {cited for each in documents for cited in predecessors(each.file)}
    return [each for each in documents if each.uid not in replaced] or list(documents)


def _authority(document: _Document) -> tuple[bool, bool, bool, str]:
    file = document.file
    final = file.get("PreliminaryFlag") != "PRELIMINARY"
    return concept(file).among("reports"), final, file.get("CompletionFlag") != "PARTIAL", written(file)


def _legible(document: _Document) -> bool:
    text = "".join(document.sections.values())
    # Without a declared character set, pydicom takes every byte for Latin-1, which garbles any other script.
    garbled = not document.file.get("SpecificCharacterSet") and len(_LATIN_1.findall(text)) > len(text) / 3
    return UNDECODED not in text and not garbled


@dataclass(frozen=True)
class Report:
    """A study's report with its addenda."""

    sections: dict[str, str]
    passed_over: Counter[str]
    """The study's other SRs, by reason."""


def report_among(files: Sequence[Dataset]) -> Report:
    """Choose a study's report among its SRs, and add its addenda in order. Raises NoReportError if there is none.

    The report is a person's: a verified one before any other, and of those the latest that no other replaces.
    """
    human = sorted((file for file in files if not is_machine_draft(file)), key=written)
    try:
        documents = [_Document(file, sections) for file in human if (sections := read_sections(file))]
    except (AttributeError, IndexError, TypeError, ValueError, RecursionError, MrgError):
        raise NoReportError("a damaged SR") from None
    amending = [each for each in documents if each.announced_as_addendum]
    whole = [each for each in documents if not each.announced_as_addendum]
    # A report that is issued again with its addendum may be announced as one, and be the only copy.
    whole = whole or [each for each in amending if len(each.sections) > 1][:1]
    if not whole:
        if amending:
            raise NoReportError("an addendum without its report")
        if len(human) < len(files):
            raise NoReportError("only a machine's draft as its report", "only a machine's draft")
        raise NoReportError("no report as an SR", "no radiologist's report")
    signed = [each for each in whole if is_verified(each.file)]
    report = max(reversed(_standing(signed or whole)), key=_authority)
    addenda = [each for each in amending if each is not report and (is_verified(each.file) or not signed)]
    unsigned = sum(each is not report for each in amending) - len(addenda)
    absorbed = {cited for each in signed or whole for cited in predecessors(each.file)}
    read, sections = [report], dict(report.sections)
    for addendum in (each for each in addenda if each.uid not in absorbed):
        if addendum.statements >= report.statements and set(addendum.sections) > {ADDENDUM}:  # A new issue.
            earlier = sections.get(ADDENDUM, "")
            sections = dict(addendum.sections)
            if not sentences(earlier) <= addendum.statements:
                sections[ADDENDUM] = run_together([earlier, sections[ADDENDUM]])
        elif not addendum.statements <= report.statements:
            sections[ADDENDUM] = run_together([sections.get(ADDENDUM), joined(addendum.sections)])
        read.append(addendum)
    if not all(map(_legible, read)):
        raise NoReportError("a report that is not in its declared character set")
    if len(joined(sections)) > limits.REPORT_CHARACTERS:
        raise NoReportError(f"a report of more than {limits.REPORT_CHARACTERS:,} characters")
    others = {
        "a machine's draft": len(files) - len(human),
        "not a report": len(human) - len(documents),
        "an unverified addendum to a verified report": unsigned,
        "another version of the report": len(documents) - len(read) - unsigned,
    }
    return Report(sections, +Counter(others))


def is_report_file(path: Path) -> bool:
    """Tell whether a file is a DICOM SR. A key object note is none, and nor is a file that cannot be read."""
    try:
        sop_class = (read_attributes(path, ["SOPClassUID"]) or {}).get("SOPClassUID", "")
    except MrgError:
        return False
    return sop_class.startswith(_SR_CLASSES) and sop_class != KEY_OBJECT_CLASS


def _read(path: Path) -> Dataset:
    if not (read_attributes(path, ["SOPClassUID"]) or {}).get("SOPClassUID", "").startswith(_SR_CLASSES):
        raise MrgError(f"{path.name} is not a DICOM structured report.")
    try:
        file = pydicom.dcmread(path, force=True)
        cut = any(
            element.is_raw and element.length not in (len(element.value or b""), 0xFFFFFFFF)  # type: ignore[union-attr]
            for element in file.elements()
        )
        for _ in file.iterall():  # pydicom parses an element when it is first used.
            pass
    except Exception:  # pydicom raises nearly anything on a damaged file.
        cut = True
    if cut:
        raise MrgError(f"{path.name} is damaged or cut short, so findings may be missing. Export it again.")
    return file


def report_of_files(paths: Sequence[Path], images: Sequence[Path] = ()) -> str:
    """Read one study's SRs, such as a report and its addendum, as a prior's report. Raises MrgError with the reason.

    The text has headings if it has several sections. SRs that are not of the patient and study of `images` are refused.
    """
    files = {path: _read(path) for path in paths}
    rejected = {cited: reason for file in files.values() for cited, reason in rejected_by(file).items()}
    kept = {path: file for path, file in files.items() if file.get("SOPInstanceUID") not in rejected}
    kept = {path: file for path, file in kept.items() if file.SOPClassUID != KEY_OBJECT_CLASS}
    theirs = {identity_of(file): path for path, file in kept.items()}
    theirs |= {read_identity(image): image for image in images if not image.is_dir()}
    for path, file in kept.items():
        mine = identity_of(file)
        for identity, other in theirs.items():
            if mine.patient_difference(identity, one_visit=False):
                raise MrgError(f"{path.name} and {other.name} are of different patients. Check the files.")
            if mine.study_difference(identity) and not (mine.accession and mine.accession == identity.accession):
                raise MrgError(f"{path.name} and {other.name} are of different studies. Check the files.")
    try:
        sections = report_among(list(kept.values())).sections
    except NoReportError as error:
        cause = f"a report that is {next(iter(rejected.values()))}" if rejected and not kept else error.of_files
        names = " and ".join(path.name for path in paths)
        raise MrgError(f"{names} {'holds' if len(paths) == 1 else 'hold'} {cause}. Give the report as text.") from None
    if len(sections) == 1:
        return joined(sections)
    return "\n\n".join(f"{name.upper()}:\n{text}" for name, text in sections.items())
