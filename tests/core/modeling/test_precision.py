import json
import shutil

import pytest
import torch

import mrg
from mrg import MrgError
from mrg.comparison.bench.builds import Build, _difference
from mrg.comparison.bench.entries import Entry
from mrg.core.device import cpu_has_bf16
from mrg.core.modeling.precision import building_precision, drafting_precision, resumed_precision
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.events import Events
from mrg.core.runs.folder import RunFolder
from mrg.core.training.trainer import Trainer
from tests.support import TINY_DELTANET, WITHOUT_PLAN, experiment

CPU, CUDA = torch.device("cpu"), torch.device("cuda")
BRIEF = {"stages.write.epochs": 1}


def record(run):
    return json.loads((run / "run.json").read_text())


def first_images(made, count=3):
    return [sample.images[0] for sample in made.data.train[:count]]


@pytest.mark.parametrize(
    ("instructions", "limit", "native"),
    [
        ({"avx512_bf16": True}, "", True),
        ({"amx_bf16": True}, "AVX512_CORE_AMX", True),
        ({"avx512_f": True, "avx512_vnni": True, "avx512_bf16": False}, "", False),
        ({"avx512_bf16": True}, "avx512_core_vnni", False),
        ({"avx512_bf16": True}, "AVX2", False),
    ],
)
def test_bf16_is_native_only_with_its_instructions(instructions, limit, native, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: instructions, raising=False)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr("os.environ", {"ONEDNN_MAX_CPU_ISA": limit})
    assert cpu_has_bf16() == native


def test_auto_is_bf16_only_where_every_cpu_has_it_and_a_component_gains(phantom, bf16_cpu):
    class WithAnOlderMachine:
        def gather(self, value):
            return [value, False]

    model = experiment(phantom).model
    assert [building_precision(model, device) for device in (CPU, CUDA)] == ["bf16", "fp32"]
    assert building_precision(model, CPU, WithAnOlderMachine()) == "fp32"
    assert building_precision(experiment(phantom, {"precision": "fp32"}).model, CPU) == "fp32"
    model.parts["image"].supports_bf16 = False
    assert building_precision(model, CPU) == "bf16"
    for part in model.parts.values():
        part.trains_in_bf16 = False
    assert building_precision(model, CPU) == "fp32"


def test_bf16_is_refused_on_a_cpu_without_it(build):
    with pytest.raises(MrgError, match=r"bf16 needs a GPU, or a CPU with AVX512-BF16.*precision=auto"):
        build({"precision": "bf16"})


def test_the_cache_keeps_the_precisions_apart(phantom):
    made, found = experiment(phantom), {}
    for precision in ("fp32", "bf16"):
        provider = made.on_device(CPU, precision).collator.providers["image"]
        found[provider.store.folder] = torch.stack(provider.features(first_images(made))).float()
    exact, reduced = found.values()
    assert 1e-4 < torch.dist(exact, reduced) / exact.norm() < 2e-2


def test_a_builds_engine_depends_on_its_size_and_has_a_cache_of_its_own(phantom, monkeypatch):
    def folder():
        return experiment(phantom).on_device(CPU).collator.providers["image"].store.folder

    of_torch = folder()
    monkeypatch.setattr("mrg.plugins.encoders.fast._LEAST_ONNX_PIXELS", 20 * 32**2)
    assert of_torch != folder() == folder()


def test_in_bf16_an_image_has_the_same_features_alone_and_in_a_batch(phantom):
    made, sizes = experiment(phantom, {"cache": False}), []
    made.model.parts["image"].trunk.maxpool.register_forward_pre_hook(lambda _, inputs: sizes.append(len(inputs[0])))
    provider, images = made.on_device(CPU, "bf16").collator.providers["image"], first_images(made)
    assert torch.equal(provider.features(images)[1], provider.features(images[1:2])[0])
    assert sizes[-2:] == [4, 4]


def test_the_image_encoder_is_fine_tuned_in_bf16(phantom, bf16_cpu):
    changes = TINY_DELTANET | {"encoders.image.frozen": False, "retriever": {"use": "history"}}
    trial, seen = mrg.assemble("deltanet", phantom, overrides=changes, device="cpu", quiet=True), []
    stem, stage = trial.model.parts["image"].trunk.conv1, trial.stage("write")
    stem.register_forward_hook(lambda _module, _inputs, output: seen.append(output.dtype))
    batch, before = next(stage.batches()), stem.weight.clone()
    assert stage.forward(batch).logits.dtype == torch.float32
    stage.step(batch)
    assert seen == [torch.bfloat16] * 2 and stem.weight.dtype == torch.float32 and not torch.equal(stem.weight, before)


def test_the_decoder_trains_in_bf16_with_nearly_the_same_gradients_and_drafts_in_fp32(phantom):
    still = {f"{part}.dropout": 0 for part in ("encoders.report", "fusions.delta", "decoder")}
    trial = mrg.assemble(WITHOUT_PLAN, phantom, overrides=TINY_DELTANET | still, device="cpu", quiet=True)
    stage, seen, gradients = trial.stage("write"), [], []
    trial.model.parts["decoder"].w_p.register_forward_hook(lambda _module, _inputs, output: seen.append(output.dtype))
    batch = next(stage.batches())
    for precision in ("fp32", "bf16"):
        trial.model.set_precision(precision, CPU)
        loss = stage.forward(batch).losses["decoder.words"]
        gradients.append(torch.cat([each.flatten() for each in torch.autograd.grad(loss, stage.parameters)]))
    assert torch.dist(*gradients) < 0.03 * gradients[0].norm()
    trial.draft(studies=1)
    assert seen[:2] == [torch.float32, torch.bfloat16] and set(seen[2:]) == {torch.float32}


def test_a_bf16_run_says_so_and_drafts_on_any_cpu(build, phantom, bf16_cpu):
    # A model that has hardly trained finds many words equally likely, and any rounding changes its draft.
    run, image = build({}), next((phantom.parent / "images").glob("*-frontal.png"))
    native = run.generate(image).report
    bf16_cpu(False)
    assert record(run.path)["precision"] == "bf16"
    assert mrg.load(run.path, device="cpu").generate(image).report == native
    with pytest.raises(MrgError, match="begun with another precision"):
        build({"precision": "fp32"}, out=run.path, resume=True)


@pytest.mark.parametrize(
    ("asked", "recorded", "native", "expected"),
    [
        ("auto", {"precision": "bf16"}, True, "bf16"),
        ("auto", {"precision": "bf16"}, False, "fp32"),
        ("auto", {"precision": "fp32"}, True, "fp32"),
        ("fp32", {"precision": "bf16"}, True, "fp32"),
        ("fp16", {"precision": "fp16"}, True, "fp32"),
        ("bf16", {}, True, "fp32"),
    ],
)
def test_a_run_drafts_as_it_was_built_where_the_cpu_can(asked, recorded, native, expected, bf16_cpu):
    bf16_cpu(native)
    assert drafting_precision(type("Recipe", (), {"precision": asked}), recorded, CPU) == expected


@pytest.mark.parametrize("saved", [{}, {"precision": "fp32"}])
def test_a_build_begun_in_fp32_is_resumed_in_fp32(saved):
    assert resumed_precision("auto", saved, "bf16") == {"precision": "fp32"}


@pytest.mark.parametrize(
    ("asked", "computed", "difference"),
    [("auto", "fp32", None), ("auto", "bf16", None), ("fp32", "fp32", None), ("fp32", "bf16", "another precision")],
)
def test_a_bench_reuses_a_run_of_any_precision_that_its_recipe_allows(
    deltanet_run, phantom, tmp_path, asked, computed, difference
):
    (tmp_path / "run.json").write_text(json.dumps(record(deltanet_run.path) | {"precision": computed}))
    shutil.copy(deltanet_run.path / "recipe.yaml", tmp_path)
    entry = Entry("deltanet", "deltanet", load_recipe(WITHOUT_PLAN, TINY_DELTANET | {"precision": asked}), 1, False)
    assert _difference(Build(entry, 0, RunFolder(tmp_path), True), phantom, {}, Events()) == difference


def test_a_build_that_loses_bf16_warns_and_records_both(build, tmp_path, bf16_cpu, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Trainer, "fit", lambda _: 1 / 0)
        build(BRIEF, out=tmp_path / "run")
    bf16_cpu(False)
    run = build(BRIEF, out=tmp_path / "run", resume=True).path
    assert (record(run)["earlier_precision"], record(run)["precision"]) == ("bf16", "fp32")
    assert "begun in bf16, and continues in fp32" in (run / "log.jsonl").read_text()
