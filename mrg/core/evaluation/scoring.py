"""Scoring reports against the data's own text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mrg.core.contracts.metric import Metric
from mrg.core.contracts.study import Study
from mrg.core.evaluation.controls import shuffles
from mrg.core.evaluation.intervals import Score, with_intervals
from mrg.core.evaluation.protocol import PROTOCOL, prepare


def _scores(metrics: Sequence[Metric], rounds: Sequence[Sequence[str]], studies: Sequence[Study]) -> dict[str, Score]:
    """The pooled scores of several rounds of reports for the same studies."""
    references = [prepare(study.report) for study in studies]
    prepared = [[prepare(report) for report in reports] for reports in rounds]
    patients = [study.patient for study in studies] * len(rounds)
    scores: dict[str, Score] = {}
    for metric in metrics:
        rows = np.concatenate([metric.statistics(reports, references) for reports in prepared])
        scores |= with_intervals(metric.reduce, rows, patients)
    return scores


def count_distinct(reports: Sequence[str]) -> int:
    return len({prepare(report) for report in reports})


def evaluate(
    metrics: Sequence[Metric], reports: Sequence[str], studies: Sequence[Study], constant: str
) -> dict[str, Any]:
    """The content of `metrics.json`."""
    return {
        "protocol": PROTOCOL,
        "studies": len(studies),
        "distinct": count_distinct(reports),
        "scores": _scores(metrics, [reports], studies),
        "controls": {
            "constant": _scores(metrics, [[constant] * len(studies)], studies),
            "shuffled": _scores(metrics, shuffles(reports), studies),
        },
    }
