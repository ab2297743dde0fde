"""The contract of a data set plugin."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

from mrg.core.archives import unpack_once
from mrg.core.contracts.reading import Reading
from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError


@dataclass(frozen=True, slots=True)
class Excluded:
    """A study that was left out. Studies are counted by `reason`, so it names no particular study."""

    id: str
    reason: str


@dataclass(frozen=True, slots=True)
class Problem:
    """Something wrong with the data. An error stops a build; a warning does not."""

    message: str
    study: str | None = None
    """The study to leave out when bad studies are skipped."""
    origin: str = ""
    error: bool = True
    kind: str = ""
    """A short name for problems like this one, by which warnings and skipped studies are counted."""


@dataclass
class Data:
    """The studies of a data set, with an account of those that are not among them."""

    studies: list[Study]
    excluded: list[Excluded] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """What the reader found wrong but could read past, so that all problems can be shown at once."""
    label_names: tuple[str, ...] = ()
    synthetic: bool = False
    cohort: str = ""
    """The name of this selection of studies, if the data set has several. Results on two cohorts do not compare."""

    def without(self, reasons: Mapping[str, str]) -> Self:
        """Exclude the studies whose ids are the keys of `reasons`, and drop their problems.

        What is left is no longer the cohort, so a cohort's name gains a note of what was left out.
        """
        # A reader has already counted a record that it could not make into a study.
        counted = {record.id for record in self.excluded} - {study.id for study in self.studies}
        excluded = [Excluded(study, reason) for study, reason in reasons.items() if study not in counted]
        lost = Counter(reasons[study.id] for study in self.studies if study.id in reasons)
        notes = [f"{count:,} left out ({reason})" for reason, count in sorted(lost.items())]
        return replace(
            self,
            cohort=self.cohort and "; ".join([self.cohort, *notes]),
            studies=[study for study in self.studies if study.id not in reasons],
            excluded=[*self.excluded, *excluded],
            problems=[problem for problem in self.problems if problem.study not in reasons],
        )

    def excluded_counts(self) -> dict[str, int]:
        """Count the excluded studies by reason, the commonest first."""
        return dict(Counter(record.reason for record in self.excluded).most_common())


@dataclass(frozen=True, slots=True)
class Archive:
    """A zip or gzipped tar file that its publisher offers."""

    url: str
    holds: Mapping[str, int]
    """Glob patterns within `folder`, and how many files each should match at least."""
    folder: str = ""
    """Where its files go within the data set's folder. A single top folder in the archive is dropped."""


@dataclass(frozen=True, slots=True)
class Download:
    """What `mrg data fetch` needs to know about a public data set."""

    terms: str
    """Credit and conditions, which the user must accept first."""
    archives: tuple[Archive, ...]


class Dataset(ABC):
    """Reads one layout on disk. Its options are its constructor's keyword-only parameters."""

    download: ClassVar[Download | None] = None
    """Set it, and `mrg data fetch` offers this data set."""
    writes_drafts: ClassVar[bool | None] = None
    """Whether it has `write_drafts`. False refuses a .json output before any drafting; with None it is tried."""

    @cached_property
    def reading(self) -> Reading:
        """Pass it to `read_text` and `read_table`: they then follow the user's encoding, and report their notices."""
        return Reading()

    @classmethod
    @abstractmethod
    def recognises(cls, path: Path) -> bool:
        """Tell whether `path`, a file or a folder, is in this layout. Must be quick."""

    @abstractmethod
    def read(self, path: Path) -> Data:
        """Read the studies, without opening images unless they are the only source of the facts."""

    def write_drafts(self, source: Path, drafts: Mapping[str, str], out: Path) -> None:
        """Write `drafts`, by study id, in the layout's own output form. `source` is the path that `read` was given."""
        raise MrgError(f"The layout of {source} has no output form of its own. Write the drafts to a .jsonl file.")

    @staticmethod
    def unpacked(archive: Path) -> Path:
        """Unpack a zip or gzipped tar file into the cache, once, and return the folder."""
        return unpack_once(archive)
