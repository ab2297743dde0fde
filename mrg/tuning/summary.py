"""What a search found: its trials, which keys mattered, and the tables and the page that show them."""

import json
import warnings
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import optuna
from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances
from optuna.trial import FrozenTrial, TrialState

from mrg import pages
from mrg.comparison.tables import NONE, SYNTHETIC, Table
from mrg.core.text import counted
from mrg.pages.charts import Axis
from mrg.tuning.space import Space
from mrg.tuning.study import completed

Summary = Mapping[str, Any]
"""The content of `tuning.json`."""

LEAST_FOR_IMPORTANCE = 6
_STATES = {TrialState.COMPLETE: "complete", TrialState.PRUNED: "pruned", TrialState.FAIL: "failed"}
_GOOD_SHARE = 0.3


def _described(trial: FrozenTrial, space: Space) -> dict[str, Any]:
    return {
        "number": trial.number,
        "state": _STATES.get(trial.state, "running"),
        "overrides": space.overrides(trial.params),
        "curve": [trial.intermediate_values[step] for step in sorted(trial.intermediate_values)],
    } | {key: trial.user_attrs.get(key) for key in ("score", "seconds", "trained", "repeats", "error")}


def _importances(study: optuna.Study) -> dict[str, float]:
    """Share out among the keys what tells the good trials from the rest. Empty if too few trials differ."""
    scores = [trial.value for trial in completed(study)]
    if len(scores) < LEAST_FOR_IMPORTANCE or len(set(scores)) < 2:
        return {}
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        shares = get_param_importances(study, evaluator=PedAnovaImportanceEvaluator(target_quantile=_GOOD_SHARE))
    return {key: float(share) for key, share in shares.items()}


def summarise(study: optuna.Study, space: Space) -> dict[str, Any]:
    """Return a study's searched `keys`, its `trials`, the `best` of them, and the keys' `importances`."""
    return {
        "keys": list(space.distributions),
        "best": next((_described(trial, space) for trial in completed(study)), None),
        "importances": _importances(study),
        "trials": [_described(trial, space) for trial in study.trials],
    }


def shown(value: object) -> str:
    """Format a key's value."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _outcome(trial: Mapping[str, Any]) -> str:
    if trial["state"] != "complete":
        return str(trial["state"])
    if trial["repeats"] is not None:
        return f"repeats trial {trial['repeats']}"
    return "trained" if trial["trained"] else "not trained again"


def trial_table(summary: Summary, most: int | None = None) -> Table:
    """Tabulate the trials, from the best down."""
    sign = -1 if summary["higher_is_better"] else 1
    trials = sorted(summary["trials"], key=lambda trial: (trial["score"] is None, sign * (trial["score"] or 0)))
    rows = [
        [
            str(trial["number"]),
            NONE if trial["score"] is None else f"{trial['score']:.3f}",
            *(shown(trial["overrides"].get(key)) for key in summary["keys"]),
            _outcome(trial),
            NONE if trial["seconds"] is None else f"{trial['seconds']:.0f}",
        ]
        for trial in trials[:most]
    ]
    title = "Trials" if len(rows) == len(trials) else f"The best {len(rows)} trials"
    return Table(title, ["Trial", summary["score"], *summary["keys"], "Outcome", "Seconds"], rows)


def failure_table(summary: Summary) -> Table:
    """Tabulate the failed trials."""
    rows = [[str(trial["number"]), trial["error"]] for trial in summary["trials"] if trial["state"] == "failed"]
    return Table("Failed trials", ["Trial", "Error"], rows)


def notes(summary: Summary) -> list[str]:
    """Say what was searched, and how far its scores can be trusted."""
    states = [trial["state"] for trial in summary["trials"]]
    counts = ", ".join(f"{states.count(state)} {state}" for state in dict.fromkeys(states))
    studies = counted(summary["studies"], "validation study", "validation studies")
    return [
        f"{counted(len(states), 'trial')} of {summary['recipe']} ({counts}), by {summary['score']} on {studies}.",
        "The test split was not read. The best of many validation scores is too good, so test the recipe.",
    ]


def _scatter(
    summary: Summary, places: Mapping[int, float], labels: Mapping[float, str] | None = None
) -> dict[str, Any]:
    """Lay out the scores of the trials that have `places` on the horizontal axis."""
    scores = {trial["number"]: trial["score"] for trial in summary["trials"] if trial["score"] is not None}
    x, y = Axis([-0.5, len(labels) - 0.5] if labels else places.values(), least_step=1e-9), Axis(scores.values(), 3)
    ticks = labels or {tick: f"{tick:g}" for tick in x.ticks}
    dots = [(number, x.at(places[number]), 100 - y.at(score)) for number, score in scores.items()]
    return {"dots": dots, "x": [(x.at(tick), text) for tick, text in ticks.items()], "y": y}


def _by_key(summary: Summary, key: str) -> dict[str, Any]:
    values = {trial["number"]: trial["overrides"].get(key) for trial in summary["trials"] if trial["score"] is not None}
    if all(type(value) in (int, float) for value in values.values()):
        return _scatter(summary, values)
    names = sorted(set(map(shown, values.values())))
    places = {number: names.index(shown(value)) for number, value in values.items()}
    return _scatter(summary, places, {float(place): name[:20] for place, name in enumerate(names)})


def _history(summary: Summary) -> dict[str, Any]:
    """Lay out the scores in the trials' order, with a line for the best so far."""
    chart = _scatter(summary, {trial["number"]: trial["number"] for trial in summary["trials"]})
    heights = accumulate((top for _, _, top in chart["dots"]), min if summary["higher_is_better"] else max)
    return chart | {"line": " ".join(f"{left},{top}" for (_, left, _), top in zip(chart["dots"], heights, strict=True))}


def render(summary: Summary) -> str:
    """Render the page of a search."""
    keys = [*summary["importances"]] or summary["keys"]
    return pages.render(
        f"{__package__}/page.html",
        [f"{__package__}/page"],
        summary=summary,
        synthetic=SYNTHETIC if summary["synthetic"] else "",
        browser=None,
        notes=notes(summary),
        history=_history(summary) if summary["best"] else None,
        by_key={key: _by_key(summary, key) for key in keys} if summary["best"] else {},
        tables=[table for table in (trial_table(summary), failure_table(summary)) if table.rows],
        shown=shown,
        least=LEAST_FOR_IMPORTANCE,
    )
