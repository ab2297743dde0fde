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
    """Such as `name`, `date`, `age`, `phone`, `id`, `address` or `hospital`. A `signature` is removed, not blanked."""


class Deidentifier(ABC):
    """Finds identifiers in texts. The core replaces them, and stores nothing of the plugin's with a run."""

    @abstractmethod
    def find(self, texts: Sequence[str], known: Collection[str], words: Collection[str]) -> list[list[Identifier]]:
        """Return each text's identifiers, which may overlap. `texts` are one patient's, or drafts.

        A span must hold no word of a finding, since the model neither learns nor writes what is blanked. This is
        called once for each patient of a data set, so load a model only once.

        known: the names and numbers that the data itself gives for these texts, in DICOM headers and columns.
        words: further ordinary words, in lower case. When drafting, they are those of the run's vocabulary.
        """
