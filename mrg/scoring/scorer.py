"""Scoring any system's reports against one fixed set of the data's own."""

import hashlib
import json
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import compress
from statistics import fmean
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mrg.core.contracts.jobs import Failure
from mrg.core.contracts.metric import Metric, Scale, Statistics, as_statistics
from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError
from mrg.core.evaluation.controls import SHUFFLES, shuffles
from mrg.core.evaluation.protocol import ProtocolSpec, find_protocol, has_options, make_protocol, name_of, versioned
from mrg.core.registry.events import Events
from mrg.core.registry.options import built_on
from mrg.scoring import judging
from mrg.scoring.constant_report import constant_report
from mrg.scoring.finding_intervals import finding_intervals
from mrg.scoring.finding_rows import TOTAL, WAY, FindingRow, rows_of
from mrg.scoring.intervals import Estimate, Part, Reduction, Rows, resample
from mrg.scoring.judging import CONTROLS, Failures, Findings, Leads
from mrg.scoring.significance import paired_tests
from mrg.scoring.targets import Target
from mrg.scoring.verdicts import Kind, Verdict

Drafts = Sequence[Sequence[str]]
"""For each of a system's seeds, the draft of each study."""
_NO_VALUE = "Its metric gives it no value on these studies, as for an AUC where no finding varies."


@dataclass(frozen=True)
class Standing:
    """A system's scores beside those of its controls, on all studies or some of them."""

    system: Estimate
    controls: dict[str, Estimate]

    @cached_property
    def leads(self) -> Leads:
        """The paired tests of the system minus each control."""
        controls = self.controls.items()
        return {name: paired_tests(self.system, control, same_runs=name == "shuffled") for name, control in controls}

    def as_json(self) -> dict[str, Any]:
        """Return the scores, the controls' scores and the tests, as `metrics.json` has them."""
        controls = dict.fromkeys(CONTROLS) | {name: control.scores for name, control in self.controls.items()}
        return {"scores": self.system.scores, "controls": controls, "against_controls": self.leads}


@dataclass
class Measurement:
    """All that a scorer finds out about one system."""

    standing: Standing
    shuffled: list[Rows]
    """For each seed, the statistics of its shuffled drafts. Empty for a single study."""
    distinct: float
    """The number of distinct drafts, as a mean over the seeds."""
    findings: Findings
    unavailable: dict[str, str]
    """The reason for each score that has no value."""
    warnings: list[Verdict | str]
    """Those about the drafts and the controls. A text is a metric's own."""
    failures: Failures

    @property
    def verdicts(self) -> list[Verdict | str]:
        """The `warnings`, and then why scores are unavailable."""
        return [*self.warnings, *judging.unavailable_scores(self.unavailable)]


def _composed(text: str) -> str:
    """Compose accents (NFC), so that they match however a file encodes them, even for a metric that reads raw text."""
    return unicodedata.normalize("NFC", text)


def _hash(*columns: Sequence[str]) -> str:
    """Hash a table's rows, whatever their order."""
    return hashlib.sha256(json.dumps(sorted(zip(*columns, strict=True))).encode()).hexdigest()


class Scorer:
    """Scores a system's reports against those of `studies`, with bootstrap intervals and controls.

    Reports are given as they were written, in the order of `studies`. They and the references lose their markup and,
    with `split_reports`, what their headings put outside the `target`. The constructor fits the metrics, so that one
    that cannot work fails before training. `fit_on` is `train` without its identifiers, for metrics that might name
    what they learn. `constants` has a constant report for each study, as a cross-validation needs.
    """

    def __init__(
        self,
        metrics: Sequence[Metric],
        protocol: ProtocolSpec,
        studies: Sequence[Study],
        *,
        train: Sequence[Study] = (),
        val: Sequence[Study] = (),
        target: str = "auto",
        split_reports: bool | str = True,
        fit_on: Sequence[Study] | None = None,
        constants: Sequence[str] | None = None,
    ) -> None:
        self._metrics = list(metrics)
        self.target = Target.of(studies, target, split_reports)
        self._train, self._val = ([_composed(study.report) for study in split] for split in (train, val))
        self._raw = self._scored([study.report for study in studies])
        self._protocol_spec = versioned(protocol)
        self._protocol, plugin = make_protocol(self._protocol_spec, self._train), find_protocol(self._protocol_spec)
        self.protocol_plugin = {"name": plugin.full_name, "version": plugin.version}
        self.plugins = [plugin, *built_on(SimpleNamespace(metrics=self._metrics))]
        """The protocol, the metrics that are plugins, and those that they build on."""
        self._ids = [study.id for study in studies]
        self._latest: dict[str, str] = {}
        self._constants, self._constant_estimates = constants, dict[bytes, Estimate]()
        self.patients = [study.patient for study in studies]
        splits = {study.split or "all" for study in studies}
        self.split = splits.pop() if len(splits) == 1 else "all"
        self.scales: dict[str, Scale] = {}
        self._studies, self._announced = studies, set[str]()
        announced = [*train, *self._unannounced(self._raw)]
        for metric in self._metrics:
            if repeated := [key for key in metric.scores if key in self.scales]:
                raise MrgError(f"Two metrics give the score '{repeated[0]}'. Keep one of them.")
            self.scales |= metric.scores
            metric.begin_job(announced)
            metric.fit(train if fit_on is None else fit_on)
        self.headlines = {key: self.scales[key].higher_is_better for metric in metrics if (key := metric.headline)}
        """The main score of each metric, and whether higher is better."""
        self.rules = {name: version for metric in self._metrics for name, version in metric.rules_versions.items()}

    @cached_property
    def _prepared(self) -> list[str]:
        return [self._protocol.reference(text) for text in self._raw]

    @cached_property
    def identity(self) -> dict[str, str]:
        """The protocol, the target section and a hash of the references. Comparable results agree on all three."""
        protocol = name_of(self._protocol_spec).rpartition(":")[2]  # Its distribution is in `protocol_plugin`.
        fingerprint = _hash(self._ids, self._raw, self._prepared)
        return {"protocol": protocol, "target": self.target.section, "fingerprint": fingerprint}

    @property
    def raw_fingerprint(self) -> str:
        """A hash of the references before the protocol prepares them, which can be checked without its files."""
        return _hash(self._ids, self._raw)

    def _unannounced(self, texts: Sequence[str]) -> list[Study]:
        """Return each study with its text as the report, if the metrics have yet to hear whose text that is."""
        pairs = zip(self._studies, texts, strict=True)
        studies = [replace(study, report=text) for study, text in pairs if text not in self._announced]
        self._announced.update(texts)
        return studies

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
        by_metric = (metric.undefined_scores(self._references_of(metric)) for metric in self._metrics)
        return {key: reason for reasons in by_metric for key, reason in reasons.items()}

    def statistics(self, reports: Sequence[str]) -> Rows:
        """Compute each study's statistics: a structured array with a field for each metric, which holds its row."""
        if len(reports) != len(self._raw) or not reports:
            raise MrgError(f"There are {len(reports)} reports to score, for {len(self._raw)} studies.")
        raw = self._scored(reports)
        prepared, announced = self._prepare(raw), self._unannounced(raw)
        blocks = []
        for metric in self._metrics:
            metric.begin_job(announced)
            block = as_statistics(metric.statistics(raw if metric.raw else prepared, self._references_of(metric)))
            if block.ndim != 2 or len(block) != len(reports):
                raise MrgError(
                    f"The metric {type(metric).__name__} gave statistics of shape {block.shape} for {len(reports)} "
                    "studies. It must give one row for each study."
                )
            blocks.append(block)
        rows = np.empty(len(reports), [(str(n), block.dtype, block.shape[1:]) for n, block in enumerate(blocks)])
        for number, block in enumerate(blocks):
            rows[str(number)] = block
        return rows

    def block(self, rows: Rows, metric: Metric) -> Statistics:
        """Return a view of one metric's part of the `statistics`."""
        return rows[str(self._metrics.index(metric))]

    def _by_metric(self, rows: Rows) -> list[tuple[Metric, Statistics]]:
        return [(metric, np.ascontiguousarray(rows[str(number)])) for number, metric in enumerate(self._metrics)]

    def _parts(self, rows: Rows) -> list[Part]:
        return [metric.sums(block) or Reduction(block, metric.reduce) for metric, block in self._by_metric(rows)]

    def reduce(self, rows: Rows) -> dict[str, float]:
        """Compute the scores of any selection of rows from `statistics`. An undefined score is NaN."""
        scores = {key: value for part in self._parts(rows) for key, value in part.reduce().items()}
        return scores | dict.fromkeys(self._undefined, np.nan)

    def _counting(self, rows: Rows) -> list[tuple[Metric, Statistics]]:
        """Leave out the metrics that have no score against these references, as their counts would mislead."""
        return [pair for pair in self._by_metric(rows) if not pair[0].scores.keys() <= self._undefined.keys()]

    def findings(self, rows: Rows) -> Findings:
        """Collect the counts that the metrics report beside their scores, for any selection of rows."""
        return {name: n for metric, block in self._counting(rows) for name, n in metric.findings(block).items()}

    def _failed_rows(self, blocks: Sequence[Rows]) -> dict[str, Mapping[int, Failure]]:
        """Return the failures of each metric that has any, by its main score. The blocks' rows are numbered through."""
        failed = {}
        for number, metric in enumerate(self._metrics if blocks else ()):
            if failures := metric.failures(np.concatenate([rows[str(number)] for rows in blocks])):
                failed[metric.headline or next(iter(metric.scores))] = failures
        return failed

    def findings_by_study(self, reports: Sequence[str]) -> list[list[FindingRow]]:
        """List, for each study, the findings that its draft or reference states. Empty if they cannot be counted."""
        metric = next((metric for metric in self._metrics if TOTAL in metric.scores), None)
        if metric is None or TOTAL in self._undefined:
            return [[] for _ in reports]
        rows = metric.statistics(self._scored(reports), self._raw)
        return [rows_of(metric.findings(row[None]).get(WAY, {})) for row in rows]

    def _finding_f1s(self, rows: Rows) -> dict[str, Estimate]:
        """Bootstrap each finding's F1, pooled over the rounds of `rows`, for each way of reading that allows it."""
        ways = (way for metric, block in self._counting(rows) for way in metric.finding_sums(block).items())
        return {name: resample([[f1s]], self.patients) for name, f1s in ways}

    def estimate(self, seeds: Sequence[Rows], kept: NDArray[np.bool_] | None = None) -> Estimate:
        """Bootstrap the scores of a system's `statistics`, on all studies or on those that are `kept`."""
        patients, rounds = self.patients, len(seeds[0]) // len(self.patients)
        if kept is not None:
            patients, seeds = list(compress(patients, kept)), [rows[np.tile(kept, rounds)] for rows in seeds]
        return resample(list(map(self._parts, seeds)), patients, without=self._undefined)

    @cached_property
    def _constant_rows(self) -> Rows | None:
        reports = self._constants or (self.constant is not None and [self.constant] * len(self._raw))
        return self.statistics(reports) if reports else None

    @cached_property
    def _constant_findings(self) -> Findings:
        return {} if self._constant_rows is None else self.findings(self._constant_rows)

    def standing(
        self, seeds: Sequence[Rows], shuffled: Sequence[Rows] = (), kept: NDArray[np.bool_] | None = None
    ) -> Standing:
        """Set a system beside the constant report and any `shuffled` drafts, on all studies or those `kept`."""
        controls, subset = {}, b"" if kept is None else kept.tobytes()
        if self._constant_rows is not None:
            if subset not in self._constant_estimates:  # It is the same for every system.
                self._constant_estimates[subset] = self.estimate([self._constant_rows], kept)
            controls["constant"] = self._constant_estimates[subset]
        if shuffled:
            controls["shuffled"] = self.estimate(shuffled, kept)
        return Standing(self.estimate(seeds, kept), controls)

    def _text_warnings(self, drafts: Drafts) -> list[Verdict | str]:
        """Collect what the metrics have to say of the texts, and say how many were reduced to their target."""
        warnings: list[Verdict | str] = []
        for reports in drafts:
            raw, of_seed = self._scored(reports), list[Verdict | str]()
            for metric in self._metrics:
                of_seed += metric.warnings_for(raw if metric.raw else self._prepare(raw), self._references_of(metric))
            if reduced := sum(self.target.text(report) != report for report in reports):
                of_seed.append(Kind.MARKUP(drafts=reduced, target=self.target.section))
            warnings += (warning for warning in of_seed if warning not in warnings)
        return warnings

    def measure(self, drafts: Drafts, seeds: Sequence[Rows], events: Events, task: str) -> Measurement:
        """Score a system and its controls, and judge it. `seeds` has the `statistics` of each seed's drafts."""
        prepared = [self._prepare(self._scored(reports)) for reports in drafts]
        rounds, shuffled = -(-SHUFFLES // len(drafts)), []  # The seeds divide the shuffles, so more cost no more.
        with events.task(task, rounds * len(drafts) + 1) as advance:
            # First, while a metric that runs a model still remembers these texts.
            for seed, reports in enumerate(drafts if len(self._raw) > 1 else ()):
                blocks = []
                for order in shuffles(reports, rounds * (seed + 1))[-rounds:]:
                    blocks.append(self.statistics(order))
                    advance(1)
                shuffled.append(np.concatenate(blocks))
            standing = self.standing(seeds, shuffled)
            findings, scores = self.findings(pooled := np.concatenate(seeds)), standing.system.scores
            f1s, shuffled_f1s = (
                self._finding_f1s(pooled),
                self._finding_f1s(np.concatenate(shuffled)) if shuffled else {},
            )
        findings = {way: findings[way] for way in f1s} | findings  # The ways that have intervals come first.
        for way, estimate in f1s.items():
            intervals = finding_intervals(estimate, shuffled_f1s.get(way), self._constant_findings.get(way, {}))
            findings[way] = {name: counts | intervals[name] for name, counts in findings[way].items()}
        failures = {
            score: {self._ids[row % len(self._ids)]: failure.reason for row, failure in rows.items()}
            for score, rows in self._failed_rows(seeds).items()
        }
        controls = shuffled if self._constant_rows is None else [*shuffled, self._constant_rows]
        warnings = [
            *judging.failed_metrics(failures, len(self._ids)),
            *(
                Kind.CONTROL_FAILED(score=score, failed=len(rows), pairs=sum(map(len, controls)))
                for score, rows in self._failed_rows(controls).items()
            ),
            *judging.blind_labelers({way: table for way, table in findings.items() if way not in f1s}),
            *judging.weak_evidence(prepared, self._prepared, len(set(self.patients))),
            *judging.unbeaten_controls(scores, standing.leads, self.headlines),
            *judging.missing_controls(standing.leads),
            *self._text_warnings(drafts),
        ]
        unavailable = {key: self._undefined.get(key, _NO_VALUE) for key in self.scales if key not in scores}
        distinct = fmean(len(set(reports)) for reports in prepared)
        return Measurement(standing, shuffled, distinct, findings, unavailable, warnings, failures)

    def evaluate(
        self,
        reports: Sequence[str],
        events: Events | None = None,
        near_duplicates: Collection[str] = (),
        statistics: Rows | None = None,
    ) -> dict[str, Any]:
        """Measure one set of reports, and return the content of `metrics.json`.

        near_duplicates: the ids of the studies without which all is scored again.
        statistics: those of the reports, if the caller has them already.
        """
        events = events or Events(checks_only=True)
        with events.task("Scoring the drafts", 1):
            seeds = [self.statistics(reports) if statistics is None else statistics]
        measured = self.measure([reports], seeds, events, "Scoring the controls")
        verdicts, kept, rest = measured.verdicts, np.array([id not in near_duplicates for id in self._ids]), None
        if removed := int((~kept).sum()):
            rest = self.standing(seeds, measured.shuffled, kept) if kept.any() else None
            leads = measured.standing.leads, rest.leads if rest else {}
            verdicts.append(judging.near_duplicates(removed, *leads, self.headlines))
        return {
            **self.identity,
            **({"raw_fingerprint": self.raw_fingerprint} if has_options(self._protocol_spec) else {}),
            "protocol_plugin": self.protocol_plugin,
            **({"rules": self.rules} if self.rules else {}),
            "split": self.split,
            "studies": len(reports),
            "distinct": int(measured.distinct),
            **measured.standing.as_json(),
            **({"without_near_duplicates": {"studies": int(kept.sum()), **rest.as_json()}} if rest else {}),
            "headlines": list(self.headlines),
            "scales": {key: asdict(scale) for key, scale in self.scales.items()},
            **({"unavailable": measured.unavailable} if measured.unavailable else {}),
            **({"failures": measured.failures} if measured.failures else {}),
            **({"findings": measured.findings} if measured.findings else {}),
            "warnings": list(map(str, [*judging.failed_studies(measured.failures), *verdicts])),
        }
