"""The API's JSON, as its OpenAPI description gives it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from mrg.core.contracts.reranker import RatedFinding, Sentence
from mrg.core.errors import MrgError
from mrg.export.document import Edited, ExportPayload, Section
from mrg.export.formats import FormatName


class About(BaseModel):
    """What the served model reads and writes, and the server's limits."""

    synthetic: bool = Field(description="Whether the model was trained on synthetic data.")
    views: list[str] | None = Field(description="The views that it reads, or null for all.")
    columns: list[str] = Field(description="The text columns that it reads.")
    sections: bool = Field(description="Whether it drafts findings and impression apart.")
    max_images: int | None = Field(description="The number of images to which it samples a study, or null.")
    most_images: int
    most_priors: int
    pacs: bool = Field(description="Whether the routes under /api/pacs exist.")
    upload_bytes: int = Field(description="The limit for one whole request.")
    review_log: bool = Field(description="Whether exported studies are logged, with their images.")


class Drafted(BaseModel):
    """The answer to a request for a draft: what `mrg generate --json` prints, with `handover` and `page`."""

    model_config = ConfigDict(extra="allow")

    study_id: str
    report: str
    priors: list[str]
    truncated: bool
    synthetic: bool
    sections: dict[Section, str] = Field(default_factory=dict, description="The report's findings and impression.")
    confidence: float | None = Field(None, description="The probability that no finding is wrong or missed.")
    sentences: list[Sentence] = Field(default_factory=list, description="Each with a confidence, if the draft has one.")
    findings: list[RatedFinding] = Field(description="Those of the report. Their spans count Unicode code points.")
    omitted: list[RatedFinding] = Field(default_factory=list, description="Likely findings that the report leaves out.")
    withheld: bool = Field(False, description="Whether the report is empty because its confidence is too low.")
    explanation: dict[str, Any]
    handover: ExportPayload = Field(description="Send it to /api/export as it is.")
    page: str | None = Field(description="The explanation as HTML, if it was asked for.")


class Reviewed(BaseModel):
    """A draft's export payload, with the user's edited text if there is one."""

    model_config = ConfigDict(extra="forbid")  # A misspelt `report` would export the unedited draft.

    handover: ExportPayload
    report: str | None = Field(None, description="The edited text. Without it, the draft is exported.")
    sections: dict[Section, str] | None = Field(None, description="The edited text by section, in place of `report`.")

    @property
    def edited(self) -> Edited:
        """The user's text, whole or by section. None if they sent neither."""
        if self.report is not None and self.sections is not None:
            raise MrgError("Send the edited text as report or as sections, not as both.")
        return self.report if self.sections is None else self.sections


class ToExport(Reviewed):
    """A request to export a draft in one format."""

    form: FormatName


class Refusal(BaseModel):
    """The answer to a request that failed."""

    detail: str = Field(description="The cause and the remedy.")
    finding: str | None = Field(None, description="The cause for a radiologist, where `detail` names an option.")
    mismatch: bool = Field(False, description="Whether `allow_mismatch` would lift this refusal.")
