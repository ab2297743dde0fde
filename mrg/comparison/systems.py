"""What is compared: files of predictions, and runs, of which those that differ only in seed are one system."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrg.core.data.predictions import read_predictions
from mrg.core.errors import MrgError
from mrg.core.recipes.recipe import Recipe
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.predictor import saved_recipe


@dataclass(frozen=True)
class Built:
    folder: RunFolder
    record: dict[str, Any]
    recipe: Recipe


@dataclass(frozen=True)
class Source:
    path: Path
    reports: dict[str, str]
    run: Built | None = None


@dataclass
class System:
    name: str
    sources: list[Source]
    """One file, or a run for each seed."""

    @property
    def runs(self) -> list[Built]:
        return [source.run for source in self.sources if source.run]


def read_source(path: Path) -> Source:
    if not path.is_dir():
        return Source(path, read_predictions(path))
    folder = RunFolder(path)
    record = folder.finished_record()
    if not folder.predictions.exists():
        raise MrgError(
            f"The run {path} has no predictions, as its data had no test split. "
            "Draft with `mrg generate --data`, and compare that file."
        )
    return Source(path, read_predictions(folder.predictions), Built(folder, record, saved_recipe(folder)))


def _runs_within(path: Path) -> list[Path]:
    if not path.is_dir() or RunFolder(path).record.exists():
        return [path]
    found = sorted(record.parent for depth in (1, 2, 3) for record in path.glob("*/" * depth + "run.json"))
    return found or [path]


def _home(path: Path) -> Path:
    """A bench names a run's folder after its seed, and the folder above after its recipe."""
    path = path.resolve()
    return path.parent if path.is_dir() and path.name.startswith("seed-") else path


def _is_another_seed(source: Source, system: System) -> bool:
    run, first = source.run, system.sources[0]
    if not (run and first.run):
        return False
    return (
        run.recipe.as_tree() == first.run.recipe.as_tree()
        and run.record["data"]["fingerprint"] == first.run.record["data"]["fingerprint"]
        and all(run.record["seed"] != other.record["seed"] for other in system.runs)
    )


def _names(homes: Sequence[Path]) -> list[str]:
    """The shortest end of each path that no other shares."""

    def ends(path: Path) -> list[str]:
        return [path.stem if path.is_file() else path.name, *("/".join(path.parts[-n:]) for n in range(1, 99))]

    names = []
    for number, home in enumerate(homes):
        taken = {end for other in (*homes[:number], *homes[number + 1 :]) for end in ends(other)}
        names.append(next((end for end in ends(home) if end not in taken), f"{home.name} ({number + 1})"))
    return names


def read_systems(paths: Sequence[Path]) -> list[System]:
    """A folder that is not a run stands for the runs within it."""
    systems: list[System] = []
    for path in {each.resolve(): each for given in paths for each in _runs_within(given)}.values():
        source = read_source(path)
        kin = [system for system in systems if _is_another_seed(source, system)]
        # Two recipes may be the same in all but name.
        kin.sort(key=lambda system: _home(system.sources[0].path) != _home(path))
        if kin:
            kin[0].sources.append(source)
        else:
            systems.append(System("", [source]))
    for system, name in zip(systems, _names([_home(system.sources[0].path) for system in systems]), strict=True):
        system.name = name
    return systems
