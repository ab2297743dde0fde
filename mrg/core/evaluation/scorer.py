"""Scoring any system's reports against one fixed set of the data's own."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.metric import Metric, Scale
from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError
from mrg.core.evaluation import verdicts
from mrg.core.evaluation.controls import SHUFFLES, constant_report, shuffles
from mrg.core.evaluation.imported import Imported
from mrg.core.evaluation.intervals import intervals, resample
from mrg.core.evaluation.protocol import find_protocol, make_protocol, with_version
from mrg.core.evaluation.targets import Target
from mrg.core.evaluation.verdicts import Findings, Measured
from mrg.core.registry.events import Events
from mrg.core.text import counted

Rows = NDArray[np.float64]


def _composed(text: str) -> str:
    """Compose accents (NFC), so that they match however a file encodes them, even for a metric that reads raw text."""
    return unicodedata.normalize("NFC", text)


class Scorer:
    """Scores a system's reports against those of `studies`, with bootstrap intervals and controls.

    Reports are given as they were written, in the order of `studies`. They and the references lose their markup and,
    with `split_reports`, what their headings put outside the `target`. The constructor fits the metrics, so that one
    that cannot work fails before training. `fit_on` is `train` without its identifiers, for metrics that might name
    what they learn.
    """

    def __init__(
        self,
        metrics: Sequence[Metric],
        protocol: str,
        studies: Sequence[Study],
        *,
        train: Sequence[Study] = (),
        val: Sequence[Study] = (),
        target: str = "auto",
        split_reports: bool = True,
        fit_on: Sequence[Study] | None = None,
    ) -> None:
        self._metrics = list(metrics)
        self.target = Target.of(studies, target, split_reports)
        self._train, self._val = ([_composed(study.report) for study in split] for split in (train, val))
        self._raw = self._scored([study.report for study in studies])
        self._protocol = make_protocol(protocol, self._train)
        plugin = find_protocol(protocol)
        self._protocol_name = with_version(plugin.name, plugin)
        self.protocol_plugin = {"name": plugin.full_name, "version": plugin.version}
        self._ids = [study.id for study in studies]
        self._latest: dict[str, str] = {}
        self._widths: list[int] = []
        self.patients = [study.patient for study in studies]
        splits = {study.split or "all" for study in studies}
        self.split = splits.pop() if len(splits) == 1 else "all"
        self.scales: dict[str, Scale] = {}
        for metric in self._metrics:
            if repeated := [key for key in metric.scores if key in self.scales]:
                raise MrgError(f"Two metrics give the score '{repeated[0]}'. Keep one of them.")
            self.scales |= metric.scores
            metric.fit(train if fit_on is None else fit_on)
        self.headlines = {key: self.scales[key] for metric in self._metrics if (key := metric.headline)}
        """The main score of each metric."""
        self.rules = {name: version for metric in self._metrics for name, version in metric.rules_versions.items()}

    @cached_property
    def _prepared(self) -> list[str]:
        return [self._protocol.reference(text) for text in self._raw]

    @cached_property
    def identity(self) -> dict[str, str]:
        """The protocol, the target section and a hash of the references. Comparable results agree on all three."""
        facts = sorted(zip(self._ids, self._raw, self._prepared, strict=True))
        fingerprint = hashlib.sha256(json.dumps(facts).encode()).hexdigest()
        return {"protocol": self._protocol_name, "target": self.target.section, "fingerprint": fingerprint}

    def _scored(self, reports: Sequence[str]) -> list[str]:
        return [_composed(self.target.text(report)) for report in reports]

    def _prepare(self, reports: Sequence[str]) -> list[str]:
        """Apply the protocol to each distinct report once. The latest are kept, for the shuffled control."""
        known = self._latest
        self._latest = {text: known[text] if text in known else self._protocol.report(text) for text in set(reports)}
        return [self._latest[text] for text in reports]

    @cached_property
    def constant(self) -> str | None:
        """The best training report for the validation studies, else for the training studies. None without those."""
        return constant_report(self._train, self._val or self._train, self._protocol) if self._train else None

    def _references_of(self, metric: Metric) -> list[str]:
        return self._raw if metric.raw else self._prepared

    @cached_property
    def _undefined(self) -> dict[str, str]:
        found = (metric.undefined_scores(self._references_of(metric)) for metric in self._metrics)
        return {key: reason for reasons in found for key, reason in reasons.items()}

    def unavailable(self, defined: Collection[str]) -> dict[str, str]:
        """Give the reason for each score that is not among the `defined` ones."""
        unexplained = "Its metric gives it no value on these studies, as for an AUC where no finding varies."
        imported = (metric.scores for metric in self._metrics if isinstance(metric, Imported))
        reasons = self._undefined | {
            key: "It was imported for another system only." for keys in imported for key in keys
        }
        return {key: reasons.get(key, unexplained) for key in self.scales if key not in defined}

    def warnings_for(self, reports: Sequence[str]) -> list[str]:
        """Collect what the metrics have to say of these reports and the references, and say how many were reduced."""
        raw = self._scored(reports)
        prepared = self._prepare(raw)
        said = (each.warnings_for(raw if each.raw else prepared, self._references_of(each)) for each in self._metrics)
        warnings = [text for texts in said for text in texts]
        if reduced := sum(self.target.text(report) != report for report in reports):
            warnings.append(
                f"Headings or markup were found in {counted(reduced, 'draft')}. Like the references, drafts are scored "
                f"on their target ({self.target.section}) as plain text."
            )
        return warnings

    def statistics(self, reports: Sequence[str], imported: Mapping[str, Sequence[float]] | None = None) -> Rows:
        """Each study's statistics, [studies, columns], with all metrics side by side.

        `imported` holds the per-study scores that were computed elsewhere for these reports.
        """
        if len(reports) != len(self._raw) or not reports:
            raise MrgError(f"There are {len(reports)} reports to score, for {len(self._raw)} studies.")
        reports = self._scored(reports)
        prepared = self._prepare(reports)
        blocks = [np.empty((len(reports), 0))]
        for metric in self._metrics:
            if imported and isinstance(metric, Imported):
                block = metric.rows_of(imported, len(reports))
            else:
                block = np.asarray(
                    metric.statistics(reports if metric.raw else prepared, self._references_of(metric)), float
                )
            if block.ndim != 2 or len(block) != len(reports):
                raise MrgError(
                    f"The metric {type(metric).__name__} gave statistics of shape {block.shape} for {len(reports)} "
                    "studies. It must give one row for each study."
                )
            blocks.append(block)
        self._widths = [block.shape[1] for block in blocks[1:]]
        return np.concatenate(blocks, axis=1)

    def _by_metric(self, rows: Rows) -> list[tuple[Metric, Rows]]:
        pairs, begin = [], 0
        for metric, width in zip(self._metrics, self._widths, strict=True):
            pairs.append((metric, rows[:, begin : begin + width]))
            begin += width
        return pairs

    def reduce(self, rows: Rows) -> dict[str, float]:
        """The scores of any selection of rows from `statistics`. An undefined score is NaN."""
        scores = {key: value for metric, own in self._by_metric(rows) for key, value in metric.reduce(own).items()}
        return scores | dict.fromkeys(self._undefined, np.nan)

    def findings(self, rows: Rows) -> Findings:
        """The counts that the metrics report beside their scores, for any selection of rows from `statistics`."""
        return {name: each for metric, own in self._by_metric(rows) for name, each in metric.findings(own).items()}

    def _measure(self, rows: Rows, kept: NDArray[np.bool_]) -> Measured:
        """The pooled scores of one or more rounds of reports, on the studies that are `kept`."""
        rounds = len(rows) // len(kept)
        rows = rows[np.tile(kept, rounds)]
        samples = resample(self.reduce, rows, list(compress(self.patients, kept)) * rounds)
        return Measured(intervals(self.reduce(rows), samples), samples)

    def _beside_controls(self, rows: Rows, controls: Mapping[str, Rows], kept: NDArray[np.bool_]) -> dict[str, Any]:
        """Score a system and its controls on the studies that are `kept`, and test their differences."""
        system, rivals = self._measure(rows, kept), {name: self._measure(own, kept) for name, own in controls.items()}
        sizes = list(Counter(compress(self.patients, kept)).values())
        return {
            "scores": system.scores,
            "controls": {name: rivals[name].scores if name in rivals else None for name in verdicts.CONTROLS},
            "against_controls": verdicts.against_controls(system, rivals, sizes),
        }

    def evaluate(
        self,
        reports: Sequence[str],
        events: Events | None = None,
        imported: Mapping[str, Sequence[float]] | None = None,
        near_duplicates: Collection[str] = (),
    ) -> dict[str, Any]:
        """Score the reports and both controls, and return the content of `metrics.json`.

        `near_duplicates` are the ids of the studies without which all is scored again.
        """
        events, controls = events or Events(checks_only=True), {}
        with events.task("Scoring the drafts", 1):
            rows = self.statistics(reports, imported)
            prepared = self._prepare(self._scored(reports))
        with events.task("Scoring the controls", SHUFFLES + 2) as advance:
            # First, while a metric that runs a model still remembers these texts.
            if len(reports) > 1:
                rounds = []
                for order in shuffles(reports):
                    rounds.append(self.statistics(order))
                    advance(1)
                controls["shuffled"] = np.concatenate(rounds)
            if self.constant is not None:
                controls["constant"] = self.statistics([self.constant] * len(reports))
            advance(1)
            whole = self._beside_controls(rows, controls, np.ones(len(reports), bool))
            kept = np.array([id not in near_duplicates for id in self._ids])
            rest = self._beside_controls(rows, controls, kept) if 0 < kept.sum() < len(kept) else {}
        unavailable = self.unavailable(whole["scores"])
        findings = self.findings(rows)
        warnings = [
            *verdicts.of_findings(findings),
            *verdicts.of_reports(prepared, self._prepared, self.patients),
            *verdicts.of_controls(whole["scores"], whole["against_controls"], self.headlines),
            *self.warnings_for(reports),
            *verdicts.of_unavailable(unavailable),
        ]
        if removed := int((~kept).sum()):
            leads = whole["against_controls"], rest.get("against_controls", {})
            warnings.append(verdicts.of_near_duplicates(removed, *leads, self.headlines))
        return {
            **self.identity,
            "protocol_plugin": self.protocol_plugin,
            **({"rules": self.rules} if self.rules else {}),
            "split": self.split,
            "studies": len(reports),
            "distinct": len(set(prepared)),
            **whole,
            **({"without_near_duplicates": {"studies": int(kept.sum()), **rest}} if rest else {}),
            "headlines": list(self.headlines),
            "scales": {key: asdict(scale) for key, scale in self.scales.items()},
            **({"unavailable": unavailable} if unavailable else {}),
            **({"findings": findings} if findings else {}),
            "warnings": warnings,
        }
