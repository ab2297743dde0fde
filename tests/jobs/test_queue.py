from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from mrg.jobs.local import LocalScheduler
from mrg.jobs.task import JobFolder
from tests.jobs.cluster import wait_for
from tests.jobs.work import run_all, starts


def test_an_error_or_a_crash_stops_no_other_job(tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit('A file of the user must not shadow a module.')")
    monkeypatch.chdir(tmp_path)
    errors, said = run_all(tmp_path, LocalScheduler("cpu", 2), {"a": {"end": "error"}, "b": {"end": "crash"}, "c": {}})
    assert (errors["a"], errors["c"]) == ("It will not do.", None) and "without a result" in errors["b"]
    assert "[c] c has begun" in said


@pytest.mark.parametrize(("visible", "expected"), [(None, {"0", "1"}), ("5, GPU-8f2e,-1,3", {"5", "GPU-8f2e"})])
def test_each_job_gets_the_least_busy_visible_gpu(visible, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    run_all(tmp_path, LocalScheduler("cuda", 2), {"long": {"until": "b.done"}, "a": {}, "b": {}})
    assert (
        starts(tmp_path, "a") == starts(tmp_path, "b")
        and {*starts(tmp_path, "long"), *starts(tmp_path, "a")} == expected
    )


class Died(BaseException):
    pass


class Dying(LocalScheduler):
    """Its command dies once a job is submitted, with no time to stop that."""

    def submit(self, job):
        super().submit(job)
        raise Died

    def leave(self, jobs):
        pass


def test_a_job_whose_command_died_is_picked_up_and_not_started_twice(tmp_path):
    jobs = {"a": {"until": "b.done"}, "b": {}}
    with pytest.raises(Died):
        run_all(tmp_path, Dying("cpu", 1), jobs)
    errors, said = run_all(tmp_path, LocalScheduler("cpu", 2), jobs)
    assert errors == {"a": None, "b": None} and len(starts(tmp_path, "a")) == 1
    assert "[a] It was started before, and is picked up." in said


def test_two_commands_share_the_jobs(tmp_path):
    jobs = {"a": {"until": "b"}, "b": {"until": "a"}}
    with ThreadPoolExecutor() as pool:
        commands = [pool.submit(run_all, tmp_path, LocalScheduler("cpu", 1), jobs) for _ in range(2)]
    assert sorted(name for command in commands for name in command.result()[0]) == ["a", "b"]
    assert len(starts(tmp_path, "a")) == len(starts(tmp_path, "b")) == 1


def test_an_interrupted_command_stops_its_jobs(tmp_path):
    class Interrupted(LocalScheduler):
        def submit(self, job):
            super().submit(job)
            wait_for(lambda: starts(tmp_path, "a"))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_all(tmp_path, Interrupted("cpu", 1), {"a": {"until": "never"}})
    job = JobFolder(tmp_path.resolve() / "jobs/a")
    assert wait_for(lambda: LocalScheduler("cpu", 1).statuses([job])[job].ended, 10)
    assert not (tmp_path / "a.done").exists()
