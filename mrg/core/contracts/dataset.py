"""The contract of a data set plugin."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from mrg.core.contracts.study import Study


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


@dataclass
class Data:
    """The studies of a data set, with an account of those that are not among them."""

    studies: list[Study]
    excluded: list[Excluded] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """What the reader found wrong but could read past, so that all problems can be shown at once."""
    label_names: tuple[str, ...] = ()
    synthetic: bool = False


class Dataset(ABC):
    """Reads one layout on disk. Its options are its constructor's keyword-only parameters."""

    @classmethod
    @abstractmethod
    def recognises(cls, path: Path) -> bool:
        """Whether `path`, a file or a folder, is in this layout. Must be quick."""

    @abstractmethod
    def read(self, path: Path) -> Data:
        """Read the studies, without opening images unless they are the only source of the facts."""
