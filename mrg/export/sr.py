"""A DICOM Enhanced SR (PS3.3 A.35.2) in a new series of the images' study.

Basic Text SR would hold it too, but highdicom does not read that class.
It has the headings of TID 2000, but does not claim that template, which needs the report's language.
"""

import uuid
from collections.abc import Sequence
from datetime import datetime
from io import BytesIO
from typing import Any

from pydicom import DataElement, Dataset, FileMetaDataset, config
from pydicom.datadict import dictionary_VR
from pydicom.uid import EnhancedSRStorage, ExplicitVRLittleEndian, generate_uid

from mrg.core.errors import MrgError
from mrg.export.document import SOFTWARE, Document
from mrg.export.sources import OPTIONAL, REQUIRED, UIDS, Source, check_one_patient, refuse_mixed

Code = tuple[str, str, str]
_REPORT = ("18748-4", "LN", "Diagnostic Imaging Report")
_OBSERVER_TYPE, _DEVICE = ("121005", "DCM", "Observer Type"), ("121007", "DCM", "Device")
_DEVICE_UID, _DEVICE_NAME = ("121012", "DCM", "Device Observer UID"), ("121013", "DCM", "Device Observer Name")
_COMMENT = ("121106", "DCM", "Comment")
_HISTORY = ("11329-0", "LN", "History")
_FINDINGS, _FINDING = ("59776-5", "LN", "Findings"), ("121071", "DCM", "Finding")
_PROCEDURE = ("55111-9", "LN", "Current Procedure Descriptions")


def study_images(images: Sequence[Source], priors: Sequence[Source]) -> list[Source]:
    """Check that an SR can be filed with these images, and return each of them once."""
    for image in images:
        if image.dicom is None:
            raise MrgError(f"A DICOM SR joins its images' study, and {image.name} is not DICOM. Choose another format.")
        if missing := [key for key in UIDS if not image[key]]:
            raise MrgError(f"{image.name} has no {missing[0]}, so a DICOM SR cannot cite it. Choose another format.")
    refuse_mixed(check_one_patient(images, priors), "studies", "StudyInstanceUID")
    return list({image["SOPInstanceUID"]: image for image in images}.values())


def _set(**attributes: Any) -> Dataset:
    dataset = Dataset()
    for keyword, value in attributes.items():
        # An archive files the SR by the images' own values, so those are copied even where they break a rule.
        dataset.add(DataElement(keyword, dictionary_VR(keyword), value, validation_mode=config.IGNORE))
    return dataset


def _code(code: Code) -> list[Dataset]:
    return [_set(CodeValue=code[0], CodingSchemeDesignator=code[1], CodeMeaning=code[2])]


def _item(relation: str, kind: str, name: Code, **value: Any) -> Dataset:
    return _set(RelationshipType=relation, ValueType=kind, ConceptNameCodeSequence=_code(name), **value)


def _text(name: Code, text: str) -> Dataset:
    # Lines end in CR LF, and validators allow no tab.
    return _item("CONTAINS", "TEXT", name, TextValue=text.expandtabs().replace("\n", "\r\n"))


def _section(heading: Code, *items: Dataset) -> Dataset:
    return _item("CONTAINS", "CONTAINER", heading, ContinuityOfContent="SEPARATE", ContentSequence=list(items))


def _instance(image: Source) -> Dataset:
    return _set(ReferencedSOPClassUID=image["SOPClassUID"], ReferencedSOPInstanceUID=image["SOPInstanceUID"])


def _content(document: Document, images: Sequence[Source]) -> list[Dataset]:
    device = f"2.25.{uuid.uuid5(uuid.NAMESPACE_OID, SOFTWARE).int}"
    cited = (_set(RelationshipType="CONTAINS", ValueType="IMAGE", ReferencedSOPSequence=[_instance(i)]) for i in images)
    return [
        _item("HAS OBS CONTEXT", "CODE", _OBSERVER_TYPE, ConceptCodeSequence=_code(_DEVICE)),
        _item("HAS OBS CONTEXT", "UIDREF", _DEVICE_UID, UID=device),
        _item("HAS OBS CONTEXT", "TEXT", _DEVICE_NAME, TextValue=SOFTWARE),
        *(_text(_COMMENT, notice) for notice in document.notices),
        *([_section(_HISTORY, _text(_HISTORY, document.indication))] if document.indication else []),
        _section(_FINDINGS, _text(_FINDING, document.report)),
        _section(_PROCEDURE, *cited),
    ]


def _evidence(images: Sequence[Source]) -> Dataset:
    series: dict[str, list[Dataset]] = {}
    for image in images:
        series.setdefault(image["SeriesInstanceUID"], []).append(_instance(image))
    each = [_set(SeriesInstanceUID=uid, ReferencedSOPSequence=instances) for uid, instances in series.items()]
    return _set(StudyInstanceUID=images[0]["StudyInstanceUID"], ReferencedSeriesSequence=each)


def _in_zone(moment: datetime, image: Source) -> datetime:
    """Convert a time to the image's zone, whose offset is copied and governs every time in the file."""
    if not (offset := image["TimezoneOffsetFromUTC"]):
        return moment
    try:
        return moment.astimezone(datetime.strptime(offset, "%z").tzinfo)
    except ValueError as error:
        raise MrgError(f"{image.name}: TimezoneOffsetFromUTC is '{offset}', and must be like +0100.") from error


def structured_report(document: Document) -> bytes:
    images = study_images(document.handover.images, document.handover.priors)
    first, created = images[0], _in_zone(document.created, images[0])
    report = _set(
        **{key: first[key] for key in (*REQUIRED, *OPTIONAL) if first[key] or key in REQUIRED},
        SpecificCharacterSet="ISO_IR 192",  # UTF-8, whatever the images use: the report may be in another script.
        SOPClassUID=EnhancedSRStorage,
        SOPInstanceUID=generate_uid(None),
        Modality="SR",
        SeriesInstanceUID=generate_uid(None),
        SeriesNumber=999,
        SeriesDescription=", ".join(notice.partition(":")[0] for notice in document.notices),
        ReferencedPerformedProcedureStepSequence=[],
        Manufacturer="",
        ManufacturerModelName=SOFTWARE,
        SoftwareVersions=document.version,
        InstanceNumber=1,
        ContentDate=f"{created:%Y%m%d}",
        ContentTime=f"{created:%H%M%S}",
        PreliminaryFlag="PRELIMINARY",
        CompletionFlag="PARTIAL",
        VerificationFlag="UNVERIFIED",
        PerformedProcedureCodeSequence=[],
        CurrentRequestedProcedureEvidenceSequence=[_evidence(images)],
        ValueType="CONTAINER",
        ConceptNameCodeSequence=_code(_REPORT),
        ContinuityOfContent="SEPARATE",
        ContentSequence=_content(document, images),
    )
    report.file_meta = FileMetaDataset()
    report.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    file = BytesIO()
    try:
        report.save_as(file, enforce_file_format=True)
    except (ValueError, TypeError) as error:
        raise MrgError(f"{first.name} has a header value that DICOM cannot hold. Choose another format.") from error
    return file.getvalue()
