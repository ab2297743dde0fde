"""The content of an export, whatever its format. It has no field for a similar case's report or id."""

import re
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version

from pydantic import BaseModel, Field

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.text import collapse_spaces
from mrg.export.sources import Source

SOFTWARE = "mrg-toolkit"
MARK = "MACHINE DRAFT"
_NOT_TEXT = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Handover(BaseModel):
    """A draft with the facts that its exports need, so that a server need keep none of them."""

    study_id: str
    draft: str = Field(description="The text as the model wrote it.")
    indication: str
    truncated: bool
    synthetic: bool
    copied: bool = Field(description="Whether the draft is another patient's report, word for word.")
    unfamiliar: bool = False
    borrowed: bool = False
    images: list[Source] = Field(min_length=1)
    priors: list[Source] = Field(description="The patient's own earlier images.")


@dataclass(frozen=True)
class Document:
    """The checked content that every format writes."""

    handover: Handover
    study_id: str
    report: str
    indication: str
    edited: bool
    created: datetime
    version: str

    @property
    def notices(self) -> list[str]:
        marks = {
            f"{MARK}: not verified by a radiologist. For research use.": True,
            "EDITED: a user changed the machine's text.": self.edited,
            "SYNTHETIC: the model or the study comes from drawn images and invented reports.": self.handover.synthetic,
            "CUT SHORT: the length limit ended the machine's text early.": self.handover.truncated,
            "UNFAMILIAR IMAGE: it is far from all that the model was trained on.": self.handover.unfamiliar,
            "BORROWED WORDING: similar cases lent wording to the machine's text.": self.handover.borrowed,
        }
        return [mark for mark, applies in marks.items() if applies]

    @property
    def text(self) -> str:
        history = [f"Indication: {self.indication}"] if self.indication else []
        return "\n".join([*self.notices, "", f"Study: {self.study_id}", *history, "", self.report, ""])


def _checked(text: str, what: str) -> str:
    """Return text with plain line feeds. Refuse it if it is overlong, or FHIR or DICOM cannot hold a character."""
    text = "\n".join(text.strip().splitlines())
    if found := _NOT_TEXT.search(text):
        raise MrgError(f"The {what} holds U+{ord(found[0]):04X}, which is not text. Remove that character.")
    if len(text) > limits.REPORT_CHARACTERS:
        raise MrgError(f"The {what} has {len(text):,} characters; the limit is {limits.REPORT_CHARACTERS:,}.")
    return text


def document(handover: Handover, report: str | None = None) -> Document:
    """Check a draft, or the user's edited `report`, and gather the content of its exports."""
    text = _checked(handover.draft if report is None else report, "report")
    if not text:
        raise MrgError("The report is empty, so there is nothing to export.")
    if handover.copied and collapse_spaces(handover.draft) in collapse_spaces(text):
        raise MrgError(
            "This draft is another patient's report, which the run's decoder copied word for word, so it is not "
            "exported. Rewrite it on the review page of `mrg serve`, or use a run that writes its own drafts."
        )
    return Document(
        handover,
        study_id=_checked(handover.study_id, "study's name"),
        report=text,
        indication=_checked(handover.indication, "indication"),
        edited=collapse_spaces(text) != collapse_spaces(handover.draft),
        created=datetime.now().astimezone().replace(microsecond=0),
        version=version(SOFTWARE),
    )
