"""The optimisers of `torch.optim`, by their names in lower case."""

import inspect
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import torch
from torch import nn
from torch.optim import Optimizer

from mrg.core.errors import MrgError

REFUSED = {
    "lbfgs": "it needs the same loss several times in each step, which shuffled batches and dropout do not give",
    "sparseadam": "it takes sparse gradients only, and a model's are dense. Use 'adam'",
}
"""The optimisers that cannot train a model here, and why."""
OPTIMIZERS: dict[str, Any] = {
    name.lower(): cls
    for name, cls in inspect.getmembers(torch.optim, inspect.isclass)
    if issubclass(cls, Optimizer) and cls is not Optimizer and name.lower() not in REFUSED
}
STAGE_KEYS = ("lr", "betas", "weight_decay")
"""The arguments that are keys of a stage, rather than entries of its `optimizer_options`."""
# ASGD's `t0` only starts an average of the weights, which nothing reads.
_NOT_OPTIONS = ("self", "params", "maximize", "differentiable", "capturable", "foreach", "fused", "t0")


def arguments_of(name: str) -> dict[str, Any]:
    """Return the arguments that a recipe may give an optimiser, with their types."""
    parameters = inspect.signature(OPTIMIZERS[name].__init__, eval_str=True).parameters
    types = {key: parameter.annotation for key, parameter in parameters.items() if key not in _NOT_OPTIONS}
    return types | ({"betas": tuple[float, float]} if name == "muon" else {})


def _groups(parameters: Sequence[nn.Parameter], factors: Mapping[nn.Parameter, float]) -> list[dict[str, Any]]:
    runs = groupby(parameters, lambda parameter: factors.get(parameter, 1.0))
    return [{"params": list(members), "factor": factor} for factor, members in runs]


class _Joined(Optimizer):
    """Several optimisers of separate parameters, with one state and one step."""

    def __init__(self, optimizers: Sequence[Optimizer]) -> None:
        groups = [group | {"owner": n} for n, optimizer in enumerate(optimizers) for group in optimizer.param_groups]
        super().__init__(groups, {})
        self._optimizers = optimizers

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for number, optimizer in enumerate(self._optimizers):
            # Loading a checkpoint replaces both objects.
            optimizer.state = self.state
            optimizer.param_groups = [group for group in self.param_groups if group["owner"] == number]
            optimizer.step()


def make_optimizer(
    name: str, arguments: Mapping[str, Any], model: nn.Module, factors: Mapping[nn.Parameter, float]
) -> Optimizer:
    """Make the optimiser of the parameters that require a gradient. Each group has the `factor` of its rate.

    Muon is defined for the matrices of hidden layers only, so AdamW updates the other parameters beside it.
    """
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    if name != "muon":
        fused = {"fused": True} if name in ("adam", "adamw") else {}
        return OPTIMIZERS[name](_groups(parameters, factors), **arguments, **fused)
    embeddings = {module.weight for module in model.modules() if isinstance(module, nn.Embedding)}
    matrices = [weight for weight in parameters if weight.dim() == 2 and weight not in embeddings]
    if not matrices:
        raise MrgError("The optimiser 'muon' updates matrices only, and its stage trains none. Use 'adamw'.")
    optimizers = [OPTIMIZERS[name](_groups(matrices, factors), **{k: v for k, v in arguments.items() if k != "betas"})]
    if others := [weight for weight in parameters if weight.dim() != 2 or weight in embeddings]:
        optimizers.append(torch.optim.AdamW(_groups(others, factors), **{key: arguments[key] for key in STAGE_KEYS}))
    return _Joined(optimizers)
