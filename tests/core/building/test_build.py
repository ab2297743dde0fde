import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import mrg
from mrg import MrgError
from mrg.core.batching import features
from mrg.core.io.images import image_digest
from mrg.core.io.tensors import save_weights
from mrg.core.runs.folder import RunFolder
from mrg.core.training.checkpoint import Checkpoint
from tests.support import TINY_THREE_MODULE, predictions, read_jsonl, read_rows, write_rows

THREE_MODULE = {"recipe": "three-module", "tiny": TINY_THREE_MODULE}


def weights(run):
    return load_file(run.path / "weights.safetensors")


def same_weights(first, second):
    first, second = weights(first), weights(second)
    return first.keys() == second.keys() and all(torch.equal(first[name], second[name]) for name in first)


def test_the_folder_holds_what_users_rely_on(deltanet_run, phantom):
    record, metrics = json.loads((deltanet_run.path / "run.json").read_text()), deltanet_run.metrics
    assert (record["format"], record["seed"], record["device"]) == (5, 0, "cpu")
    assert record["plugins"]["mrg-toolkit:delta"] == record["versions"]["mrg-toolkit"]
    tested = [row["study_id"] for row in read_rows(phantom) if row["split"] == "test"]
    assert [row["study_id"] for row in predictions(deltanet_run)] == tested
    for row in predictions(deltanet_run):
        assert row["synthetic"] and all(prior[:-1] == row["study_id"][:-1] for prior in row["priors"])
    assert metrics["studies"] == len(tested) and metrics["synthetic"]
    for scores in (metrics["scores"], metrics["controls"]["constant"], metrics["controls"]["shuffled"]):
        wording = {name for name in scores if not name.startswith(("errors/", "findings/"))}
        assert wording == {"bleu-1", "bleu-2", "bleu-3", "bleu-4", "rouge-l", "cider"}
        assert {"errors/total", "findings/macro-f1"} <= set(scores)
        assert scores["bleu-1"]["low"] < scores["bleu-1"]["value"] < scores["bleu-1"]["high"]


def test_the_same_seed_gives_the_same_run_and_another_seed_another(build, deltanet_run):
    again = build()
    assert same_weights(again, deltanet_run) and predictions(again) == predictions(deltanet_run)
    assert not same_weights(build(seed=1), deltanet_run)


def test_cached_equals_uncached(build, deltanet_run):
    uncached = build({"cache": False})
    assert predictions(uncached) == predictions(deltanet_run)
    torch.testing.assert_close(weights(uncached), weights(deltanet_run), atol=1e-3, rtol=0)


@pytest.mark.parametrize("recipe", [{"changes": {"retriever": "similar"}}, THREE_MODULE], ids=["similar", "states"])
def test_test_reports_and_labels_reach_neither_training_nor_drafts(build, phantom, tmp_path, recipe):
    def spoil(row):
        flipped = {key: 1 - int(value) for key, value in row.items() if key.startswith("label:")}
        return row | flipped | {"report": "Zebra quux. " * 60}

    rows = [spoil(row) if row["split"] == "test" else row for row in read_rows(phantom)]
    true, spoilt = build(**recipe), build(**recipe, data=write_rows(tmp_path / "spoilt.csv", rows))
    assert predictions(true) == predictions(spoilt) and same_weights(true, spoilt)
    assert true.metrics["scores"] != spoilt.metrics["scores"]


def test_no_prior_is_ineligible(deltanet_run, phantom):
    rows, own = {row["study_id"]: row for row in read_rows(phantom)}, 0
    for draft in deltanet_run.generate_many(phantom):
        study = rows[draft.study_id]
        for prior in map(rows.get, draft.priors):
            same = prior["patient_id"] == study["patient_id"]
            assert prior["time"] < study["time"] if same else prior["split"] == "train"
            own += same
    assert own


@pytest.mark.parametrize(("recipe", "saves"), [({}, 1), (THREE_MODULE, 2), (THREE_MODULE, 5)])
def test_a_resumed_run_equals_an_unbroken_one(build, tmp_path, monkeypatch, recipe, saves):
    save, left = Checkpoint.save, iter(range(saves - 1, -1, -1))

    def save_then_stop(self, path):
        save(self, path)
        if not next(left):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_then_stop)
        build(**recipe, out=tmp_path / "run", resume=True)
    with pytest.raises(MrgError, match="not finished"):
        mrg.load(tmp_path / "run")
    resumed, unbroken = build(**recipe, out=tmp_path / "run", resume=True), build(**recipe)
    assert same_weights(resumed, unbroken)
    epochs = [[e["losses"] for e in read_jsonl(r.path / "log.jsonl") if "losses" in e] for r in (resumed, unbroken)]
    assert epochs[0] == epochs[1][: saves - 1] + epochs[1][saves:]


def test_a_finished_run_is_replaced_only_when_asked(build):
    run = build()
    (run.path / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in run.path.rglob("*") if path.is_file()}
    with pytest.raises(MrgError, match="already holds a run"):
        build(out=run.path)
    with pytest.raises(MrgError, match="another seed and another recipe"):
        build({"search.beams": 2}, out=run.path, seed=5, resume=True)
    with pytest.raises(MrgError, match="no weights file"):
        build({"encoders.image.weights": "absent.pth"}, out=run.path, overwrite=True)
    with RunFolder(run.path).locked(), pytest.raises(MrgError, match="Another build"):
        build(out=run.path, overwrite=True)
    build(out=run.path, resume=True)
    assert all(path.read_bytes() == content for path, content in before.items() if path.name != ".lock")

    build(recipe="baselines/constant", tiny={}, out=run.path, overwrite=True)
    assert not (run.path / "bank").exists() and (run.path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("change", [{"encoders.report.frozen": True}, {"stages.write.frozen": ["delta"]}])
def test_weights_that_would_stay_random_are_refused(build, change):
    with pytest.raises(MrgError, match="no stage trains it"):
        build(change)


def test_weights_that_are_views_of_one_buffer_as_under_cudnn_can_be_saved(tmp_path):
    lstm = torch.nn.LSTM(2, 3)
    torch.nn.utils.vector_to_parameters(torch.arange(84.0), lstm.parameters())
    save_weights(lstm, tmp_path / "w")
    torch.testing.assert_close(load_file(tmp_path / "w"), dict(lstm.state_dict()))


@pytest.mark.parametrize("name", ["recipe.yaml", "run.json"])
def test_a_folder_of_other_files_is_never_used(build, tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(MrgError, match="not a run"):
        build(out=tmp_path, overwrite=True)


def test_the_baselines_copy_the_right_reports(build, phantom):
    rows = {row["study_id"]: row for row in read_rows(phantom)}
    constant = build(recipe="baselines/constant", tiny={})
    assert constant.metrics["distinct"] == 1 and constant.metrics["scores"] == constant.metrics["controls"]["constant"]
    last = mrg.load(build(recipe="baselines/last-report", tiny={}).path)
    for draft in last.generate_many(phantom):
        patient, visit = draft.study_id.rsplit("-", 1)
        assert draft.report == rows.get(f"{patient}-{int(visit) - 1}", predictions(constant)[0])["report"]
    nearest = build(
        recipe="baselines/nearest", tiny={"encoders.image": {"weights": "none", "size": 32}}, hide_similar=False
    )
    assert all(row["report"] == rows[row["priors"][0]]["report"] for row in predictions(nearest))


def test_truncations_are_counted(build, capsys):
    run = build({"search.max_tokens": 5})
    assert run.metrics["truncated"] == run.metrics["studies"]
    assert "training reports are longer than 5 tokens" in capsys.readouterr().err


def test_only_training_images_are_augmented_and_each_copy_only_once(build, phantom, tmp_path, monkeypatch):
    seeds = []
    monkeypatch.setenv("MRG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(features, "augmented", lambda image, seed: seeds.append(seed) or image)
    build({"stages.write.augment": 2, "stages.write.epochs": 1, "search.max_tokens": 4, "metrics": ["bleu"]})
    train = {image_digest(Path(row["images"].split("|")[0])) for row in read_rows(phantom) if row["split"] == "train"}
    assert sorted(seeds) == sorted(f"{digest}-{copy}" for digest in train for copy in (1, 2))
