"""A job's folder, and what runs in its process.

The job is asked and answers in JSON. The submitting command never loads submitit's pickles, which could run code.
"""

import json
import logging
import os
import pkgutil
import signal
import sys
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from submitit.helpers import DelayedSubmission

from mrg.core.errors import MrgError
from mrg.core.files import open_private, write_json
from mrg.core.garbage_collection import few_full_collections


class JobFolder:
    """Names the files of one job."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.request, self.result, self.log = path / "request.json", path / "result.json", path / "log.txt"
        self.process = path / "process.json"
        """Says which process runs it, on this machine."""
        self.submitit = path / "submitit"
        self.watched = path / ".watched"
        """Locked by the one command that may submit it."""
        self.running = path / ".running"
        """Locked by the job while it runs."""

    @property
    def is_running(self) -> bool:
        """Whether the job runs now, on any machine."""
        try:
            with FileLock(self.running, timeout=0):
                return False
        except Timeout:
            return True


@dataclass
class Task:
    """Calls the function that a folder's request names. If Slurm interrupts it, submitit queues it again."""

    folder: Path
    environment: Mapping[str, str]

    def checkpoint(self) -> DelayedSubmission:
        print("Slurm is about to end this job, which is queued again.", file=sys.stderr)
        return DelayedSubmission(self)

    def __call__(self) -> None:
        logging.getLogger("submitit").setLevel(logging.ERROR)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # submitit ignores it, and a cancelled job would train on.
        os.environ.update(self.environment)  # Before torch is imported.
        job = JobFolder(self.folder)
        log = open_private(job.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log, stream.fileno())
        with FileLock(job.running), few_full_collections():
            request, message = json.loads(job.request.read_bytes()), None
            try:
                pkgutil.resolve_name(request["function"])(**request["arguments"])
            except (MrgError, OSError) as error:
                message = str(error)
                if request["debug"]:
                    traceback.print_exc()
            except Exception as error:
                message = f"Unexpected {type(error).__name__}: {error}. {job.log} says where."
                traceback.print_exc()
            write_json(job.result, {"error": message})
