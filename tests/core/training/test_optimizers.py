"""Optimisers and schedules by name: their rates, their refusals, and resuming with each."""

from copy import deepcopy
from dataclasses import replace
from itertools import cycle

import pytest
import torch
from torch import nn

from mrg import MrgError
from mrg.core.optim.optimizers import OPTIMIZERS, make_optimizer
from mrg.core.optim.schedules import SCHEDULES
from mrg.core.recipes.loading import check_recipe, load_recipe
from mrg.core.recipes.optimization import optimizer_arguments
from mrg.core.recipes.settings import Stage
from mrg.core.registry.events import Events
from mrg.core.training.checkpoint import Checkpoint
from mrg.core.training.step import TrainingStep
from mrg.core.training.validation import Validator
from tests.core.training.test_options import BARE
from tests.support import Workbench, experiment

OPTIONS = {
    "sgd": {"momentum": 0.9, "nesterov": True},
    "rmsprop": {"momentum": 0.5, "centered": True},
    "adam": {"amsgrad": True},
    "rprop": {"etas": [0.4, 1.1]},
    "step": {"step_size": 2},
    "multi-step": {"milestones": [1, 3]},
    "exponential": {"gamma": 0.5},
    "plateau": {"patience": 0},
}


def stage(optimizer="adam", schedule="constant", **keys):
    options = {"optimizer_options": OPTIONS.get(optimizer, {}), "schedule_options": OPTIONS.get(schedule, {})}
    return Stage(losses={"decoder.words": 1}, optimizer=optimizer, schedule=schedule, **options | keys)


@pytest.fixture(scope="module")
def bare(phantom):
    return Workbench(experiment(phantom, BARE | {"decoder.dropout": 0.2}, tiny={}))


PAIRS = [*zip([name for name in OPTIMIZERS if name != "rprop"], cycle(SCHEDULES)), ("rprop", "constant")]


@pytest.mark.parametrize(("optimizer", "schedule"), PAIRS)
def test_a_run_resumed_within_an_epoch_equals_an_unbroken_one(bare, tmp_path, monkeypatch, optimizer, schedule):
    assert {each for _, each in PAIRS} == set(SCHEDULES)
    keys = {"epochs": 4, "batch_size": 2, "checkpoint_steps": 1, "lr": 0.01, "lr_factors": {"disease": 0.5}}
    bare.recipe.stages["write"] = stage(optimizer, schedule, **keys)
    start, rates, step = deepcopy(bare.model.state_dict()), [], TrainingStep.__call__
    scores, stops = [0.5, 0.1, 0.2, 0.9], []

    def noting(self, batches, rate):
        if stops and len(rates) == stops[0]:
            raise KeyboardInterrupt(stops.pop())
        rates.append(rate)
        return step(self, batches, rate)

    def fit(name):
        bare.model.load_state_dict(start)
        four, events = replace(bare.train, samples=bare.train.samples[:4]), Events()
        bare.fit(four, tmp_path / name, events)
        return nn.utils.parameters_to_vector(bare.model.parameters()).detach()

    monkeypatch.setattr(TrainingStep, "__call__", noting)
    monkeypatch.setattr(Validator, "validate", lambda *_: (scores[len(rates) // 2 % 4 - 1], {}))
    unbroken = fit("unbroken")
    assert not torch.equal(bare.model.parts["decoder"].w_p.weight, start["part-decoder.w_p.weight"])
    stops.append(8 + 5)
    with pytest.raises(KeyboardInterrupt):
        fit("broken")
    assert Checkpoint.load(tmp_path / "broken").progress.steps == 1
    assert torch.equal(fit("broken"), unbroken) and rates[:8] == rates[8:]
    if schedule == "plateau":
        assert rates[:8:2] == pytest.approx([0.01, 0.01, 0.001, 0.0001])


def test_a_checkpoint_keeps_optimiser_state_that_is_no_tensor(tmp_path):
    state = {0: {"step": 3, "buffer": None, "sum": torch.ones(1)}, 1: {"step": 4}}
    Checkpoint(optimizer=state).save(tmp_path / "checkpoint")
    assert Checkpoint.load(tmp_path / "checkpoint").optimizer == state


def test_muon_updates_matrices_and_adamw_the_rest():
    model = nn.Sequential(nn.Embedding(3, 4), nn.Linear(4, 2))
    optimizer = make_optimizer("muon", optimizer_arguments(stage("muon")), model, {})
    model(torch.arange(3)).square().sum().backward()
    optimizer.step()
    assert ["exp_avg" in optimizer.state[each] for each in model.parameters()] == [True, False, True]
    assert "momentum_buffer" in optimizer.state[model[1].weight]
    with pytest.raises(MrgError, match="matrices only"):
        make_optimizer("muon", optimizer_arguments(stage("muon")), nn.LayerNorm(2), {})


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"optimizer": "SGD"}, "Did you mean 'sgd'"),
        ({"optimizer": "torch.optim.lr_scheduler.StepLR"}, "is unknown. Valid: .*adamw"),
        ({"optimizer": "lbfgs"}, "same loss several times"),
        ({"optimizer": "sparseadam"}, "sparse gradients"),
        ({"optimizer": "sgd", "betas": [0.9, 0.999]}, "betas: 'sgd' has no such setting"),
        ({"optimizer": "rprop", "weight_decay": 0.1}, "weight_decay: 'rprop' has no such setting"),
        ({"optimizer": "rprop"}, "first step only"),
        ({"optimizer_options": {"momentum": 0.9}}, "not an option of 'adam' here. Valid: eps, amsgrad"),
        ({"optimizer_options": {"maximize": True}}, "not an option"),
        ({"optimizer_options": {"lr": 0.1}}, "key of the stage"),
        ({"optimizer_options": {"eps": "small"}}, "eps: 'small' will not do: input should be a valid number"),
        ({"optimizer_options": {"eps": -1}}, "refuses them: Invalid epsilon"),
        ({"optimizer": "sgd", "optimizer_options": {"nesterov": True}}, "refuses them: Nesterov"),
        ({"optimizer": "sgd", "optimizer_options": {"dampening": 0.1}}, "no effect without"),
        ({"optimizer": "muon", "optimizer_options": {"ns_steps": 500}}, "refuses them"),
        ({"schedule": "cosin"}, "Did you mean 'cosine'"),
        ({"schedule": "step"}, "step_size: this option is required"),
        ({"schedule_options": {"gamma": 0.5}}, "gamma: unknown option"),
        ({"schedule": "inverse-sqrt", "warmup": 0}, "needs one"),
        ({"schedule": "plateau", "average": True}, "'average' leaves out"),
        ({"schedule": "plateau", "patience": 3}, "would stop before"),
    ],
)
def test_a_setting_that_cannot_work_is_refused_with_the_recipe(keys, says):
    with pytest.raises(MrgError, match=says):
        load_recipe("deltanet", {"stages.write": keys})


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_saved_recipe_loads_again(optimizer):
    keys = {"optimizer": optimizer, "optimizer_options": OPTIONS.get(optimizer, {}), "schedule": "constant"}
    tree = load_recipe("deltanet", {"stages.write": keys}).as_tree()
    assert check_recipe(tree, "saved").as_tree() == tree
