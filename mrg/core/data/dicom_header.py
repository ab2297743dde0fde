"""Reading what a file's DICOM header says of its content, its date and its people. Other formats say nothing."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from mrg.core.contracts.study import Study
from mrg.core.data.description import Description, describe_file
from mrg.core.io.dicom_attributes import attribute_text, read_dataset

_IDENTIFYING = (
    *("PatientName", "OtherPatientNames", "PatientID", "OtherPatientIDs", "AccessionNumber", "ReferringPhysicianName"),
    *("RequestingPhysician", "PerformingPhysicianName", "NameOfPhysiciansReadingStudy", "OperatorsName"),
)
# Files with these names are not opened, which spares a large data set a pass over the disk.
_PICTURES = (".png", ".jpg", ".jpeg")


def may_be_dicom(path: Path) -> bool:
    """Tell by its name alone whether a file of a data set is worth opening for a header."""
    return not path.name.lower().endswith(_PICTURES)


def read_description(path: Path) -> Description | None:
    """Describe a DICOM file. Returns None for another format, and for a file that cannot be read."""
    with suppress(Exception):  # The file's own reader names any fault.
        if (header := read_dataset(path)) is not None:
            return describe_file(header)
    return None


def header_date(path: Path) -> date | None:
    """Return a DICOM file's StudyDate, or None if it has no valid one."""
    with suppress(Exception):  # The file's own reader names any fault.
        if (header := read_dataset(path, ["StudyDate"])) is not None:
            return date.fromisoformat(attribute_text(header.get("StudyDate")))
    return None


def _first_header(study: Study, keywords: Sequence[str]) -> list[str]:
    """Return these attributes of a study's first file, or nothing unless that is DICOM and can be read."""
    if not study.images or not may_be_dicom(study.images[0]):
        return []
    path = study.images[0]
    if path.is_dir():  # A series.
        path = max(filter(Path.is_file, path.iterdir()), default=path)
    with suppress(Exception):  # The data check names a damaged file.
        if (header := read_dataset(path, keywords)) is not None:
            return [attribute_text(header.get(keyword)) for keyword in keywords]
    return []


def header_identifiers(study: Study) -> list[str]:
    """Return the names and numbers in the header of a study's first file."""
    return list(filter(None, _first_header(study, _IDENTIFYING)))


def header_patient(study: Study) -> tuple[str, ...]:
    """Return the PatientID and the birth date in the header of a study's first file, or nothing without an id."""
    texts = _first_header(study, ("PatientID", "PatientBirthDate"))
    return tuple(texts) if texts and texts[0] else ()
