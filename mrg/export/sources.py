"""Reading the patient and study attributes of the source images from their DICOM headers."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field

from mrg.core.errors import MrgError
from mrg.core.io.dicom_attributes import UNDECODED
from mrg.core.io.images import image_digest
from mrg.patients.identity import Identity, ascii_only, principal, read_attributes
from mrg.patients.mismatch import Headers, among, refuse_or_mark, within_study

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
_OF_PATIENT = ("IssuerOfPatientID", "PatientBirthDate", "PatientSex")
UIDS = ("StudyInstanceUID", "SeriesInstanceUID", "SOPClassUID", "SOPInstanceUID")


class Source(BaseModel):
    """An image file, without its pixels."""

    name: str
    dicom: dict[str, str] | None = Field(default=None, description="Attributes by keyword, or null for another format.")
    digest: str = Field(default="", description="The start of the file's SHA-256, if it has no StudyInstanceUID.")

    def __getitem__(self, keyword: str) -> str:
        return (self.dicom or {}).get(keyword, "")

    @property
    def identity(self) -> Identity:
        return Identity.of(self.dicom or {})


def read_source(path: Path) -> Source:
    """Read the attributes of an image file that exports copy or cite."""
    dicom = read_attributes(path, (*REQUIRED, *OPTIONAL, *UIDS))
    if dicom is not None and not dicom.pop("SpecificCharacterSet"):
        dicom = {key: ascii_only(text) for key, text in dicom.items()}
    return Source(name=path.name, dicom=dicom, digest="" if dicom and dicom[UIDS[0]] else image_digest(path)[:16])


def _headers(sources: Sequence[Source]) -> Headers:
    return [(source.name, source.identity) for source in sources]


def refuse_mismatch(images: Sequence[Source], priors: Sequence[Source]) -> None:
    """Raise an error if the headers show that the files do not belong together."""
    refuse_or_mark(among(_headers(images), [_headers([prior]) for prior in priors]), allow=False)


def filed_with(images: Sequence[Source]) -> list[Source]:
    """Return the DICOM images whose patient and study a FHIR report or an SR states, the principal one first.

    After an allowed mismatch, those of another patient or study are not among them.
    """
    dicom = [image for image in images if image.dicom is not None]
    identity = principal(image.identity for image in dicom)
    agreeing = [image for image in dicom if not any(within_study([("", identity), ("", image.identity)]))]
    for source in agreeing:
        if garbled := [key for key in (*REQUIRED, *OPTIONAL) if UNDECODED in source[key]]:
            raise MrgError(
                f"{source.name}: {garbled[0]} is not in the character set that the file declares, so it cannot be "
                "copied. Correct the file's SpecificCharacterSet, or export text or JSON."
            )
    agreeing.sort(key=lambda image: (not image["PatientID"], not image["PatientName"]))
    if agreeing:
        # The first speaks for all, so it gets what only the others say of the patient.
        known = {key: text for image in reversed(agreeing) for key in _OF_PATIENT if (text := image[key])}
        agreeing[0] = agreeing[0].model_copy(update={"dicom": (agreeing[0].dicom or {}) | known})
    return agreeing
