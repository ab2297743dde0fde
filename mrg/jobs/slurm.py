"""Jobs on a Slurm cluster. A job is found by its name, so none is lost or doubled if the command dies at any moment."""

import hashlib
import re
import shutil
import subprocess
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from math import ceil
from typing import Any

import submitit
from submitit.core.utils import FailedJobError

from mrg.core.errors import MrgError, suggest
from mrg.core.messages import setting
from mrg.core.registry.events import Events
from mrg.jobs.scheduler import Scheduler, Status, submitting
from mrg.jobs.task import JobFolder, Task

MOST_INTERRUPTIONS = 20
_WARNING_SECONDS = 15
"""How long before its limit a job queues itself again. It needs no time to save: training keeps checkpoints."""
_INTERRUPTED = ("PREEMPTED", "TIMEOUT", "NODE_FAIL", "BOOT_FAIL")
_ENDINGS = {
    "CANCELLED": "was cancelled",
    "OUT_OF_MEMORY": "ran out of memory",
    **dict.fromkeys(("COMPLETED", "FAILED", "DEADLINE", *_INTERRUPTED), "ended without a result"),
}
_TIME = re.compile(r"(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?")
_MINUTES = {"m": 1, "h": 60, "d": 1440}


def _minutes(time: str) -> int:
    """Read a time limit such as 90m, 4h or 2d, or in any of sbatch's forms."""
    minutes = 0.0
    if with_unit := re.fullmatch(r"(\d+(?:\.\d+)?) ?([mhd])", time.lower()):
        minutes = float(with_unit[1]) * _MINUTES[with_unit[2]]
    elif found := _TIME.fullmatch(time):
        days, first, second, third = (int(part or 0) for part in found.groups())
        has_hours = found[1] or found[4]
        minutes = days * 1440 + (first * 60 + second + third / 60 if has_hours else first + second / 60)
    if not minutes:
        raise MrgError(setting("time") + f" takes a limit such as 90m, 4h or 1-12:00:00, not '{time}'.")
    return ceil(minutes)


@dataclass(frozen=True)
class SlurmSettings:
    """What each job asks for. What is None is left to the cluster's defaults."""

    partition: str | None = None
    time: str | int = "4h"
    gpus: int | None = None
    memory: str | None = None
    cpus: int | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "SlurmSettings":
        """Make the settings from a program's mapping."""
        names = [field.name for field in fields(cls)]
        if unknown := [key for key in given if key not in names]:
            raise MrgError(f"`slurm` has no key '{unknown[0]}'. {suggest(unknown[0], names)}")
        return cls(**given)

    def for_sbatch(self) -> dict[str, Any]:
        """Return the settings as submitit names them."""
        # A bare number would be megabytes, which nobody means.
        if self.memory is not None and not re.fullmatch(r"[1-9]\d*[MGT]B?", str(self.memory).upper()):
            raise MrgError(setting("memory") + f" takes a size with its unit, such as 32G, not '{self.memory}'.")
        asked = {
            "partition": self.partition,
            "time": _minutes(str(self.time)),
            "gres": f"gpu:{self.gpus}" if self.gpus else None,
            "mem": self.memory and self.memory.upper().removesuffix("B"),
            "cpus_per_task": self.cpus,
        }
        return {name: value for name, value in asked.items() if value is not None}


def _ask(*words: str) -> str:
    """Run one of Slurm's commands, and return its output."""
    with submitting():
        done = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise MrgError(f"Slurm's {words[0]} says: {' '.join(done.stderr.split())}")
    return done.stdout


def _name(job: JobFolder) -> str:
    return f"mrg-{job.path.name[:40]}-{hashlib.sha256(bytes(job.path)).hexdigest()[:10]}"


class SlurmScheduler(Scheduler):
    """Submits jobs with sbatch. Its constructor has Slurm confirm that it would take one."""

    poll_seconds = 10.0

    def __init__(self, settings: SlurmSettings, device: str, at_once: int, events: Events) -> None:
        self._parameters, self._events, self.at_once = settings.for_sbatch(), events, at_once
        self.device = "cuda" if settings.gpus and device == "auto" else device
        if not all(map(shutil.which, ("sbatch", "srun", "squeue"))):
            raise MrgError(setting("slurm") + " needs Slurm's commands, such as sbatch. Run it on a login node.")
        partitions = _ask("sinfo", "--noheader", "--all", "--format=%R").split()
        for name in settings.partition.split(",") if settings.partition else ():
            if name not in partitions:
                raise MrgError(f"Slurm has no partition '{name}'. {suggest(name, partitions)}")
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in self._parameters.items()]
        try:
            _ask("sbatch", "--test-only", "--nodes=1", "--wrap=true", *flags)
        except MrgError as error:
            raise MrgError(f"No job with {' '.join(flags)} can run. {error}") from error

    def submit(self, job: JobFolder) -> None:
        executor = submitit.SlurmExecutor(job.submitit, max_num_timeout=MOST_INTERRUPTIONS)
        executor.update_parameters(
            **self._parameters,
            job_name=_name(job),
            ntasks_per_node=1,
            signal_delay_s=_WARNING_SECONDS,
            stderr_to_stdout=True,
            wckey=None,
            additional_parameters={"requeue": True},
        )
        try:
            with submitting():
                executor.submit(Task(job.path, {}))
        except FailedJobError as error:
            raise MrgError(f"Slurm refused a job: {error}. Repeat the command to go on.") from error

    def statuses(self, jobs: Collection[JobFolder]) -> dict[JobFolder, Status]:
        listed = _ask("squeue", "--noheader", "--me", "--all", "--states=all", "--sort=i", "--format=%i %T %j")
        latest = {name: (id, state) for id, state, name in (line.split(" ", 2) for line in listed.splitlines())}

        def status(job: JobFolder) -> Status:
            if _name(job) not in latest:
                return Status("The job has left Slurm's queue without a result.")
            id, state = latest[_name(job)]
            if state not in _ENDINGS:
                return Status()
            return Status(f"Slurm's job {id} {_ENDINGS[state]} ({state}).", state in _INTERRUPTED)

        return {job: status(job) for job in jobs}

    def leave(self, jobs: Collection[JobFolder]) -> None:
        self._events.say("The jobs go on in Slurm. Repeat the command to pick them up, or stop them with scancel.")
