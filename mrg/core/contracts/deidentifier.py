"""The contract of a de-identifier."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Identifier:
    """The characters `text[start:end]`, which may identify a person."""

    start: int
    end: int
    kind: str
    """Such as `name`, `date`, `phone`, `id`, `address` or `email`. A `signature` is removed; any other is blanked."""


class Deidentifier(ABC):
    """Finds identifiers in texts. The core replaces them, and stores nothing of the plugin's with a run."""

    @abstractmethod
    def find(self, texts: Sequence[str], known: Collection[str], words: Collection[str]) -> list[list[Identifier]]:
        """Return each text's identifiers, which may overlap. `texts` are all of a data set's, or one study's.

        known: the names and numbers that the data itself gives, in DICOM headers and columns.
        words: further ordinary words, in lower case. When drafting, they are those of the run's vocabulary.
        """
