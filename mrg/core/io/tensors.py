"""Writing tensors, atomically."""

from collections.abc import Mapping
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor, nn

from mrg.core.files import replacing


def save_tensors(tensors: Mapping[str, Tensor], path: Path, metadata: dict[str, str] | None = None) -> None:
    with replacing(path) as scratch:
        try:
            save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, scratch, metadata)
        except SafetensorError as error:
            raise OSError(str(error).rpartition("I/O error: ")[2]) from error


def save_weights(model: nn.Module, path: Path) -> None:
    """Tied weights are saved once. Each is copied, since cuDNN keeps an RNN's as views of one buffer."""
    named = {id(tensor): (name, tensor) for name, tensor in model.state_dict(keep_vars=True).items()}
    save_tensors({name: tensor.detach().to("cpu", copy=True) for name, tensor in named.values()}, path)
