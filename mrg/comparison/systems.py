"""What is compared: drafts from any source, and runs, of which those that differ only in seed are one system."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrg.comparison.extractor_choice import extractor_of
from mrg.core import provenance
from mrg.core.contracts.reading import Reading
from mrg.core.errors import MrgError, suggest
from mrg.core.runs.folder import UNTESTED, RunFolder
from mrg.scoring.imported import ImportedScores
from mrg.scoring.matching import Match
from mrg.scoring.predictions import GivenDrafts, load_predictions, named_columns, read_predictions
from mrg.scoring.sources import Source, is_folder

if TYPE_CHECKING:  # It imports torch, which drafts alone do not need.
    from mrg.core.recipes.recipe import Recipe

EVALUATION, EVALUATION_DRAFTS = "evaluation.json", "predictions.jsonl"
"""The files in the folder of `mrg evaluate`."""


@dataclass(frozen=True)
class FinishedRun:
    """A finished run's folder, `run.json`, recipe, and drafts by study id."""

    folder: RunFolder
    record: dict[str, Any]
    recipe: "Recipe"
    reports: dict[str, str]

    def kind(self) -> dict[str, Any]:
        """Return what the runs of one system share: the recipe, but for the number of its fold."""
        tree, fold = self.recipe.comparable_tree(), self.recipe.data.fold
        return tree | {"data": tree["data"] | {"fold": fold and fold.of}}


@dataclass
class Predictions:
    """One set of drafts, and the runs that wrote it: none, one, or one for each fold."""

    path: Path
    given: GivenDrafts
    runs: Sequence[FinishedRun] = ()
    origin: Source = None
    match: Match | None = None
    """`load_references` fills it in, and `reports`, which are by study id."""
    reports: dict[str, str] = field(default_factory=dict)
    imported: ImportedScores | None = None
    evaluation: Mapping[str, Any] | None = None
    """The content of `evaluation.json`, if `mrg evaluate` wrote the drafts."""

    @property
    def is_ours(self) -> bool:
        """Whether mrg wrote the drafts, for studies that it had checked."""
        return bool(self.runs or self.evaluation)

    @property
    def provenance(self) -> list[dict[str, Any]]:
        """What reproduces each run that wrote them."""
        if self.evaluation:
            return [self.evaluation["provenance"]["run"] | {"evaluated_by": self.evaluation["provenance"]["command"]}]
        return [provenance.of_run(run.record, run.recipe.as_tree()) for run in self.runs]

    @property
    def seed(self) -> int:
        """That of the runs which wrote them."""
        return int((self.evaluation["provenance"]["run"] if self.evaluation else self.runs[0].record)["seed"])

    def kind(self) -> object:
        """Return what the seeds of one system share: the recipe, and the data that it was trained on."""
        if self.evaluation:
            return self.provenance[0]["recipe"], self.provenance[0]["data"]
        return self.runs[0].kind(), {run.record["data"]["fingerprint"] for run in self.runs}


@dataclass
class System:
    """One row of a comparison: a name, and its drafts."""

    name: str
    sources: list[Predictions]
    """One for each seed."""

    @property
    def runs(self) -> list[FinishedRun]:
        """The runs of all its seeds and folds."""
        return [run for source in self.sources for run in source.runs]

    @property
    def recipe(self) -> Mapping[str, Any] | None:
        """Its whole recipe as plain data, or None for drafts from elsewhere."""
        return next((each["recipe"] for each in self.sources[0].provenance), None)

    @property
    def extractors(self) -> list[tuple[str, Mapping[str, Any]]]:
        """Its name with each of its recipes' extractors."""
        evaluated = [source.evaluation["extractor"] for source in self.sources if source.evaluation]
        return [(self.name, tree) for tree in (*(extractor_of(run.recipe) for run in self.runs), *evaluated)]

    @property
    def synthetic(self) -> bool:
        """Whether it was trained on synthetic data."""
        evaluated = (source.evaluation["synthetic"] for source in self.sources if source.evaluation)
        return any(evaluated) or any(run.record["data"]["synthetic"] for run in self.runs)


def matched_by(system: System) -> str:
    """Say how the system's drafts were matched with the studies: by `id` or by `order`."""
    return "order" if any(source.match and source.match.by_order for source in system.sources) else "id"


def read_run(path: Path) -> Predictions:
    """Read a finished run's test drafts. A run that has none is refused with the reason."""
    from mrg.core.runs.saved_recipe import saved_recipe

    folder = RunFolder(path)
    record = folder.finished_record()
    remedy = "Use `mrg evaluate` with --out, and compare that folder."
    if UNTESTED in record:
        raise MrgError(f"The run {path} lost its sweep on validation, and so was not tested. {remedy}")
    if folder.is_shared():
        raise MrgError(f"{path} is a shared run, without test drafts. {remedy}")
    if record.get("overfit"):
        raise MrgError(f"{path} was built to overfit, and has no test drafts. Its scores are in {folder.metrics}.")
    if not folder.predictions.exists():
        raise MrgError(f"The run {path} has no predictions, as its data had no test split. {remedy}")
    if not (recipe := saved_recipe(folder)).decoder:
        raise MrgError(
            f"The run {path} has no decoder, and so no reports to compare. Its AUCs are in {folder.metrics}."
        )
    reports = read_predictions(folder.predictions)
    return Predictions(path, GivenDrafts(str(path), reports), [FinishedRun(folder, record, recipe, reports)])


def _read_evaluation(path: Path) -> Predictions:
    try:
        evaluation = json.loads((path / EVALUATION).read_bytes())
        studies, _ = evaluation["studies"], evaluation["provenance"]["run"]
    except (ValueError, KeyError, TypeError) as error:
        raise MrgError(f"{path / EVALUATION} is damaged ({error!r}). Run `mrg evaluate` again.") from error
    if len(reports := read_predictions(path / EVALUATION_DRAFTS)) != studies:
        raise MrgError(f"{path / EVALUATION_DRAFTS} has {len(reports)} of its {studies} drafts. Restore it.")
    return Predictions(path, GivenDrafts(str(path), reports), evaluation=evaluation)


def pool_folds(sources: Sequence[Predictions]) -> list[Predictions]:
    """Join the runs of each complete cross-validation into one set of drafts. Other sources stay as they are."""
    groups: dict[object, list[Predictions]] = {}
    for number, source in enumerate(sources):
        run = source.runs[0] if source.runs and source.runs[0].recipe.data.fold else None
        key = (str(run.kind()), run.record["seed"], source.path.resolve().parent) if run else number
        groups.setdefault(key, []).append(source)
    pooled = []
    for group in groups.values():
        runs = [run for source in group for run in source.runs]
        folds = [fold for run in runs if (fold := run.recipe.data.fold)]
        if folds and sorted(fold.number for fold in folds) == list(range(1, folds[0].of + 1)):
            reports = {id: text for run in runs for id, text in run.reports.items()}
            group = [replace(group[0], given=replace(group[0].given, reports=reports), runs=runs)]
        pooled += group
    return pooled


def _read_folder(path: Path) -> list[Predictions]:
    """Read a run or an evaluation, or else those within the folder. A sweep's untested runs are not among them."""

    def within(name: str) -> list[Path]:
        return sorted(file.parent for depth in (1, 2, 3) for file in path.glob("*/" * depth + name))

    if (path / EVALUATION).exists():
        return [_read_evaluation(path)]
    if RunFolder(path).record.exists():
        return [read_run(path)]
    runs = [read_run(run) for run in within("run.json") if UNTESTED not in RunFolder(run).read_record()]
    return [*runs, *map(_read_evaluation, within(EVALUATION))] or [read_run(path)]


def _system_path(path: Path) -> Path:
    """Return the path that names a system: for a bench's `RECIPE/seed-N`, the recipe's folder."""
    path = path.resolve()
    return path.parent if path.is_dir() and path.name.startswith("seed-") else path


def _is_another_seed(source: Predictions, system: System) -> bool:
    if not (source.is_ours and system.sources[0].is_ours and source.kind() == system.sources[0].kind()):
        return False
    return all(source.seed != other.seed for other in system.sources)


def _names(locations: Sequence[Path]) -> list[str]:
    """Name each path by its shortest end that no other shares."""

    def ends(path: Path) -> list[str]:
        return [path.stem if path.is_file() else path.name, *("/".join(path.parts[-n:]) for n in range(1, 99))]

    names = []
    for number, location in enumerate(locations):
        taken = {end for other in (*locations[:number], *locations[number + 1 :]) for end in ends(other)}
        names.append(next((end for end in ends(location) if end not in taken), f"{location.name} ({number + 1})"))
    return names


def _read(sources: Sequence[Source], argument: str, load: Callable[..., GivenDrafts]) -> list[Predictions]:
    """Read each source once. A folder that is not a run stands for the runs within it."""
    read: dict[object, Predictions] = {}
    for number, source in enumerate(sources):
        if not isinstance(source, str | PathLike):
            read[number] = Predictions(Path(argument), load(source, argument=argument), origin=source)
        elif not is_folder(source):
            read[Path(source).resolve()] = Predictions(Path(source), load(source), origin=source)
        else:
            read |= {each.path.resolve(): each for each in _read_folder(Path(source))}
    return pool_folds(list(read.values()))


def _grouped(sources: Sequence[Predictions]) -> list[System]:
    systems: list[System] = []
    for source in sources:
        matches = [system for system in systems if _is_another_seed(source, system)]
        # Two recipes may be the same in all but name.
        matches.sort(key=lambda system: _system_path(system.sources[0].path) != _system_path(source.path))
        if matches:
            matches[0].sources.append(source)
        else:
            systems.append(System("", [source]))
    for system, name in zip(systems, _names([_system_path(system.sources[0].path) for system in systems]), strict=True):
        system.name = name
    return systems


def _named(name: str, sources: list[Predictions]) -> System:
    if any(source.is_ours for source in sources) and len(systems := _grouped(sources)) > 1:
        raise MrgError(
            f"'{name}' must be one system, whose runs differ only in seed, but it has {len(systems)}: "
            f"{', '.join(system.name for system in systems)}. Name them apart."
        )
    return System(name, sources)


def read_system(source: Source, columns: Mapping[str, str], reading: Reading) -> System:
    """Read one set of drafts to score."""
    load = partial(load_predictions, columns=columns, reading=reading)
    if len(sources := _read([source], "predictions", load)) > 1:
        raise MrgError(f"{source} holds {len(sources)} runs. Score one of them, or compare them.")
    return _grouped(sources)[0]


def read_systems(
    unnamed: Sequence[Source], named: Mapping[str, Sequence[Source]], columns: Mapping[str, str], reading: Reading
) -> list[System]:
    """Read runs and drafts as systems. Those without a name get one from their paths; a name has a source a seed.

    `columns` apply to each table that has them.
    """
    load = partial(load_predictions, columns=columns, shared=True, reading=reading)
    systems = _grouped(_read(unnamed, "systems", load))
    systems += [_named(name, _read(seeds, f"systems[{name!r}]", load)) for name, seeds in named.items()]
    names = [system.name for system in systems]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise MrgError(f"Two systems are called '{repeated[0]}'. Give one another name.")
    known = [column for system in systems for source in system.sources for column in source.given.columns]
    if absent := [theirs for theirs in named_columns(columns).values() if theirs not in known]:
        raise MrgError(f"No table of drafts has the column '{absent[0]}'. {suggest(absent[0], known)}")
    return systems
