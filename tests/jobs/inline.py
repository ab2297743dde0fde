"""Runs jobs in the test's own process, as starting one that imports torch takes seconds."""

import json
import pkgutil
from importlib import import_module

from mrg import MrgError
from mrg.jobs.scheduler import Scheduler, Status


class InlineScheduler(Scheduler):
    device, at_once, poll_seconds = "cpu", 1, 0

    def __init__(self):
        self.submitted = []

    def submit(self, job):
        request, error = json.loads(job.request.read_bytes()), None
        self.submitted.append(job.path.name)
        try:
            pkgutil.resolve_name(request["function"])(**request["arguments"])
        except MrgError as fault:
            error = str(fault)
        job.result.write_text(json.dumps({"error": error}))

    def statuses(self, jobs):
        return dict.fromkeys(jobs, Status("The job ended without a result."))

    def leave(self, jobs):
        pass


def run_inline(monkeypatch):
    """Returns the list to which the name of each submitted job is added."""
    scheduler = InlineScheduler()
    monkeypatch.setattr(import_module("mrg.jobs.queue"), "LocalScheduler", lambda *_: scheduler)
    return scheduler.submitted
