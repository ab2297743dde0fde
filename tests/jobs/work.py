"""Jobs that import little, and so start quickly."""

import os
import time
from pathlib import Path

from mrg import MrgError


def work(folder, name, device, until=None, end=None):
    """Note the start, wait for the file `until`, and then end well, with an error, or with a crash."""
    with Path(folder, name).open("a") as starts:
        print(os.environ.get("CUDA_VISIBLE_DEVICES") or "none", file=starts)
    print(f"{name} has begun")
    deadline = time.monotonic() + 120
    while until and not Path(folder, until).exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    if end == "crash":
        os._exit(3)
    if end == "error":
        raise MrgError("It will not do.")
    Path(folder, f"{name}.done").touch()


def run_all(folder, scheduler, jobs):
    """Run jobs, given as the arguments of `work` by name. Returns their errors by name, and all that was said."""
    from mrg.core.registry.events import Events, listens
    from mrg.jobs.queue import Job, JobQueue

    class Listener:
        @listens
        def message(self, text):
            said.append(text)

    def wanted():
        for name, arguments in jobs.items():
            if name not in errors and not Path(folder, f"{name}.done").exists():
                yield Job(name, name, f"{__name__}:work", {"folder": str(folder), "name": name, **arguments})

    errors, said = {}, []
    for job, error in JobQueue(Path(folder, "jobs"), scheduler, Events(Listener())).run(wanted):
        errors[job.key] = error
    return errors, said


def starts(folder, name):
    return Path(folder, name).read_text().split() if Path(folder, name).exists() else []
