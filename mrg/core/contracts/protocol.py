"""The contract of a text protocol."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar


class TextProtocol(ABC):
    """Prepares texts for the metrics, as tokens joined by single spaces. It has no options, so its name says it all."""

    version: ClassVar[int] = 1
    """Results name the protocol as `NAME-vVERSION`. Raise it whenever any text would be prepared differently."""

    def fit(self, train: Sequence[str]) -> None:  # noqa: B027
        """Learn from the training reports, before any text is prepared. Data may have none."""

    @abstractmethod
    def report(self, text: str) -> str:
        """Prepare a system's report."""

    def reference(self, text: str) -> str:
        """Prepare a reference; by default in the same way."""
        return self.report(text)
