"""What studies.js shows and filters, as lists with an item for each study. A finding is its place among the names."""

from collections.abc import Sequence
from typing import Any

from mrg.comparison.comparing import Comparison
from mrg.comparison.finding_tables import KINDS


def finding_names(comparison: Comparison) -> list[str]:
    """List the findings that a reference or a shown draft states, in alphabetical order."""
    return sorted({row.name for studies in comparison.findings.values() for rows in studies for row in rows})


def subgroups_by_column(comparison: Comparison) -> dict[str, list[tuple[str, str]]]:
    """Map each column that divides the studies to its subgroups, each as its whole name and its value."""
    columns: dict[str, list[tuple[str, str]]] = {}
    for name in comparison.subgroups:
        column, _, value = name.partition(" = ")
        columns.setdefault(column, []).append((name, value))
    return columns


def of_references(comparison: Comparison, findings: Sequence[str]) -> dict[str, Any]:
    """Return what all systems share: the studies' texts, their references' findings, and their subgroups."""
    places, of_any_system = {name: n for n, name in enumerate(findings)}, next(iter(comparison.findings.values()))
    return {
        "ids": [study.id for study in comparison.studies],
        "indications": [study.indication for study in comparison.studies],
        "references": [study.report for study in comparison.studies],
        "stated": [[places[row.name] for row in rows if row.cases] for rows in of_any_system],
        "abnormal": list(map(int, comparison.abnormal)),
        "subgroups": {name: list(map(int, flags)) for name, flags in comparison.subgroups.items()},
    }


def of_system(comparison: Comparison, name: str, findings: Sequence[str]) -> dict[str, Any]:
    """Return a system's drafts and their errors. An error is one number: finding * len(KINDS) + kind."""
    firsts = {finding: place * len(KINDS) for place, finding in enumerate(findings)}
    errors = [
        [firsts[row.name] + kind for row in rows for kind, count in enumerate(row.mistakes) if count]
        for rows in comparison.findings[name]
    ]
    failures = comparison.failures.get(name, {})
    failed = [
        [f"No {what}. {reasons[study.id]}" for what, reasons in failures.items() if study.id in reasons]
        for study in comparison.studies
    ]
    return {"drafts": list(comparison.drafts[name]), "errors": errors} | ({"failed": failed} if failures else {})
