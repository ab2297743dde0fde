"""What a run's test shows, in plain words, for the top of `report.html`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mrg.core.batching.samples import COLUMN
from mrg.core.evaluation.verdicts import CONTROLS, outcome
from mrg.core.labelling import means_normal

Json = Mapping[str, Any]

_LEAST_CASES, _NAMED = 5, 3
"""So many of the most missed findings are named, of those that so many references state."""
_VERBS = {"worse": "is clearly worse than", "unclear": "does not clearly beat", "better": "clearly beats"}
_INPUTS = {
    "images": "the study's images",
    "indication": "the indication",
    "prior.images": "priors' images",
    "prior.report": "priors' reports",
}


class FindingRow(NamedTuple):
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
        if rows := [FindingRow(name, *map(int, own)) for name, own in counts.items() if None not in own and any(own)]:
            tables[labelling] = sorted(rows, key=lambda row: (row.f1, -row.missed - row.invented))
    return tables


def _listed(items: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def inputs_in_words(record: Json) -> str:
    """Say what the drafts can depend on, and what they cannot."""
    read = [_INPUTS.get(name) or f"the column {name.removeprefix(COLUMN)}" for name in record["inputs"]]
    if not read:
        return "It reads nothing of a study."
    unread = [words for name, words in _INPUTS.items() if name not in record["inputs"]]
    said = f"It reads {_listed(read)}."
    if unread:
        said += f" It does not read {_listed(unread, 'or')}."
    if passed_over := "images" in record["inputs"] and record["data"]["image_counts"]["unread"]:
        said += f" Images in the data that it has no place for: {passed_over:,}."
    return said


def _outcomes(metrics: Json, result: Json) -> dict[tuple[str, str], str]:
    """Judge `result`, which is `metrics` or a part of it, against each control on each main score."""
    return {
        (control, key): outcome(lead[key], metrics["scales"][key]["higher_is_better"])
        for control, lead in result["against_controls"].items()
        for key in metrics["headlines"]
        if key in lead
    }


def _of_controls(metrics: Json) -> Iterator[str]:
    found = _outcomes(metrics, metrics)
    if not any(kind == "better" for (control, _), kind in found.items() if control == "shuffled"):
        yield "This test does not show that the drafts depend on the study."
    elif set(found.values()) == {"better"}:
        yield "The drafts depend on the study, and beat the controls on every main score."
    else:
        yield "The drafts depend on the study, but do not beat the controls on every main score."
    for control, (rival, _) in CONTROLS.items():
        for kind, verb in _VERBS.items():
            if keys := [key for (name, key), own in found.items() if (name, own) == (control, kind)]:
                yield f"It {verb} {rival} on {_listed(keys)}."
    if rest := metrics.get("without_near_duplicates"):
        without = _outcomes(metrics, rest)
        lost = [key for (name, key), kind in found.items() if kind == "better" != without.get((name, key))]
        change = f"it loses a clear lead on {_listed(list(dict.fromkeys(lost)))}" if lost else "it loses no clear lead"
        removed = metrics["studies"] - rest["studies"]
        yield f"Test studies with a near-duplicate of a training image: {removed}. Without them, {change}."


def _of_findings(rows: Sequence[FindingRow]) -> Iterator[str]:
    rows = [row for row in rows if not means_normal(row.name)]
    found, cases, invented = (sum(getattr(row, key) for row in rows) for key in ("found", "cases", "invented"))
    if cases:
        yield (
            f"It finds {found:,} of the references' {cases:,} findings ({found / cases:.0%}), "
            f"and states {invented:,} that they lack."
        )
    missed = [row for row in rows if row.cases >= _LEAST_CASES and row.missed > row.found]
    if missed:
        worst = sorted(missed, key=lambda row: (row.found + 1) / (row.cases + 2))[:_NAMED]  # 0 of 5 says little.
        named = [f'"{row.name}" (finds {row.found} of {row.cases})' for row in worst]
        more = [f"{len(missed) - _NAMED} more"] * (len(missed) > _NAMED)
        yield f"It misses most cases of {_listed(named + more)}."


def _of_classifier(classifier: Json) -> Iterator[str]:
    if not (mean := classifier["mean_auc"]):
        yield "No topic is present in some test studies and absent in others, so the classifier has no score."
        return
    better = "better than" if mean["low"] > 0.5 else "not clearly better than"
    yield f"The classifier is {better} guessing, with a mean AUC of {mean['value']:.2f}."
    if weak := [f'"{topic}"' for topic, score in classifier["auc"].items() if score["low"] <= 0.5]:
        yield f"It is not clearly better than guessing at {_listed(weak)}."


def verdict(metrics: Json | None) -> list[str]:
    """Return the conclusion, and then the sentences that support it."""
    if metrics is None:
        return ["The data has no test study, so nothing shows how good this model is."]
    if "against_controls" in metrics:
        return [*_of_controls(metrics), *_of_findings(next(iter(by_finding(metrics).values()), []))]
    return list(_of_classifier(metrics.get("classifier", {"mean_auc": None})))
