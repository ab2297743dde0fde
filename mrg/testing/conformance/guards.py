"""The checks of a guard."""

from typing import Any

from mrg.core.contracts.guard import DraftContext, Guard, Guarded
from mrg.core.generation.guarding import guarded
from mrg.core.modeling.wording_index import TrainingWording, WordingIndex
from mrg.testing.conformance.checks import Checks, require, trying
from mrg.testing.conformance.reports import REPORTS, TRAIN


def _checked(guard: Any, texts: list[str]) -> list[Guarded]:
    context = DraftContext(wording=TrainingWording([WordingIndex.fit(TRAIN)]), projections={"frontal"})
    return [guarded(text, [guard], context) for text in texts]


class GuardChecks(Checks):
    """Checks that a guard leaves findings alone, and carries nothing from one draft to the next."""

    contracts = (Guard,)

    def shapes(self) -> None:
        _checked(self.cls(**self.options), [*REPORTS])

    def findings(self) -> None:
        for report, (text, _) in zip(REPORTS, _checked(self.cls(**self.options), [*REPORTS]), strict=True):
            require(text == report, f"It changes {report!r}, which has only findings. Warn, and leave the text.")

    def repeatable(self) -> None:
        guard = self.cls(**self.options)
        require(
            _checked(guard, [*REPORTS]) == _checked(guard, [*reversed(REPORTS)])[::-1],
            "Its result depends on the drafts before. Keep nothing between calls: a server passes many patients.",
        )

    def empty(self) -> None:
        with trying("Given a text without words", "A model may write nothing but marks."):
            _checked(self.cls(**self.options), ["", "...", "___"])
