"""Reading the patient and study attributes of the source images from their DICOM headers."""

from collections.abc import Sequence
from pathlib import Path

import pydicom
from pydantic import BaseModel, Field
from pydicom.multival import MultiValue

from mrg.core.errors import MrgError
from mrg.core.io.images import is_dicom, unreadable

REQUIRED = (
    "PatientName",
    "PatientID",
    "PatientBirthDate",
    "PatientSex",
    "StudyInstanceUID",
    "StudyDate",
    "StudyTime",
    "ReferringPhysicianName",
    "StudyID",
    "AccessionNumber",
)
"""The Patient and General Study modules want these in every instance, even if empty (PS3.3 C.7.1.1, C.7.2.1)."""
OPTIONAL = ("IssuerOfPatientID", "PatientAge", "StudyDescription", "TimezoneOffsetFromUTC")
UIDS = ("StudyInstanceUID", "SeriesInstanceUID", "SOPClassUID", "SOPInstanceUID")
_UNDECODED = "\ufffd"


class Source(BaseModel):
    """An image file, without its pixels."""

    name: str
    dicom: dict[str, str] | None = Field(default=None, description="Attributes by keyword, or null for another format.")

    def __getitem__(self, keyword: str) -> str:
        return (self.dicom or {}).get(keyword, "")


def read_source(path: Path) -> Source:
    try:
        with path.open("rb") as file:
            if not is_dicom(file.read(132)):
                return Source(name=path.name)
        header = pydicom.dcmread(path, force=True, stop_before_pixels=True, defer_size="1 MB")
        return Source(name=path.name, dicom={key: _text(header, key) for key in (*REQUIRED, *OPTIONAL, *UIDS)})
    except Exception as error:  # pydicom raises nearly anything on a damaged file.
        raise unreadable(path, error) from error


def _text(header: pydicom.Dataset, keyword: str) -> str:
    value = header.get(keyword) or ""
    text = ("\\".join(map(str, value)) if isinstance(value, MultiValue) else str(value)).strip(" \0")
    if header.get("SpecificCharacterSet"):
        return text
    # Without a character set only ASCII is defined, and pydicom's guess of Latin-1 would garble a Chinese name.
    return "".join(letter if letter.isascii() else _UNDECODED for letter in text)


def check_one_patient(images: Sequence[Source], priors: Sequence[Source]) -> list[Source]:
    """Check that the images and priors name one patient, and return the DICOM files among `images`."""
    current = [source for source in images if source.dicom is not None]
    for source in current:
        if garbled := [key for key in (*REQUIRED, *OPTIONAL) if _UNDECODED in source[key]]:
            raise MrgError(
                f"{source.name}: {garbled[0]} is not in the character set that the file declares, so it cannot be "
                "copied. Correct the file's SpecificCharacterSet, or export text or JSON."
            )
    refuse_mixed(current, "patients", "PatientID", "PatientName", "PatientBirthDate")
    # A name may change between visits.
    refuse_mixed([*current[:1], *(prior for prior in priors if prior["PatientID"])], "patients", "PatientID")
    return current


def refuse_mixed(sources: Sequence[Source], things: str, *keywords: str) -> None:
    """Raise an error if the sources differ in any of the attributes `keywords`."""
    for source in sources[1:]:
        for key in keywords:
            if source[key].rstrip("^=") != sources[0][key].rstrip("^="):  # A name may omit its empty components.
                raise MrgError(
                    f"{sources[0].name} and {source.name} are of different {things}: their {key} differs. "
                    "Draft one study of one patient at a time."
                )
