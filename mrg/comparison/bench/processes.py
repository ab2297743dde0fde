"""Running each build in a process of its own, so that its peak memory is its own and its crash is survived."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import torch

from mrg.comparison.bench.jobs import Job
from mrg.core.io.yaml import dump
from mrg.core.registry.events import Events

_ERROR_PREFIX = "mrg-bench-error:"
# -P keeps files in the working directory from shadowing installed modules.
_COMMAND = (sys.executable, "-P", "-u", "-m", "mrg.comparison.bench.worker")


def _exit_message(status: int) -> str:
    if status < 0:
        return f"The build was ended by signal {-status}{', as happens when memory runs out' * (status == -9)}."
    return f"The build ended with status {status} and no message."


def _visible_gpus() -> list[str]:
    """List the GPUs that this process may use, as CUDA_VISIBLE_DEVICES names them."""
    count, listed = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
    # CUDA ignores the list from its first invalid entry on, and so does the count.
    return [name.strip() for name in listed.split(",")][:count] if listed else [str(n) for n in range(count)]


class Builder:
    """Builds jobs in worker processes, `at_once` at a time. On CUDA each gets the GPU with the fewest running jobs."""

    def __init__(self, data: Path, device: str, at_once: int, debug: bool, events: Events) -> None:
        self._request = {"data": str(data), "device": device, "debug": debug, "error_prefix": _ERROR_PREFIX}
        self._at_once, self._events = at_once, events
        self._lock = threading.Lock()
        self._started: list[subprocess.Popen[str]] = []
        self._stopping = False
        self._jobs_on_gpu = dict.fromkeys(_visible_gpus() if device == "cuda" else (), 0)

    def _say(self, job: Job, text: str) -> None:
        with self._lock:
            self._events.say(f"[{job.label}] {text}")

    def _build_on_least_busy_gpu(self, job: Job, environment: dict[str, str]) -> None:
        with self._lock:
            gpu = min(self._jobs_on_gpu, key=self._jobs_on_gpu.__getitem__)
            self._jobs_on_gpu[gpu] += 1
        try:
            self._build(job, environment | {"CUDA_VISIBLE_DEVICES": gpu})
        finally:
            with self._lock:
                self._jobs_on_gpu[gpu] -= 1

    def _build(self, job: Job, environment: dict[str, str]) -> None:
        with self._lock:
            if self._stopping:
                return
            process = subprocess.Popen(
                _COMMAND,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment,
                encoding="utf-8",
                errors="replace",
            )
            self._started.append(process)
        assert process.stdin and process.stdout
        # The checked recipe is sent, so that a file edited during a long bench changes none of its runs.
        of_job = {"name": job.entry.name, "recipe": dump(job.entry.recipe.as_tree()), "seed": job.seed}
        request = self._request | of_job | {"out": str(job.folder.path), "overwrite": job.overwrite}
        message = None
        with suppress(BrokenPipeError), process:  # A process that died at once is reported by its status.
            print(json.dumps(request), file=process.stdin, flush=True)
            for line in process.stdout:
                if line.startswith(_ERROR_PREFIX):
                    message = json.loads(line.removeprefix(_ERROR_PREFIX))
                elif line.strip():
                    self._say(job, line.rstrip())
            process.wait()
        job.finished = process.returncode == 0
        job.error = None if job.finished else message or _exit_message(process.returncode)
        self._say(job, "Finished." if job.finished else f"Failed: {job.error}")

    def build(self, jobs: Sequence[Job]) -> None:
        """Build the jobs, and set each one's `finished` or `error`."""
        at_once = max(1, min(self._at_once, len(jobs)))
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
        if at_once > 1:
            threads = str(max(1, torch.get_num_threads() // at_once))
            environment |= {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
        build = self._build_on_least_busy_gpu if self._jobs_on_gpu else self._build
        with self._events.task("Building", len(jobs)) as advance, ThreadPoolExecutor(at_once) as pool:
            try:
                for _ in pool.map(lambda job: build(job, environment), jobs):
                    advance(1)
            finally:
                with self._lock:
                    self._stopping = True
                    for process in self._started:
                        process.terminate()
