"""The builds of a bench, and how far each has come."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mrg.comparison.bench.entries import Entry
from mrg.core.building.splits import Splits
from mrg.core.data.settings import FoldSettings
from mrg.core.errors import MrgError, together
from mrg.core.messages import setting
from mrg.core.modeling.precision import is_too_coarse
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import saved_recipe


@dataclass
class Job:
    """One build of a bench: a recipe with one seed and one fold, and how it ended."""

    entry: Entry
    seed: int
    folder: RunFolder
    finished: bool = False
    overwrite: bool = False
    error: str | None = None

    @property
    def label(self) -> str:
        """The build's name in messages."""
        fold = self.entry.recipe.data.fold
        return f"{self.entry.name}, seed {self.seed}" + (f", fold {fold.number}" if fold else "")


def _difference(job: Job, data: Path, fingerprints: dict[object, str], events: Events) -> str | None:
    """Say what else a job's run was built with. `fingerprints` keeps the data's, for each way of reading it."""
    record, recipe = job.folder.read_record(), job.entry.recipe
    if record["seed"] != job.seed:
        return "another seed"
    if is_too_coarse(record, recipe):
        return "another precision"
    try:
        if job.folder.recipe.exists() and saved_recipe(job.folder).comparable_tree() != recipe.comparable_tree():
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


def plan_jobs(
    entries: Sequence[Entry], folds: int | None, data: Path, out: Path, overwrite: bool, events: Events
) -> list[Job]:
    """List the builds, and find which are finished. A run of another recipe, seed or data needs `overwrite`.

    Every entry's first seed comes first, so that an interrupted bench has one run of each to compare.
    """
    jobs = [
        Job(in_fold, seed, RunFolder(out / "runs" / entry.folder / f"seed-{seed}{ending}"))
        for seed in range(max(entry.seeds for entry in entries))
        for entry in entries
        if seed < entry.seeds
        for ending, in_fold in in_folds(entry, folds).items()
    ]
    fingerprints, stale = dict[object, str](), []
    for job in jobs:
        job.folder.check_free(may_hold_a_run=True)
        if not job.folder.record.exists():
            continue
        if difference := _difference(job, data, fingerprints, events):
            job.overwrite = True
            stale.append(f"{job.folder.path} was built with {difference}.")
        else:
            job.finished = job.folder.read_record()["finished"]
    if stale and not overwrite:
        remedy = "Choose another " + setting("out") + ", or replace these runs with " + setting("overwrite", True)
        raise together("Nothing was built. " + remedy, stale)
    return jobs
