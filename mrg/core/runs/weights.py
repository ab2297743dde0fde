"""A model's weights on disk."""

from pathlib import Path

from safetensors.torch import save_file
from torch import nn

from mrg.core.files import replacing


def save_weights(model: nn.Module, path: Path) -> None:
    """Tied weights are saved once. Each is copied, since cuDNN keeps an RNN's as views of one buffer."""
    named = {id(tensor): (name, tensor) for name, tensor in model.state_dict(keep_vars=True).items()}
    with replacing(path) as scratch:
        save_file({name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in named.values()}, scratch)
