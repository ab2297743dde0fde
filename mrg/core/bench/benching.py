"""`mrg bench`, up to the comparison: check everything, then build what is not finished."""

from collections.abc import Sequence
from pathlib import Path

from mrg.core.bench.baselines import baselines
from mrg.core.bench.entries import Entry
from mrg.core.bench.jobs import Job, plan_jobs
from mrg.core.bench.processes import Builder
from mrg.core.data.check import usable
from mrg.core.data.loading import load_data
from mrg.core.device import choose_device
from mrg.core.errors import MrgError
from mrg.core.registry.events import Events


def build_all(
    entries: Sequence[Entry],
    data: Path,
    out: Path,
    events: Events,
    *,
    add_baselines: bool,
    device: str,
    at_once: int,
    overwrite: bool,
    debug: bool,
) -> list[Job]:
    """Every job comes back either finished or with its error."""
    choose_device(device)
    settings = entries[0].recipe.data
    studies = usable(load_data(data, settings, images=False), settings, events, images=False).studies
    if not any(study.split == "test" and study.scored for study in studies):
        raise MrgError(f"{data} has no test study, so there would be nothing to compare.")
    if add_baselines:
        entries = [*entries, *baselines(entries, studies, events)]
    jobs = plan_jobs(entries, data, out, overwrite)
    waiting = [job for job in jobs if not job.finished]
    events.say(f"Runs: {len(jobs) - len(waiting)} finished already, {len(waiting)} to build.")
    Builder(data, device, at_once, debug, events).build(waiting)
    return jobs
