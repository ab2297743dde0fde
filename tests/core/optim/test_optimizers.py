import pytest
import torch
from torch import nn

from mrg import MrgError
from mrg.core.optim.optimizers import make_optimizer
from mrg.core.recipes.optimization import optimizer_arguments
from tests.core.optim.stages import stage


def test_muon_updates_matrices_and_adamw_the_rest():
    model = nn.Sequential(nn.Embedding(3, 4), nn.Linear(4, 2))
    optimizer = make_optimizer("muon", optimizer_arguments(stage("muon")), model, {})
    model(torch.arange(3)).square().sum().backward()
    optimizer.step()
    assert ["exp_avg" in optimizer.state[each] for each in model.parameters()] == [True, False, True]
    assert "momentum_buffer" in optimizer.state[model[1].weight]
    with pytest.raises(MrgError, match="matrices only"):
        make_optimizer("muon", optimizer_arguments(stage("muon")), nn.LayerNorm(2), {})
