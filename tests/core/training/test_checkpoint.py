"""Resuming with each optimiser and schedule."""

from copy import deepcopy
from dataclasses import replace
from itertools import cycle

import pytest
import torch
from torch import nn

from mrg.core.optim.optimizers import OPTIMIZERS
from mrg.core.optim.schedules import SCHEDULES
from mrg.core.registry.events import Events
from mrg.core.training.checkpoint import Checkpoint
from mrg.core.training.step import TrainingStep
from mrg.core.training.validation import Validator
from tests.core.optim.stages import stage
from tests.core.training.test_options import BARE
from tests.support import Workbench, experiment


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
