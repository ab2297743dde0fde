"""The builds of a bench, and how far each has come."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from mrg.comparison.bench.entries import Entry
from mrg.core import provenance
from mrg.core.building.build import build_run
from mrg.core.building.splits import Splits
from mrg.core.data.settings import FoldSettings
from mrg.core.device import choose_device
from mrg.core.errors import MrgError, together
from mrg.core.io.yaml import dump, parse
from mrg.core.messages import setting
from mrg.core.modeling.precision import is_too_coarse
from mrg.core.recipes.loading import check_recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import saved_recipe
from mrg.explain.report import write_report
from mrg.jobs.queue import Job, JobQueue
from mrg.progress import Display
from mrg.scoring.final_scores import FinalScorer


@dataclass
class Build:
    """One build of a bench: a recipe with one seed and one fold, and how it ended."""

    entry: Entry
    seed: int
    folder: RunFolder
    tested: bool
    """Whether it drafts the test split, or else the validation split."""
    error: str | None = None

    @property
    def finished(self) -> bool:
        """Whether its run is finished, and has those drafts."""
        return not self.error and self.folder.has_drafts(self.tested)

    def job(self, data: Path) -> Job:
        """Return the job that builds it. It holds the checked recipe, so editing the file changes nothing."""
        path, entry = self.folder.path, self.entry
        arguments = {
            "recipe": dump(entry.recipe.as_tree()),
            "name": entry.name,
            "seed": self.seed,
            "tested": self.tested,
        }
        arguments |= {"data": str(data.absolute()), "out": str(path.absolute()), "command": provenance.command()}
        key = f"{entry.folder}-{path.name}" + "-validation" * (not self.tested)
        return Job(key, self.label, f"{__name__}:run_build", arguments)

    @property
    def label(self) -> str:
        """The build's name in messages."""
        fold = self.entry.recipe.data.fold
        return f"{self.entry.name}, seed {self.seed}" + (f", fold {fold.number}" if fold else "")


def run_build(recipe: str, name: str, data: str, out: str, device: str, tested: bool, **options: Any) -> None:
    """Build a run or continue it, as a job."""
    events, checked = Events(Display()), check_recipe(parse(recipe, name), name)
    report = partial(write_report, events=events) if tested else None
    options |= {"device": choose_device(device), "resume": True, "overwrite": False}
    build_run(checked, Path(data), RunFolder(Path(out)), events, FinalScorer, report, **options)


def complete(builds: Sequence[Build], data: Path, queue: JobQueue, events: Events) -> None:
    """Run the builds that are not finished, and give those that fail their `error`."""
    waiting = {(job := build.job(data)).key: (job, build) for build in builds if not build.finished}

    def wanted() -> Iterator[Job]:
        return (job for job, build in list(waiting.values()) if not build.finished)  # Another command may finish one.

    with events.task("Building", len(waiting)) as advance:
        for job, error in queue.run(wanted):
            build = waiting.pop(job.key)[1]
            build.error = None if build.finished else error or "Its job ended without finishing the run."
            advance(1)


def _difference(build: Build, data: Path, fingerprints: dict[object, str], events: Events) -> str | None:
    """Say what else a build's run was built with. `fingerprints` keeps the data's, for each way of reading it."""
    record, recipe = build.folder.read_record(), build.entry.recipe
    if record["seed"] != build.seed:
        return "another seed"
    if is_too_coarse(record, recipe):
        return "another precision"
    try:
        if build.folder.recipe.exists() and saved_recipe(build.folder).comparable_tree() != recipe.comparable_tree():
            return "another recipe"
    except MrgError:
        return "a recipe that can no longer be read"
    reading = recipe.data.model_dump_json(), recipe.reads_images, *recipe.text_columns
    if reading not in fingerprints:
        with events.task("Checking the data of the existing runs", 1):
            fingerprints[reading] = Splits(recipe, data, Events()).fingerprint
    return "other data" if record["data"]["fingerprint"] != fingerprints[reading] else None


def in_folds(entry: Entry, folds: int | None) -> dict[str, Entry]:
    """Return the entry for each fold, under the ending of its runs' folders. Without folds there is just the entry."""
    if not folds:
        return {"": entry}
    if entry.recipe.data.fold:
        raise MrgError(f"{entry.name} sets data.fold itself. Remove that key, or leave out " + setting("folds") + ".")
    settings = [
        entry.recipe.data.model_copy(update={"fold": FoldSettings(number=n + 1, of=folds)}) for n in range(folds)
    ]
    return {f"-fold-{n}": replace(entry, recipe=replace(entry.recipe, data=data)) for n, data in enumerate(settings, 1)}


def plan_builds(
    entries: Sequence[Entry],
    untested: Collection[str],
    folds: int | None,
    data: Path,
    out: Path,
    overwrite: bool,
    events: Events,
) -> list[Build]:
    """List the builds. A run of another recipe, seed or data needs `overwrite`, and is then deleted.

    `untested` names the entries that draft the validation split.
    Every entry's first seed comes first, so that an interrupted bench has one run of each to compare.
    """
    builds = [
        Build(
            in_fold, seed, RunFolder(out / "runs" / entry.folder / f"seed-{seed}{ending}"), entry.name not in untested
        )
        for seed in range(max(entry.seeds for entry in entries))
        for entry in entries
        if seed < entry.seeds
        for ending, in_fold in in_folds(entry, folds).items()
    ]
    fingerprints, stale = dict[object, str](), dict[RunFolder, str]()
    for build in builds:
        build.folder.check_free(may_hold_a_run=True)
        if build.folder.record.exists() and (difference := _difference(build, data, fingerprints, events)):
            stale[build.folder] = f"{build.folder.path} was built with {difference}."
    if stale and not overwrite:
        remedy = "Choose another " + setting("out") + ", or replace these runs with " + setting("overwrite", True)
        raise together("Nothing was built. " + remedy, list(stale.values()))
    for folder in stale:  # Here rather than in its job, which would delete its own progress if it were queued again.
        with folder.locked():
            folder.clear()
    return builds
