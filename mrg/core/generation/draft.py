"""A draft, as the API returns it."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A drafted report, for a radiologist to review."""

    study_id: str
    report: str
    priors: list[str]
    """The ids of the studies that the model was given."""
    truncated: bool = False
    """Whether the length limit cut it short."""
    synthetic: bool = False
    """Whether the model was trained on synthetic data, or the study is synthetic."""
    checklist: dict[str, float] = field(default_factory=dict)
    """The classifier's probability that each topic is present, if the model has a classifier."""
    disagreements: list[str] | None = None
    """The topics on which the interpreter, reading the draft, disagrees with the checklist. None without both."""
    warnings: dict[str, str] = field(default_factory=dict)
    """What a reader should know, by kind, such as `mismatch`, `no-prior`, `unfamiliar`, `copied` or `identifier`."""
    unread_images: int = 0
    """How many of the study's images and frames the recipe had no place for."""
    sections: dict[str, str] = field(default_factory=dict)
    """The report's `findings` and `impression`, if the run was trained on both."""

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        for name in ("checklist", "warnings", "unread_images", "sections"):
            if not fields[name]:
                del fields[name]
        if self.disagreements is None:
            del fields["disagreements"]
        return fields
