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

_MARK = "mrg-bench-error:"
# -P keeps files in the working directory from shadowing installed modules.
_COMMAND = (sys.executable, "-P", "-u", "-m", "mrg.comparison.bench.worker")


def _ending(status: int) -> str:
    if status < 0:
        return f"The build was ended by signal {-status}{', as happens when memory runs out' * (status == -9)}."
    return f"The build ended with status {status} and no message."


class Builder:
    def __init__(self, data: Path, device: str, at_once: int, debug: bool, events: Events) -> None:
        self._orders = {"data": str(data), "device": device, "debug": debug, "mark": _MARK}
        self._at_once, self._events = at_once, events
        self._lock = threading.Lock()
        self._started: list[subprocess.Popen[str]] = []
        self._stopping = False

    def _say(self, job: Job, text: str) -> None:
        with self._lock:
            self._events.say(f"[{job.label}] {text}")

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
        own = {"name": job.entry.name, "recipe": dump(job.entry.recipe.as_tree()), "seed": job.seed}
        orders = self._orders | own | {"out": str(job.folder.path), "overwrite": job.overwrite}
        message = None
        with suppress(BrokenPipeError), process:  # A process that died at once is reported by its status.
            print(json.dumps(orders), file=process.stdin, flush=True)
            for line in process.stdout:
                if line.startswith(_MARK):
                    message = json.loads(line.removeprefix(_MARK))
                elif line.strip():
                    self._say(job, line.rstrip())
            process.wait()
        job.finished = process.returncode == 0
        job.error = None if job.finished else message or _ending(process.returncode)
        self._say(job, "Finished." if job.finished else f"Failed: {job.error}")

    def build(self, jobs: Sequence[Job]) -> None:
        """Sets each job's `finished` or `error`."""
        at_once = max(1, min(self._at_once, len(jobs)))
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
        if at_once > 1:
            threads = str(max(1, torch.get_num_threads() // at_once))
            environment |= {"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads}
        with ThreadPoolExecutor(at_once) as pool:
            try:
                list(pool.map(lambda job: self._build(job, environment), jobs))
            finally:
                with self._lock:
                    self._stopping = True
                    for process in self._started:
                        process.terminate()
