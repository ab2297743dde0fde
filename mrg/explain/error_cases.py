"""The test studies in which a finding is wrong, for `report.html`."""

import random
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from mrg.core.contracts.extractor import Finding
from mrg.core.contracts.guard import COPIED
from mrg.core.findings.comparison import Error, compare_findings
from mrg.core.prediction.draft import Draft
from mrg.explain.sentences import labels_of

_MOST_OF_A_KIND, _MOST_IN_ALL = 5, 600


class Case(NamedTuple):
    """A test study's draft, and its reference without identifiers."""

    draft: Draft
    reference: str
    true_findings: Sequence[Finding]


CasesByError = dict[Error, list[Case]]


def wrong_cases(cases: Sequence[Case]) -> dict[str, CasesByError]:
    """Group the studies by each finding that they have wrong, and by its error, in a fixed random order."""
    grouped: dict[str, CasesByError] = defaultdict(lambda: defaultdict(list))
    for case in random.Random(0).sample(cases, len(cases)):
        for outcome in compare_findings(case.draft.findings, case.true_findings):
            for error in outcome.errors:
                grouped[outcome.name][error].append(case)
    return {name: dict(by_error) for name, by_error in grouped.items()}


def _read(text: str, findings: Sequence[Finding], labels: Mapping[Finding, str]) -> dict[str, Any]:
    said = list(dict.fromkeys(labels[finding] for finding in findings))
    return {"text": text, "spans": [finding.span for finding in findings], "labels": said}


def _shown(case: Case, name: str) -> dict[str, Any]:
    """Return a case with the spans of what either text says of one finding, be it a denial."""
    draft = case.draft
    drafted, true, omitted = (
        [finding for finding in findings if finding.name == name]
        for findings in (draft.findings, case.true_findings, draft.omitted)
    )
    labels = labels_of([*drafted, *true])
    return {
        "study_id": draft.study_id,
        "draft": _read(draft.report, drafted, labels),
        "reference": _read(case.reference, true, labels),
        "stated": next((each.probability for each in draft.findings if each.name == name and each.stated), None),
        "likely": bool(omitted),
    }


def shown_cases(wrong: dict[str, CasesByError], names: Collection[str]) -> tuple[dict[str, Any], int]:
    """Return a few cases of each error of these findings, and the most of one kind, which keeps the page small.

    A draft that is another patient's report is never shown.
    """
    kinds = sum(len(wrong.get(name, ())) for name in names)
    most = max(1, min(_MOST_OF_A_KIND, _MOST_IN_ALL // max(1, kinds)))

    def few(cases: list[Case], name: str) -> dict[str, Any]:
        allowed = [case for case in cases if COPIED not in case.draft.warnings]
        return {"total": len(cases), "cases": [_shown(case, name) for case in allowed[:most]]}

    return {name: {error: few(cases, name) for error, cases in wrong.get(name, {}).items()} for name in names}, most
