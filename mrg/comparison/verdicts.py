"""What a comparison shows, in plain words."""

from collections.abc import Iterator, Mapping
from typing import Any

from mrg.core.evaluation.significance import LEVEL
from mrg.core.text import counted

Results = Mapping[str, Any]

SYNTHETIC = "SYNTHETIC: these results come from invented data, and say nothing about patients."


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
    if results["left_out"]:
        said.append(f"Further studies left out, because not every system drafted them: {results['left_out']}.")
    if failed := [f"{each['name']}, seed {each['seed']}" for each in results["failed"]]:
        said.append(f"Missing, because their builds failed: {'; '.join(failed)}.")
    return said


def pairs(results: Results, key: str, subset: str = "all") -> list[dict[str, Any]]:
    return [each for each in results["differences"] if (each["score"], each["subset"]) == (key, subset)]


def _of_the_leader(results: Results) -> Iterator[str]:
    key, leader = results["rank_by"], results["systems"][0]
    own = [each for each in pairs(results, key) if each["first"] == leader["name"]]
    if not own:
        return
    clear = [each for each in own if each["p_holm"] < LEVEL]
    if clear:
        yield f"On {key}, {leader['name']} is clearly ahead of {', '.join(each['second'] for each in clear)}."
    if rest := [each["second"] for each in own if each not in clear]:
        yield f"On {key}, {leader['name']} ranks first, but these studies cannot tell it from {', '.join(rest)}."
    if shaky := [each["second"] for each in clear if each["seeds_overlap"]]:
        yield f"Its seeds' scores overlap those of {', '.join(shaky)}, so training again could reverse that lead."
    if single := [each["name"] for each in results["systems"] if each["curves"] and len(each["seeds"]) == 1]:
        yield f"Trained with one seed, so that the luck of training is not measured: {', '.join(single)}."


def _of_swaps(system: Results, key: str, higher_is_better: bool) -> Iterator[str]:
    for swap, result in system["swapped"].items():
        change = result["differences"].get(key)
        if change and not (change["p"] < LEVEL and (change["value"] < 0) == higher_is_better):
            yield (
                f"With other patients' {swap}, {result['changed']:.0%} of its drafts change, and its {key} is not "
                f"clearly worse. That does not show that its {swap} help."
            )


def verdicts(results: Results) -> list[dict[str, str | None]]:
    """List the conclusions. Each is a `text` about one `system`, or about all where that is None."""
    key, systems = results["rank_by"], results["systems"]
    shared = [
        text for text in systems[0]["warnings"] if len(systems) > 1 and all(text in s["warnings"] for s in systems)
    ]
    said: list[dict[str, str | None]] = [{"system": None, "text": text} for text in (*_of_the_leader(results), *shared)]
    for system in systems:
        own = [text for text in system["warnings"] if text not in shared]
        own += _of_swaps(system, key, results["scales"][key]["higher_is_better"])
        said += [{"system": system["name"], "text": text} for text in own]
    return said
