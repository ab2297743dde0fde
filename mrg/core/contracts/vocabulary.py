"""The contract of a vocabulary."""

from collections.abc import Sequence
from typing import Protocol


class Vocabulary(Protocol):
    """Turns text into token ids and back."""

    size: int
    pad: int
    start: int
    end: int
    special: tuple[int, ...]
    """Ids that are not text. The search writes none of them, except `end` to finish."""

    def encode(self, text: str) -> list[int]:
        """Return the ids of `text`, without `start` or `end`."""

    def decode(self, ids: Sequence[int]) -> str:
        """Return the text of some ids."""
