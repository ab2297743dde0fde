"""What a comparison shows, in plain words."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from mrg.core.evaluation.verdicts import ABOUT_CONTROLS, of_leads, outcome
from mrg.core.text import counted

Results = Mapping[str, Any]

SYNTHETIC = "SYNTHETIC: these results come from invented data, and say nothing about patients."
_SUBSETS = {"abnormal": "abnormal", "without_near_duplicates": "without near-duplicates"}


def _of_guards(results: Results) -> list[str]:
    """Say how many of each run's drafts a guard changed, with a count for each seed."""
    known = {system["name"]: system["conditions"] for system in results["systems"] if system["conditions"]}
    if not any(any(each["changed"]) for each in known.values()):
        return ["No guard changed a run's drafts."] if known else []
    counts = (f"{name} {', '.join(map(str, each['changed']))} of {each['drafts']}" for name, each in known.items())
    return [f"Drafts that a guard changed: {'; '.join(counts)}."]


def notes(results: Results) -> list[str]:
    """The notes that go with every table: the data, the protocol, and what is missing."""
    said = [SYNTHETIC] * results["synthetic"]
    where = f"pooled over {results['folds']} folds" if results.get("folds") else f"split {results['split']}"
    said.append(
        f"{counted(results['studies'], 'study', 'studies')} of {counted(results['patients'], 'patient')}, "
        f"{where}. "
        f"Protocol {results['protocol']}, target {results['target']}, references {results['fingerprint'][:12]}."
    )
    if rules := results.get("rules"):
        said[-1] += f" Rules: {', '.join(f'{name} version {version}' for name, version in rules.items())}."
    said += [f"Warning: {text}" for text in results["warnings"]]
    said += _of_guards(results)
    if results["left_out"]:
        said.append(f"Further studies left out, because not every system drafted them: {results['left_out']}.")
    if failed := [f"{each['name']}, seed {each['seed']}" for each in results["failed"]]:
        said.append(f"Missing, because their builds failed: {'; '.join(failed)}.")
    return said


def pairs(results: Results, key: str, subset: str = "all") -> list[dict[str, Any]]:
    return [each for each in results["differences"] if (each["score"], each["subset"]) == (key, subset)]


def subsets(results: Results) -> dict[str, str]:
    """Return the subsets of the studies that were scored apart, each with the words for it."""
    return {name: words for name, words in _SUBSETS.items() if name in results}


def scores_of(system: Results, subset: str) -> Results:
    return system["scores" if subset == "all" else subset] or {}


def ranked(results: Results, key: str, subset: str) -> list[Results]:
    """Return the systems that have this score, best first."""
    scored = [system for system in results["systems"] if key in scores_of(system, subset)]
    best_first = results["scales"][key]["higher_is_better"]
    return sorted(scored, key=lambda system: scores_of(system, subset)[key]["value"], reverse=best_first)


def _clear_leads(results: Results, key: str, subset: str) -> dict[tuple[str, str], Results]:
    """Return the clear differences, each under the names of the better and of the worse system."""
    leads: dict[tuple[str, str], Results] = {}
    for each in pairs(results, key, subset):
        names, found = (each["first"], each["second"]), outcome(each, results["scales"][key]["higher_is_better"])
        if found != "unclear":
            leads[names if found == "better" else names[::-1]] = each
    return leads


def _of_the_leader(results: Results, key: str, subset: str) -> Iterator[str]:
    if len(names := [system["name"] for system in ranked(results, key, subset)]) < 2:
        return
    (leader, *others), leads = names, _clear_leads(results, key, subset)
    if clear := [name for name in others if (leader, name) in leads]:
        yield f"On {key}, {leader} is clearly ahead of {', '.join(clear)}."
    if rest := [name for name in others if name not in clear]:
        yield f"On {key}, {leader} ranks first, but these studies cannot tell it from {', '.join(rest)}."
    if shaky := [name for name in clear if leads[leader, name]["seeds_overlap"]]:
        yield f"Its seeds' scores overlap those of {', '.join(shaky)}, so training again could reverse that lead."
    if subset == "all" and "without_near_duplicates" in results:
        kept = _clear_leads(results, key, "without_near_duplicates")
        if lost := [name for name in clear if (leader, name) not in kept]:
            yield f"Without near-duplicates of training images, it is no longer clearly ahead of {', '.join(lost)}."
    if single := [each["name"] for each in results["systems"] if each["curves"] and len(each["seeds"]) == 1]:
        yield f"Trained with one seed, so that the luck of training is not measured: {', '.join(single)}."


def _of_controls(results: Results, system: Results, keys: Iterable[str], subset: str) -> list[str]:
    directions = {key: results["scales"][key]["higher_is_better"] for key in keys}
    return list(of_leads(scores_of(system, subset), system["against_controls"].get(subset, {}), directions))


def _of_swaps(system: Results, key: str, higher_is_better: bool) -> Iterator[str]:
    for swap, result in system["swapped"].items():
        change = result["differences"].get(key)
        if change and outcome(change, higher_is_better) != "worse":
            yield (
                f"With other patients' {swap}, {result['changed']:.0%} of its drafts change, and its {key} is not "
                f"clearly worse. That does not show that its {swap} help."
            )


def verdicts(results: Results, key: str | None = None, subset: str = "all") -> list[dict[str, str | None]]:
    """List the conclusions on one score. Each is a `text` about one `system`, or about all where that is None.

    Without a `key` they are on the ranking's score, and the controls are judged on every main score.
    """
    judged, key, systems = [key] if key else results["headlines"], key or results["rank_by"], results["systems"]
    leads, order = _clear_leads(results, key, subset), ranked(results, key, subset)
    warnings = {
        system["name"]: [
            *(text for text in system["warnings"] if not text.startswith(ABOUT_CONTROLS)),
            *_of_controls(results, system, judged, subset),
        ]
        for system in systems
    }
    first, *others = warnings.values()
    shared = [text for text in first if others and all(text in own for own in others)]
    said: list[dict[str, str | None]] = [
        {"system": None, "text": text} for text in (*_of_the_leader(results, key, subset), *shared)
    ]
    for system in (*order, *(each for each in systems if each not in order)):
        name, own = system["name"], []
        if system not in order:
            own.append(f"It has no {key} on these studies.")
        elif better := [each["name"] for each in order if (each["name"], name) in leads]:
            own.append(f"On {key}, it is clearly worse than {', '.join(better)}.")
        own += [text for text in warnings[name] if text not in shared]
        if subset == "all":
            own += _of_swaps(system, key, results["scales"][key]["higher_is_better"])
        said += [{"system": name, "text": text} for text in own]
    return said
