"""`mrg bench`: check everything, build what is not finished, and compare."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mrg.comparison.bench.entries import Entry, baselines
from mrg.comparison.bench.jobs import Job, plan_jobs
from mrg.comparison.bench.processes import Builder
from mrg.comparison.comparing import ComparisonSettings, compare, prepare_scoring
from mrg.comparison.outputs import write_results
from mrg.comparison.references import load_references
from mrg.comparison.systems import System, read_source
from mrg.core.data.check import usable
from mrg.core.data.loading import load_data
from mrg.core.errors import MrgError, together
from mrg.core.registry.events import Events


def build_all(
    entries: Sequence[Entry],
    data: Path,
    out: Path,
    method: ComparisonSettings,
    events: Events,
    *,
    add_baselines: bool,
    at_once: int,
    overwrite: bool,
    debug: bool,
) -> list[Job]:
    """Check the data and build the unfinished runs. Every job is returned either finished or with its error."""
    settings = entries[0].recipe.data
    loaded = usable(load_data(data, settings, images=False), settings, events, images=False)
    test = [study for study in loaded.studies if study.split == "test" and study.scored]
    if len({study.patient for study in test}) < 2:
        raise MrgError(f"A comparison needs the test studies of two or more patients, which {data} does not have.")
    # A metric that cannot run, or a labeler that cannot read the references, should say so before the training.
    _, abnormal = prepare_scoring(loaded, test, settings.target, method)
    for warning in abnormal.warnings:
        events.warn(warning)
    if add_baselines:
        entries = [*entries, *baselines(entries, loaded.studies, events)]
    jobs = plan_jobs(entries, data, out, overwrite)
    waiting = [job for job in jobs if not job.finished]
    events.say(f"Runs: {len(jobs) - len(waiting)} finished already, {len(waiting)} to build.")
    Builder(data, method.device.type, at_once, debug, events).build(waiting)
    return jobs


def raise_failures(jobs: Sequence[Job], heading: str) -> None:
    if failed := [f"{job.label}: {job.error}" for job in jobs if not job.finished]:
        raise together(heading, failed)


def compare_all(
    jobs: Sequence[Job], data: Path, out: Path, method: ComparisonSettings, rate: int, events: Events
) -> dict[str, Any]:
    """Write the comparison of the finished jobs, and return the content of its `results.json`."""
    systems: dict[str, System] = {}
    for job in jobs:
        if job.finished:
            systems.setdefault(job.entry.name, System(job.entry.name, [])).sources.append(read_source(job.folder.path))
    if not systems:
        raise_failures(jobs, "Every build failed")
    # Recipes that read other views test on other studies. The results say how many that leaves out.
    references = load_references(list(systems.values()), data, {}, shared=True, events=Events())
    failed = [{"name": job.entry.name, "seed": job.seed, "error": job.error} for job in jobs if not job.finished]
    return write_results(out, compare(list(systems.values()), references, method, events), failed, rate)
