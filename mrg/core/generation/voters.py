"""The training reports that a voting retriever weighs, and the shared wording of theirs that may become a draft."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from mrg.core.generation.expectation import Floats, TextMatrix
from mrg.core.generation.findings import Findings
from mrg.core.generation.wording import WordingIndex


class Voters:
    """`reports` are the voters' own, in the retriever's order, and `state` is what `fit` made of them."""

    def __init__(self, reports: Sequence[str], state: Mapping[str, Any]) -> None:
        numbers = {report: number for number, report in enumerate(dict.fromkeys(reports))}
        self.state, self._numbers = state, np.array([numbers[report] for report in reports])
        self.reports = TextMatrix(list(numbers), state["stated"].cpu().numpy())
        self.reusable = TextMatrix(state["reusable"], state["reusable_stated"].cpu().numpy())
        self._reusable_of = state["reusable_of"].cpu().numpy()

    @classmethod
    def fit(
        cls, reports: Sequence[str], findings: Findings, wording: WordingIndex, advance: Callable[[int], None]
    ) -> "Voters":
        """Label the reports, and keep of each the sentences that may be borrowed, unless those still make a copy."""
        distinct, parts = list(dict.fromkeys(reports)), []
        allowed: dict[str, bool] = {"": False}
        for report in distinct:
            parts.append(part := wording.shared_sentences(report))
            if part not in allowed:
                allowed[part] = not wording.is_copy(part)
            advance(1)
        numbers = {part: number for number, part in enumerate(filter(allowed.get, allowed))}
        state = {
            "stated": torch.from_numpy(findings.stated(distinct)),
            "reusable": list(numbers),
            "reusable_stated": torch.from_numpy(findings.stated(list(numbers))),
            "reusable_of": torch.tensor([numbers.get(part, len(numbers)) for part in parts]),
        }
        return cls(reports, state)

    def weights(self, votes: Floats) -> Floats:
        """Add up the votes of equal reports."""
        return np.bincount(self._numbers, votes, len(self.reports.texts)).astype(float)

    def reusable_weights(self, weights: Floats) -> Floats:
        """Add up, for each reusable text, the weights of the reports that it is taken from."""
        count = len(self.reusable.texts)
        return np.bincount(self._reusable_of, weights, count + 1)[:count].astype(float)
