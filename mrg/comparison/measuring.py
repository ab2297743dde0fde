"""Scoring one system again from its drafts, beside its controls."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.comparison.paired import Estimate, Rows, difference, estimate
from mrg.core.contracts.protocol import TextProtocol
from mrg.core.evaluation import verdicts
from mrg.core.evaluation.controls import SHUFFLES, shuffles
from mrg.core.evaluation.scorer import Scorer

Drafts = Sequence[Sequence[str]]
"""For each seed, the draft of each study."""


@dataclass(frozen=True)
class Estimates:
    all: Estimate
    abnormal: Estimate | None


def _measured(each: Estimate) -> verdicts.Measured:
    return verdicts.Measured(each.scores(), each.resampled)


def _spread(values: Sequence[float]) -> dict[str, Any]:
    return {"values": values, "sd": stdev(values), "min": min(values), "max": max(values)}


def _shuffles_of_each(drafts: Drafts) -> int:
    """The seeds divide the shuffles, so that more seeds cost no more."""
    return -(-SHUFFLES // len(drafts))


def steps(drafts: Drafts) -> int:
    """Count the steps by which measuring these drafts advances: one for them, and one for each shuffle."""
    return 1 + _shuffles_of_each(drafts) * len(drafts)


class SystemScorer:
    """Scores one system at a time, on all studies and on the abnormal ones, beside the controls."""

    def __init__(
        self,
        scorer: Scorer,
        protocol: TextProtocol,
        references: Sequence[str],
        abnormal: NDArray[np.bool_],
        constant: Sequence[str] | None,
    ) -> None:
        """`constant` is the constant report for each study. In a cross-validation, each fold has its own."""
        self._constant = constant
        self._scorer, self._protocol, self._abnormal = scorer, protocol, abnormal
        self._references = [protocol.reference(text) for text in references]
        self._abnormal_patients = [patient for patient, flag in zip(scorer.patients, abnormal, strict=True) if flag]

    def _estimate(self, seeds: Sequence[Rows]) -> Estimate:
        return estimate(self._scorer.reduce, seeds, self._scorer.patients)

    def _estimates(self, seeds: Sequence[Rows]) -> Estimates:
        abnormal = None
        if len(set(self._abnormal_patients)) > 1:
            abnormal = estimate(self._scorer.reduce, [rows[self._abnormal] for rows in seeds], self._abnormal_patients)
        return Estimates(self._estimate(seeds), abnormal)

    @cached_property
    def constant(self) -> Estimates | None:
        return None if self._constant is None else self._estimates([self._scorer.statistics(self._constant)])

    def _shuffled(self, drafts: Drafts, advance: Callable[[int], None]) -> Estimate:
        each, seeds = _shuffles_of_each(drafts), []
        for seed, reports in enumerate(drafts):
            rounds = []
            for order in shuffles(reports, each * len(drafts))[seed * each :][:each]:
                rounds.append(self._scorer.statistics(order))
                advance(1)
            seeds.append(np.concatenate(rounds))
        return self._estimate(seeds)

    def _swap(self, own: Estimate, drafts: Drafts, swapped: Drafts) -> dict[str, Any]:
        other = self._estimate([self._scorer.statistics(reports) for reports in swapped])
        return {
            "changed": float(np.mean(np.array(drafts, dtype=object) != np.array(swapped, dtype=object))),
            "scores": other.scores(),
            "differences": {key: difference(other, own, key) for key in own.by_seed if key in other.by_seed},
        }

    def _of_reports(self, prepared: Drafts) -> list[str]:
        """Warn of degenerate drafts, and say when a warning holds for only some of the seeds."""
        said = [list(verdicts.of_reports(reports, self._references, self._scorer.patients)) for reports in prepared]
        return [
            text if all(text in other for other in said) else f"With one of its seeds: {text}"
            for text in dict.fromkeys(text for texts in said for text in texts)
        ]

    def measure(
        self,
        drafts: Drafts,
        swaps: Mapping[str, Drafts],
        imported: Sequence[Mapping[str, Sequence[float]] | None],
        advance: Callable[[int], None],
    ) -> tuple[Estimates, dict[str, Any]]:
        """Return the system's estimates, for paired tests, and its entry in the results. `imported` is by seed."""
        scorer = self._scorer
        seeds = [scorer.statistics(reports, given) for reports, given in zip(drafts, imported, strict=True)]
        advance(1)
        own, shuffled = self._estimates(seeds), self._shuffled(drafts, advance)
        controls = ({"constant": self.constant.all} if self.constant else {}) | {"shuffled": shuffled}
        prepared = [[self._protocol.report(report) for report in reports] for reports in drafts]
        rivals = {name: _measured(control) for name, control in controls.items()}
        findings = scorer.findings(np.concatenate(seeds))
        unavailable = scorer.unavailable(own.all.by_seed)
        warnings = [
            *verdicts.of_findings(findings),
            *self._of_reports(prepared),
            *verdicts.of_controls(_measured(own.all), rivals, scorer.headlines),
            *dict.fromkeys(text for reports in drafts for text in scorer.warnings_for(reports)),
            *verdicts.of_unavailable(unavailable),
        ]
        return own, {
            "distinct": fmean(len(set(reports)) for reports in prepared),
            "scores": own.all.scores(),
            "unavailable": unavailable,
            "spread": {key: _spread(values) for key, values in own.all.by_seed.items() if len(values) > 1},
            "abnormal": own.abnormal.scores() if own.abnormal else None,
            "controls": {"constant": None} | {name: control.scores() for name, control in controls.items()},
            "swapped": {swap: self._swap(own.all, drafts, swapped) for swap, swapped in swaps.items()},
            "findings": findings,
            "warnings": warnings,
        }
