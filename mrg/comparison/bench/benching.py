"""`mrg bench`: check everything, build what is not finished, and compare."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, cast

from mrg.comparison.bench.builds import Build, complete, in_folds, plan_builds
from mrg.comparison.bench.entries import Entry, baselines
from mrg.comparison.bench.record import BenchRecord
from mrg.comparison.bench.selection import choose, rivals_of, selection_warnings
from mrg.comparison.comparing import Comparison, ComparisonSettings, compare, prepare_scoring
from mrg.comparison.extractor_choice import choose_extractor, extractor_of
from mrg.comparison.outputs import write_results
from mrg.comparison.references import References, load_references
from mrg.comparison.systems import System, pool_folds, read_run
from mrg.comparison.validation import ValidationScorer
from mrg.core.data.check import usable
from mrg.core.data.layouts import Loaded
from mrg.core.data.loading import load_data
from mrg.core.data.manifest import ALIASES, COLUMNS, match_columns
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError, together
from mrg.core.files import refuse_existing, write_jsonl
from mrg.core.findings.reading import ExtractorSpec
from mrg.core.io.cells import is_missing
from mrg.core.io.tables import read_table
from mrg.core.registry.events import Events
from mrg.jobs.queue import JobQueue, make_scheduler
from mrg.jobs.slurm import SlurmSettings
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
) -> Loaded:
    """Read the studies, and try the metrics and the labeler on them, so that those fail before any training."""
    with events.task("Reading the data", 1):
        loaded = cast(Loaded, usable(load_data(data, settings, images=False), settings, events, images=False))
    test = [study for study in loaded.studies if study.split == "test" and study.scored]
    if len({study.patient for study in test}) < 2:
        raise MrgError(f"A comparison needs the test studies of two or more patients, which {data} does not have.")
    target = Target.of(test, settings.target, settings.split_reports)
    references = References(data, settings, loaded, target, test, *train_and_val(loaded, test))
    for warning in prepare_scoring(references, method, extractor, events)[1].warnings:
        events.warn(warning)
    return loaded


def _failures(builds: Sequence[Build]) -> list[Build]:
    return [build for build in builds if not (build.finished or build.entry.optional)]


def raise_failures(builds: Sequence[Build], heading: str) -> None:
    """Raise one error that lists the failed builds, if any that is needed failed."""
    if failed := _failures(builds):
        raise together(heading, [f"{build.label}: {build.error}" for build in failed])


def _compare_all(builds: Sequence[Build], data: Path, method: ComparisonSettings, events: Events) -> Comparison:
    """Compare the finished builds. A seed counts only if all its folds are finished."""
    broken = {(build.entry.name, build.seed) for build in builds if not build.finished}
    whole = [build for build in builds if build.tested and (build.entry.name, build.seed) not in broken]
    if not whole:
        parts = "folds" if builds[0].entry.recipe.data.fold else "seeds"
        heading = f"No recipe has all its {parts}" if any(build.finished for build in builds) else "Every build failed"
        raise together(heading, [f"{build.label}: {build.error}" for build in builds if not build.finished])
    with events.task("Reading the runs", 1):
        systems = [
            System(name, pool_folds([read_run(build.folder.path) for build in whole if build.entry.name == name]))
            for name in dict.fromkeys(build.entry.name for build in whole)
        ]
        # Recipes that read other views test on other studies. The results say how many that leaves out.
        references = load_references(systems, data, {}, Events(), shared=True)
    absent = {build.entry.name: build.error for build in builds if build.entry.optional and not build.finished}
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
    slurm: SlurmSettings | None,
    overwrite: bool,
    rate: int,
    debug: bool = False,
) -> tuple[dict[str, Any], list[Build]]:
    """Build what is unfinished, `jobs` at a time, and compare. Returns `results.json`'s content, and every build."""
    extractor = choose_extractor(method.extractor, [(entry.name, extractor_of(entry.recipe)) for entry in entries])
    record = BenchRecord(out, entries, method, folds, add_baselines)
    record.check(overwrite, [data])
    scheduler = make_scheduler(slurm, method.device, sys.maxsize if slurm and jobs == 1 else jobs, events)
    is_path = isinstance(data, str | PathLike)
    path = Path(data) if is_path else _save_manifest(data, out, entries[0].recipe.data.columns, overwrite)
    settings = next(iter(in_folds(entries[0], folds).values())).recipe.data
    loaded = _check_data(path, settings, method, extractor, events)
    rivals = {} if folds else rivals_of(entries)  # A cross-validation leaves the test split unused anyway.
    if add_baselines:
        entries = [*entries, *baselines(entries, loaded.studies, events)]
    untested = {entry.name for variants in rivals.values() for entry in variants}
    builds = plan_builds(entries, untested, folds, path, out, overwrite, events)
    waiting = sum(not build.finished for build in builds)
    events.say(f"Runs: {len(builds) - waiting} finished already, {waiting} to build.")
    scheduler.at_once = min(scheduler.at_once, waiting or len(builds))
    complete(builds, path, queue := JobQueue(out / "jobs", scheduler, events, debug), events)

    make_scorer = partial(ValidationScorer, loaded, settings, method, extractor)
    choices = (choose(name, [b for b in builds if b.entry.variant_of == name], make_scorer) for name in rivals)
    selection = list(filter(None, choices))
    if chosen := [build for build in builds if build.entry.name in {choice["chosen"] for choice in selection}]:
        events.say(f"Chosen on validation, and now tested: {'; '.join(choice['chosen'] for choice in selection)}.")
        for build in chosen:
            build.tested = True
        complete(chosen, path, queue, events)

    comparison = _compare_all(builds, path, method, events)
    comparison.results["selection"] = selection
    comparison.results["warnings"] += selection_warnings(selection)
    failed = [
        {
            "name": each.entry.name,
            "seed": each.seed,
            "error": f"Fold {fold.number}: {each.error}" if fold else each.error,
        }
        for each, fold in ((build, build.entry.recipe.data.fold) for build in _failures(builds))
    ]
    with events.task("Writing the results", 1):
        record.check(overwrite)  # Again, as the builds may have taken hours.
        results = write_results(out, comparison, failed, rate)
        record.save()
    return results, builds
