"""Jobs on this machine. Each has a process of its own, so that its peak memory is its own and its crash is survived."""

import json
import os
import platform
import signal
from collections.abc import Collection
from contextlib import suppress

import psutil
import submitit
import torch

from mrg.core.errors import MrgError
from mrg.core.files import write_json
from mrg.jobs.scheduler import Scheduler, Status, submitting
from mrg.jobs.task import JobFolder, Task

_NO_TIME_LIMIT = 10**7


def _visible_gpus() -> list[str]:
    """List the GPUs that this process may use, as CUDA_VISIBLE_DEVICES names them."""
    count, listed = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
    # CUDA ignores the list from its first invalid entry on, and so does the count.
    return [name.strip() for name in listed.split(",")][:count] if listed else [str(n) for n in range(count)]


def _process(job: JobFolder) -> psutil.Process | None:
    """Return the job's process if it is alive. Its number may have gone to another since."""
    with suppress(OSError, psutil.Error):
        noted = json.loads(job.process.read_bytes())
        process = psutil.Process(noted["pid"])
        is_ours = noted["host"] == platform.node() and str(job.submitit) in process.cmdline()
        return process if is_ours and process.status() != psutil.STATUS_ZOMBIE else None
    return None


class LocalScheduler(Scheduler):
    """Shares this machine's threads among `at_once` jobs. On CUDA, each gets the GPU with the fewest of them."""

    poll_seconds = 0.1

    def __init__(self, device: str, at_once: int) -> None:
        if not hasattr(signal, "SIGUSR2"):
            raise MrgError("Jobs need Linux or macOS. On Windows use WSL, or run `mrg build` and `mrg compare`.")
        self.device, self.at_once = device, at_once
        self._gpus = _visible_gpus() if device == "cuda" else []
        self._started: dict[JobFolder, tuple[submitit.Job[None], str | None]] = {}

    def submit(self, job: JobFolder) -> None:
        environment: dict[str, str] = {}
        if self.at_once > 1:
            threads = str(max(1, torch.get_num_threads() // self.at_once))
            environment |= {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
        busy = [gpu for started, gpu in self._started.values() if not started.done()]
        if gpu := min(self._gpus, key=busy.count, default=None):
            environment["CUDA_VISIBLE_DEVICES"] = gpu
        executor = submitit.LocalExecutor(job.submitit)
        executor.update_parameters(timeout_min=_NO_TIME_LIMIT, stderr_to_stdout=True)
        # The job inherits the mask. Ctrl-C then stops it through `leave`, without a traceback.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with submitting():
                started = executor.submit(Task(job.path, environment))
            self._started[job] = started, gpu
            write_json(job.process, {"host": platform.node(), "pid": int(started.job_id)})
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def statuses(self, jobs: Collection[JobFolder]) -> dict[JobFolder, Status]:
        def is_alive(job: JobFolder) -> bool:
            return not self._started[job][0].done() if job in self._started else _process(job) is not None

        ended = Status("The job ended without a result, as happens when memory runs out.")
        return {job: Status() if is_alive(job) else ended for job in jobs}

    def leave(self, jobs: Collection[JobFolder]) -> None:
        for process in filter(None, map(_process, jobs)):
            with suppress(psutil.Error):
                for each in (*process.children(), process):
                    each.terminate()
