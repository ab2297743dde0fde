"""A draft, as the API returns it."""

from dataclasses import asdict, dataclass, field
from typing import Any

from mrg.core.contracts.reranker import RatedFinding, Sentence
from mrg.core.text import has_blank


def blank_warning(report: str) -> dict[str, str]:
    """Return the warning, by its kind, for a text that has a blank, whether the model learnt it or a guard made it."""
    said = "The draft has a blank, where words were left out. Fill it in or remove it."
    return {"blank": said} if has_blank(report) else {}


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A drafted report, for a radiologist to review."""

    study_id: str
    report: str
    priors: list[str]
    """The ids of the patient's own studies that the model was given; of similar cases too, if those were asked for."""
    truncated: bool = False
    """Whether the length limit cut it short."""
    synthetic: bool = False
    """Whether the model was trained on synthetic data, or the study is synthetic."""
    checklist: dict[str, float] = field(default_factory=dict)
    """The classifier's probability that each topic is present, if the model has a classifier."""
    plan: list[str] | None = None
    """The topics that the model decided to state, such as "nodule: left". None if it makes no plan."""
    disagreements: list[str] | None = None
    """The topics on which the interpreter, reading the draft, disagrees with the checklist. None without both."""
    warnings: dict[str, str] = field(default_factory=dict)
    """What a reader should know, by kind, such as `mismatch`, `no-prior`, `unfamiliar`, `copied` or `identifier`."""
    unread_images: int = 0
    """How many of the study's images and frames the recipe had no place for."""
    sections: dict[str, str] = field(default_factory=dict)
    """The report's `findings` and `impression`, if the run was trained on both."""
    confidence: float | None = None
    """The probability that no finding is wrong or missed. None if the run has no calibration."""
    sentences: list[Sentence] = field(default_factory=list)
    """Its sentences, if it has a confidence."""
    findings: list[RatedFinding] = field(default_factory=list)
    """What the run's extractor reads in the report, each with its probability of being right."""
    omitted: list[RatedFinding] = field(default_factory=list)
    """The likely findings that the report does not state, the likeliest first. They have no span."""
    withheld: bool = False
    """Whether its confidence is below the level that was asked for. The report is then empty."""

    def as_json(self) -> dict[str, Any]:
        """Return the draft as `--json` gives it, without the fields that are empty."""
        fields = asdict(self) | {key: [f.as_json() for f in getattr(self, key)] for key in ("findings", "omitted")}
        for name in ("checklist", "warnings", "unread_images", "sections", "sentences", "omitted", "withheld"):
            if not fields[name]:
                del fields[name]
        for name in ("plan", "disagreements", "confidence"):
            if fields[name] is None:
                del fields[name]
        return fields
