"""The results as tables, for the terminal, the page and Markdown. Whatever a cell holds stays text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from mrg.comparison.ranking import Results, pairs
from mrg.comparison.ratings import FIGURES
from mrg.core.text import counted
from mrg.scoring.imported import PREFIX as IMPORTED


@dataclass(frozen=True)
class Table:
    """A table of formatted text, with a title and a footnote."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def _markdown(text: str) -> str:
    # Entities for HTML's own marks: not every renderer honours a backslash before them.
    text = " ".join(text.split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~$#@]|:(?=//)|(?<=www)\.", r"\\\g<0>", text)


def as_markdown(notes: Sequence[str], tables: Sequence[Table]) -> str:
    """Format notes and tables as a Markdown document."""
    blocks = [_markdown(note) for note in notes]
    for table in tables:
        rows = [
            map(_markdown, table.columns),
            ["---"] * len(table.columns),
            *(map(_markdown, row) for row in table.rows),
        ]
        body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        blocks += [f"## {_markdown(table.title)}", body, _markdown(table.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


CONSTANT = "(one constant report)"
CONTROL_NAMES = {"constant": "One constant report", "shuffled": "Its drafts, shuffled"}
NONE = "-"
SYNTHETIC = "SYNTHETIC: these results come from invented data, and say nothing about patients."
_SUBSETS = {"abnormal": "abnormal", "without_near_duplicates": "without near-duplicates"}


def _of_guards(results: Results) -> list[str]:
    """Say how many of each run's drafts a guard changed, with a count for each seed."""
    known = {system["name"]: system["conditions"] for system in results["systems"] if system["conditions"]}
    if not any(any(guards["changed"]) for guards in known.values()):
        return ["No guard changed a run's drafts."] if known else []
    counts = (
        f"{name} {', '.join(map(str, guards['changed']))} of {guards['drafts']}" for name, guards in known.items()
    )
    return [f"Drafts that a guard changed: {'; '.join(counts)}."]


def described(results: Results) -> str:
    """Say which studies were scored, and how."""
    where = f"pooled over {results['folds']} folds" if results["folds"] else f"split {results['split']}"
    where += f", cohort {results['cohort']}" if results["cohort"] else ""
    studies, patients = counted(results["studies"], "study", "studies"), counted(results["patients"], "patient")
    return f"{studies} of {patients}, {where}. Protocol {results['protocol']}, target {results['target']}."


def notes(results: Results) -> list[str]:
    """List the notes that go with every table: the data, the protocol, and what is missing."""
    said = [SYNTHETIC] * results["synthetic"]
    said.append(f"{described(results).removesuffix('.')}, references {results['fingerprint'][:12]}.")
    if rules := results["rules"]:
        said[-1] += f" Rules: {', '.join(f'{name} version {version}' for name, version in rules.items())}."
    said += [f"Warning: {text}" for text in results["warnings"]]
    said += _of_guards(results)
    if results["left_out"]:
        said.append(f"Further studies left out, because not every system drafted them: {results['left_out']}.")
    if failed := [f"{build['name']}, seed {build['seed']}" for build in results["failed"]]:
        said.append(f"Missing, because their builds failed: {'; '.join(failed)}.")
    return said


def subsets(results: Results) -> dict[str, str]:
    """Return the subsets of the studies that were scored apart, each with the words for it."""
    ours = {name: words for name, words in _SUBSETS.items() if name in results}
    return ours | {name: name for name in results["subgroups"]}


def interval(score: Mapping[str, float] | None, sign: str = "") -> str:
    """Format a score with its interval. `sign` is "+" for a difference."""
    if score is None:
        return NONE
    return f"{score['value']:{sign}.3f} ({score['low']:{sign}.3f}, {score['high']:{sign}.3f})"


def figure(value: float | None) -> str:
    """Format an F1 or a number of errors per study."""
    return NONE if value is None else f"{value:.2f}"


def p_value(p: float) -> str:
    """Format a p-value."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _scores(scores: Mapping[str, Any] | None, keys: Sequence[str]) -> list[str]:
    return [interval(scores[key]) if scores and key in scores else "unavailable" for key in keys]


def ranking(results: Results) -> Table:
    """Tabulate the main scores, best system first."""
    key, keys, rows = results["rank_by"], results["headlines"], []
    for system in results["systems"]:
        spread, shuffled = system["spread"].get(key), system["controls"]["shuffled"].get(key)
        rows.append(
            [
                system["name"],
                *_scores(system["scores"], keys),
                f"{shuffled['value']:.3f}" if shuffled else NONE,
                f"{spread['sd']:.3f} of {len(spread['values'])}" if spread else NONE,
                f"{system['distinct']:.0f}",
            ]
        )
    constant = results["systems"][0]["controls"]["constant"]
    rows.append([CONSTANT, *_scores(constant, keys), NONE, NONE, "1" if constant else NONE])
    note = (
        f"Means over seeds, with 95% intervals from resampling patients. Shuffled is the {key} of a system's drafts "
        f"given to other studies, and Seed SD the standard deviation of its {key} over seeds."
    )
    return Table(f"Ranking by {key}", ["System", *keys, "Shuffled", "Seed SD", "Distinct"], rows, note)


def every_score(results: Results) -> Table:
    """Tabulate every score, without intervals."""
    keys, rows = list(results["scales"]), []
    for system in results["systems"]:
        scores = system["scores"]
        rows.append([system["name"], *(f"{scores[key]['value']:.3f}" if key in scores else NONE for key in keys)])
    return Table("All scores", ["System", *keys], rows)


def imported(results: Results) -> Table:
    """Tabulate the scores that were computed elsewhere."""
    keys = [key for key in results["scales"] if key.startswith(IMPORTED)]
    systems = [system for system in results["systems"] if system["scores"].keys() & keys]
    rows = [[key, *(_scores(system["scores"], [key])[0] for system in systems)] for key in keys]
    return Table("Imported scores", ["Score", *(system["name"] for system in systems)], rows)


def differences(results: Results, leader_only: bool = False) -> Table:
    """Tabulate the paired differences in the ranking score: of all pairs, or of the leader's only."""
    key, leader = results["rank_by"], results["systems"][0]["name"]
    seeds = {True: "overlap", False: "apart", None: NONE}
    rows = [
        [
            *(pair["first"], pair["second"], interval(pair, "+")),
            *(p_value(pair["p"]), p_value(pair["p_holm"]), seeds[pair["seeds_overlap"]]),
        ]
        for pair in pairs(results, key)
        if not leader_only or pair["first"] == leader
    ]
    note = (
        "First minus second, paired by patient, with the variance between seeds where there are several. Holm's "
        "correction is over all pairs; intervals are not corrected."
    )
    return Table(f"Differences in {key}", ["First", "Second", "Difference", "p", "Holm p", "Seeds"], rows, note)


def subset_tables(results: Results) -> Iterator[Table]:
    """Tabulate the main scores on the abnormal studies, without any near-duplicates, and in each subgroup."""
    titles = {"abnormal": "Abnormal studies alone", "without_near_duplicates": "Without near-duplicates"}
    keys = results["headlines"]
    for name in subsets(results):
        rows = [[system["name"], *_scores(system[name], keys)] for system in results["systems"]]
        rows.append([CONSTANT, *_scores(results[name]["constant"], keys)])
        title = f"{titles.get(name, name)} ({results[name]['studies']} of {results['studies']})"
        yield Table(title, ["System", *keys], rows, results[name]["definition"])


def swaps(results: Results) -> Table:
    """Tabulate what changed when an input came from another patient."""
    key = results["rank_by"]
    rows = [
        [system["name"], swap, f"{result['changed']:.0%}", interval(change, "+"), p_value(change["p"])]
        for system in results["systems"]
        for swap, result in system["swapped"].items()
        if (change := result["differences"].get(key))
    ]
    note = "Each study was drafted again with one input from another patient. The p-values are not corrected."
    return Table("With one input swapped", ["System", "Swapped", "Drafts changed", f"Change in {key}", "p"], rows, note)


def cost(results: Results) -> Table:
    """Tabulate each run's inputs, size, time and memory."""

    def count(value: float | None) -> str:
        return NONE if value is None else f"{value:,.0f}"

    rows = []
    for system in results["systems"]:
        if spent := system["cost"]:
            inputs = "unknown" if system["inputs"] is None else ", ".join(system["inputs"]) or "nothing"
            times = (str(timedelta(seconds=round(spent[key]))) for key in ("train_seconds", "total_seconds"))
            gpu = f" + {count(spent['peak_gpu_memory_mb'])} GPU" if spent["peak_gpu_memory_mb"] else ""
            sizes = count(spent["parameters"]), count(spent["trainable"])
            rows.append([system["name"], inputs, *sizes, *times, count(spent["peak_memory_mb"]) + gpu, spent["device"]])
    columns = ["System", "Reads", "Parameters", "Trainable", "Training", "Whole build", "Peak MB", "Device"]
    note = "Means over seeds. A resumed build counts only its last part, and cached features save time."
    return Table("Inputs and cost", columns, rows, note)


def selection(results: Results) -> Table:
    """Tabulate a sweep's variants on the validation split."""
    rows = [
        [
            variant["name"],
            f"{variant['value']:.3f}",
            str(choice["studies"]),
            "tested" * (variant["name"] == choice["chosen"]),
        ]
        for choice in results["selection"]
        for variant in choice["variants"]
    ]
    note = "Means over seeds. Only the best variant of each recipe was tested."
    return Table("Chosen on validation", ["Variant", results["rank_by"], "Studies", ""], rows, note)


def failures(results: Results) -> Table:
    """Tabulate the builds that failed."""
    rows = [[build["name"], str(build["seed"]), build["error"]] for build in results["failed"]]
    return Table("Failed builds", ["Recipe", "Seed", "Error"], rows)


def ratings(summary: Results) -> Table:
    """Tabulate the summary of filled-in rating sheets."""
    rows = [
        [
            system["name"],
            *(NONE if system[key] is None else f"{system[key]:{'.3f' if key == 'mean' else 'g'}}" for key in FIGURES),
            str(system["rated"]),
            str(system["unrated"]),
        ]
        for system in summary["systems"]
    ]
    note = "" if summary["same_studies"] else "The systems were not all rated on the same studies."
    return Table("Ratings from 0 to 10", ["System", *map(str.capitalize, FIGURES), "Rated", "Unrated"], rows, note)


def verdict_table(results: Results) -> Table:
    """Tabulate the verdicts."""
    rows = [[verdict["system"] or "(all)", verdict["text"]] for verdict in results["verdicts"]]
    return Table("Verdicts", ["System", "Verdict"], rows)
