"""A DICOM Enhanced SR (PS3.3 A.35.2) in a new series of the images' study.

Basic Text SR would hold it too, but highdicom does not read that class.
It has the headings of TID 2000, but does not claim that template, which needs the report's language.
"""

import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from io import BytesIO
from itertools import starmap
from typing import TYPE_CHECKING, Any

import numpy as np
from pydicom import DataElement, Dataset, config
from pydicom.datadict import dictionary_VR
from pydicom.uid import generate_uid
from pydicom.valuerep import DT

from mrg.core.errors import MrgError
from mrg.export.document import ORIGINAL, SOFTWARE, Document, ExportedBox
from mrg.export.sources import OPTIONAL, REQUIRED, UIDS, Source, filed_with

if TYPE_CHECKING:
    from highdicom.sr import ContentItem

Code = tuple[str, str, str]
"""A concept's value, coding scheme and meaning."""
_REPORT = ("18748-4", "LN", "Diagnostic Imaging Report")
_COMMENT = ("121106", "DCM", "Comment")
_HISTORY = ("11329-0", "LN", "History")
_SECTIONS = {
    "findings": (("59776-5", "LN", "Findings"), ("121071", "DCM", "Finding")),
    "impression": (("19005-8", "LN", "Impressions"), ("121073", "DCM", "Impression")),
}
"""The names of each section's container and of its text."""
_PROCEDURE = ("55111-9", "LN", "Current Procedure Descriptions")
_KEY_IMAGES = ("55113-5", "LN", "Key Images")
_REGION, _SOURCE = ("111030", "DCM", "Image Region"), ("111040", "DCM", "Original Source")
_DEVICE = ("121007", "DCM", "Device")
_REPLACED = ("121360", "DCM", "Replaced report")
_LONG_STRING = 64
"""The most characters of the value representation LO."""


def study_images(images: Sequence[Source]) -> list[Source]:
    """Check that an SR can be filed with these images, and return those that it cites, each once."""
    for image in images:
        if image.dicom is None:
            raise MrgError(f"A DICOM SR joins its images' study, and {image.name} is not DICOM. Choose another format.")
        if missing := [key for key in UIDS if not image[key]]:
            raise MrgError(f"{image.name} has no {missing[0]}, so a DICOM SR cannot cite it. Choose another format.")
    cited: dict[str, Source] = {}
    for image in filed_with(images):
        cited.setdefault(image["SOPInstanceUID"], image)
    return list(cited.values())


def _unvalidated(**attributes: Any) -> Dataset:
    """Make a dataset of these values, even where they break a rule: an archive files the SR by the images' own."""
    dataset = Dataset()
    for keyword, value in attributes.items():
        dataset.add(DataElement(keyword, dictionary_VR(keyword), value, validation_mode=config.IGNORE))
    return dataset


def _cited_boxes(document: Document, images: Sequence[Source]) -> list[tuple[ExportedBox, Source]]:
    """Return each distinct box that lies on one of the cited images, with that image."""
    cited, sources = {image["SOPInstanceUID"] for image in images}, document.payload.images
    boxes = {(each.finding, each.box): (each, sources[each.source]) for each in document.boxes if each.pixels}
    return [(box, image) for box, image in boxes.values() if image["SOPInstanceUID"] in cited]


def _region(box: ExportedBox, image: Source) -> "ContentItem":
    """Make a box's spatial coordinates (PS3.3 C.18.6): a closed line, from the outer corner of the first pixel."""
    from highdicom import sr

    assert box.pixels
    left, top, right, bottom = box.pixels
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    region = sr.ScoordContentItem(sr.CodedConcept(*_REGION), "POLYLINE", corners, relationship_type="INFERRED FROM")
    uids = image["SOPClassUID"], image["SOPInstanceUID"]
    source = sr.ImageContentItem(sr.CodedConcept(*_SOURCE), *uids, box.box.frame, relationship_type="SELECTED FROM")
    region.ContentSequence = sr.ContentSequence([source])
    return region


def _content(document: Document, images: Sequence[Source]) -> "ContentItem":
    """Build the content tree: the observer, the notices, the history, the report, any boxes and the cited images."""
    from highdicom import sr

    def text(name: Code, value: str) -> sr.ContentItem:
        # Lines end in CR LF, and validators allow no tab.
        return sr.TextContentItem(sr.CodedConcept(*name), value.expandtabs().replace("\n", "\r\n"), "CONTAINS")

    def section(name: Code, *items: sr.ContentItem, relation: str | None = "CONTAINS") -> sr.ContentItem:
        container = sr.ContainerContentItem(
            sr.CodedConcept(*name), is_content_continuous=False, relationship_type=relation
        )
        container.ContentSequence = sr.ContentSequence(items)
        return container

    def cite(image: Source) -> sr.ContentItem:
        uids = image["SOPClassUID"], image["SOPInstanceUID"]
        return sr.ImageContentItem(sr.CodedConcept(*_PROCEDURE), *uids, relationship_type="CONTAINS")

    def located(box: ExportedBox, image: Source) -> sr.ContentItem:
        finding = text(_SECTIONS["findings"][1], box.finding)
        finding.ContentSequence = sr.ContentSequence([_region(box, image)])
        return finding

    boxes = list(starmap(located, _cited_boxes(document, images)))
    sections = document.sections or {"findings": document.report}
    device = sr.DeviceObserverIdentifyingAttributes(f"2.25.{uuid.uuid5(uuid.NAMESPACE_OID, SOFTWARE).int}", SOFTWARE)
    return section(
        _REPORT,
        *sr.ObserverContext(sr.CodedConcept(*_DEVICE), device),
        *(text(_COMMENT, notice) for notice in document.notices),
        *([section(_HISTORY, text(_HISTORY, document.indication))] if document.indication else []),
        *(section(_SECTIONS[name][0], text(_SECTIONS[name][1], body)) for name, body in sections.items() if body),
        *([section(_KEY_IMAGES, *boxes)] if boxes else []),
        *([text(_COMMENT, f"{ORIGINAL}:\n{document.original}")] if document.original else []),
        section(_PROCEDURE, *map(cite, images)),
        relation=None,
    )


def _in_zone(moment: datetime, image: Source) -> datetime:
    """Convert a time to the image's zone, whose offset is copied and governs every time in the file."""
    if not (offset := image["TimezoneOffsetFromUTC"]):
        return moment
    try:
        return moment.astimezone(datetime.strptime(offset, "%z").tzinfo)
    except ValueError as error:
        raise MrgError(f"{image.name}: TimezoneOffsetFromUTC is '{offset}', and must be like +0100.") from error


def _description(document: Document) -> str:
    """List as many of the notices' titles as SeriesDescription holds, and count the others."""
    titles = [notice.partition(":")[0] for notice in document.notices]
    shown = min(len(titles), _LONG_STRING)
    while True:
        rest = [f"+{len(titles) - shown}"] if titles[shown:] else []
        if len(text := ", ".join(titles[:shown] + rest)) <= _LONG_STRING:
            return text
        shown -= 1


def _content_uid(document: Document, images: Sequence[Source], role: str, replaced: Iterable[str]) -> str:
    """Derive a UID from what the SR says, cites and replaces, but not from when it was written."""
    cited = sorted([image[key] for key in UIDS] for image in images)
    content = [
        role,
        cited,
        document.warning_lines,  # Not the confidence, whose last digit can depend on the batch and the device.
        document.indication,
        document.report,
        document.sections,
        document.original,
        *sorted(replaced),
        *([box.finding, image["SOPInstanceUID"], box.box.frame] for box, image in _cited_boxes(document, images)),
    ]
    return f"2.25.{uuid.uuid5(uuid.NAMESPACE_OID, ascii(content)).int}"


def repeatable_uid(document: Document, replaced: Iterable[str]) -> str:
    """Return the SOPInstanceUID of a repeatable SR that replaces the SRs with these UIDs."""
    return _content_uid(document, study_images(document.payload.images), "instance", replaced)


def _after(moment: datetime, predecessors: Sequence[Dataset]) -> datetime:
    """Move a time past that of each predecessor, as viewers take the latest SR for the one that stands."""
    for earlier in predecessors:
        with suppress(ValueError):
            written = datetime.strptime(
                f"{earlier.get('ContentDate')}{earlier.get('ContentTime')}"[:14], "%Y%m%d%H%M%S"
            )
            moment = max(moment, written.replace(tzinfo=moment.tzinfo) + timedelta(seconds=1))
    return moment


def _predecessor(report: Dataset) -> Dataset:
    """Make an item of the Predecessor Documents Sequence (PS3.3 C.17.2)."""
    value, scheme, meaning = _REPLACED
    instance = _unvalidated(
        ReferencedSOPClassUID=report.SOPClassUID,
        ReferencedSOPInstanceUID=report.SOPInstanceUID,
        PurposeOfReferenceCodeSequence=[
            _unvalidated(CodeValue=value, CodingSchemeDesignator=scheme, CodeMeaning=meaning)
        ],
    )
    series = _unvalidated(SeriesInstanceUID=report.SeriesInstanceUID, ReferencedSOPSequence=[instance])
    return _unvalidated(StudyInstanceUID=report.StudyInstanceUID, ReferencedSeriesSequence=[series])


def _report(document: Document, images: Sequence[Source], repeatable: bool, predecessors: Sequence[Dataset]) -> Dataset:
    from highdicom.sr import EnhancedSR  # Slow to import, and no other format needs it.

    first, created = images[0], _after(_in_zone(document.created, images[0]), predecessors)
    replaced = [str(earlier.SOPInstanceUID) for earlier in predecessors]
    # highdicom refuses values that real files hold, such as the sex U, so it sees UIDs alone, and the rest is copied.
    evidence = [_unvalidated(**dict.fromkeys(REQUIRED) | {key: image[key] for key in UIDS}) for image in images]
    report = EnhancedSR(
        evidence,
        _content(document, images),
        series_instance_uid=_content_uid(document, images, "series", replaced) if repeatable else generate_uid(None),
        series_number=999,
        sop_instance_uid=_content_uid(document, images, "instance", replaced) if repeatable else generate_uid(None),
        instance_number=1 + max((int(earlier.get("InstanceNumber") or 1) for earlier in predecessors), default=0),
        manufacturer_model_name=SOFTWARE,
        software_versions=document.version,
        specific_character_set="ISO_IR 192",  # UTF-8, whatever the images use: the report may be in another script.
    )
    report.update(
        _unvalidated(
            **{key: first[key] for key in (*REQUIRED, *OPTIONAL) if first[key]},
            **dict.fromkeys(("ContentDate", "InstanceCreationDate"), f"{created:%Y%m%d}"),
            **dict.fromkeys(("ContentTime", "InstanceCreationTime"), f"{created:%H%M%S}"),
            SeriesDescription=_description(document),
        )
    )
    if predecessors:
        report.PredecessorDocumentsSequence = list(map(_predecessor, predecessors))
    report.ContributingEquipmentSequence[-1].ContributionDateTime = DT(created)
    for cited in report.ContentSequence[-1].ContentSequence:
        del cited.ConceptNameCodeSequence  # highdicom needs a name for each item, which DICOM spares an image.
    return report


def structured_report(document: Document, repeatable: bool = False, predecessors: Sequence[Dataset] = ()) -> bytes:
    """Encode a draft as an unverified, preliminary Enhanced SR that replaces the SRs `predecessors`.

    If `repeatable`, equal content with equal predecessors gets equal UIDs.
    """
    images = study_images(document.payload.images)
    file = BytesIO()
    try:
        _report(document, images, repeatable, predecessors).save_as(file, enforce_file_format=True)
    except (ValueError, TypeError) as error:
        raise MrgError(f"{images[0].name} has a header value that DICOM cannot hold. Choose another format.") from error
    return file.getvalue()
