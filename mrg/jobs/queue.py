"""The queue of one command: it submits jobs or picks them up, shows their output, and tells when each has ended."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from mrg.core.device import choose_device
from mrg.core.errors import MrgError
from mrg.core.files import make_private_folder, write_json
from mrg.core.registry.events import Events
from mrg.jobs.local import LocalScheduler
from mrg.jobs.scheduler import Scheduler, Status
from mrg.jobs.slurm import MOST_INTERRUPTIONS, SlurmScheduler, SlurmSettings
from mrg.jobs.task import JobFolder

_PATIENCE_SECONDS = 600
"""How long Slurm may fail to answer, as while its controller restarts."""


@dataclass(frozen=True)
class Job:
    """A call of a function in another process. Calling it again must continue its work, or find that done."""

    key: str
    """Names its folder, and so is the same for every command that asks for this work."""
    label: str
    function: str
    """As `module:name`."""
    arguments: Mapping[str, Any]
    """Plain data. The function is also given `device`."""


@dataclass
class _Watched:
    job: Job
    lock: BaseFileLock
    shown: int
    """The bytes of its log that have been shown."""
    interruptions: int = 0


def make_scheduler(slurm: SlurmSettings | None, device: str, at_once: int, events: Events) -> Scheduler:
    """Return the scheduler of this machine, or with settings that of Slurm."""
    if slurm:
        return SlurmScheduler(slurm, device, at_once, events)
    return LocalScheduler(choose_device(device).type, at_once)


class JobQueue:
    """Runs jobs, whose folders are in `path`. Several commands may share that: each job is watched by one of them."""

    def __init__(self, path: Path, scheduler: Scheduler, events: Events, debug: bool = False) -> None:
        self._path, self._scheduler, self._events, self._debug = path.resolve(), scheduler, events, debug
        self._watched: dict[JobFolder, _Watched] = {}

    def _say(self, job: Job, text: str) -> None:
        self._events.say(f"[{job.label}] {text}")

    def _statuses(self, folders: list[JobFolder]) -> dict[JobFolder, Status]:
        """Ask the scheduler. A job that holds its lock runs, even if another scheduler or machine started it."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                statuses = self._scheduler.statuses(folders)
                return {each: Status() if s.ended and each.is_running else s for each, s in statuses.items()}
            except MrgError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(self._scheduler.poll_seconds)

    def _take(self, job: Job) -> None:
        """Watch a job, unless a command does already, and submit it unless it is alive."""
        folder = JobFolder(self._path / job.key)
        for path in (self._path, folder.path):
            make_private_folder(path)
        try:
            (lock := FileLock(folder.watched, timeout=0)).acquire()
        except Timeout:
            return
        self._watched[folder] = _Watched(job, lock, folder.log.stat().st_size if folder.log.exists() else 0)
        arguments = {**job.arguments, "device": self._scheduler.device}
        write_json(folder.request, {"function": job.function, "arguments": arguments, "debug": self._debug})
        if not self._statuses([folder])[folder].ended:
            self._say(job, "It was started before, and is picked up.")
        else:
            folder.result.unlink(missing_ok=True)
            self._scheduler.submit(folder)

    def _show_log(self, folder: JobFolder, watched: _Watched) -> None:
        if folder.log.exists():
            with folder.log.open("rb") as log:
                log.seek(watched.shown)
                lines = b"".join(log.read().rpartition(b"\n")[:2])
            watched.shown += len(lines)
            for line in filter(str.strip, lines.decode(errors="replace").splitlines()):
                self._say(watched.job, line.rstrip())

    def _ended(self) -> Iterator[tuple[Job, str | None]]:
        for folder, status in self._statuses(list(self._watched)).items():
            self._show_log(folder, watched := self._watched[folder])
            if not status.ended:
                continue
            if folder.result.exists():
                error = json.loads(folder.result.read_bytes())["error"]
            elif status.interrupted and watched.interruptions < MOST_INTERRUPTIONS:
                watched.interruptions += 1
                self._say(watched.job, f"{status.ended} It is queued again.")
                self._scheduler.submit(folder)
                continue
            else:
                error = f"{status.ended} Its logs are in {folder.path}."
            self._say(watched.job, f"Failed: {error}" if error else "Finished.")
            yield watched.job, error
            self._watched.pop(folder).lock.release()

    def run(self, wanted: Callable[[], Iterable[Job]]) -> Iterator[tuple[Job, str | None]]:
        """Yield each job as it ends, with its error if it failed, until none is wanted.

        wanted: gives the jobs whose work is not done, in order. It is read only as far as there is room to start one.
        """
        pause = 0.1
        try:
            while True:
                is_done = not self._watched
                for job in wanted() if len(self._watched) < self._scheduler.at_once else ():
                    is_done = False
                    if all(job.key != watched.job.key for watched in self._watched.values()):
                        self._take(job)
                    if len(self._watched) >= self._scheduler.at_once:
                        break
                if is_done:
                    return
                time.sleep(pause := min(pause * 1.1, self._scheduler.poll_seconds))
                yield from self._ended()
        finally:
            if self._watched:
                self._scheduler.leave(list(self._watched))
            while self._watched:
                self._watched.popitem()[1].lock.release()
