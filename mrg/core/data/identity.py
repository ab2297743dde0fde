"""Whose image a DICOM file is, and of which study, and whether two files agree on that."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, MutableSequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from mrg.core.io.images import is_dicom, unreadable

if TYPE_CHECKING:
    from pydicom import Dataset

UNDECODED = "\ufffd"
_KEYWORDS = (
    "PatientID",
    "IssuerOfPatientID",
    "PatientName",
    "PatientBirthDate",
    "StudyInstanceUID",
    "StudyDate",
    "AccessionNumber",
)
# What anonymisers and emergency admissions write for everybody. Two files that share it may be anybody's.
_PLACEHOLDER = re.compile(r"0*|anon|anonymous|anonymi[sz]ed|unknown|none|n/?a")


def attribute_text(value: object) -> str:
    """Return the value of a DICOM attribute as text without padding. Several values are joined by a backslash."""
    if isinstance(value, MutableSequence):
        value = "\\".join(map(str, value))
    # pydicom leaves in the escape sequence of ISO 2022 IR 58. Any other that is left was not understood.
    return str(value or "").replace("\x1b$)A", "").replace("\x1b", UNDECODED).strip(" \0")


def read_attributes(path: Path, keywords: Iterable[str]) -> dict[str, str] | None:
    """Return attributes as text without padding, and SpecificCharacterSet too. None if the file is not DICOM."""
    try:
        with path.open("rb") as file:
            if not is_dicom(file.read(132)):
                return None
        import pydicom  # It is slow to import.

        tags = [*keywords, "SpecificCharacterSet"]
        header = pydicom.dcmread(path, force=True, stop_before_pixels=True, defer_size="1 MB", specific_tags=[*tags])
        return {key: attribute_text(header.get(key)) for key in tags}
    except Exception as error:  # pydicom raises nearly anything on a damaged file.
        raise unreadable(path, error) from error


def ascii_only(text: str) -> str:
    """Mark what is not ASCII as undecoded: without a character set, pydicom's Latin-1 would garble a Chinese name."""
    return "".join(letter if letter.isascii() else UNDECODED for letter in text)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _differ(first: object, second: object) -> bool:
    return bool(first and second and first != second)


def _day(text: str) -> str:
    """Return a DICOM date as YYYY-MM-DD, or "" if it is no date. Old files write YYYY.MM.DD."""
    try:
        return date.fromisoformat(text.replace(".", "")).isoformat()
    except ValueError:
        return ""


@dataclass(frozen=True, slots=True)
class Identity:
    """What a header says of its patient and study. What it does not say is ""."""

    patient_id: str = ""
    issuer: str = ""
    name: str = ""
    birth_date: str = ""
    study_uid: str = ""
    study_date: str = ""
    accession: str = ""
    decoded: bool = True
    """False if the file declares no character set, so that only its ASCII letters are known."""

    @classmethod
    def of(cls, attributes: Mapping[str, str]) -> "Identity":
        patient_id, issuer, name, born, study_uid, day, accession = (attributes.get(key, "") for key in _KEYWORDS)
        decoded = attributes.get("SpecificCharacterSet") != ""
        return cls(patient_id, issuer, name, _day(born), study_uid, _day(day), accession, decoded)

    @property
    def has_id(self) -> bool:
        """Whether the patient id is more than a blank or a placeholder."""
        return not _PLACEHOLDER.fullmatch(_folded(self.patient_id))

    def as_json(self) -> dict[str, str | None]:
        """Return what a page or an export shows, each on one line, and None for what is unknown."""
        spellings = (" ".join(group.replace("^", " ").split()) for group in self.name.split("="))
        fields = {
            "patient_name": " / ".join(filter(None, spellings)),
            "patient_id": self.patient_id,
            "issuer": self.issuer,
            "birth_date": self.birth_date,
            "study_date": self.study_date,
            "accession": self.accession,
        }
        legible = {key: text if self.decoded else ascii_only(text) for key, text in fields.items()}
        return {key: "".join(c if c.isprintable() else " " for c in text) or None for key, text in legible.items()}

    def _spellings(self) -> list[list[str]]:
        """Return the words of the name in each of its scripts, without case or accents."""
        text = self.name
        if self.decoded:
            text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        groups = [re.findall(r"[^\s^,.'-]+", group) for group in text.casefold().split("=")]
        return [words for words in groups if not _PLACEHOLDER.fullmatch("".join(words))]

    def _same_name(self, other: "Identity") -> bool | None:
        """Compare the names, either of which may lack its last words. None if one is unknown."""
        pairs = [(mine, theirs) for mine in self._spellings() for theirs in other._spellings()]
        return any(mine[: len(theirs)] == theirs[: len(mine)] for mine, theirs in pairs) if pairs else None

    def patient_difference(self, other: "Identity", *, one_visit: bool) -> str | None:
        """Return the attribute which shows that `other` is another patient's, if there is one.

        Between visits, a patient with an id may have taken another name.
        """
        mine, theirs, same_name = _folded(self.patient_id), _folded(other.patient_id), self._same_name(other)
        if _differ(mine, theirs):
            # Some systems pad an id with zeros. Others do not, so the name and the birth date must confirm it.
            confirmed = same_name and self.birth_date and self.birth_date == other.birth_date
            if not (confirmed and mine.lstrip("0") == theirs.lstrip("0")):
                return "PatientID"
        if _differ(_folded(self.issuer), _folded(other.issuer)):
            return "IssuerOfPatientID"
        if _differ(self.birth_date, other.birth_date):
            return "PatientBirthDate"
        identified = self.has_id and other.has_id
        return "PatientName" if same_name is False and (one_visit or not identified) else None

    def study_difference(self, other: "Identity") -> str | None:
        """Return the attribute which shows that `other` is of another study, if there is one."""
        if self.study_uid and other.study_uid:
            return "StudyInstanceUID" if self.study_uid != other.study_uid else None
        if _differ(_folded(self.accession), _folded(other.accession)):
            return "AccessionNumber"
        return "StudyDate" if _differ(self.study_date, other.study_date) else None


def read_identity(path: Path) -> Identity:
    """Read a file's identity. That of any format but DICOM is empty."""
    return Identity.of(read_attributes(path, _KEYWORDS) or {})


def identity_of(header: "Dataset") -> Identity:
    """Read the identity of a DICOM file that is in memory."""
    return Identity.of({key: attribute_text(header.get(key)) for key in (*_KEYWORDS, "SpecificCharacterSet")})


def is_placeholder(patient_id: str) -> bool:
    """Tell whether an id is blank, or one that many patients share."""
    return _PLACEHOLDER.fullmatch(_folded(patient_id)) is not None


def principal(identities: Iterable[Identity]) -> Identity:
    """Choose the identity under which a study is shown and filed: the first with a patient id, else with anything."""
    return min(
        identities, key=lambda each: (not each.patient_id, not each.name, each == Identity()), default=Identity()
    )
