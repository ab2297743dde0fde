"""Judging a comparison: who leads, who is clearly behind, and what each system's reader must be warned of."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mrg.scoring.judging import UNBEATEN, unbeaten_controls
from mrg.scoring.significance import outcome
from mrg.scoring.verdicts import Kind, Verdict

Results = Mapping[str, Any]


def pairs(results: Results, key: str, subset: str = "all") -> list[dict[str, Any]]:
    """Return the paired differences in one score, on one subset of the studies."""
    return [pair for pair in results["differences"] if (pair["score"], pair["subset"]) == (key, subset)]


def scores_of(system: Results, subset: str) -> Results:
    """Return a system's scores on a subset of the studies. It has none on a subset that is too small."""
    return system["scores" if subset == "all" else subset] or {}


def ranked(results: Results, key: str, subset: str) -> list[Results]:
    """Return the systems that have this score, best first."""
    scored = [system for system in results["systems"] if key in scores_of(system, subset)]
    best_first = results["scales"][key]["higher_is_better"]
    return sorted(scored, key=lambda system: scores_of(system, subset)[key]["value"], reverse=best_first)


def _clear_leads(results: Results, key: str, subset: str) -> dict[tuple[str, str], Results]:
    """Return the clear differences, each under the names of the better and of the worse system."""
    leads: dict[tuple[str, str], Results] = {}
    for pair in pairs(results, key, subset):
        names, judged = (pair["first"], pair["second"]), outcome(pair, results["scales"][key]["higher_is_better"])
        if judged != "unclear":
            leads[names if judged == "better" else names[::-1]] = pair
    return leads


def _by_evidence(results: Results, name: str, others: Sequence[str]) -> tuple[list[str], list[str]]:
    """Divide a system's rivals: those of which the recipes were compared, and those of which only single runs."""
    single = {system["name"] for system in results["systems"] if system["one_run"]}
    of_runs = [other for other in others if single & {name, other}]
    return [other for other in others if other not in of_runs], of_runs


def _of_the_leader(results: Results, key: str, subset: str) -> Iterator[Verdict]:
    if len(names := [system["name"] for system in ranked(results, key, subset)]) < 2:
        return
    (leader, *others), leads = names, _clear_leads(results, key, subset)
    clear = [name for name in others if (leader, name) in leads]
    for kind, rivals in zip((Kind.AHEAD, Kind.RUN_AHEAD), _by_evidence(results, leader, clear), strict=True):
        if rivals:
            yield kind(score=key, leader=leader, systems=rivals)
    if rest := [name for name in others if name not in clear]:
        yield Kind.TIED(score=key, leader=leader, systems=rest)
    if subset == "all" and "without_near_duplicates" in results:
        kept = _clear_leads(results, key, "without_near_duplicates")
        if lost := [name for name in clear if (leader, name) not in kept]:
            yield Kind.AHEAD_BY_DUPLICATES(systems=lost)
    if single := [system["name"] for system in results["systems"] if system["curves"] and len(system["seeds"]) == 1]:
        yield Kind.ONE_SEED(systems=single)


def _of_swaps(system: Results, key: str, higher_is_better: bool) -> Iterator[Verdict]:
    for swap, result in system["swapped"].items():
        change = result["differences"].get(key)
        if change and outcome(change, higher_is_better) != "worse":
            yield Kind.SWAP_HARMLESS(swap=swap, changed=result["changed"], score=key)


def verdicts(
    results: Results, warnings: Mapping[str, Sequence[Verdict | str]], key: str | None = None, subset: str = "all"
) -> list[dict[str, str | None]]:
    """List the conclusions on one score. Each is a `text` about one `system`, or about all where that is None.

    `warnings` are each system's. The controls are judged anew: on `key`, or without one on every main score.
    """
    judged, key, systems = [key] if key else results["headlines"], key or results["rank_by"], results["systems"]
    directions = {score: results["scales"][score]["higher_is_better"] for score in judged}
    leads, order = _clear_leads(results, key, subset), ranked(results, key, subset)
    by_system = {
        system["name"]: [
            *(w for w in warnings[system["name"]] if isinstance(w, str) or w.kind not in UNBEATEN.values()),
            *unbeaten_controls(scores_of(system, subset), system["against_controls"].get(subset, {}), directions),
        ]
        for system in systems
    }
    first, *others = by_system.values()
    shared = [verdict for verdict in first if others and all(verdict in theirs for theirs in others)]
    said: dict[str | None, list[Verdict | str]] = {None: [*_of_the_leader(results, key, subset), *shared]}
    for system in (*order, *(system for system in systems if system not in order)):
        said[name := system["name"]] = []
        if system not in order:
            said[name].append(Kind.UNSCORED(score=key))
        better = _by_evidence(results, name, [other["name"] for other in order if (other["name"], name) in leads])
        kinds = zip((Kind.BEHIND, Kind.RUN_BEHIND), better, strict=True)
        said[name] += [kind(score=key, systems=rivals) for kind, rivals in kinds if rivals]
        said[name] += [verdict for verdict in by_system[name] if verdict not in shared]
        if subset == "all":
            said[name] += _of_swaps(system, key, directions[key])
    return [{"system": name, "text": str(verdict)} for name in said for verdict in said[name]]
