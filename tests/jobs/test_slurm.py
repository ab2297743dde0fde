import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import mrg
from mrg.core.registry.events import Events
from mrg.jobs.slurm import SlurmScheduler, SlurmSettings
from tests.jobs.cluster import running_slurm, slurm, wait_for
from tests.jobs.work import run_all, starts
from tests.support import TINY_DELTANET, WITHOUT_PLAN, predictions, read_jsonl

GATE = """
import os, pathlib, time
from mrg.sdk import listens

@listens
def epoch_end(epoch):
    gate = pathlib.Path(os.environ["GATES"], f"after-{epoch}")
    if epoch < 3 and not gate.exists():
        gate.touch()
        time.sleep(120)
"""


@pytest.fixture(scope="module")
def cluster():
    with running_slurm() as folder:
        yield folder


def job_that_is(state):
    return wait_for(lambda: slurm("squeue", "--noheader", "--partition=usual", f"--states={state}", "--format=%i"))


@pytest.mark.parametrize(
    ("time", "minutes"),
    [("90m", 90), ("1.5h", 90), ("2d", 2880), (30, 30), ("2:30", 3), ("04:00:00", 240), ("1-12", 2160)],
)
def test_a_time_limit_is_read_as_sbatch_reads_it_or_with_a_unit(time, minutes):
    assert SlurmSettings(time=time, gpus=1, memory="32gb").for_sbatch() == {
        "time": minutes,
        "gres": "gpu:1",
        "mem": "32G",
    }


@pytest.mark.slurm
@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"partition": "usal"}, "no partition 'usal'.*usual"),
        ({"partition": "urgent"}, "--time=240 can run"),
        ({"gpus": 1}, "gpu:1 can run"),
        ({"memory": "1T"}, "1T can run"),
        ({"queue": "usual"}, "no key 'queue'"),
    ],
)
def test_what_slurm_would_refuse_is_refused_before_any_job(cluster, asked, message, phantom, tmp_path):
    with pytest.raises(mrg.MrgError, match=message):
        mrg.bench("baselines/constant", phantom, tmp_path / "out", slurm=asked, quiet=True)
    assert not (tmp_path / "out").exists()


@pytest.mark.slurm
def test_a_job_that_is_warned_of_its_time_limit_or_pre_empted_is_queued_again(cluster, tmp_path):
    scheduler = SlurmScheduler(SlurmSettings(cpus=2), "cpu", 1, Events())
    with ThreadPoolExecutor() as pool:
        command = pool.submit(run_all, tmp_path, scheduler, {"a": {"until": "go"}})
        try:
            wait_for(lambda: starts(tmp_path, "a"))
            slurm("scancel", "--signal=USR2", job_that_is("RUNNING"))
            wait_for(lambda: len(starts(tmp_path, "a")) == 2)
            slurm("sbatch", "--partition=urgent", "--time=1", "--cpus-per-task=2", "--output=/dev/null", "--wrap=true")
            wait_for(lambda: len(starts(tmp_path, "a")) == 3)
        finally:
            (tmp_path / "go").touch()
    errors, said = command.result()
    assert errors == {"a": None} and sum("(PREEMPTED). It is queued again." in text for text in said) == 1


@pytest.mark.slurm
def test_a_bench_that_is_cancelled_requeued_and_orphaned_gets_the_results_of_a_local_run(
    cluster, deltanet_run, phantom, install, tmp_path, monkeypatch
):
    install("mrg_gate", "api: 1\nhooks: [mrg_gate]", GATE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    monkeypatch.setenv("GATES", str(tmp_path))
    out, before = tmp_path / "a bench", set(slurm("squeue", "--noheader", "--states=all", "--format=%i").split())
    options = {
        "overrides": TINY_DELTANET,
        "baselines": False,
        "device": "cpu",
        "slurm": {"memory": "4G"},
        "quiet": True,
    }

    with ThreadPoolExecutor() as pool:
        first = pool.submit(mrg.bench, WITHOUT_PLAN, phantom, out, **options)
        wait_for((tmp_path / "after-1").exists)
        slurm("scancel", job_that_is("RUNNING"))
    with pytest.raises(mrg.MrgError, match="was cancelled"):
        first.result()

    changes = [word for key, value in TINY_DELTANET.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    words = ["bench", WITHOUT_PLAN, "--data", phantom, "--out", out, "--no-baselines", "--device", "cpu", *changes]
    with subprocess.Popen([sys.executable, "-m", "mrg", *words, "--slurm", "--partition", "usual"]) as shell:
        try:
            wait_for((tmp_path / "after-2").exists)
        finally:
            shell.kill()
    slurm("scontrol", "requeue", job_that_is("RUNNING"))
    (system,) = mrg.bench(WITHOUT_PLAN, phantom, out, **options)["systems"]

    assert len(set(slurm("squeue", "--noheader", "--states=all", "--format=%i").split()) - before) == 2
    run = out / "runs/without-plan/seed-0"
    assert [row["epoch"] for row in read_jsonl(run / "log.jsonl") if row["event"] == "epoch_end"] == [1, 2, 3]
    assert read_jsonl(run / "predictions.jsonl") == predictions(deltanet_run)
    assert system["scores"]["bleu-4"] == deltanet_run.metrics["scores"]["bleu-4"]
