"""How well the probabilities of the test drafts' findings match how often those findings are right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mrg.core.findings.comparison import is_supported
from mrg.explain.error_cases import Case

_BINS = 10


class Bin(NamedTuple):
    """The findings whose probabilities are in one tenth of the range."""

    findings: int
    probability: float
    """Their mean."""
    right: float
    """The share that the references support."""


class Calibration(NamedTuple):
    """A reliability diagram's bins, without the empty ones."""

    bins: list[Bin]

    @property
    def findings(self) -> int:
        return sum(each.findings for each in self.bins)

    @property
    def error(self) -> float:
        """The expected calibration error."""
        return sum(each.findings * abs(each.probability - each.right) for each in self.bins) / self.findings


def calibration(cases: Sequence[Case], *, stated: bool) -> Calibration | None:
    """Bin the findings that the drafts state, or else those that they deny. None if none has a probability."""
    pairs = [
        (finding.probability, is_supported(finding, case.true_findings))
        for case in cases
        for finding in case.draft.findings
        if finding.stated == stated and finding.probability is not None
    ]
    if not pairs:
        return None
    probabilities, right = np.array(pairs).T
    numbers = np.minimum((probabilities * _BINS).astype(int), _BINS - 1)
    members = (numbers == number for number in np.unique(numbers))
    return Calibration([Bin(int(own.sum()), probabilities[own].mean(), right[own].mean()) for own in members])
