"""What is compared: files of predictions, and runs, of which those that differ only in seed are one system."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrg.core.data.predictions import read_predictions
from mrg.core.errors import MrgError
from mrg.core.recipes.recipe import Recipe
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import saved_recipe


@dataclass(frozen=True)
class FinishedRun:
    """A finished run's folder, `run.json` and recipe."""

    folder: RunFolder
    record: dict[str, Any]
    recipe: Recipe


@dataclass(frozen=True)
class Predictions:
    """One set of drafts by study id, and the run that wrote it, if any."""

    path: Path
    reports: dict[str, str]
    run: FinishedRun | None = None


@dataclass
class System:
    name: str
    sources: list[Predictions]
    """One file, or a run for each seed."""

    @property
    def runs(self) -> list[FinishedRun]:
        return [source.run for source in self.sources if source.run]


def read_source(path: Path) -> Predictions:
    if not path.is_dir():
        return Predictions(path, read_predictions(path))
    folder = RunFolder(path)
    record = folder.finished_record()
    if folder.is_shared():
        raise MrgError(
            f"{path} is a shared run, without test drafts. Draft with `mrg generate --data`, and compare that file."
        )
    if not folder.predictions.exists():
        raise MrgError(
            f"The run {path} has no predictions, as its data had no test split. "
            "Draft with `mrg generate --data`, and compare that file."
        )
    if not (recipe := saved_recipe(folder)).decoder:
        raise MrgError(
            f"The run {path} has no decoder, and so no reports to compare. Its AUCs are in {folder.metrics}."
        )
    return Predictions(path, read_predictions(folder.predictions), FinishedRun(folder, record, recipe))


def _runs_within(path: Path) -> list[Path]:
    if not path.is_dir() or RunFolder(path).record.exists():
        return [path]
    found = sorted(record.parent for depth in (1, 2, 3) for record in path.glob("*/" * depth + "run.json"))
    return found or [path]


def _system_path(path: Path) -> Path:
    """The path that names a system: for a bench's `RECIPE/seed-N`, the recipe's folder."""
    path = path.resolve()
    return path.parent if path.is_dir() and path.name.startswith("seed-") else path


def _is_another_seed(source: Predictions, system: System) -> bool:
    run, first = source.run, system.sources[0]
    if not (run and first.run):
        return False
    return (
        run.recipe.as_tree() == first.run.recipe.as_tree()
        and run.record["data"]["fingerprint"] == first.run.record["data"]["fingerprint"]
        and all(run.record["seed"] != other.record["seed"] for other in system.runs)
    )


def _names(locations: Sequence[Path]) -> list[str]:
    """The shortest end of each path that no other shares."""

    def ends(path: Path) -> list[str]:
        return [path.stem if path.is_file() else path.name, *("/".join(path.parts[-n:]) for n in range(1, 99))]

    names = []
    for number, location in enumerate(locations):
        taken = {end for other in (*locations[:number], *locations[number + 1 :]) for end in ends(other)}
        names.append(next((end for end in ends(location) if end not in taken), f"{location.name} ({number + 1})"))
    return names


def read_systems(paths: Sequence[Path]) -> list[System]:
    """Read runs and prediction files, and group them into systems.

    A folder that is not a run stands for the runs within it.
    """
    systems: list[System] = []
    for path in {each.resolve(): each for given in paths for each in _runs_within(given)}.values():
        source = read_source(path)
        matches = [system for system in systems if _is_another_seed(source, system)]
        # Two recipes may be the same in all but name.
        matches.sort(key=lambda system: _system_path(system.sources[0].path) != _system_path(path))
        if matches:
            matches[0].sources.append(source)
        else:
            systems.append(System("", [source]))
    for system, name in zip(systems, _names([_system_path(system.sources[0].path) for system in systems]), strict=True):
        system.name = name
    return systems
