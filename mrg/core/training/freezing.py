"""Training some components while the gradient passes through the others."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from torch import nn

from mrg.core.modeling.model import Model


@contextmanager
def only_training(model: Model, trained: Collection[str]) -> Iterator[list[nn.Parameter]]:
    """Freeze the other components for the length of a stage. Yields the parameters that still train."""
    frozen = [component for name, component in model.parts.items() if name not in trained]
    held = [parameter for component in frozen for parameter in component.parameters() if parameter.requires_grad]
    dropouts = {rnn: rnn.dropout for component in frozen for rnn in component.modules() if isinstance(rnn, nn.RNNBase)}
    for parameter in held:
        parameter.requires_grad_(False)
    for rnn in dropouts:
        rnn.dropout = 0.0
    try:
        yield [parameter for parameter in model.parameters() if parameter.requires_grad]
    finally:
        for parameter in held:
            parameter.requires_grad_(True)
        for rnn, dropout in dropouts.items():
            rnn.dropout = dropout


def set_modes(model: Model, trained: Collection[str]) -> None:
    for name, component in model.parts.items():
        component.train(name in trained)
    # cuDNN gives no gradient through an RNN in eval mode. A frozen one has no dropout, so train mode is the same.
    for module in model.modules():
        if isinstance(module, nn.RNNBase):
            module.train()
