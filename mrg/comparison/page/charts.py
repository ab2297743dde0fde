"""The geometry of the page's charts. Positions are percentages."""

from collections.abc import Sequence
from typing import Any

from mrg.comparison.ranking import Results, ranked, scores_of
from mrg.pages.charts import Axis


def ranking(results: Results, key: str, subset: str) -> dict[str, Any]:
    """List the systems in the order of one score, with all that is drawn on their rows."""
    whole, rows = subset == "all", []
    for system in ranked(results, key, subset):
        shuffled = system["controls"]["shuffled"].get(key) if whole else None
        seeds = system["spread"].get(key, {}).get("values", []) if whole else []
        score = scores_of(system, subset)[key]
        rows.append({"name": system["name"], "score": score, "seeds": seeds, "shuffled": shuffled})
    controls = results["systems"][0]["controls"] if whole else results[subset]
    constant = (controls["constant"] or {}).get(key)
    drawn = [constant["value"]] if constant else []
    for row in rows:
        drawn += [*row["score"].values(), *row["seeds"], *([row["shuffled"]["value"]] if row["shuffled"] else [])]
    return {"rows": rows, "constant": constant, "axis": Axis(drawn)}


def matrix(differences: Sequence[Results]) -> dict[tuple[str, str], Results]:
    """Index each difference by its pair, in both directions."""
    cells: dict[tuple[str, str], Results] = {}
    for pair in differences:
        cells[pair["first"], pair["second"]] = pair
        turned = {"value": 0 - pair["value"], "low": 0 - pair["high"], "high": 0 - pair["low"]}
        cells[pair["second"], pair["first"]] = {**pair, **turned}
    return cells
