import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
import torch
import transformers
from huggingface_hub.errors import GatedRepoError
from safetensors.torch import load_file
from torch.testing import assert_close

import mrg
from mrg.core.io.tensors import load_weights, save_weights
from mrg.plugins import pretrained
from mrg.plugins.decoders.hub import HubLanguageModel
from mrg.sdk import MrgError, Shape
from tests.support import IMAGE, memory, predictions, setup

MEMORY = {"m": Shape(4, ("patch",))}
SMALL = {"encoders.image": IMAGE, "stages.write.epochs": 1, "search.max_tokens": 4, "metrics": ["bleu"]}


@pytest.fixture
def base(tiny_hub, tmp_path):
    return shutil.copytree(tiny_hub["llama"], tmp_path / "base")


def retrain(folder, **saving):
    config = transformers.AutoConfig.from_pretrained(folder)
    (folder / "model.safetensors").unlink()
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder, **saving)


def save(decoder, folder):
    decoder.save(folder)
    save_weights(decoder, folder / "weights")


def reopen(folder, **options):
    opened = HubLanguageModel(setup(MEMORY, pretrained=False, saved=folder), **options)
    load_weights(opened, folder / "weights")
    return opened


def test_a_run_refers_to_its_base_and_serves_another(build, base, phantom):
    changes = SMALL | {"decoder": {"name": str(base), "pack": False}, "ensemble": 2}
    run = build(recipe="mixed/hub", tiny=changes)
    stored = [key for path in run.path.glob("weights*") for key in load_file(path) if "decoder.model" in key]
    assert stored and all("lora" in key for key in stored)
    origin = json.loads((run.path / "run.json").read_text())["pretrained"]["decoder"]
    assert origin["sha256"] == hashlib.sha256((base / "model.safetensors").read_bytes()).hexdigest()
    drafts = mrg.load(run.path, device="cpu").generate_many(phantom, split="test")
    assert [draft.as_json() for draft in drafts] == predictions(run)

    changes |= {"init_from": str(run.path), "ensemble": 1}
    second = build(recipe="mixed/hub", tiny=changes)
    assert "only some of the weights" not in (second.path / "log.jsonl").read_text()
    assert (second.path / "weights.safetensors").stat().st_size == (run.path / "weights.safetensors").stat().st_size
    retrain(base)
    with pytest.raises(MrgError, match="other pretrained weights"):
        build({"decoder.pack": True}, recipe="mixed/hub", tiny=changes)
    with pytest.raises(MrgError, match="begun with other pretrained weights"):
        build({"init_from": None, "ensemble": 2}, recipe="mixed/hub", tiny=changes, out=run.path, resume=True)


@pytest.mark.parametrize("sharded", [False, True])
def test_a_missing_or_different_base_is_refused_and_a_copy_serves(base, tmp_path, sharded):
    retrain(base, **{"max_shard_size": 20_000} if sharded else {})
    decoder, saved = HubLanguageModel(setup(MEMORY), name=str(base), pack=False), tmp_path / "saved"
    save(decoder, saved)
    moved = base.rename(tmp_path / "moved")
    with pytest.raises(MrgError, match="That folder is missing"):
        reopen(saved, name=str(base), pack=False)
    assert_close(reopen(saved, name=str(moved), pack=False).state_dict(), decoder.state_dict())
    with max(moved.glob("*.safetensors")).open("ab") as file:
        file.write(b" ")
    with pytest.raises(MrgError, match="differ from those that it was built on"):
        reopen(saved, name=str(moved), pack=False)


def test_a_frozen_weight_that_was_changed_is_stored(base, tmp_path):
    decoder = HubLanguageModel(setup(MEMORY), name=str(base), pack=False)
    decoder.model.model.norm.weight.data.add_(1)
    save(decoder, tmp_path / "saved")
    assert_close(reopen(tmp_path / "saved", name=str(base), pack=False).state_dict(), decoder.state_dict())


def test_a_fully_trained_model_needs_no_base(base, tmp_path):
    options = {"name": str(base), "pack": False, "tune": "full"}
    save(decoder := HubLanguageModel(setup(MEMORY), **options), tmp_path / "saved")
    shutil.rmtree(base)
    assert_close(reopen(tmp_path / "saved", **options).state_dict(), decoder.state_dict())


def test_weights_are_not_left_random_when_the_reference_is_lost(base, tmp_path):
    save(HubLanguageModel(setup(MEMORY), name=str(base), pack=False), tmp_path / "saved")
    (tmp_path / "saved" / "origin.json").unlink()
    with pytest.raises(ValueError, match=r"lacks \d+ of the model's tensors"):
        reopen(tmp_path / "saved", name=str(base), pack=False)


def test_a_run_asks_for_the_commit_that_it_was_built_on(base, tmp_path, monkeypatch):
    commits = {"v1": "a" * 40}
    shutil.copytree(base, tmp_path / commits["v1"])
    retrain(shutil.copytree(base, tmp_path / ("b" * 40)))
    monkeypatch.setattr(
        pretrained, "hf_hub_download", lambda _, name, revision: tmp_path / commits.get(revision, revision) / name
    )
    built = pretrained.BaseWeights(setup(), "lab/model", revision="v1", pack=False)
    built.track(network := torch.nn.Linear(1, 1).requires_grad_(False))
    built.save(tmp_path / "saved")
    assert built.origin()["commit"] == "a" * 40 and len(built.unchanged()) == len(list(network.parameters()))
    commits["v1"] = "b" * 40
    opened = pretrained.BaseWeights(setup(saved=tmp_path / "saved"), "lab/model", revision="v1", pack=False)
    assert opened.files == [Path(tmp_path, "a" * 40, "model.safetensors")]


def test_a_gated_model_says_what_to_do(monkeypatch):
    def refuse(*_, **__):
        raise GatedRepoError("401\nmore", response=httpx.Response(401, request=httpx.Request("GET", "http://hub.test")))

    monkeypatch.setattr(pretrained, "hf_hub_download", refuse)
    with pytest.raises(MrgError, match=r"huggingface.co/lab/gated, then log in with `hf auth login`"):
        HubLanguageModel(setup(MEMORY), name="lab/gated")


@pytest.mark.parametrize(
    ("options", "tolerance"), [({"gradient_checkpointing": True}, 1e-6), ({"dtype": "bfloat16"}, 2e-2)], ids=str
)
def test_saving_memory_keeps_the_gradients(base, options, tolerance):
    gradients, runs = [], []
    for given in ({}, options):
        decoder = HubLanguageModel(setup(MEMORY), name=str(base), **given).train()
        decoder.model.model.layers[0].mlp.register_forward_pre_hook(lambda *_: runs.append(1))
        decoder({"m": memory(["patch"], 2, 3, 4)}, torch.tensor([[0, 5], [0, 6]])).square().mean().backward()
        gradients.append({name: p.grad for name, p in decoder.named_parameters() if p.requires_grad})
    assert_close(*gradients, atol=tolerance, rtol=tolerance)
    assert len(runs) == 2 + ("gradient_checkpointing" in options)
    assert decoder.model.lm_head.weight.dtype == getattr(torch, options.get("dtype", "float32"))


def test_cached_shards_load_without_a_network(base, tmp_path, monkeypatch):
    repository, commit = tmp_path / "hub/models--someone--sharded", "a" * 40
    snapshot = shutil.copytree(base, repository / "snapshots" / commit, ignore=shutil.ignore_patterns("*.safetensors"))
    transformers.AutoModelForCausalLM.from_pretrained(base).save_pretrained(snapshot, max_shard_size="20KB")
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    shards = sorted(snapshot.glob("*.safetensors"))
    assert (
        len(shards) > 1 and pretrained.BaseWeights(replace(setup(), pretrained=True), "someone/sharded").files == shards
    )
    shards[0].unlink()
    with pytest.raises(MrgError, match="could not be loaded"):
        pretrained.BaseWeights(replace(setup(), pretrained=True), "someone/sharded")
