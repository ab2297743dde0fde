"""The contract of a guard."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mrg.core.contracts.extractor import Finding
from mrg.core.contracts.wording import Wording

COPIED = "copied"
"""The kind of warning on a draft that still has another patient's text. Such a draft is hidden, and not exported."""


@dataclass(frozen=True, kw_only=True)
class DraftContext:
    """What the model had to go on for one draft."""

    wording: Wording
    """That of the run's training reports, and of the runs that it began from."""
    findings_of: Callable[[str], Sequence[Finding]] = lambda text: ()
    """Reads a text with the run's extractor."""
    own_texts: Sequence[str] = ()
    """The patient's own earlier reports, indication and text columns."""
    has_history: bool = False
    """Whether the model was given an earlier study of this patient."""
    projections: Collection[str] = ()
    """Those of the images that it read, such as `frontal` and `lateral`."""
    similar_reports: Sequence[str] = ()
    """The reports of the similar cases that rerankers consulted. They are other patients': quote none."""


class Guarded(NamedTuple):
    """What a guard made of a draft."""

    text: str
    warnings: Mapping[str, str]
    """Sentences for the reader, by kind. They join `Draft.warnings`."""


class Guard(ABC):
    """Checks each chosen draft. It may warn, and blank words with `___`, but has no say in which draft is chosen."""

    @abstractmethod
    def check(self, text: str, context: DraftContext) -> Guarded:
        """Return the text as it may be shown, with any warnings. Keep nothing: a server passes many patients."""
