"""Builds in processes of their own: several at once, killed, and short of disk."""

import json
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from mrg import MrgError
from mrg.core.training.checkpoint import Checkpoint
from tests.support import TINY_DELTANET, TINY_THREE_MODULE, WITHOUT_PLAN, as_flags, predictions, read_jsonl

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

# Without dropout and batch statistics, dividing a batch changes nothing but rounding.
EXACT = {
    "encoders.history.dropout": 0.0,
    "fusions.disease": {"dropout": 0.0, "norm": False},
    "decoder.dropout": 0.0,
    "interpreter.dropout": 0.0,
}


def command(recipe, data, out, overrides):
    return [
        "-m",
        "mrg",
        "build",
        "--recipe",
        recipe,
        "--data",
        data,
        "--out",
        out,
        "--device",
        "cpu",
        *as_flags(overrides),
    ]


def heed_ctrl_c():
    """A shell makes its background jobs ignore SIGINT, and their children would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def epochs(folder):
    return [row for row in read_jsonl(folder / "log.jsonl") if row["event"] == "epoch_end"]


def assert_same_training(first, second):
    for one, other in zip(epochs(first), epochs(second), strict=True):
        assert one["losses"] == pytest.approx(other["losses"], rel=1e-3)
        assert one["validation"] == pytest.approx(other["validation"], rel=1e-3)
    drafts = [
        [(row["study_id"], row["report"]) for row in read_jsonl(f / "predictions.jsonl")] for f in (first, second)
    ]
    assert drafts[0] == drafts[1]


def test_two_processes_and_small_passes_train_as_one_process_does(build, phantom, tmp_path, monkeypatch, fake_radeval):
    size = sum(",train," in line for line in phantom.read_text().splitlines())
    # The last batch has one study, so one process gets no share of it.
    changes = EXACT | {f"stages.{name}.batch_size": size - 1 for name in ("interpret", "write", "refine")}
    one = build(changes, recipe="three-module", tiny=TINY_THREE_MODULE)
    small = build(changes | {"stages.write.micro_batch_size": 5}, recipe="three-module", tiny=TINY_THREE_MODULE)
    assert_same_training(one.path, small.path)

    monkeypatch.setenv("MRG_CACHE", str(tmp_path / "cache"))
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    words = command(
        "three-module", phantom, tmp_path / "two", TINY_THREE_MODULE | changes | {"metrics": ["bleu", "green"]}
    )
    done = subprocess.run(
        [sys.executable, *launch, "--local-addr=127.0.0.1", *words, "--json"],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["studies"] == one.metrics["studies"]
    assert json.loads((tmp_path / "two" / "run.json").read_text())["processes"] == 2
    assert len((fake_radeval / "starts").read_text().splitlines()) == 1  # Only the process that scores loads it.
    assert f"Caching {2 * len(read_jsonl(one.path / 'splits.jsonl'))} outputs" in done.stderr
    shards = [len(np.load(path)) for path in (tmp_path / "cache").glob("features/*/*.npy")]
    assert shards == [len(read_jsonl(one.path / "splits.jsonl"))] * 2  # Each process encoded half of the two views.
    assert_same_training(one.path, tmp_path / "two")


def test_a_build_that_is_stopped_again_and_again_ends_as_an_unbroken_one(build, phantom, tmp_path):
    changes = {"stages.write.epochs": 8}
    words = [sys.executable, *command(WITHOUT_PLAN, phantom, tmp_path / "run", TINY_DELTANET | changes), "--resume"]
    for stop, cue in ((signal.SIGTERM, "Building"), (signal.SIGKILL, "epoch   1"), (signal.SIGINT, "  epoch ")):
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
            assert any(cue in line for line in process.stderr)
            process.send_signal(stop)
            assert "Traceback" not in process.stderr.read() and process.wait() != 0
    resumed, unbroken = build(changes, out=tmp_path / "run", resume=True), build(changes)
    assert predictions(resumed) == predictions(unbroken)
    torch.testing.assert_close(
        *(load_file(run.path / "weights.safetensors") for run in (resumed, unbroken)), atol=0, rtol=0
    )


def test_a_disk_that_fills_stops_the_build_and_keeps_the_last_checkpoint(build, deltanet_run, tmp_path, monkeypatch):
    import resource

    save, limits = Checkpoint.save, resource.getrlimit(resource.RLIMIT_FSIZE)

    def save_on_a_full_disk(self, path):
        try:
            if path.exists():
                resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
            save(self, path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    with monkeypatch.context() as patch, pytest.raises(MrgError, match=r"Cannot write .*checkpoint.*--resume"):
        patch.setattr(Checkpoint, "save", save_on_a_full_disk)
        build(out=tmp_path / "run")
    assert Checkpoint.load(tmp_path / "run" / "checkpoint.safetensors").stages["write"].epochs == 1
    assert predictions(build(out=tmp_path / "run", resume=True)) == predictions(deltanet_run)
