"""A de-identifier: it finds what must not be learnt from one patient's report, or written in another's draft."""

import re
from collections.abc import Collection, Sequence

from mrg.sdk import Deidentifier, Identifier


class PinnedDeidentifier(Deidentifier):
    """A hospital's own record numbers.

    digits: the length of such a number.
    """

    def __init__(self, *, digits: int = 8) -> None:
        self.pattern = re.compile(r"(?<!\d)" + r"\d" * digits + r"(?!\d)")

    def find(self, texts: Sequence[str], known: Collection[str], words: Collection[str]) -> list[list[Identifier]]:
        return [[Identifier(*found.span(), "id") for found in self.pattern.finditer(text)] for text in texts]
