"""Reading what a file's DICOM header says of its content, its date and its people. Other formats say nothing."""

from contextlib import suppress
from datetime import date
from pathlib import Path

from mrg.core.contracts.study import Study
from mrg.core.data.description import Description, describe_file
from mrg.core.data.identity import attribute_text, read_attributes
from mrg.core.io.images import is_dicom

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
    with suppress(Exception), path.open("rb") as file:  # pydicom raises nearly anything on a damaged file.
        if is_dicom(file.read(132)):
            import pydicom  # It is slow to import.

            return describe_file(pydicom.dcmread(path, force=True, stop_before_pixels=True, defer_size="1 MB"))
    return None


def header_date(path: Path) -> date | None:
    """Return a DICOM file's StudyDate, or None if it has no valid one."""
    try:
        return date.fromisoformat((read_attributes(path, ["StudyDate"]) or {}).get("StudyDate", ""))
    except ValueError:
        return None


def header_identifiers(study: Study) -> list[str]:
    """Return the names and numbers in the header of a study's first file, if that is DICOM and can be read."""
    if not study.images or study.images[0].name.lower().endswith(_PICTURES):
        return []
    path = study.images[0]
    if path.is_dir():  # A series.
        path = max(filter(Path.is_file, path.iterdir()), default=path)
    with suppress(Exception), path.open("rb") as file:  # The data check names a damaged file.
        if is_dicom(file.read(132)):
            import pydicom

            file.seek(0)
            header = pydicom.dcmread(file, force=True, stop_before_pixels=True, specific_tags=[*_IDENTIFYING])
            return [attribute_text(value) for keyword in _IDENTIFYING if (value := header.get(keyword))]
    return []
