"""What rankings.js draws for each score and subset. Figures are formatted here, to be rounded as in the tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mrg.comparison import tables
from mrg.comparison.ranking import Results, pairs, ranked, scores_of, verdicts
from mrg.pages.charts import Axis
from mrg.scoring.judging import few_patients
from mrg.scoring.significance import outcome
from mrg.scoring.verdicts import Verdict


def described_subsets(results: Results) -> list[dict[str, Any]]:
    """Describe all the studies and then each subset, with a warning if it has too few patients."""
    described = [{"name": "all", "words": "all", "studies": results["studies"], "definition": "", "warning": ""}]
    for name, words in tables.subsets(results).items():
        subset = results[name]
        warning = " ".join(map(str, few_patients(subset["patients"])))
        if subset["patients"] < 2:
            warning = "It has no scores, which take two or more patients."
        about = {"studies": subset["studies"], "definition": subset["definition"], "warning": warning}
        described.append({"name": name, "words": words, **about})
    return described


def _chart(results: Results, key: str, subset: str) -> dict[str, Any]:
    """List the systems in the order of one score, with all that is drawn on their rows. Positions are percentages."""
    whole, systems, marks = subset == "all", ranked(results, key, subset), list[dict[str, list[float]]]()
    for system in systems:
        score, shuffled = scores_of(system, subset)[key], system["controls"]["shuffled"].get(key) if whole else None
        seeds = system["spread"].get(key, {}).get("values", []) if whole else []
        ends = [score["value"], score["low"], score["high"]]
        marks.append({"score": ends, "seeds": seeds, "shuffled": [shuffled["value"]] if shuffled else []})
    controls = results["systems"][0]["controls"] if whole else results[subset]
    constant = (controls["constant"] or {}).get(key)
    drawn = [value for row in marks for values in row.values() for value in values]
    axis = Axis([*drawn, constant["value"]] if constant else drawn)
    rows = [
        {"name": system["name"], "text": tables.interval(scores_of(system, subset)[key])}
        | {kind: list(map(axis.at, values)) for kind, values in row.items()}
        for system, row in zip(systems, marks, strict=True)
    ]
    return {
        "rows": rows,
        "ticks": [[axis.at(tick), f"{tick:g}"] for tick in axis.ticks],
        "constant": constant and {"at": axis.at(constant["value"]), "text": tables.interval(constant)},
    }


def _matrix(results: Results, key: str, subset: str) -> list[list[list[str] | None]]:
    """Tabulate each ranked system minus each other: the difference with its interval, its p, and its outcome."""
    cells, higher_is_better = {}, results["scales"][key]["higher_is_better"]
    for pair in pairs(results, key, subset):
        turned = {"value": 0 - pair["value"], "low": 0 - pair["high"], "high": 0 - pair["low"]}
        names, p = (pair["first"], pair["second"]), tables.p_value(pair["p_holm"])
        for order, difference in ((names, pair), (names[::-1], pair | turned)):
            cells[order] = [tables.interval(difference, "+"), p, outcome(difference, higher_is_better)]
    order_of_rank = [system["name"] for system in ranked(results, key, subset)]
    return [[cells.get((row, column)) for column in order_of_rank] for row in order_of_rank]


def by_score(results: Results, warnings: Mapping[str, Sequence[Verdict | str]]) -> Iterator[list[dict[str, Any]]]:
    """Yield, for each score, the chart, the paired differences and the verdicts of each of `described_subsets`."""
    differences: dict[str, list[Results]] = {key: [] for key in results["scales"]}
    for pair in results["differences"]:
        differences[pair["score"]].append(pair)
    for key, of_score in differences.items():
        narrowed = {**results, "differences": of_score}  # `pairs` reads through them all, each time.
        yield [
            _chart(narrowed, key, subset)
            | {"matrix": _matrix(narrowed, key, subset), "verdicts": verdicts(narrowed, warnings, key, subset)}
            for subset in ("all", *tables.subsets(results))
        ]
