"""Drawing the conclusions from a `metrics.json`, for the terminal and the top of `report.html`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mrg.scoring.finding_rows import FindingRow, finding_rows
from mrg.scoring.judging import CONTROLS, lost_leads, scores_with
from mrg.scoring.verdicts import Kind, Verdict

Json = Mapping[str, Any]

_LEAST_CASES, _NAMED = 5, 3
"""So many of the most missed findings are named, of those that so many references state."""
_OUTCOMES = {"worse": Kind.WORSE, "unclear": Kind.UNCLEAR, "better": Kind.BETTER}


def _of_controls(metrics: Json) -> Iterator[Verdict]:
    leads = metrics["against_controls"]
    directions = {key: metrics["scales"][key]["higher_is_better"] for key in metrics["headlines"]}
    outcomes = {
        (control, outcome): keys
        for control in CONTROLS
        for outcome in _OUTCOMES
        if (keys := scores_with(outcome, leads, control, directions))
    }
    if metrics["split"] != "train":
        beats = Kind.BEATS_ALL if all(outcome == "better" for _, outcome in outcomes) else Kind.BEATS_SOME
        yield beats() if ("shuffled", "better") in outcomes else Kind.NOT_SPECIFIC()
    for (control, outcome), keys in outcomes.items():
        yield _OUTCOMES[outcome](control=CONTROLS[control], scores=keys)
    if rest := metrics.get("without_near_duplicates"):
        lost = [key for control in leads for key in lost_leads(leads, rest["against_controls"], control, directions)]
        kind = Kind.DUPLICATES_HELP if lost else Kind.DUPLICATES_HARMLESS
        yield kind(count=metrics["studies"] - rest["studies"], scores=list(dict.fromkeys(lost)))


def _of_findings(rows: Sequence[FindingRow]) -> Iterator[Verdict]:
    found, cases, invented = (sum(getattr(row, key) for row in rows) for key in ("found", "cases", "invented"))
    if cases:
        yield Kind.FINDS(found=found, cases=cases, share=found / cases, invented=invented)
    counts = {
        detail: sum(getattr(row, f"wrong_{detail}") or 0 for row in rows) for detail in ("side", "size", "change")
    }
    if details := [Kind.WRONG_DETAIL(count=count, detail=detail) for detail, count in counts.items() if count]:
        yield Kind.WRONG_DETAILS(details=details)
    if missed := [row for row in rows if row.cases >= _LEAST_CASES and row.missed > row.found]:
        worst = sorted(missed, key=lambda row: (row.found + 1) / (row.cases + 2))[:_NAMED]  # 0 of 5 says little.
        named = [Kind.FOUND(finding=row.name, found=row.found, cases=row.cases) for row in worst]
        yield Kind.MISSES(findings=named + [Kind.MORE(count=len(missed) - _NAMED)] * (len(missed) > _NAMED))


def _of_classifier(classifier: Json) -> Iterator[Verdict]:
    if not (mean := classifier.get("mean_auc")):
        yield Kind.NO_AUC()
        return
    yield (Kind.ABOVE_CHANCE if mean["low"] > 0.5 else Kind.AT_CHANCE)(auc=mean["value"])
    if weak := [Kind.TOPIC(topic=topic) for topic, score in classifier["auc"].items() if score["low"] <= 0.5]:
        yield Kind.TOPICS_AT_CHANCE(topics=weak)


def conclusions(metrics: Json | None) -> list[Verdict]:
    """Return the main conclusion, and then those that support it."""
    if metrics is None:
        return [Kind.UNTESTED()]
    opening = [Kind.OVERFITTED()] * (metrics["split"] == "train")
    if "against_controls" in metrics:
        return [*opening, *_of_controls(metrics), *_of_findings(finding_rows(metrics))]
    return [*opening, *_of_classifier(metrics.get("classifier", {}))]
