"""Scoring a build's test drafts, as `metrics.json` holds them."""

import unicodedata
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from mrg.core.building.prepared_data import PreparedData
from mrg.core.contracts.metric import Metric
from mrg.core.defaults import DEFAULTS
from mrg.core.evaluation.protocol import prepare
from mrg.core.evaluation.topics import auc, is_present
from mrg.core.findings.topics import WORDING
from mrg.core.prediction.draft import Draft
from mrg.core.registry.events import Events
from mrg.core.registry.options import make
from mrg.scoring.boxes import box_scores
from mrg.scoring.coverage import by_confidence
from mrg.scoring.intervals import with_intervals
from mrg.scoring.judging import with_undrafted
from mrg.scoring.metric_specs import with_findings
from mrg.scoring.scorer import Scorer
from mrg.scoring.sections import section_scores


def classifier_scores(
    topics: Sequence[str], scores: NDArray[np.float64], labels: NDArray[np.int8], patients: Sequence[str]
) -> dict[str, Any]:
    """Return the AUC of each topic that is present in some studies and absent in others, and their mean."""

    def reduce(rows: NDArray[np.float64]) -> dict[str, float]:
        aucs = {f"topic {topic}": auc(rows[:, i, 0], rows[:, i, 1] > 0) for i, topic in enumerate(topics)}
        known = [value for value in aucs.values() if not np.isnan(value)]
        return aucs | {"mean": float(np.mean(known)) if known else float("nan")}

    aucs = with_intervals(reduce, np.stack([scores, is_present(labels)], axis=-1), patients)
    mean = aucs.pop("mean", None)
    return {"auc": {key.removeprefix("topic "): score for key, score in aucs.items()}, "mean_auc": mean}


class FinalScorer:
    """Scores the test studies against the data's own reports.

    It is made before training, so that a metric that cannot work fails early. That may fetch a metric's weights.
    """

    score_boxes = staticmethod(box_scores)

    def __init__(self, data: PreparedData, events: Events) -> None:
        self._data, self._events, raw = data, events, data.raw
        tested = {sample.study.id for sample in data.test}
        self._studies = [sample.study for sample in raw.samples if sample.study.id in tested]
        train, val = ([sample.study for sample in split] for split in (raw.train, raw.val))
        self._fitted_on: dict[str, Any] = {"train": train, "val": val, "fit_on": data.corpus}
        self._scorer = self._make_scorer()

    def _make_scorer(self) -> Scorer:
        data, recipe = self._data, self._data.recipe
        with self._events.task("Loading the metrics", 1):
            return Scorer(
                [*self._with_findings(data.metrics), *self._wording_metrics()] if recipe.decoder else data.metrics,
                recipe.protocol,
                self._studies,
                target=recipe.data.target,
                split_reports=recipe.data.split_reports,
                **self._fitted_on,
            )

    def _with_findings(self, metrics: Sequence[Metric]) -> list[Metric]:
        return with_findings(metrics, self._data.recipe.extractor.as_tree())

    def _wording_metrics(self) -> list[Metric]:
        """Make the metric of the mined phrases, if any stand in for findings that the extractor cannot read."""
        phrases = {"use": DEFAULTS["wording"]["labeler"], "topics": list(self._data.findings.wording)}
        options = {"labeler": phrases, "name": WORDING}
        return [make("metric", DEFAULTS["wording_metric"], options)] if phrases["topics"] else []

    def constant_report(self) -> str:
        """Return the training report of the constant control, without its identifiers."""
        report, pairs = (
            cast(str, self._scorer.constant),
            zip(self._data.raw.train, self._data.splits.train, strict=True),
        )
        raw, redacted = next(pair for pair in pairs if unicodedata.normalize("NFC", pair[0].study.report) == report)
        return report if redacted is raw else redacted.study.report

    def score(self, drafts: Sequence[Draft], sections: bool, failed: Mapping[str, str]) -> dict[str, Any]:
        """Score the drafts' text, their `sections` if the run has any, and their checklists.

        failed: why the other test studies have no draft, by id. They are left out, and named.
        """
        drafted = np.array([sample.study.id not in failed for sample in self._data.test])
        if failed:
            self._studies = [study for study in self._studies if study.id not in failed]
            self._scorer = self._make_scorer()
        data, recipe, reports = self._data, self._data.recipe, [draft.report for draft in drafts]
        near_duplicates = data.splits.near_duplicates
        if recipe.decoder:
            confidences = [draft.confidence for draft in drafts if draft.confidence is not None]
            coverage = confidences and by_confidence(self._scorer, reports, confidences)
            metrics = self._scorer.evaluate(reports, self._events, near_duplicates=near_duplicates)
            metrics |= {"by_confidence": coverage} if coverage else {}
            for way, table in metrics.pop("findings", {}).items():
                metrics.setdefault(WORDING if way.startswith(f"{WORDING}/") else "findings", {})[way] = table
        else:
            metrics = {"split": self._studies[0].split, "studies": len(drafts), "scores": {}, "warnings": []}
        if sections:
            metrics["sections"] = section_scores(
                lambda: self._with_findings([part.make() for part in recipe.metrics]),
                recipe.protocol,
                [draft.sections for draft in drafts],
                self._studies,
                **self._fitted_on,
            )
        metrics |= {"truncated": sum(draft.truncated for draft in drafts), "synthetic": data.splits.data.synthetic}
        metrics["cohort"] = data.splits.data.cohort
        if data.overfit and recipe.decoder:
            pairs = zip(reports, compress(data.test, drafted), strict=True)
            metrics["repeated"] = sum(prepare(report) == prepare(sample.study.report) for report, sample in pairs)
        if drafts[0].checklist:
            scores = np.array([list(draft.checklist.values()) for draft in drafts])
            labels, patients = data.labels[-len(drafted) :][drafted], [study.patient for study in self._studies]
            metrics["classifier"] = classifier_scores(data.topics, scores, labels, patients)
            novel = np.array([study.id not in near_duplicates for study in self._studies])
            if 0 < novel.sum() < len(novel):
                rest = metrics.setdefault("without_near_duplicates", {"studies": int(novel.sum())})
                rest["classifier"] = classifier_scores(
                    data.topics, scores[novel], labels[novel], list(compress(patients, novel))
                )
        return with_undrafted(metrics, failed)
