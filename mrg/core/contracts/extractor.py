"""A finding, and the contract of an extractor, which reads a report's findings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from mrg.core.contracts.jobs import Failure, JobAware
from mrg.core.contracts.study import Study

FindingState = Literal["present", "absent", "uncertain"]
Side = Literal["left", "right", "bilateral"]
Change = Literal["new", "larger", "smaller", "worse", "better", "unchanged", "resolved"]
Span = tuple[int, int]
"""Where a piece of a text starts and ends, as Python slices it."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Finding:
    """One thing that a report says is there, may be there, or is not. Two lesions are two findings.

    The details of an absent finding narrow the denial: "no large left effusion" leaves room for any other effusion.
    """

    name: str
    """Plain and canonical, whatever the report's wording or language: "pleural effusion"."""
    state: FindingState = "present"
    side: Side | None = None
    """The side of the body."""
    place: str | None = None
    """The organ or region, and after a comma any part of it: "lung, upper lobe"."""
    attributes: tuple[str, ...] = ()
    """Canonical descriptions, such as "calcified" or "hypoechoic"."""
    size: str | None = None
    """A measurement in mm or cm, such as "1.5 cm" or "12 x 8 mm", or a grade: "small", "moderate" or "large"."""
    change: Change | None = None
    """Since the prior study. A finding that has resolved is absent."""
    span: Span | None = None
    """The words that state it. None if the extractor cannot tell."""

    @property
    def stated(self) -> bool:
        """Whether it is present or uncertain."""
        return self.state != "absent"

    def as_json(self) -> dict[str, Any]:
        """Return every field as plain data."""
        values = ((name, getattr(self, name)) for name in self.__dataclass_fields__)
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values}


class Extractor(JobAware, ABC):
    """Reads the findings of reports. Its options are its constructor's keyword-only parameters."""

    rules_version: str | None = None
    """Recorded beside its findings and scores. Change it whenever the same report may be read otherwise."""

    def fit(self, train: Sequence[Study]) -> None:
        """Load what it needs. A recipe's `extractor` is given no studies, because a run drafts without them."""

    @abstractmethod
    def extract(self, reports: Sequence[str]) -> Sequence[Sequence[Finding]]:
        """Return each report's findings, in the order of its text."""

    def try_extract(self, reports: Sequence[str]) -> Sequence[Sequence[Finding] | Failure]:
        """Do as `extract` does, but give a `Failure` for a report that could not be read. Optional.

        Jobs that can go on without a report call this. For such a report, `extract` must raise `ExtractionError`.
        """
        return self.extract(reports)

    def unread(self, report: str) -> Sequence[Span]:
        """Return the clauses that may state a finding, and that it could not read. Optional."""
        return ()

    def conflicts(self, report: str) -> Sequence[tuple[Finding, Finding]]:
        """Return pairs of its findings that cannot both hold, for reasons that only medicine knows. Optional."""
        return ()

    def warnings_for(self, reports: Sequence[str]) -> Sequence[str]:
        """Say what a user should know of these reports, such as that some are in another language. Quote no text."""
        return ()
