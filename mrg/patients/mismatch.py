"""Finding files that do not belong together: those of two patients or two studies, and a study as its own prior."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from PIL import Image

from mrg.core.errors import MrgError
from mrg.patients.identity import Identity

MISMATCH = "mismatch"
"""The kind of the warning on a draft that was made of such files all the same."""
_REMEDY = "Check the files. To draft from them with a mark, use --allow-mismatch, or allow_mismatch in the API."

PLAIN_WORDS = {
    "PatientID": "patient ID",
    "IssuerOfPatientID": "patient ID's issuer",
    "PatientBirthDate": "date of birth",
    "PatientName": "name",
    "PatientSex": "sex",
    "StudyInstanceUID": "study UID",
    "AccessionNumber": "accession number",
    "StudyDate": "study date",
}
"""A radiologist's words for DICOM's keywords."""
_OTHER_PATIENTS = "are of different patients: their {} differs"
_OWN_PRIOR = "so the study is given as its own prior"
_WITH_PRIOR = "The study and a prior"

_THUMBNAIL = (64, 64)
_SAME_PICTURE = 0.9997
"""Thumbnails of a picture and its JPEG or halved copy correlate above this, and those of two exposures below."""

Headers = Sequence[tuple[str, Identity]]
"""The name and the identity of each file of one study."""


class MismatchError(MrgError):
    """A refusal that `allow_mismatch` would lift. `on_page` is its cause in a radiologist's words, with no remedy."""


class Mismatch(NamedTuple):
    """Two files that do not belong together, and why."""

    files: tuple[str, str]
    roles: str
    """What the two files are to the draft."""
    fault: str
    """What is said of the two, with `{}` for any `keyword`."""
    keyword: str = ""
    """The DICOM attribute that shows it."""

    def __str__(self) -> str:
        return f"{self.files[0]} and {self.files[1]} {self.fault.format(self.keyword)}."

    @property
    def on_page(self) -> str:
        """The same sentence with a radiologist's words for the attribute."""
        return str(self._replace(keyword=PLAIN_WORDS.get(self.keyword, "")))


def _distinct(headers: Headers) -> Headers:
    """Keep the first file of each identity, as a series has hundreds that are alike."""
    names = {identity: name for name, identity in reversed(headers)}
    return [(names[identity], identity) for identity in dict.fromkeys(identity for _, identity in headers)]


def within_study(headers: Headers, roles: str = "Two images of the study") -> Iterator[Mismatch]:
    """Yield the pairs of one study's files that are of different patients or studies."""
    for (first, mine), (second, theirs) in combinations(_distinct(headers), 2):
        if key := mine.patient_difference(theirs, one_visit=True):
            yield Mismatch((first, second), roles, _OTHER_PATIENTS, key)
        elif key := mine.study_difference(theirs):
            yield Mismatch((first, second), roles, "are of different studies: their {} differs", key)


def against_prior(headers: Headers, prior: Headers) -> Iterator[Mismatch]:
    """Yield the pairs of a study's file and a prior's that are of different patients, or of one study."""
    for (first, mine), (second, theirs) in product(_distinct(headers), _distinct(prior)):
        if key := mine.patient_difference(theirs, one_visit=False):
            yield Mismatch((first, second), _WITH_PRIOR, _OTHER_PATIENTS, key)
        elif mine.study_uid and mine.study_uid == theirs.study_uid:
            yield Mismatch((first, second), _WITH_PRIOR, "have the same {}, " + _OWN_PRIOR, "StudyInstanceUID")


def among(headers: Headers, priors: Sequence[Headers]) -> Iterator[Mismatch]:
    """Yield every mismatch that the headers of a study and its priors show."""
    yield from within_study(headers)
    for prior in priors:
        yield from against_prior(headers, prior)
        yield from within_study(prior, "Two images of a prior")
    # A study that names nobody, such as a PNG, agrees with the priors of any two patients.
    for one, other in combinations(map(_distinct, priors), 2):
        for (first, mine), (second, theirs) in product(one, other):
            if key := mine.patient_difference(theirs, one_visit=False):
                yield Mismatch((first, second), "Two priors", _OTHER_PATIENTS, key)


def same_picture(first: str, second: str) -> Mismatch:
    """Describe a study's file and a prior's that hold one picture."""
    return Mismatch((first, second), _WITH_PRIOR, f"show the same picture, {_OWN_PRIOR}")


def thumbnail(image: Image.Image) -> np.ndarray:
    """Reduce a picture to a unit vector with mean 0, so that the product of two is their correlation."""
    values = np.asarray(image.convert("F").resize(_THUMBNAIL, Image.Resampling.LANCZOS), dtype=float).ravel()
    values -= values.mean()
    return values / (np.linalg.norm(values) or 1)


def repeated_pictures(
    thumbnails: Iterable[tuple[str, np.ndarray]], priors: Iterable[tuple[str, np.ndarray]]
) -> Iterator[Mismatch]:
    """Yield the pairs of a study's picture and a prior's that are one, though compressed or scaled."""
    for (first, mine), (second, theirs) in product(thumbnails, priors):
        if mine @ theirs > _SAME_PICTURE:
            yield same_picture(first, second)


def refuse_or_mark(mismatches: Iterable[Mismatch], allow: bool) -> dict[str, str]:
    """Raise the first mismatch, or if they are allowed return the draft's warning by its kind.

    The warning names no file, as a file's name may be the other patient's.
    """
    sentences: dict[str, None] = {}
    for mismatch in mismatches:
        if not allow:
            raise MismatchError(f"{mismatch} {_REMEDY}", mismatch.on_page)
        sentences[f"{mismatch.roles} {mismatch.fault.format(mismatch.keyword)}."] = None
    return {MISMATCH: " ".join([*sentences, "A user allowed this."])} if sentences else {}
