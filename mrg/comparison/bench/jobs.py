"""The builds of a bench, and how far each has come."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mrg.comparison.bench.entries import Entry
from mrg.core.errors import MrgError, together
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.experiment import Splits
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import saved_recipe


@dataclass
class Job:
    entry: Entry
    seed: int
    folder: RunFolder
    finished: bool = False
    overwrite: bool = False
    error: str | None = None

    @property
    def label(self) -> str:
        return f"{self.entry.name}, seed {self.seed}"


class _Fingerprints:
    """The data's fingerprint for each way of reading it."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._known: dict[tuple[object, ...], str] = {}

    def of(self, recipe: Recipe) -> str:
        key = recipe.data.model_dump_json(), recipe.reads_images, *recipe.text_columns
        if key not in self._known:
            self._known[key] = Splits(recipe, self._data, Events()).fingerprint
        return self._known[key]


def _difference(job: Job, fingerprints: _Fingerprints) -> str | None:
    record = job.folder.read_record()
    if record["seed"] != job.seed:
        return "another seed"
    try:
        if job.folder.recipe.exists() and saved_recipe(job.folder).as_tree() != job.entry.recipe.as_tree():
            return "another recipe"
    except MrgError:
        return "a recipe that can no longer be read"
    return "other data" if record["data"]["fingerprint"] != fingerprints.of(job.entry.recipe) else None


def plan_jobs(entries: Sequence[Entry], data: Path, out: Path, overwrite: bool) -> list[Job]:
    """Every entry's first seed comes first, so that an interrupted bench has one run of each to compare."""
    jobs = [
        Job(entry, seed, RunFolder(out / "runs" / entry.folder / f"seed-{seed}"))
        for seed in range(max(entry.seeds for entry in entries))
        for entry in entries
        if seed < entry.seeds
    ]
    fingerprints, stale = _Fingerprints(data), []
    for job in jobs:
        job.folder.check_free(may_hold_a_run=True)
        if not job.folder.record.exists():
            continue
        if difference := _difference(job, fingerprints):
            job.overwrite = True
            stale.append(f"{job.folder.path} was built with {difference}.")
        else:
            job.finished = job.folder.read_record()["finished"]
    if stale and not overwrite:
        raise together("Nothing was built. Choose another --out, or replace these runs with --overwrite", stale)
    return jobs
