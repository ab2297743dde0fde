import json
import shutil

import pytest
import torch
from click.testing import CliRunner
from safetensors.torch import load_file
from torch import nn

import mrg
from mrg.cli import main
from mrg.core.building.fine_tuning import blocks_of
from mrg.core.training.trainer import Trainer
from tests.support import IMAGE, TINY_DELTANET, WITHOUT_PLAN, experiment, predictions, read_rows, write_rows

TUNED = {"encoders.image": IMAGE | {"grid": 2, "finetune": {"blocks": 1, "epochs": 2}}, "stages.write.epochs": 1}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MRG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def encoder_of(run):
    weights = load_file(run.path / "weights.safetensors")
    return {key.removeprefix("part-image."): value for key, value in weights.items() if key.startswith("part-image.")}


def stages_of(run):
    rows = map(json.loads, (run.path / "log.jsonl").read_text().splitlines())
    return list(dict.fromkeys(row["stage"] for row in rows if row["event"] == "epoch_end"))


def test_only_the_last_blocks_change_and_a_second_build_takes_them_from_the_cache(build, phantom, cache):
    first, before = build(TUNED), experiment(phantom, TUNED).model.parts["image"].state_dict()
    changed = {key.split(".")[1] for key, value in encoder_of(first).items() if not torch.equal(value, before[key])}
    assert changed == {"layer1"} and stages_of(first) == ["fine-tune image", "write"]
    assert json.loads((first.path / "run.json").read_text())["fine_tuned"]["image"]["epochs"] == 2
    assert not list(first.path.glob("checkpoint*"))

    second = build(TUNED)
    assert stages_of(second) == ["write"]
    assert (first.path / "weights.safetensors").read_bytes() == (second.path / "weights.safetensors").read_bytes()

    assert "fine-tuned weights" in CliRunner().invoke(main, ["cache"]).output
    CliRunner().invoke(main, ["cache", "clear"])
    assert not list(cache.glob("fine-tuned/*"))
    again = mrg.load(first.path, device="cpu").generate_many(phantom, split="test")
    assert [draft.report for draft in again] == [row["report"] for row in predictions(first)]


def assembled(data, changes=None):
    return mrg.assemble(WITHOUT_PLAN, data, overrides=TINY_DELTANET | TUNED | (changes or {}), device="cpu", quiet=True)


def test_the_cache_is_not_used_for_other_reports_or_when_damaged_and_test_reports_do_not_count(
    phantom, tmp_path, cache
):
    def weights(split):
        rows = read_rows(phantom)
        rows = [
            row | {"report": row["report"].replace("left", "right")} if row["split"] == split else row for row in rows
        ]
        return assembled(write_rows(tmp_path / f"{split}.csv", rows)).model.parts["image"].trunk.layer1[0].conv1.weight

    own = weights(None)
    (entry,) = cache.glob("fine-tuned/*/*")
    entry.write_bytes(entry.read_bytes()[:-9] + b"123456789")
    assert torch.equal(weights("test"), own) and len(list(cache.glob("fine-tuned/*"))) == 1
    assert not torch.equal(weights("train"), own)


def test_an_interrupted_fine_tuning_resumes_to_the_same_weights(build, cache, tmp_path, monkeypatch):
    whole, save = build(TUNED), Trainer._save
    shutil.rmtree(cache)

    def save_and_stop(trainer):
        save(trainer)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "_save", save_and_stop)
        build(TUNED, out=tmp_path / "stopped")
    resumed = encoder_of(build(TUNED, out=tmp_path / "stopped", resume=True))
    assert all(torch.equal(value, resumed[key]) for key, value in encoder_of(whole).items())


def test_reports_that_no_finding_tells_apart_still_build_deltanet(build, phantom, tmp_path):
    kept = ("study_id", "patient_id", "split", "images")
    rows = [{key: row[key] for key in kept} | {"report": "No acute disease."} for row in read_rows(phantom)]
    changes = TUNED | {"stages.write.epochs": 3}
    run = build(changes, recipe="deltanet", data=write_rows(tmp_path / "same.csv", rows))
    assert stages_of(run) == ["write"] and "is not fine-tuned" in (run.path / "log.jsonl").read_text()
    assert {row["report"] for row in predictions(run)} == {"No acute disease."}


def test_blocks_are_the_weighted_members_of_the_largest_sequence():
    layers = nn.ModuleList(nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 8)) for _ in range(3))
    network = nn.ModuleDict({"stem": nn.Sequential(nn.Linear(2, 8), nn.ReLU(), nn.Linear(8, 8)), "layers": layers})
    assert blocks_of(nn.Sequential(network, nn.ReLU())) == list(layers)
