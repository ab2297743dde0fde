"""Every model plugin in every stage, away from the CPU. `pytest -m cuda` runs the tests that need a GPU."""

import shutil
import subprocess
import sys

import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.nn.attention import SDPBackend
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

import mrg
from mrg import MrgError
from mrg.core.device import check_precision, computing_in, keep_rnns_in_fp32
from mrg.core.recipes.loading import check_recipe
from mrg.core.recipes.settings import Stage
from mrg.core.registry.discovery import installed
from mrg.core.training.losses import StageLosses
from mrg.core.training.step import TrainingStep, only_training, set_modes
from mrg.sdk import TextDecoder
from tests.support import ENSEMBLE, IMAGE, TINY_THREE_MODULE, Workbench, assembled, experiment, predictions

SMALL = {"width": 8, "heads": 2, "feed_forward": 8, "dropout": 0.0}
DECODERS = {
    "lstm": {"use": "lstm", "width": 8, "heads": 2, "dropout": 0.0},
    "prefix": {"use": "transformer", "layers": 2, **SMALL},
    "cross": {"use": "transformer", "layers": 2, "memory": "cross", **SMALL},
}
EARLY = {"current": "image.images"}
TUNED = {"threshold": "tuned", "balance": True, "reads": {"image": "image.images"}}
CPU = torch.device("cpu")
ON_A_GPU = [pytest.mark.cuda, pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")]
RECIPES = {"deltanet": {}, "three-module": {"recipe": "three-module", "tiny": TINY_THREE_MODULE}}


class CudnnLstm(torch.nn.RNNBase):
    """Makes the call that `nn.LSTM` makes on a GPU, which it would not make for fake tensors."""

    def __init__(self):
        torch.nn.Module.__init__(self)
        self.weights = torch.nn.ParameterList(torch.zeros(size, device="cuda") for size in [(32, 8), (32, 8), 32, 32])

    def forward(self, x):
        state = x.new_zeros(1, 2, 8)
        settings = 2, 8, 0, 1, False, 0.0, False, False, [], None
        return torch._cudnn_rnn(x, list(self.weights), 4, x.new_zeros(576, dtype=torch.half), state, state, *settings)[
            0
        ]


def needs_a_gpu(test):
    return ON_A_GPU[0](ON_A_GPU[1](test))


def everything(decoder, hub=None, **changes):
    """One recipe with all the encoders and fusions. In its last stage a gradient passes through a frozen decoder."""
    if decoder == "vlm":  # It needs none of them.
        alone = {"use": "hub-vlm", "name": hub["smolvlm"]}
        tree = {"decoder": alone, "stages": {"write": {"losses": {"decoder.words": 1}}}, "search": {"max_tokens": 6}}
        return check_recipe(tree | changes, decoder)
    image = IMAGE | {"frozen": False, "reads": ["images", "prior.images"]}
    tree = {
        "labelers": ["columns"],
        "retriever": "history",
        "encoders": {
            "image": image,
            "report": {"use": "bilstm", "width": 8, "reads": ["prior.report"]},
            "history": {"use": "transformer", "reads": ["indication"], **SMALL},
        },
        "fusions": {
            "delta": {"use": "delta", "width": 8, "marks": True, "norm": True, "positions": True, "reads": EARLY},
            "disease": {"use": "disease", "width": 8, "grid": 2, "norm": True, "dropout": 0.0} | TUNED,
            "plan": {"use": "plan", "width": 8, "reads": {"checklist": "disease.checklist"}},
            "boxes": {"use": "boxes", "width": 8, "dropout": 0.0, "reads": {"image": "image.images"}},
            "late": {"use": "blocks", "weights": "none", "first": 2, "last": 2, "reads": ["image.images"]},
            "visual": {"use": "project", "width": 8, "reads": ["late"]},
            "pooled": {"use": "pool", "how": "max", "reads": ["visual"]},
        },
        "decoder": DECODERS.get(decoder, {}) | {"reads": ["delta.change", "delta.text", "disease", "pooled"]},
        "interpreter": {"use": "transformer", **SMALL},
        "stages": {
            "read": {"losses": {"interpreter.reports": 1}},
            "write": {"losses": {"decoder.words": 1, "disease.states": 1, "boxes.boxes": 1}},
            "refine": {"losses": {"interpreter.drafts": 1}, "frozen": ["interpreter", "decoder"]},
        },
        "search": {"max_tokens": 12},
    }
    if decoder == "hub":
        tree["encoders"]["image"] = {"use": "hub-image", "name": hub["resnet"], "reads": image["reads"]}
        tree["fusions"]["visual"]["reads"] = ["images"]
        del tree["fusions"]["late"]
        tree["fusions"]["volume"] = {"use": "volume"}  # It reads each volume's length, which the meta device lacks.
        tree["stages"]["write"]["losses"]["volume.states"] = 1
        tree["encoders"]["history"] = {"use": "hub-text", "name": hub["bert"], "frozen": True, "reads": ["indication"]}
        tree["decoder"] |= {"use": "hub-lm", "name": hub["llama"]}
    return check_recipe(tree | changes, decoder)


def backbones(folders):
    """A classifier over the encoders of other libraries."""
    encoders = {use.replace("-", "_"): {"use": use, "name": folder} for use, folder in folders.items()}
    encoders["xrv"] = {"use": "torchxrayvision", "weights": "none"}
    tree = {
        "labelers": ["columns"],
        "encoders": {name: encoder | {"reads": ["images"]} for name, encoder in encoders.items()},
        "fusions": {f"{name}_topics": {"use": "classifier", "reads": {"image": f"{name}.images"}} for name in encoders},
        "stages": {"classify": {"losses": {f"{name}_topics.states": 1 for name in encoders}}},
    }
    return check_recipe(tree, "backbones")


def planned(recipe, phantom, device):
    return Workbench(assembled(recipe, phantom), device)


def passes(plan, precision="fp32"):
    """Each stage's losses and gradients."""
    model, results = plan.model, {}
    for name, stage in plan.recipe.stages.items():
        with only_training(model, plan.recipe.trained(stage)) as parameters:
            set_modes(model, plan.recipe.trained(stage))
            with computing_in(precision, plan.device):
                loss = sum(plan.losses(stage, plan.first(5)).values())
            gradients = torch.autograd.grad(loss, parameters, allow_unused=True)
            results[name] = loss.detach(), torch.cat([each.flatten() for each in gradients if each is not None])
    return results


def test_these_recipes_hold_every_built_in_model_plugin(tiny_hub, tiny_backbones):
    used = {
        part.plugin for name in (*DECODERS, "hub", "vlm") for part in everything(name, tiny_hub).components.values()
    }
    used |= {part.plugin for part in backbones(tiny_backbones).components.values()}
    plugins = {p for kind in ("encoder", "fusion", "decoder", "interpreter") for p in installed().of_kind(kind)}
    assert used == {p for p in plugins if p.distribution == "mrg-toolkit" and not issubclass(p.load(), TextDecoder)}


def test_other_libraries_backbones_train_on_the_meta_device(phantom, tiny_backbones):
    ((loss, gradient),) = passes(planned(backbones(tiny_backbones), phantom, "meta")).values()
    assert loss.is_meta and gradient.is_meta


@pytest.mark.parametrize("decoder", DECODERS)
def test_no_tensor_is_misplaced_and_the_host_reads_no_value(phantom, decoder):
    """On the meta device, mixing in a CPU tensor raises, and so does anything that would wait for a GPU."""
    plan = planned(everything(decoder), phantom, "meta")
    assert all(loss.is_meta and gradient.is_meta for loss, gradient in passes(plan).values())
    model, tokens = plan.model.eval(), torch.ones(3, 2, dtype=torch.long, device="meta")
    with torch.no_grad():
        state = model.parts["decoder"].start(model.read_by("decoder", plan.ensemble.forward(plan.test[:3])[0]), 2)
        _, state = model.parts["decoder"].step(state, tokens)
        state = model.parts["decoder"].select(state, tokens[:2], tokens[0])
        assert model.parts["decoder"].step(state, tokens[:2])[0].shape == (2, 2, model.vocabulary.size)


@pytest.mark.parametrize("decoder", [*DECODERS, "hub", "vlm"])
def test_autocast_comes_close_to_fp32(phantom, tiny_hub, decoder, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)  # Its LSTM has no bf16 on most CPUs.
    plan = planned(everything(decoder, tiny_hub), phantom, CPU)
    full, reduced = passes(plan), passes(plan, "bf16")
    for stage, (loss, gradient) in reduced.items():
        assert loss != full[stage][0] and loss.item() == pytest.approx(full[stage][0].item(), rel=0.05)
        assert gradient.isfinite().all()


@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "bf16"), *(pytest.param("cuda", each, marks=ON_A_GPU) for each in ("fp32", "bf16", "fp16"))],
)
@pytest.mark.parametrize("decoder", [*DECODERS, "hub", "vlm"])
def test_the_reward_gives_every_weight_of_the_decoder_a_gradient(
    phantom, tiny_hub, decoder, device, precision, monkeypatch
):
    """Not on the meta device: the host must read the samples to score them."""
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    plan = planned(everything(decoder, tiny_hub, metrics=["bleu", "chrf"], precision=precision), phantom, device)
    stage = Stage(losses={"decoder.reward": 1}, reward={"chrf": 0.01}, reward_samples=2)
    set_modes(plan.model, plan.recipe.trained(stage))
    with computing_in(precision, plan.device):
        loss = plan.losses(stage, plan.first(5))["decoder.reward"]
    (loss * (1024 if precision == "fp16" else 1)).backward()
    gradients = {name: p.grad for name, p in plan.model.parts["decoder"].named_parameters() if p.requires_grad}
    assert -1 < loss < 0 and all(each is not None and each.isfinite().all() for each in gradients.values())
    # LoRA's second factor begins at zero, which leaves the first without a gradient.
    assert [name for name, each in gradients.items() if not each.any() and "lora_A" not in name] == []


def test_sampling_for_the_reward_leaves_no_cast_weights_behind(phantom, monkeypatch):
    """Up to torch 2.10 the loss would reuse them, and no gradient would flow. Later releases hide that fault."""
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    plan, calls = planned(everything("lstm", metrics=["bleu"]), phantom, CPU), []
    plan.model.parts["decoder"].w_p.register_forward_hook(lambda *_: calls.append(torch.is_grad_enabled()))
    monkeypatch.setattr(torch, "clear_autocast_cache", lambda: calls.append("cleared"))
    with computing_in("bf16", CPU):
        plan.losses(Stage(losses={"decoder.reward": 1}, reward={"bleu-1": 1}), plan.first(2))
        assert calls[-3:] == [False, "cleared", True]


@pytest.mark.skipif(not torch.version.cuda, reason="needs a CUDA build of torch")
@pytest.mark.parametrize(("kept", "dtype"), [(False, torch.float16), (True, torch.float32)])
def test_under_bf16_a_cudnn_lstm_would_run_in_fp16_and_ours_run_in_fp32(kept, dtype):
    """With fake CUDA tensors, which go through autocast's own rule for cuDNN's RNNs."""
    with FakeTensorMode(), torch.no_grad():
        lstm = CudnnLstm()
        if kept:
            keep_rnns_in_fp32(lstm)
        torch.set_autocast_enabled("cuda", True)
        torch.set_autocast_dtype("cuda", torch.bfloat16)
        try:
            assert lstm(torch.zeros(5, 2, 8, device="cuda", dtype=torch.bfloat16)).dtype == dtype
            assert torch.is_autocast_enabled("cuda")
        except RuntimeError as error:
            if kept or "CUDA driver" not in str(error):
                raise
            pytest.skip("this torch's rule for cuDNN's RNNs needs a driver")
        finally:
            torch.set_autocast_enabled("cuda", False)
            torch.set_autocast_dtype("cuda", torch.float16)


def test_bf16_on_a_gpu_runs_each_rnn_in_fp32(phantom):
    plan, seen = planned(everything("lstm", precision="bf16"), phantom, CPU), []
    plan.model.set_precision("bf16", torch.device("cuda"))
    rnns = [module for module in plan.model.modules() if isinstance(module, torch.nn.RNNBase)]
    for rnn in rnns:
        rnn.register_forward_hook(lambda _module, _inputs, output: seen.append(output[0].dtype))
    with computing_in("bf16", CPU):
        loss = plan.losses(plan.recipe.stages["write"], plan.first(5))["decoder.words"]
        assert torch.is_autocast_enabled("cpu")
    assert loss.isfinite() and seen == [torch.float32] * len(rnns) and len(rnns) == 5


def test_emulated_bf16_is_refused_for_building_and_for_drafting(deltanet_run, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    with pytest.raises(MrgError, match="this GPU has no bf16"):
        check_precision("bf16", torch.device("cuda"), "")
    recipe = shutil.copytree(deltanet_run.path, tmp_path / "run") / "recipe.yaml"
    recipe.write_text(recipe.read_text().replace("precision: auto", "precision: bf16"))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with pytest.raises(MrgError, match=r"this GPU has no bf16.*--device cpu"):
        mrg.load(tmp_path / "run", device="cuda").generate("any.png")


def test_features_are_computed_without_tf32(phantom):
    made, seen = experiment(phantom), []
    made.model.parts["image"].register_forward_hook(lambda *_: seen.append(torch.backends.cudnn.conv.fp32_precision))
    made.on_device(CPU, store=False).collator.providers["image"].features(made.data.train[0].images)
    assert set(seen) == {"ieee"} and torch.backends.cudnn.allow_tf32


TF32_SCRIPT = """
import torch
from mrg.core.device import without_tf32

backends = torch.backends
settings = backends.cudnn.conv, backends.cudnn.rnn, backends.cuda.matmul, backends.mkldnn.matmul

def state():
    root, seen = backends.fp32_precision, []
    for backends.fp32_precision in ("ieee", "tf32", root):  # Whether each still follows its parent.
        seen.append([each.fp32_precision for each in settings])
    return root, seen

for change in (
    "pass",
    "backends.fp32_precision = 'tf32'",
    "backends.cudnn.fp32_precision = 'tf32'",
    "torch.set_float32_matmul_precision('medium')",
    "backends.cudnn.allow_tf32 = False",
):
    exec(change)
    before = state()
    with without_tf32():
        assert {each.fp32_precision for each in settings} == {"ieee"}, change
        torch.nn.functional.conv2d(torch.ones(1, 1, 2, 2), torch.ones(1, 1, 1, 1)) @ torch.ones(2, 2)
    assert state() == before, change
"""


def test_tf32_is_switched_off_and_restored_exactly_whichever_way_it_was_set():
    """In a process of its own, as torch cannot return to its first state."""
    subprocess.run([sys.executable, "-c", TF32_SCRIPT], check=True)


def test_a_checkpointed_layer_is_recomputed_with_the_forward_passes_attention(phantom, monkeypatch):
    monkeypatch.setattr("mrg.core.device._ATTENTION", [SDPBackend.MATH])  # Left alone, a CPU takes its flash kernel.
    bench = Workbench(experiment(phantom, {"retriever": "history"}))
    decoder = bench.model.parts["decoder"]
    attend = torch.nn.functional.scaled_dot_product_attention

    def attended(module, args, logits):
        heads = logits.unsqueeze(1)
        return checkpoint(attend, heads, heads, heads, use_reentrant=False).squeeze(1)

    decoder.register_forward_hook(attended)
    stage = bench.recipe.stages["write"]
    before = [parameter.clone() for parameter in decoder.parameters()]
    TrainingStep(bench.stage_losses(stage), CPU)(bench.batches(stage, bench.first(2)), 0.1)
    assert not all(map(torch.equal, before, decoder.parameters()))


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
def test_attention_on_a_gpu_keeps_off_cudnn():
    with computing_in("fp32", torch.device("cuda")):
        assert torch.backends.cuda.mem_efficient_sdp_enabled() and not torch.backends.cuda.cudnn_sdp_enabled()


def test_reduced_precision_without_a_gpu_is_refused(build):
    with pytest.raises(MrgError, match="fp16 needs a GPU"):
        build({"precision": "fp16"})


def test_running_out_of_memory_gives_advice_that_works(build, tmp_path, monkeypatch):
    forward = StageLosses.forward

    def small_gpu(self, batch):
        if len(batch.targets.tokens) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")
        return forward(self, batch)

    monkeypatch.setattr(StageLosses, "forward", small_gpu)
    with pytest.raises(MrgError, match=r"GPU ran out of memory.*micro_batch_size.*--resume"):
        build(out=tmp_path / "run")
    assert predictions(build({"stages.write.micro_batch_size": 2}, out=tmp_path / "run", resume=True))


@needs_a_gpu
@pytest.mark.parametrize("decoder", [*DECODERS, "hub", "vlm"])
def test_a_gpu_agrees_with_the_cpu(phantom, tiny_hub, decoder, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    on_cpu, on_gpu = (planned(everything(decoder, tiny_hub), phantom, device) for device in ("cpu", "cuda"))
    drafts = [plan.drafts() for plan in (on_cpu, on_gpu)]
    assert drafts[0] == drafts[1]
    assert_close(passes(on_gpu), passes(on_cpu), atol=2e-3, rtol=2e-2, check_device=False)


@needs_a_gpu
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_run_trained_on_a_gpu_drafts_on_a_cpu(build, phantom, recipe, precision):
    run = build({"precision": precision}, **RECIPES[recipe], device="cuda")
    drafts = list(mrg.load(run.path, device="cpu").generate_many(phantom, split="test"))
    assert len(drafts) == run.metrics["studies"] and all(each.report for each in drafts)


@needs_a_gpu
def test_a_run_trained_on_a_cpu_drafts_on_a_gpu(deltanet_run, phantom, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    drafts = mrg.load(deltanet_run.path, device="cuda").generate_many(phantom, split="test")
    assert [each.as_json() for each in drafts] == predictions(deltanet_run)


@needs_a_gpu
@pytest.mark.parametrize(
    ("search", "consensus"),
    [({"samples": 6, "top_p": 0.9, "no_repeat": 2}, {}), ({"samples": 6}, {"bleu-2": 1}), ({}, {"cider": 1})],
)
@pytest.mark.parametrize("decoder", DECODERS)
def test_an_ensemble_searches_on_a_gpu_as_on_the_cpu(phantom, decoder, search, consensus, monkeypatch):
    """Rounding may tip a draw that falls on the edge between two tokens, so one draft may differ."""
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    recipe = everything(
        decoder, ensemble=2, search=search | {"max_tokens": 12}, rerankers={"mbr": {"consensus": consensus}}
    )
    plans = [planned(recipe, phantom, device) for device in ("cpu", "cuda")]
    on_cpu, on_gpu = (plan.drafts() for plan in plans)
    assert sum(a != b for a, b in zip(on_cpu, on_gpu, strict=True)) <= 1


@needs_a_gpu
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_an_ensemble_with_reward_and_consensus_builds_on_a_gpu(build, phantom, precision):
    run = build(ENSEMBLE | {"precision": precision}, device="cuda")
    for device in ("cuda", "cpu"):
        drafts = list(mrg.load(run.path, device=device).generate_many(phantom, split="test"))
        assert len(drafts) == run.metrics["studies"] and all(each.report for each in drafts)
