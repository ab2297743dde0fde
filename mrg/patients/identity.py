"""Whose image a DICOM file is, and of which study, and whether two files agree on that."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from mrg.core.io.dicom_attributes import UNDECODED, attribute_text, read_dataset
from mrg.core.io.images import unreadable

if TYPE_CHECKING:
    from pydicom import Dataset

IDENTITY_KEYWORDS = (
    "PatientID",
    "IssuerOfPatientID",
    "PatientName",
    "PatientBirthDate",
    "StudyInstanceUID",
    "StudyDate",
    "AccessionNumber",
    "PatientSex",
)
_QUALIFIERS = "IssuerOfPatientIDQualifiersSequence"
# What anonymisers and emergency admissions write for everybody. Two files that share it may be anybody's.
_PLACEHOLDER = re.compile(
    r"[0x\W_]*|(?:(?:anon|anonymous|anonymi[sz]ed|de-?identified|removed|unknown|unk|none|null|no[ _]?(?:id|name)"
    r"|patient)[ _-]?){1,3}|n/?a"
)
_LAST_UNKNOWN_BIRTH = "1901-01-01"
"""Systems that must have a birth date write this day or an earlier one, such as 1900-01-01, if they know none."""
_LATIN = re.compile(r"[a-z]")


def read_attributes(path: Path, keywords: Iterable[str]) -> dict[str, str] | None:
    """Return attributes as text without padding, and SpecificCharacterSet too. None if the file is not DICOM."""
    tags = [*keywords, "SpecificCharacterSet"]
    try:
        header = read_dataset(path, tags)
        return None if header is None else {key: attribute_text(header.get(key)) for key in tags}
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


def _same_words(first: list[str], second: list[str]) -> bool:
    """Compare two names, either of which may lack its last words."""
    return first[: len(second)] == second[: len(first)]


def _respelled(first: list[str], second: list[str]) -> bool:
    """Tell whether two names may be one, written in another order or spacing, or with initials."""
    mine, theirs = "".join(first), "".join(second)
    return (
        re.sub("(?<=[aou])e", "", mine) == re.sub("(?<=[aou])e", "", theirs)  # Mueller is Müller.
        or (min(len(first), len(second)) > 1 and (set(first) <= set(second) or set(second) <= set(first)))
        or (first[0] == second[0] and all(a in (b, b[0]) or b == a[0] for a, b in zip(first, second, strict=False)))
    )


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
    sex: str = ""
    """`F` or `M`. DICOM's `O` is also written for a sex that is not known."""
    issuer_uid: str = ""
    """The issuer's UniversalEntityID."""

    @classmethod
    def of(cls, attributes: Mapping[str, str]) -> "Identity":
        """Make an identity of attributes by keyword."""
        patient_id, issuer, name, born, study_uid, day, accession, sex = (
            attributes.get(key, "") for key in IDENTITY_KEYWORDS
        )
        decoded = attributes.get("SpecificCharacterSet") != ""
        sex = {"F": "F", "FEMALE": "F", "M": "M", "MALE": "M"}.get(sex.upper(), "")
        born = _day(born) if _day(born) > _LAST_UNKNOWN_BIRTH else ""
        return cls(patient_id, issuer, name, born, study_uid, _day(day), accession, decoded, sex)

    @property
    def has_id(self) -> bool:
        """Whether the patient id is more than a blank or a placeholder."""
        return not is_placeholder(self.patient_id)

    def completed_by(self, other: "Identity") -> "Identity":
        """Take from `other` the issuer, the birth date and the sex, where this identity leaves them blank."""
        blanks = [key for key in ("issuer", "issuer_uid", "birth_date", "sex") if not getattr(self, key)]
        return replace(self, **{key: getattr(other, key) for key in blanks})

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

    def _spellings(self, part: slice = slice(None)) -> list[list[str]]:
        """Return the words of the name, or of a `part` of its components, in each script, without case or accents."""
        text = self.name
        if self.decoded:
            text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        groups = ("^".join(group.split("^")[part]) for group in text.casefold().split("="))
        spellings = [re.findall(r"[^\s^,.'-]+", group) for group in groups]
        return [words for words in spellings if not _PLACEHOLDER.fullmatch("".join(words))]

    def _same_name(self, other: "Identity") -> bool | None:
        """Compare the names. None if one is unknown. Under one real id, a name may be spelled otherwise."""
        pairs = list(product(self._spellings(), other._spellings()))
        if any(_same_words(*pair) for pair in pairs):
            return True
        if self.has_id and other.has_id:
            # Two spellings in one script say more than a pair that cannot be compared.
            comparable = [pair for pair in pairs if len({bool(_LATIN.search("".join(words))) for words in pair}) == 1]
            if any(_respelled(*pair) for pair in comparable):
                return True
            pairs = comparable
        return False if pairs else None

    def patient_difference(self, other: "Identity", *, one_visit: bool) -> str | None:
        """Return the attribute which shows that `other` is another patient's, if there is one.

        A blank contradicts nothing. Between visits, a patient with an id may have taken another name, if the sex is
        the same and the birth date or the given name confirms it. Another sex needs both the name and the birth date.
        """
        mine, theirs, same_name = _folded(self.patient_id), _folded(other.patient_id), self._same_name(other)
        same_birth = bool(self.birth_date) and self.birth_date == other.birth_date
        # Some systems pad an id with zeros. Others do not, so the name and the birth date must confirm it.
        if _differ(mine, theirs) and not (same_name and same_birth and mine.lstrip("0") == theirs.lstrip("0")):
            return "PatientID"
        issuers = [_folded(person.issuer) for person in (self, other) if not is_placeholder(person.issuer)]
        if len(set(issuers)) > 1 or _differ(self.issuer_uid, other.issuer_uid):
            return "IssuerOfPatientID"
        if _differ(self.birth_date, other.birth_date):
            return "PatientBirthDate"
        other_sex = _differ(self.sex, other.sex)
        if same_name is False:
            given_names = product(self._spellings(slice(1, 2)), other._spellings(slice(1, 2)))
            confirmed = same_birth or any(_same_words(*pair) for pair in given_names)
            if one_visit or other_sex or not (self.has_id and other.has_id and confirmed):
                return "PatientName"
        return "PatientSex" if other_sex and not (same_name and same_birth) else None

    def study_difference(self, other: "Identity") -> str | None:
        """Return the attribute which shows that `other` is of another study, if there is one."""
        if self.study_uid and other.study_uid:
            return "StudyInstanceUID" if self.study_uid != other.study_uid else None
        if _differ(_folded(self.accession), _folded(other.accession)):
            return "AccessionNumber"
        return "StudyDate" if _differ(self.study_date, other.study_date) else None


def read_identity(path: Path) -> Identity:
    """Read a file's identity. That of any format but DICOM is empty."""
    try:
        header = read_dataset(path, (*IDENTITY_KEYWORDS, "SpecificCharacterSet", _QUALIFIERS))
        return Identity() if header is None else identity_of(header)
    except Exception as error:  # pydicom raises nearly anything on a damaged file.
        raise unreadable(path, error) from error


def identity_of(header: "Dataset") -> Identity:
    """Read the identity of a DICOM file that is in memory."""
    texts = {key: attribute_text(header.get(key)) for key in (*IDENTITY_KEYWORDS, "SpecificCharacterSet")}
    issuers = (attribute_text(qualifier.get("UniversalEntityID")) for qualifier in header.get(_QUALIFIERS) or ())
    return replace(Identity.of(texts), issuer_uid=next(issuers, ""))


def is_placeholder(patient_id: str) -> bool:
    """Tell whether an id is blank, or one that many patients share."""
    return _PLACEHOLDER.fullmatch(_folded(patient_id)) is not None


def principal(identities: Iterable[Identity]) -> Identity:
    """Choose the identity under which a study is shown and filed: the first with a patient id, else with anything.

    What it leaves blank of the patient, such as the issuer, is taken from the other files of that patient and study.
    """
    distinct = list(dict.fromkeys(identities))
    chosen = min(
        distinct,
        key=lambda identity: (not identity.patient_id, not identity.name, identity == Identity()),
        default=Identity(),
    )
    for other in distinct:
        if not (chosen.patient_difference(other, one_visit=True) or chosen.study_difference(other)):
            chosen = chosen.completed_by(other)
    return chosen
