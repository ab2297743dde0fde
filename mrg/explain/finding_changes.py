"""Comparing a draft with the patient's prior report, finding by finding."""

from collections.abc import Iterable, Sequence

from mrg.core.contracts.extractor import Finding
from mrg.core.findings.comparison import Outcome, compare_findings, denies
from mrg.core.prediction.finding_warnings import in_words

_ORDER = ("unmentioned", "new", "differs", "gone", "kept")


def _change(outcome: Outcome, denials: Sequence[Finding]) -> str:
    if "missed" in outcome.errors:
        denied = all(any(denies(denial, finding) for denial in denials) for finding in outcome.reference)
        return "gone" if denied else "unmentioned"
    if "invented" in outcome.errors:
        return "new"
    # Each report's own `change` is against another study, so the two need not agree on that.
    return "differs" if {"wrong-side", "wrong-size"} & set(outcome.errors) else "kept"


def _listed(findings: Iterable[Finding]) -> str:
    return "; ".join(dict.fromkeys(map(in_words, findings)))


def finding_changes(prior: Sequence[Finding], draft: Sequence[Finding]) -> list[dict[str, str]]:
    """List the findings that either report states, with what each says. Those that the draft passes over come first."""
    listed = []
    for outcome in compare_findings(draft, prior):
        before, now = ([each for each in findings if each.name == outcome.name] for findings in (prior, draft))
        said = {"prior": _listed(outcome.reference or before), "draft": _listed(outcome.drafted or now)}
        listed.append({"name": outcome.name, "change": _change(outcome, now), **said})
    return sorted(listed, key=lambda row: _ORDER.index(row["change"]))
