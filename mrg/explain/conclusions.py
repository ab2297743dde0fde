"""Drawing the conclusions from a run's `metrics.json`, for the top of `report.html`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mrg.core.batching.samples import COLUMN
from mrg.core.contracts.labeler import means_normal
from mrg.scoring.judging import CONTROLS, lost_leads, scores_with
from mrg.scoring.verdicts import Kind, Verdict, listed

Json = Mapping[str, Any]

_LEAST_CASES, _NAMED = 5, 3
"""So many of the most missed findings are named, of those that so many references state."""
_OUTCOMES = {"worse": Kind.WORSE, "unclear": Kind.UNCLEAR, "better": Kind.BETTER}
_INPUTS = {
    "images": "the study's images",
    "indication": "the indication",
    "prior.images": "priors' images",
    "prior.report": "priors' reports",
}


class FindingRow(NamedTuple):
    """How often the drafts state one finding rightly, miss it and invent it."""

    name: str
    found: int
    missed: int
    invented: int

    @property
    def cases(self) -> int:
        return self.found + self.missed

    @property
    def f1(self) -> float:
        return 2 * self.found / (2 * self.found + self.missed + self.invented)


def by_finding(metrics: Json | None) -> dict[str, list[FindingRow]]:
    """List, for each labelling, the findings that some draft or reference states, worst first."""
    tables = {}
    for labelling, findings in (metrics or {}).get("findings", {}).items():
        counts = {name: [numbers.get(key) for key in ("tp", "fn", "fp")] for name, numbers in findings.items()}
        if rows := [FindingRow(name, *map(int, row)) for name, row in counts.items() if None not in row and any(row)]:
            tables[labelling] = sorted(rows, key=lambda row: (row.f1, -row.missed - row.invented))
    return tables


def inputs_in_words(record: Json) -> str:
    """Say what the drafts can depend on, and what they cannot."""
    read = [_INPUTS.get(name) or f"the column {name.removeprefix(COLUMN)}" for name in record["inputs"]]
    if not read:
        return "It reads nothing of a study."
    unread = [words for name, words in _INPUTS.items() if name not in record["inputs"]]
    said = f"It reads {listed(read)}."
    if unread:
        said += f" It does not read {listed(unread, 'or')}."
    if passed_over := "images" in record["inputs"] and record["data"]["image_counts"]["unread"]:
        said += f" Images in the data that it has no place for: {passed_over:,}."
    return said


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
    rows = [row for row in rows if not means_normal(row.name)]
    found, cases, invented = (sum(getattr(row, key) for row in rows) for key in ("found", "cases", "invented"))
    if cases:
        yield Kind.FINDS(found=found, cases=cases, share=found / cases, invented=invented)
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
        return [*opening, *_of_controls(metrics), *_of_findings(next(iter(by_finding(metrics).values()), []))]
    return [*opening, *_of_classifier(metrics.get("classifier", {}))]
