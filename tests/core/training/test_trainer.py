import json

import pytest
import torch
from safetensors.torch import load_file

from mrg import MrgError
from mrg.core.data import features as sources
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.events import Events
from mrg.core.runs.experiment import Experiment
from mrg.core.training import trainer
from mrg.core.training.freezing import only_training, set_modes
from mrg.core.training.losses import compute_losses
from tests.support import TINY_THREE_MODULE, predictions


@pytest.fixture
def plan(phantom):
    plan = Experiment(load_recipe("three-module", TINY_THREE_MODULE), phantom, 0, Events(), pretrained=False)
    plan.model.connect(torch.device("cpu"), disk=False)
    return plan


def test_training_stops_early_and_keeps_the_best_checkpoint(build, monkeypatch):
    merits, seen = iter([0.1, 0.5, 0.2, 0.5, 0.9]), []

    def scripted(model, *_):
        seen.append(model.parts["decoder"].w_p.weight.detach().clone())
        return next(merits), {}

    monkeypatch.setattr(trainer, "validate", scripted)
    run = build({"stages.write.epochs": 9, "stages.write.patience": 2})
    record = json.loads((run.path / "run.json").read_text())["stages"]["write"]
    assert (record["epochs"], record["best_epoch"]) == (4, 2)
    kept = load_file(run.path / "weights.safetensors")["part-decoder.w_p.weight"]
    assert [torch.equal(kept, each) for each in seen] == [False, True, False, False]


def test_a_loss_that_is_not_finite_stops_the_build(build):
    with pytest.raises(MrgError, match="stopped being finite in epoch 1"):
        build({"stages.write.lr": 1e30, "stages.write.clip": 0})


def test_an_encoder_that_is_not_frozen_trains(build):
    shape = {"retriever": "history", "stages.write.epochs": 1}
    frozen, tuned = (build(shape | {"encoders.image.frozen": each}).path for each in (True, False))
    first, second = (load_file(p / "weights.safetensors")["part-image.trunk.conv1.weight"] for p in (frozen, tuned))
    assert 0 < (first - second).abs().max() < 0.5


def test_the_interpreters_stage_opens_no_image(plan, monkeypatch):
    monkeypatch.setattr(sources, "read_image", lambda path: pytest.fail(f"{path} was opened"))
    losses = compute_losses(plan.model, plan.examples(plan.train[:4]), plan.recipe.stages["interpret"])
    assert list(losses) == ["interpreter.reports"]


def test_the_frozen_interpreters_gradient_reaches_the_generator(plan):
    model, stage = plan.model, plan.recipe.stages["refine"]
    with only_training(model, plan.recipe.trained(stage)):
        set_modes(model, plan.recipe.trained(stage))
        compute_losses(model, plan.examples(plan.train[:4]), stage)["interpreter.drafts"].backward()
    assert all(parameter.grad.any() for parameter in model.parts["decoder"].parameters())
    assert all(parameter.grad is None for parameter in model.parts["interpreter"].parameters())
    assert model.parts["decoder"].training and not model.parts["interpreter"].training


def test_the_frozen_interpreters_weights_do_not_move(build):
    runs = [build(changes, recipe="three-module", tiny=TINY_THREE_MODULE) for changes in ({}, {"stages.refine": None})]
    refined, plain = (load_file(run.path / "weights.safetensors") for run in runs)
    moved = {name.partition(".")[0] for name in plain if not torch.equal(plain[name], refined[name])}
    assert moved == {"part-history", "part-disease", "part-decoder"}


def test_drafts_flag_where_the_interpreter_and_the_checklist_disagree(build):
    from mrg.core.generation.generator import interpret

    run = build({"fusions.disease.threshold": 0.2}, recipe="three-module", tiny=TINY_THREE_MODULE)
    rows = predictions(run)
    for row in rows:
        (read,) = interpret(run._predictor.model, [row["report"]]).tolist()
        pairs = zip(row["checklist"].items(), read, strict=True)
        assert row["disagreements"] == [topic for (topic, p), q in pairs if (p > 0.2) != (q > 0.5)]
    assert any(row["disagreements"] for row in rows)
    assert set(run.metrics["classifier"]["auc"]) <= set(rows[0]["checklist"])
