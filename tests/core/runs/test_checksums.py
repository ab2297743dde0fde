import hashlib
import json
import shutil

import pytest
import torch

import mrg
from mrg import MrgError
from mrg.core.runs import checksums
from mrg.core.runs.checksums import verify_checksums
from mrg.core.runs.folder import RunFolder
from mrg.core.training.checkpoint import Checkpoint


@pytest.fixture
def folder(deltanet_run, tmp_path):
    return RunFolder(shutil.copytree(deltanet_run.path, tmp_path / "run"))


def zero_second_half(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def test_every_file_has_its_sha256_but_the_recipe_and_the_results(folder):
    files = {path.relative_to(folder.path).as_posix(): path for path in folder.path.rglob("*") if path.is_file()}
    for name in ("run.json", "recipe.yaml", "metrics.json", "predictions.jsonl", "report.html", "log.jsonl", ".lock"):
        files.pop(name, None)
    expected = {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in files.items()}
    assert folder.read_record()["checksums"] == expected and "weights.safetensors" in expected


def test_each_damaged_file_is_named_before_drafting_or_a_warm_start(folder, build):
    zero_second_half(folder.weights)
    zero_second_half(folder.bank / "embeddings.safetensors")
    folder.ood_detector.unlink()
    named = r"(?s)familiarity.safetensors is missing.*bank/embeddings.safetensors is damaged.*weights.safetensors is"
    with pytest.raises(MrgError, match=named):
        mrg.load(folder.path).generate("film.png")
    with pytest.raises(MrgError, match=named):
        build({"init_from": str(folder.path)})


def test_results_and_the_recipe_may_be_rewritten_and_the_ids_deleted(folder, deltanet_run, phantom):
    folder.metrics.write_text("{}")
    folder.recipe.write_text(folder.recipe.read_text() + "# A note.\n")
    folder.splits.unlink()
    film = min(phantom.parent.rglob("*-frontal.png"))
    assert mrg.load(folder.path, device="cpu").generate(film) == deltanet_run.generate(film)


@pytest.mark.parametrize("recorded", [[], {"../other.json": "0"}, {"/other.json": "0"}])
def test_checksums_of_files_outside_the_run_are_refused(folder, recorded):
    with pytest.raises(MrgError, match=r"run\.json is damaged"):
        verify_checksums(folder, {"checksums": recorded})


def test_a_large_run_is_read_again_only_where_it_has_changed(folder, monkeypatch):
    read, sha256 = [], checksums._sha256
    monkeypatch.setattr(checksums, "_ALWAYS_READ_BYTES", 0)
    verify_checksums(folder, record := json.loads(folder.record.read_text()))
    monkeypatch.setattr(checksums, "_sha256", lambda path: read.append(path) or sha256(path))
    zero_second_half(folder.weights)
    with pytest.raises(MrgError, match=r"weights\.safetensors is damaged"):
        verify_checksums(folder, record)
    assert read == [folder.weights]


def test_a_damaged_checkpoint_is_not_resumed(tmp_path):
    Checkpoint(weights={"weight": torch.ones(1000)}).save(path := tmp_path / "checkpoint.safetensors")
    assert Checkpoint.load(path).weights["weight"].sum() == 1000
    zero_second_half(path)
    with pytest.raises(MrgError, match=r"checkpoint\.safetensors is damaged"):
        Checkpoint.load(path)
