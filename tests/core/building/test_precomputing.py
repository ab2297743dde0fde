"""What a build prepares once, and how its batches are loaded."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import mrg
from mrg import MrgError
from mrg.core.batching import features
from mrg.core.batching.feature_store import FeatureStore
from mrg.core.building.assembled_model import AssembledModel
from mrg.core.building.precomputing import Precomputation
from mrg.core.data import image_inspection
from mrg.core.distributed import DistributedContext
from mrg.core.labelling import Topics
from mrg.core.modeling.retrieval import RetrievalIndex
from mrg.core.registry.events import Events
from mrg.core.runs.bank import BankFolder
from mrg.core.runs.folder import RunFolder
from mrg.core.training.checkpoint import Checkpoint
from mrg.core.training.trainer import Trainer
from tests.support import experiment, predictions


def same_run(first, second):
    weights = [load_file(run.path / "weights.safetensors") for run in (first, second)]
    return all(map(torch.equal, *(each.values() for each in weights))) and predictions(first) == predictions(second)


def interrupt(*_):
    raise KeyboardInterrupt


@pytest.fixture
def begun(build, tmp_path, monkeypatch):
    """The folder of a build that was stopped just before its first step."""
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "fit", interrupt)
        build(out=tmp_path / "run")
    return tmp_path / "run"


def test_a_resumed_build_prepares_nothing_again(build, begun, monkeypatch):
    prepared_once = [
        (image_inspection, "decode_image"),
        (image_inspection, "image_digest"),
        (features, "read_image"),
        (FeatureStore, "get"),
        (Topics, "__init__"),
        (AssembledModel, "_tokenise"),
        (RetrievalIndex, "with_priors"),
        (BankFolder, "write"),
        (BankFolder, "write_shard"),
    ]
    for owner, name in prepared_once:
        monkeypatch.setattr(owner, name, lambda *_, name=name: pytest.fail(f"{name} ran again"))
    monkeypatch.setattr(Trainer, "fit", interrupt)
    with pytest.raises(KeyboardInterrupt):
        build(out=begun, resume=True)


@pytest.mark.parametrize("damaged", [False, True])
def test_what_was_prepared_gives_the_same_run_and_is_then_deleted(build, begun, deltanet_run, damaged):
    path = begun / "prepared.safetensors"
    if damaged:
        path.write_bytes(path.read_bytes()[:-200] + bytes(200))
    assert same_run(build(out=begun, resume=True), deltanet_run) and not path.exists()


def test_an_unfinished_run_of_format_1_resumes(build, tmp_path, monkeypatch, deltanet_run):
    """It has no prepared data, and its checkpoint knows of whole epochs only."""
    from safetensors import safe_open
    from safetensors.torch import save_file

    folder, save = tmp_path / "run", Checkpoint.save
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", lambda *given: interrupt(save(*given)))
        build(out=folder)
    with safe_open(path := folder / "checkpoint.safetensors", "pt") as file:
        stages = file.metadata()["stages"]
    save_file(
        {name: tensor.clone() for name, tensor in load_file(path).items()},
        path,
        {"stages": stages.replace('"score"', '"merit"')},
    )
    (folder / "prepared.safetensors").unlink()
    (folder / "run.json").write_text(json.dumps(json.loads((folder / "run.json").read_text()) | {"format": 1}))
    assert same_run(build(out=folder, resume=True), deltanet_run)


def test_workers_load_what_the_main_process_would_even_from_a_damaged_store(build, deltanet_run, tmp_path, monkeypatch):
    monkeypatch.setenv("MRG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MRG_WORKERS", "1")
    fit = Trainer.fit

    def damage_then_fit(self):
        (shard,) = (tmp_path / "cache").glob("features/*/*.features")
        with shard.open("r+b") as file:
            file.write(bytes(range(256)) * 100)
        return fit(self)

    monkeypatch.setattr(Trainer, "fit", damage_then_fit)
    assert same_run(build(), deltanet_run)
    first, *mended = (np.load(path) for path in sorted((tmp_path / "cache").glob("features/*/*.npy")))
    assert set(first["itemsize"]) == {2} and mended


def test_a_machine_with_a_cache_of_its_own_stores_every_feature(phantom, tmp_path, monkeypatch):
    monkeypatch.setenv("MRG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "1")
    made = experiment(phantom)
    generator, images = made.on_device(torch.device("cpu")), [sample.images[0] for sample in made.data.train]
    monkeypatch.setattr(DistributedContext, "gather", lambda _, value: [value, value])
    second_machine = Precomputation(made, generator, RunFolder(tmp_path), 0, Events(), DistributedContext(1, 2))
    second_machine._store({"image": iter(images)}, {})
    provider = generator.collator.providers["image"]
    assert provider.store and not provider.missing(images)


def test_too_little_disk_is_refused_before_anything_is_encoded(build, tmp_path, monkeypatch):
    monkeypatch.setenv("MRG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10_000))
    with pytest.raises(MrgError, match=r"needs \d+ MB in .*features.* and .*bank.*0 MB free.*MRG_CACHE"):
        build()
    assert not list((tmp_path / "cache").glob("features/*/*"))


def test_any_image_encoder_pools_its_grid(build, phantom, tiny_hub):
    image = {"use": "hub-image", "name": tiny_hub["resnet"], "frozen": True}
    whole, pooled = (experiment(phantom, {"encoders.image": image | grid}, tiny={}).model for grid in ({}, {"grid": 2}))
    pixels = torch.randint(256, (1, 1, 32, 32), dtype=torch.uint8)
    quarters = whole.encode("image", pixels, None).values.reshape(2, 2, 2, 2, -1).mean((1, 3)).flatten(0, 1)
    torch.testing.assert_close(pooled.encode("image", pixels, None).values[0], quarters, atol=1e-5, rtol=2e-3)
    run = build({"encoders.image": image | {"grid": 2}, "stages.write.epochs": 1}, tiny={"search.max_tokens": 4})
    assert [each.as_json() for each in mrg.load(run.path).generate_many(phantom, split="test")] == predictions(run)
    with pytest.raises(MrgError, match=r"encoders.image.grid: .*at least 25 patches.*gives 16"):
        experiment(phantom, {"encoders.image": image | {"grid": 5}}, tiny={})


@pytest.mark.parametrize(("scale", "dtype"), [(1, torch.half), (1e7, torch.float), (1e-6, torch.float)])
def test_features_are_halved_only_where_their_range_allows(phantom, scale, dtype):
    made = experiment(phantom)
    encoder = made.model.parts["image"]
    encoder.register_forward_hook(lambda _module, _inputs, memory: memory.with_values(scale * memory.values))
    provider, image = (
        made.on_device(torch.device("cpu"), store=False).collator.providers["image"],
        made.data.train[0].images[0],
    )
    (kept,) = provider.features([image])
    assert kept.dtype == dtype
    torch.testing.assert_close(
        kept.float(), encoder(provider.prepare([image])[0][None]).values[0], rtol=1e-3, atol=1e-5 * scale
    )
