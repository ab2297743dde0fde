"""The contract of a text protocol."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar


class TextProtocol(ABC):
    """Prepares texts for the metrics, as tokens joined by single spaces."""

    version: ClassVar[int] = 1
    """Results name the protocol as `NAME-vVERSION`. Raise it whenever any text would be prepared differently."""

    def variant(self, options: Mapping[str, Any]) -> object:
        """Return, as JSON data, what the `options` that differ from their defaults change. By default, themselves.

        Results add its digest to the name, as `NAME-vVERSION+DIGEST`. A protocol that reads a file must override it,
        and return the file's content in place of its path.
        """
        return dict(options)

    def fit(self, train: Sequence[str]) -> None:  # noqa: B027
        """Learn from the training reports, before any text is prepared. Data may have none."""

    @abstractmethod
    def report(self, text: str) -> str:
        """Prepare a system's report."""

    def reference(self, text: str) -> str:
        """Prepare a reference; by default in the same way."""
        return self.report(text)
