"""Reading an image's view and date from its DICOM header. Other image formats give neither."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from mrg.core.contracts.study import Study
from mrg.core.data.identity import attribute_text
from mrg.core.data.views import view_name, views_of
from mrg.core.errors import MrgError
from mrg.core.io.images import is_dicom, unreadable

_TAGS = ["ViewPosition", "ViewCodeSequence", "StudyDate"]
_IDENTIFYING = (
    *("PatientName", "OtherPatientNames", "PatientID", "OtherPatientIDs", "AccessionNumber", "ReferringPhysicianName"),
    *("RequestingPhysician", "PerformingPhysicianName", "NameOfPhysiciansReadingStudy", "OperatorsName"),
)
# Files with these names are not opened, which spares a large data set a pass over the disk.
_PICTURES = (".png", ".jpg", ".jpeg")


def may_be_dicom(path: Path) -> bool:
    """Tell by its name alone whether a file of a data set is worth opening for a header."""
    return not path.name.lower().endswith(_PICTURES)


def _read_header(path: Path) -> tuple[str, str]:
    """Return the view and the study date as written, or two blanks if the file is not DICOM."""
    try:
        with path.open("rb") as file:
            if not is_dicom(file.read(132)):
                return "", ""
        import pydicom  # It is slow to import.

        header = pydicom.dcmread(path, force=True, stop_before_pixels=True, defer_size="1 MB", specific_tags=[*_TAGS])
        coded = [code.get("CodeMeaning") for code in header.get("ViewCodeSequence") or ()]
        return str(next(filter(None, [header.get("ViewPosition"), *coded]), "")), str(header.get("StudyDate"))
    except Exception as error:  # pydicom raises nearly anything on a damaged file.
        raise unreadable(path, error) from error


def header_date(path: Path) -> date | None:
    """Return a DICOM file's StudyDate, or None if it has no valid one."""
    try:
        return date.fromisoformat(_read_header(path)[1])
    except ValueError:
        return None


def header_views(files: Sequence[Path], named: Sequence[str] = ()) -> tuple[str, ...]:
    """Return each file's view: the one in `named`, or else its header's. Empty if none is known."""
    pairs = zip(files, named or [""] * len(files), strict=True)
    views = tuple(view_name(name) or view_name(_read_header(path)[0]) for path, name in pairs)
    return views if any(views) else ()


def with_header_views(study: Study) -> Study:
    """Fill the views that the data leaves blank. A file that cannot be read is left for the check to name."""
    if study.views and all(study.views):
        return study
    views = list(views_of(study))
    for index, path in enumerate(study.images):
        if not views[index] and may_be_dicom(path):
            with suppress(MrgError):
                views[index] = view_name(_read_header(path)[0])
    return replace(study, views=tuple(views)) if any(views) and tuple(views) != study.views else study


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
