"""Every model plugin in every stage, away from the CPU. `pytest -m cuda` runs the tests that need a GPU."""

import pytest
import torch
from torch.testing import assert_close

import mrg
from mrg import MrgError
from mrg.core.device import computing_in
from mrg.core.generation.generator import draft
from mrg.core.modeling.retrieval import RetrievalIndex
from mrg.core.recipes.loading import check_recipe
from mrg.core.recipes.settings import Stage
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events
from mrg.core.runs.experiment import Experiment
from mrg.core.training import step as stepping
from mrg.core.training.freezing import only_training, set_modes
from mrg.core.training.losses import compute_losses
from mrg.sdk import TextDecoder
from tests.support import ENSEMBLE, IMAGE, TINY_THREE_MODULE, predictions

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


def needs_a_gpu(test):
    return ON_A_GPU[0](ON_A_GPU[1](test))


def everything(decoder, hub=None, **changes):
    """One recipe with all the encoders and fusions. In its last stage a gradient passes through a frozen decoder."""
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
            "late": {"use": "blocks", "weights": "none", "first": 2, "last": 2, "reads": ["image.images"]},
            "visual": {"use": "project", "width": 8, "reads": ["late"]},
            "pooled": {"use": "pool", "how": "max", "reads": ["visual"]},
        },
        "decoder": DECODERS.get(decoder, {}) | {"reads": ["delta.change", "delta.text", "disease", "pooled"]},
        "interpreter": {"use": "transformer", **SMALL},
        "stages": {
            "read": {"losses": {"interpreter.reports": 1}},
            "write": {"losses": {"decoder.words": 1, "disease.states": 1}},
            "refine": {"losses": {"interpreter.drafts": 1}, "frozen": ["interpreter", "decoder"]},
        },
        "search": {"max_tokens": 12},
    }
    if decoder == "hub":
        tree["encoders"]["image"] = {"use": "hub-image", "name": hub["resnet"], "reads": image["reads"]}
        tree["fusions"]["visual"]["reads"] = ["images"]
        del tree["fusions"]["late"]
        tree["encoders"]["history"] = {"use": "hub-text", "name": hub["bert"], "frozen": True, "reads": ["indication"]}
        tree["decoder"] |= {"use": "hub-lm", "name": hub["llama"]}
    return check_recipe(tree | changes, decoder)


def planned(recipe, phantom, device):
    plan = Experiment(recipe, phantom, 0, Events(), pretrained=True)
    RetrievalIndex(plan.samples, [], None, None).give_priors(plan.retriever, plan.samples)
    plan.model.connect(torch.device(device), disk=False)
    return plan


def passes(plan, precision="fp32"):
    """Each stage's losses and gradients."""
    model, results = plan.model, {}
    for name, stage in plan.recipe.stages.items():
        with only_training(model, plan.recipe.trained(stage)) as parameters:
            set_modes(model, plan.recipe.trained(stage))
            with computing_in(precision, model.device):
                loss = sum(compute_losses(model, plan.examples(plan.train[:5]), stage).values())
            gradients = torch.autograd.grad(loss, parameters, allow_unused=True)
            results[name] = loss.detach(), torch.cat([each.flatten() for each in gradients if each is not None])
    return results


def test_these_recipes_hold_every_built_in_model_plugin(tiny_hub):
    used = {part.plugin for name in (*DECODERS, "hub") for part in everything(name, tiny_hub).components.values()}
    plugins = {p for kind in ("encoder", "fusion", "decoder", "interpreter") for p in installed().of_kind(kind)}
    assert used == {p for p in plugins if p.distribution == "mrg-toolkit" and not issubclass(p.load(), TextDecoder)}


@pytest.mark.parametrize("decoder", DECODERS)
def test_no_tensor_is_misplaced_and_the_host_reads_no_value(phantom, decoder):
    """On the meta device, mixing in a CPU tensor raises, and so does anything that would wait for a GPU."""
    plan = planned(everything(decoder), phantom, "meta")
    assert all(loss.is_meta and gradient.is_meta for loss, gradient in passes(plan).values())
    model, tokens = plan.model.eval(), torch.ones(3, 2, dtype=torch.long, device="meta")
    with torch.no_grad():
        state = model.parts["decoder"].start(model.read_by("decoder", model.flow(plan.test[:3], ["decoder"])), 2)
        _, state = model.parts["decoder"].step(state, tokens)
        state = model.parts["decoder"].select(state, tokens[:2], tokens[0])
        assert model.parts["decoder"].step(state, tokens[:2])[0].shape == (2, 2, model.vocabulary.size)


@pytest.mark.parametrize("decoder", [*DECODERS, "hub"])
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
@pytest.mark.parametrize("decoder", [*DECODERS, "hub"])
def test_the_reward_gives_a_gradient(phantom, tiny_hub, decoder, device, precision, monkeypatch):
    """Not on the meta device: the host must read the samples to score them."""
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", False)
    plan = planned(everything(decoder, tiny_hub, metrics=["bleu", "chrf"]), phantom, device)
    plan.recipe.stages = {"reward": Stage(losses={"decoder.reward": 1}, reward={"chrf": 0.01}, reward_samples=2)}
    loss, gradient = passes(plan, precision)["reward"]
    assert -1 < loss < 0 and gradient.device.type == device and gradient.isfinite().all() and gradient.any()


def test_reduced_precision_without_a_gpu_is_refused(build):
    with pytest.raises(MrgError, match="fp16 needs a GPU"):
        build({"precision": "fp16"})


def test_running_out_of_memory_gives_advice_that_works(build, tmp_path, monkeypatch):
    def small_gpu(model, examples, stage):
        if len(examples) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")
        return compute_losses(model, examples, stage)

    monkeypatch.setattr(stepping, "compute_losses", small_gpu)
    with pytest.raises(MrgError, match=r"GPU ran out of memory.*micro_batch_size.*--resume"):
        build(out=tmp_path / "run")
    assert predictions(build({"stages.write.micro_batch_size": 2}, out=tmp_path / "run", resume=True))


@needs_a_gpu
@pytest.mark.parametrize("decoder", [*DECODERS, "hub"])
def test_a_gpu_agrees_with_the_cpu(phantom, tiny_hub, decoder, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    on_cpu, on_gpu = (planned(everything(decoder, tiny_hub), phantom, device) for device in ("cpu", "cuda"))
    drafts = [[each.report for each in draft(plan.model, plan.test)] for plan in (on_cpu, on_gpu)]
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
    "search",
    [
        {"samples": 6, "top_p": 0.9, "no_repeat": 2},
        {"samples": 6, "consensus": {"bleu-2": 1}},
        {"consensus": {"cider": 1}},
    ],
)
@pytest.mark.parametrize("decoder", DECODERS)
def test_an_ensemble_searches_on_a_gpu_as_on_the_cpu(phantom, decoder, search, monkeypatch):
    """Rounding may tip a draw that falls on the edge between two tokens, so one draft may differ."""
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    recipe = everything(decoder, ensemble=2, search=search | {"max_tokens": 12})
    plans = [planned(recipe, phantom, device) for device in ("cpu", "cuda")]
    on_cpu, on_gpu = ([each.report for each in draft(plan.model, plan.test)] for plan in plans)
    assert sum(a != b for a, b in zip(on_cpu, on_gpu, strict=True)) <= 1


@needs_a_gpu
@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_an_ensemble_with_reward_and_consensus_builds_on_a_gpu(build, phantom, precision):
    run = build(ENSEMBLE | {"precision": precision}, device="cuda")
    for device in ("cuda", "cpu"):
        drafts = list(mrg.load(run.path, device=device).generate_many(phantom, split="test"))
        assert len(drafts) == run.metrics["studies"] and all(each.report for each in drafts)
