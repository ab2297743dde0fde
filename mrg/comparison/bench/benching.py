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
from mrg.comparison.comparing import Comparison, ComparisonSettings, compare, prepare_scoring
from mrg.comparison.extractor_choice import choose_extractor
from mrg.comparison.outputs import write_results
from mrg.comparison.references import References, load_references
from mrg.comparison.systems import System, pool_folds, read_run
from mrg.core.contracts.study import Study
from mrg.core.data.check import usable
from mrg.core.data.loading import load_data
from mrg.core.data.manifest import ALIASES, COLUMNS, match_columns
from mrg.core.data.settings import DataSettings
from mrg.core.device import choose_device
from mrg.core.errors import MrgError, together
from mrg.core.files import refuse_existing, write_jsonl
from mrg.core.findings.reading import ExtractorSpec
from mrg.core.io.cells import is_missing
from mrg.core.io.tables import read_table
from mrg.core.registry.events import Events
from mrg.scoring.alignment import train_and_val
from mrg.scoring.columns import FRAME_INDEX
from mrg.scoring.sources import Source, open_source
from mrg.scoring.targets import Target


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


def _check_data(
    data: Path, settings: DataSettings, method: ComparisonSettings, extractor: ExtractorSpec, events: Events
) -> list[Study]:
    """Read the studies, and try the metrics and the labeler on them, so that those fail before any training."""
    with events.task("Reading the data", 1):
        loaded = usable(load_data(data, settings, images=False), settings, events, images=False)
    test = [study for study in loaded.studies if study.split == "test" and study.scored]
    if len({study.patient for study in test}) < 2:
        raise MrgError(f"A comparison needs the test studies of two or more patients, which {data} does not have.")
    target = Target.of(test, settings.target, settings.split_reports)
    references = References(data, loaded, target, test, *train_and_val(loaded, test))
    for warning in prepare_scoring(references, method, extractor, events)[1].warnings:
        events.warn(warning)
    return loaded.studies


def _failures(jobs: Sequence[Job]) -> list[Job]:
    return [job for job in jobs if not (job.finished or job.entry.optional)]


def raise_failures(jobs: Sequence[Job], heading: str) -> None:
    """Raise one error that lists the failed builds, if any that is needed failed."""
    if failed := _failures(jobs):
        raise together(heading, [f"{job.label}: {job.error}" for job in failed])


def _compare_all(jobs: Sequence[Job], data: Path, method: ComparisonSettings, events: Events) -> Comparison:
    """Compare the finished jobs. A seed counts only if all its folds are finished."""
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
    absent = {job.entry.name: job.error for job in jobs if job.entry.optional and not job.finished}
    said = [f"The control {name} is missing, since it could not be built: {error}" for name, error in absent.items()]
    return compare(systems, replace(references, warnings=[*references.warnings, *said]), method, events)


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
    extractor = choose_extractor(method.extractor, [(entry.name, entry.recipe) for entry in entries])
    record = BenchRecord(out, entries, method, folds, add_baselines)
    record.check(overwrite, [data])
    is_path = isinstance(data, str | PathLike)
    path = Path(data) if is_path else _save_manifest(data, out, entries[0].recipe.data.columns, overwrite)
    settings = next(iter(in_folds(entries[0], folds).values())).recipe.data
    studies = _check_data(path, settings, method, extractor, events)
    if add_baselines:
        entries = [*entries, *baselines(entries, studies, events)]
    builds = plan_jobs(entries, folds, path, out, overwrite, events)
    waiting = [job for job in builds if not job.finished]
    events.say(f"Runs: {len(builds) - len(waiting)} finished already, {len(waiting)} to build.")
    Builder(path, choose_device(method.device).type, jobs, debug, events).build(waiting)
    comparison = _compare_all(builds, path, method, events)
    failed = [
        {"name": job.entry.name, "seed": job.seed, "error": f"Fold {fold.number}: {job.error}" if fold else job.error}
        for job, fold in ((job, job.entry.recipe.data.fold) for job in _failures(builds))
    ]
    with events.task("Writing the results", 1):
        record.check(overwrite)  # Again, as the builds may have taken hours.
        results = write_results(out, comparison, failed, rate)
        record.save()
    return results, builds
