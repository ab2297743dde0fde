"""`mrg bench`: check everything, build what is not finished, and compare."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from mrg.comparison.bench.entries import Entry, baselines
from mrg.comparison.bench.jobs import Job, in_folds, plan_jobs
from mrg.comparison.bench.processes import Builder
from mrg.comparison.bench.record import BenchRecord
from mrg.comparison.comparing import ComparisonSettings, compare, prepare_scoring
from mrg.comparison.outputs import write_results
from mrg.comparison.references import References, load_references
from mrg.comparison.systems import System, pool_folds, read_run
from mrg.core.data.check import usable
from mrg.core.data.loading import load_data
from mrg.core.data.manifest import ALIASES, COLUMNS, match_columns
from mrg.core.device import choose_device
from mrg.core.errors import MrgError, together
from mrg.core.evaluation.targets import Target
from mrg.core.files import refuse_existing, write_jsonl
from mrg.core.io.cells import is_missing
from mrg.core.io.tables import read_table
from mrg.core.registry.events import Events
from mrg.scoring.alignment import train_and_val
from mrg.scoring.columns import FRAME_INDEX
from mrg.scoring.sources import Source, open_source


def _save_manifest(source: Source, out: Path, columns: Mapping[str, str], overwrite: bool) -> Path:
    """Write studies that are in memory to `out`, for the builds to read. Their image paths start from here."""
    table, path = open_source(source, "data", others=[*COLUMNS, *ALIASES, *columns.values()]), out / "studies.jsonl"
    rows = [{name: cell for name, cell in row.items() if name != FRAME_INDEX} for _, row in table]
    if images := match_columns(table, columns).get("images"):
        for row in rows:
            files = [part.strip() for part in row[images].split("|")]
            row[images] = "|".join(file if is_missing(file) else str(Path(file).absolute()) for file in files)
    with suppress(MrgError):
        if [row for _, row in read_table(path)] == rows:
            return path
    refuse_existing([path], overwrite)
    write_jsonl(path, rows)
    return path


def _build_all(
    entries: Sequence[Entry],
    data: Path,
    record: BenchRecord,
    method: ComparisonSettings,
    events: Events,
    at_once: int,
    debug: bool,
) -> list[Job]:
    """Check the data and build the unfinished runs. Every job is returned either finished or with its error."""
    folds = record.settings["folds"]
    settings = next(iter(in_folds(entries[0], folds).values())).recipe.data
    with events.task("Reading the data", 1):
        loaded = usable(load_data(data, settings, images=False), settings, events, images=False)
    test = [study for study in loaded.studies if study.split == "test" and study.scored]
    if len({study.patient for study in test}) < 2:
        raise MrgError(f"A comparison needs the test studies of two or more patients, which {data} does not have.")
    # A metric that cannot run, or a labeler that cannot read the references, should say so before the training.
    target = Target.of(test, settings.target, settings.split_reports)
    references = References(data, loaded, target, test, *train_and_val(loaded, test))
    for warning in prepare_scoring(references, method, events)[1].warnings:
        events.warn(warning)
    if record.settings["baselines"]:
        entries = [*entries, *baselines(entries, loaded.studies, events)]
    jobs = plan_jobs(entries, folds, data, record.out, record.overwrite, events)
    waiting = [job for job in jobs if not job.finished]
    events.say(f"Runs: {len(jobs) - len(waiting)} finished already, {len(waiting)} to build.")
    Builder(data, choose_device(method.device).type, at_once, debug, events).build(waiting)
    return jobs


def _failures(jobs: Sequence[Job]) -> list[Job]:
    return [job for job in jobs if not (job.finished or job.entry.optional)]


def raise_failures(jobs: Sequence[Job], heading: str) -> None:
    """Raise one error that lists the failed builds, if any that is needed failed."""
    if failed := _failures(jobs):
        raise together(heading, [f"{job.label}: {job.error}" for job in failed])


def _compare_all(
    jobs: Sequence[Job], data: Path, record: BenchRecord, method: ComparisonSettings, rate: int, events: Events
) -> dict[str, Any]:
    """Write the comparison of the finished jobs, and return the content of its `results.json`.

    A seed counts only if all its folds are finished.
    """
    broken = {(job.entry.name, job.seed) for job in jobs if not job.finished}
    whole = [job for job in jobs if (job.entry.name, job.seed) not in broken]
    if not whole:
        heading = "No recipe has all its folds" if any(job.finished for job in jobs) else "Every build failed"
        raise together(heading, [f"{job.label}: {job.error}" for job in jobs if not job.finished])
    with events.task("Reading the runs", 1):
        systems = [
            System(name, pool_folds([read_run(job.folder.path) for job in whole if job.entry.name == name]))
            for name in dict.fromkeys(job.entry.name for job in whole)
        ]
        # Recipes that read other views test on other studies. The results say how many that leaves out.
        references = load_references(systems, data, {}, Events(), shared=True)
    failed = [
        {"name": job.entry.name, "seed": job.seed, "error": f"Fold {fold.number}: {job.error}" if fold else job.error}
        for job, fold in ((job, job.entry.recipe.data.fold) for job in _failures(jobs))
    ]
    absent = {job.entry.name: job.error for job in jobs if job.entry.optional and not job.finished}
    said = [f"The control {name} is missing, since it could not be built: {error}" for name, error in absent.items()]
    references = replace(references, warnings=[*references.warnings, *said])
    comparison = compare(systems, references, method, events)
    with events.task("Writing the results", 1):
        record.check()  # Again, as the builds may have taken hours.
        results = write_results(record.out, comparison, failed, rate)
        record.save()
    return results


def run_bench(
    entries: Sequence[Entry],
    data: Source,
    out: Path,
    method: ComparisonSettings,
    events: Events,
    *,
    folds: int | None,
    add_baselines: bool,
    jobs: int,
    overwrite: bool,
    rate: int,
    debug: bool = False,
) -> tuple[dict[str, Any], list[Job]]:
    """Build what is unfinished, `jobs` at a time, and compare. Returns `results.json`'s content, and every build."""
    record = BenchRecord.of(out, entries, method, folds=folds, baselines=add_baselines, overwrite=overwrite)
    record.check([data])
    if not isinstance(data, str | PathLike):
        data = _save_manifest(data, out, entries[0].recipe.data.columns, overwrite)
    built = _build_all(entries, Path(data), record, method, events, jobs, debug)
    return _compare_all(built, Path(data), record, method, rate, events), built
