"""Scoring one system again from its drafts, beside its controls."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import compress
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


Estimates = dict[str, Estimate]
"""By subset: `all` studies, and each other subset that has two or more patients."""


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
    """Scores one system at a time, on all studies and on subsets of them, beside the controls."""

    def __init__(
        self,
        scorer: Scorer,
        protocol: TextProtocol,
        references: Sequence[str],
        subsets: Mapping[str, NDArray[np.bool_]],
        constant: Sequence[str] | None,
    ) -> None:
        """`constant` is the constant report for each study. In a cross-validation, each fold has its own."""
        self._constant = constant
        self._scorer, self._protocol, self._subsets = scorer, protocol, subsets
        self._references = [protocol.reference(scorer.target.text(text)) for text in references]

    def _estimate(self, seeds: Sequence[Rows]) -> Estimate:
        return estimate(self._scorer.reduce, seeds, self._scorer.patients)

    def _estimates(self, seeds: Sequence[Rows]) -> Estimates:
        estimates = {"all": self._estimate(seeds)}
        for name, flags in self._subsets.items():
            if len(set(patients := list(compress(self._scorer.patients, flags)))) > 1:
                estimates[name] = estimate(self._scorer.reduce, [rows[flags] for rows in seeds], patients)
        return estimates

    @cached_property
    def constant(self) -> Estimates:
        """The constant report's estimates. Empty without one."""
        return {} if self._constant is None else self._estimates([self._scorer.statistics(self._constant)])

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
        controls = {name: {"constant": self.constant[name]} if self.constant else {} for name in own}
        controls["all"]["shuffled"] = shuffled
        leads = {
            subset: verdicts.against_controls(
                _measured(each), {name: _measured(rival) for name, rival in controls[subset].items()}, each.sizes
            )
            for subset, each in own.items()
        }
        prepared = [[self._protocol.report(scorer.target.text(report)) for report in reports] for reports in drafts]
        findings = scorer.findings(np.concatenate(seeds))
        unavailable = scorer.unavailable(own["all"].by_seed)
        warnings = [
            *verdicts.of_findings(findings),
            *self._of_reports(prepared),
            *verdicts.of_controls(own["all"].scores(), leads["all"], scorer.headlines),
            *dict.fromkeys(text for reports in drafts for text in scorer.warnings_for(reports)),
            *verdicts.of_unavailable(unavailable),
        ]
        return own, {
            "distinct": fmean(len(set(reports)) for reports in prepared),
            "scores": own["all"].scores(),
            "unavailable": unavailable,
            "spread": {key: _spread(values) for key, values in own["all"].by_seed.items() if len(values) > 1},
            **{name: own[name].scores() if name in own else None for name in self._subsets},
            "controls": {"constant": None} | {name: control.scores() for name, control in controls["all"].items()},
            "against_controls": leads,
            "swapped": {swap: self._swap(own["all"], drafts, swapped) for swap, swapped in swaps.items()},
            "findings": findings,
            "warnings": warnings,
        }
