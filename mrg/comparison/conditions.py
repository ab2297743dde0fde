"""The guards under which runs drafted, which change drafts and so must agree for a fair ranking."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mrg.comparison.systems import FinishedRun, System
from mrg.core.runs.upgrade.record import RULES

_CHANGED = {"blanked", "identifier"}
"""The kinds of warning on a draft from which a guard took something out."""


def _changed(run: FinishedRun) -> int:
    with run.folder.predictions.open("rb") as file:
        return sum(not _CHANGED.isdisjoint(json.loads(line).get("warnings", ())) for line in file if line.strip())


def conditions_of(system: System) -> dict[str, Any] | None:
    """Return a system's guards, and how many drafts they changed with each seed. None for drafts without a run."""
    if not system.runs:
        return None
    recipe = system.runs[0].recipe
    return {
        "guards": [part.as_tree() for part in recipe.guards.values()],
        "deidentifiers": [part.as_tree() for part in recipe.deidentifiers],
        "guard_rules": sorted({run.record["rules"]["guards"] for run in system.runs}),
        "drafts": len(system.sources[0].reports),
        "changed": [sum(map(_changed, source.runs)) for source in system.sources],
    }


def _plugins(parts: Sequence[Mapping[str, Any]]) -> str:
    def described(part: Mapping[str, Any]) -> str:
        options = {key: value for key, value in part.items() if key != "use"}
        return f"{part['use']} {json.dumps(options, sort_keys=True, ensure_ascii=False)}" if options else part["use"]

    return " + ".join(sorted(map(described, parts))) or "none"


def _rules(conditions: Mapping[str, Any]) -> str:
    older = {number < RULES["guards"] for number in conditions["guard_rules"]}
    return " and ".join("older" if is_older else "current" for is_older in sorted(older))


_CONDITIONS: dict[str, Callable[[Mapping[str, Any]], str]] = {
    "guards": lambda conditions: _plugins(conditions["guards"]),
    "deidentifiers": lambda conditions: _plugins(conditions["deidentifiers"]),
    "guard rules": _rules,
}


def differing_conditions(systems: Sequence[Mapping[str, Any]]) -> dict[str, dict[str, list[str]]]:
    """Map each condition on which the results' systems differ to its values, and those to the systems' names."""
    found: dict[str, dict[str, list[str]]] = {name: {} for name in _CONDITIONS}
    for system in systems:
        for name, describe in _CONDITIONS.items() if system["conditions"] else ():
            found[name].setdefault(describe(system["conditions"]), []).append(system["name"])
    return {name: values for name, values in found.items() if len(values) > 1}


def condition_warnings(differing: Mapping[str, Mapping[str, Sequence[str]]]) -> Iterator[str]:
    """Put each of the `differing_conditions` into words."""
    for name, values in differing.items():
        sides = "; ".join(f"{value} for {', '.join(systems)}" for value, systems in values.items())
        yield f"The runs drafted under different conditions, which can move their scores ({name}: {sides})."
