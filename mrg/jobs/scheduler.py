"""What a queue asks of the place where its jobs run."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mrg.jobs.task import JobFolder


class Status(NamedTuple):
    """Whether a job is queued or running, which is the default, or how it ended."""

    ended: str | None = None
    """What to tell the user if it left no result."""
    interrupted: bool = False
    """Whether it was pre-empted, timed out or lost its node, and so is worth queueing again."""


class Scheduler(ABC):
    """Starts jobs, and finds them again, whichever command started them."""

    device: str
    """The device that its jobs are to ask for."""
    at_once: int
    poll_seconds: float

    @abstractmethod
    def submit(self, job: JobFolder) -> None:
        """Start the job, or put it in the scheduler's queue."""

    @abstractmethod
    def statuses(self, jobs: Collection[JobFolder]) -> dict[JobFolder, Status]:
        """Return each job's status. One that was never submitted has ended."""

    @abstractmethod
    def leave(self, jobs: Collection[JobFolder]) -> None:
        """Deal with the unfinished jobs of a command that is interrupted."""


@contextmanager
def submitting() -> Iterator[None]:
    """Set the environment that a job inherits, as submitit passes on this process's own.

    Files in the working directory must not shadow modules, and a job that submits must not lend its allocation.
    """
    before = dict(os.environ)
    for name in before if "SLURM_JOB_ID" in before else ():
        if name.startswith(("SLURM_", "SUBMITIT_")) and name != "SLURM_CONF":
            del os.environ[name]
    os.environ.update(PYTHONSAFEPATH="1", PYTHONIOENCODING="utf-8")
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
