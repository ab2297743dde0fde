"""What plugins may know of the training reports' wording."""

from typing import Protocol

SHARED_BY = 3
"""Wording is shared, and so nobody's own, if so many training patients have it."""


class Wording(Protocol):
    """Tells how many training patients have a run of words. Case and punctuation are ignored."""

    complete: bool
    """Whether it knows all that the model learnt from. If not, wording that nobody has may be anybody's."""

    def patients_with(self, text: str) -> int:
        """Count the patients whose reports contain the text, up to `SHARED_BY`."""

    def is_copy(self, text: str) -> bool:
        """Tell whether a text repeats much of a report that one patient alone has."""
