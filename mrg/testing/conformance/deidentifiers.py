"""The checks of a de-identifier."""

from collections.abc import Sequence
from typing import Any

from mrg.core.contracts.deidentifier import Deidentifier, Identifier
from mrg.testing.conformance.checks import Checks, require, trying
from mrg.testing.conformance.reports import REPORTS

_IDENTIFYING = (
    "Discussed with Dr. Maria Lindqvist at (202) 555-0142 on 02/22/2024. MRN 00481516. Copy to mlind@example.org.",
    "已于2024年2月22日电话通知王建国医生。住院号：00481516。",
)
_KNOWN = ("Lindqvist^Maria", "00481516")


def _found(plugin: Any, texts: Sequence[str]) -> list[list[Identifier]]:
    found = plugin.find(list(texts), _KNOWN, ("nodule",))
    require(
        isinstance(found, list) and len(found) == len(texts) and all(isinstance(spans, list) for spans in found),
        f"`find` must give a list for each of the {len(texts)} texts, even for one that has no identifier.",
    )
    for text, spans in zip(texts, found, strict=True):
        for span in spans:
            require(
                isinstance(span, Identifier) and 0 <= span.start < span.end <= len(text),
                f"It gives {span!r:.200} for a text of {len(text)} characters. Give an Identifier within the text.",
            )
    return found


class DeidentifierChecks(Checks):
    """Gives a de-identifier texts with identifiers, and reports without."""

    contracts = (Deidentifier,)

    def shapes(self) -> None:
        """Check that it gives a list of spans within each text."""
        _found(self.cls(**self.options), [*REPORTS, *_IDENTIFYING])

    def finds(self) -> None:
        """Check that it finds some identifier, and leaves most of a clean report."""
        found = _found(self.cls(**self.options), [*_IDENTIFYING, *REPORTS])
        require(
            any(found[: len(_IDENTIFYING)]), f"It finds nothing in {_IDENTIFYING[0]!r}, nor in such a Chinese text."
        )
        taken = sum(span.end - span.start for spans in found[len(_IDENTIFYING) :] for span in spans)
        require(taken < 0.1 * sum(map(len, REPORTS)), "It takes a tenth or more of reports that identify nobody.")

    def repeatable(self) -> None:
        """Check that a second call, and a second instance, find the same."""
        plugin, texts = self.cls(**self.options), [*_IDENTIFYING, *REPORTS]
        first = _found(plugin, texts)
        require(
            first == _found(plugin, texts) == _found(self.cls(**self.options), texts),
            "It finds other identifiers the second time. Keep nothing between calls: a server passes many patients.",
        )

    def empty(self) -> None:
        """Check that it accepts texts without words."""
        with trying("Given a text without words", "A model may write nothing but marks."):
            _found(self.cls(**self.options), [" ", "...", "___"])
