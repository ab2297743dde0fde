"""The content of an export, whatever its format. It has no field for a similar case's report or id."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field, NonNegativeInt

from mrg.core import limits
from mrg.core.contracts.reranker import FindingBox
from mrg.core.contracts.splitter import SECTIONS
from mrg.core.data.report_text import joined
from mrg.core.errors import MrgError
from mrg.core.prediction.draft import blank_warning
from mrg.core.segmenter import split_sentences
from mrg.core.text import collapse_spaces
from mrg.export.sources import Source, refuse_mismatch
from mrg.patients.identity import Identity, principal
from mrg.patients.mismatch import MISMATCH

SOFTWARE = "mrg-toolkit"
MARK = "MACHINE DRAFT"
EDITED, WRITTEN = "EDITED", "WRITTEN BY A USER"
ORIGINAL = "SUPERSEDED, the machine's text before it was edited"
_NOT_TEXT = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_TITLES = {
    MISMATCH: "MISMATCHED INPUT",
    "unfamiliar": "UNFAMILIAR IMAGE",
    "borrowed": "BORROWED WORDING",
    "unread": "UNREAD INPUT",
    "unlikely": "UNLIKELY FINDING",
    "unknowable": "FINDING AT CHANCE",
}
"""The marks of warnings by kind. Any other kind is its own mark, in capitals."""
_ABOUT_FINDINGS = ("contradiction", "unlikely", "unknowable", "no-prior")
_LABELS = {
    "patient_name": "Patient",
    "patient_id": "Patient ID",
    "issuer": "Issuer of the ID",
    "birth_date": "Birth date",
    "study_date": "Study date",
    "accession": "Accession",
}
_NAME_PART = 40


Section = Literal["findings", "impression"]
Pixel = Annotated[float, Field(ge=0, le=2**16)]
Edited = str | Mapping[Section, str] | None
"""A user's text: whole, or by section. None if they have not changed the draft."""


class ExportedBox(BaseModel):
    """A finding's box. It is exported only while the report has the sentence that states the finding."""

    finding: str
    sentence: str
    box: FindingBox
    source: NonNegativeInt = Field(description="Its image's index in `images`.")
    pixels: tuple[Pixel, Pixel, Pixel, Pixel] | None = Field(description="Its edges in a DICOM file's stored pixels.")


class ExportPayload(BaseModel):
    """A draft with the facts that its exports need, so that a server need keep none of them."""

    study_id: str
    draft: str = Field(description="The text as the model wrote it.")
    sections: dict[Section, str] = Field(default_factory=dict, description="The draft's findings and impression.")
    indication: str
    truncated: bool
    synthetic: bool
    copied: bool = Field(description="Whether the draft is another patient's report, word for word.")
    unfamiliar: bool = Field(default=False, description="Whether `warnings` has this kind.")
    borrowed: bool = Field(default=False, description="Whether `warnings` has this kind.")
    confidence: float | None = Field(default=None, ge=0, le=1, description="The draft's, if the run gives one.")
    withheld: bool = Field(default=False, description="If true, only a text that a user wrote is exported.")
    warnings: dict[str, str] = Field(default_factory=dict, description="All the draft's warnings, by kind.")
    inputs: str = Field(
        default="", description="A digest of the views, text columns and priors' reports that the draft was made from."
    )
    images: list[Source] = Field(min_length=1)
    priors: list[Source] = Field(description="The patient's own earlier images.")
    boxes: list[ExportedBox] = Field(default_factory=list, max_length=1000)

    @property
    def identity(self) -> Identity:
        """The patient and the study under which the draft is filed."""
        return principal(image.identity for image in self.images)

    @property
    def file_stem(self) -> str:
        """A name that is safe on any file system, and ends in a hash that differs from study to study."""
        identity = self.identity
        known = [identity.patient_id, identity.study_date, identity.accession]
        parts = [re.sub(r"[^A-Za-z0-9]+", "-", part)[:_NAME_PART].strip("-") for part in known]
        if not any(parts):
            parts = [re.sub(r"[^A-Za-z0-9]+", "-", self.study_id)[:_NAME_PART].strip("-")]
        studies = sorted({image["StudyInstanceUID"] or image.digest or image.name for image in self.images})
        digest = hashlib.sha256(ascii([known, studies]).encode()).hexdigest()[:8]
        return "_".join(filter(None, ["draft", *parts, digest]))


@dataclass(frozen=True)
class Document:
    """The checked content that every format writes."""

    payload: ExportPayload
    study_id: str
    report: str
    sections: dict[str, str]
    """The report's findings and impression, or nothing if it is not divided."""
    original: str | None
    """The machine's text, if a user changed it and it is not another patient's report."""
    indication: str
    warnings: dict[str, str]
    boxes: list[ExportedBox]
    edited: bool
    created: datetime
    version: str

    @property
    def notices(self) -> list[str]:
        """The marks and warnings, and then the confidence, each as `TITLE: text`."""
        if (confidence := self.payload.confidence) is None or self.payload.withheld:
            return self.warning_lines
        meaning = f"the estimated chance that the machine's text{' before the edit' * self.edited} has every finding"
        return [*self.warning_lines, f"CONFIDENCE {confidence:.2f}: {meaning} right, of those that the model knows."]

    @property
    def warning_lines(self) -> list[str]:
        """The marks and warnings, each as `TITLE: text`."""
        warnings = [f"{_title(kind)}: {text}" for kind, text in self.warnings.items()]
        about = " The warnings are about the machine's text." if warnings else ""
        withheld = self.payload.withheld
        marks = {
            f"{EDITED}: a user changed the machine's text.{about}": self.edited and not withheld,
            f"{WRITTEN}: the machine's text was withheld.": withheld,
            "SYNTHETIC: the model or the study comes from drawn images and invented reports.": self.payload.synthetic,
            "CUT SHORT: the length limit ended the machine's text early.": self.payload.truncated,
        }
        # A mismatch comes early, as a list of series shows only the first few titles.
        urgent = int(MISMATCH in self.warnings)
        return [
            f"{MARK}: not verified by a radiologist. For research use.",
            *warnings[:urgent],
            *(mark for mark, applies in marks.items() if applies),
            *warnings[urgent:],
        ]

    @property
    def text(self) -> str:
        """The plain-text export: marks and warnings, the patient, the report, and any superseded draft."""
        fields = {_LABELS[key]: value for key, value in self.payload.identity.as_json().items()}
        fields |= {"Study": self.study_id, "Indication": self.indication}
        heading = [f"{label}: {value}" for label, value in fields.items() if value]
        original = ["", f"{ORIGINAL}:", self.original] if self.original else []
        return "\n".join([*self.notices, "", *heading, "", _headed(self.sections) or self.report, *original, ""])


def _headed(sections: Mapping[Any, str]) -> str:
    return "\n\n".join(f"{name.upper()}:\n{text}" for name in SECTIONS if (text := sections.get(name)))


def _checked(text: str, what: str) -> str:
    """Return text with plain line feeds. Refuse it if it is overlong, or FHIR or DICOM cannot hold a character."""
    text = "\n".join(text.strip().splitlines())
    if match := _NOT_TEXT.search(text):
        raise MrgError(f"The {what} holds U+{ord(match[0]):04X}, which is not text. Remove that character.")
    if len(text) > limits.REPORT_CHARACTERS:
        raise MrgError(f"The {what} has {len(text):,} characters; the limit is {limits.REPORT_CHARACTERS:,}.")
    return text


def _warnings(payload: ExportPayload) -> dict[str, str]:
    """Return the warnings, each on one line, a mismatch first."""
    warnings = payload.warnings | ({} if payload.withheld else blank_warning(payload.draft))
    if payload.copied:  # These would list the other patient's findings.
        warnings = {kind: text for kind, text in warnings.items() if kind not in _ABOUT_FINDINGS}
    # A warning may quote a file's name, and must not stop the export by an odd character in it.
    return {
        _checked(kind, "warning's kind"): _checked(collapse_spaces(_NOT_TEXT.sub(" ", warnings[kind])), "warning")
        for kind in sorted(warnings, key=lambda kind: kind != MISMATCH)
    }


def _title(kind: str) -> str:
    return _TITLES.get(kind) or re.sub(r"[^A-Z0-9]+", " ", kind.upper()).strip() or "WARNING"


def report_text(payload: ExportPayload, report: Edited) -> str:
    """Return the whole text that is exported: the user's, with any sections joined, or else the draft."""
    return payload.draft if report is None else report if isinstance(report, str) else joined(report)


def _sections(payload: ExportPayload, report: Edited, text: str) -> dict[str, str]:
    """Return the user's sections, or the draft's if they still make up `text`."""
    divided = report if isinstance(report, Mapping) else payload.sections
    sections = {name: _checked(divided.get(name, ""), name) for name in get_args(Section)}
    return sections if "".join(joined(sections).split()) == "".join(text.split()) else {}


def _boxes(payload: ExportPayload, text: str) -> list[ExportedBox]:
    """Return the boxes whose sentences stand in `text` as they were drafted. A user may have denied any other."""
    if any(each.source >= len(payload.images) for each in payload.boxes):
        raise MrgError("A box is on an image that the draft does not have. Send the handover as it was given.")
    standing = {collapse_spaces(sentence) for sentence in split_sentences(text)}
    kept = (each for each in payload.boxes if collapse_spaces(each.sentence) in standing and not payload.withheld)
    return [each.model_copy(update={"finding": _checked(each.finding, "box's finding")}) for each in kept]


def document(payload: ExportPayload, report: Edited = None) -> Document:
    """Check a draft, or the user's edited `report`, and gather the content of its exports."""
    text = _checked(report_text(payload, report), "report")
    if payload.withheld and collapse_spaces(text) in ("", collapse_spaces(payload.draft)):
        raise MrgError(
            "The draft is withheld for its low confidence, so nothing is exported or stored. Write the report on the "
            "review page of `mrg serve`, or lower --min-confidence.",
            "The draft is withheld for its low confidence. Write the report to export it.",
        )
    if not text:
        raise MrgError("The report is empty, so there is nothing to export.")
    if payload.copied and "".join(payload.draft.split()) in "".join(text.split()):
        raise MrgError(
            "This draft is another patient's report, which the run's decoder copied word for word, so it is not "
            "exported. Rewrite it on the review page of `mrg serve`, or use a run that writes its own drafts.",
            "This draft is another patient's report, word for word. Rewrite it to export it.",
        )
    if MISMATCH not in payload.warnings:
        refuse_mismatch(payload.images, payload.priors)
    sections = _sections(payload, report, text)
    if sections and payload.sections:
        edited = any(collapse_spaces(sections[name]) != collapse_spaces(was) for name, was in payload.sections.items())
    else:
        edited = collapse_spaces(text) != collapse_spaces(payload.draft)
    original = _NOT_TEXT.sub(" ", _headed(payload.sections) or payload.draft)
    return Document(
        payload,
        study_id=_checked(payload.study_id, "study's name"),
        report=text if edited or not sections else _checked(payload.draft, "report"),
        sections=sections,
        original=_checked(original, "draft") if edited and not (payload.copied or payload.withheld) else None,
        indication=_checked(payload.indication, "indication"),
        warnings=_warnings(payload),
        boxes=_boxes(payload, text),
        edited=edited,
        created=datetime.now().astimezone().replace(microsecond=0),
        version=version(SOFTWARE),
    )
