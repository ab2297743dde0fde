"""The check of a stage's optimiser and schedule."""

import pytest

from mrg import MrgError
from mrg.core.optim.optimizers import OPTIMIZERS
from mrg.core.recipes.loading import check_recipe, load_recipe
from tests.core.optim.stages import OPTIONS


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
