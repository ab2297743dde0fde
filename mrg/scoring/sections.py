"""Scoring the findings and the impression of drafts apart."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mrg.core.contracts.metric import Metric
from mrg.core.contracts.splitter import SECTIONS
from mrg.core.contracts.study import Study
from mrg.core.evaluation.protocol import ProtocolSpec
from mrg.scoring.scorer import Scorer


def _with_target(studies: Sequence[Study], section: str) -> list[Study]:
    return [replace(study, report=text) for study in studies if (text := getattr(study, section))]


def section_scores(
    make_metrics: Callable[[], Sequence[Metric]],
    protocol: ProtocolSpec,
    drafts: Sequence[Mapping[str, str]],
    test: Sequence[Study],
    *,
    train: Sequence[Study],
    val: Sequence[Study],
    fit_on: Sequence[Study],
) -> dict[str, dict[str, Any]]:
    """Score each section of `drafts` on the test studies that have it, as a run with that target would be.

    A draft that lacks the section is scored as an empty text. The keywords are `Scorer`'s.
    """
    results = {}
    for name in SECTIONS:
        if texts := [draft.get(name, "") for draft, study in zip(drafts, test, strict=True) if getattr(study, name)]:
            studies, trained, validated, fitted = (_with_target(split, name) for split in (test, train, val, fit_on))
            metrics = make_metrics()
            scorer = Scorer(metrics, protocol, studies, train=trained, val=validated, target=name, fit_on=fitted)
            results[name] = scorer.evaluate(texts) | {"empty": texts.count("")}
    return results
