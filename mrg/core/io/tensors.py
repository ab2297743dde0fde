"""Writing tensors atomically, and saving and loading a model's weights."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_model, save_file
from torch import Tensor, nn
from xxhash import xxh3_128

from mrg.core.contracts.components import Component
from mrg.core.files import replacing


def save_tensors(tensors: Mapping[str, Tensor], path: Path, metadata: dict[str, str] | None = None) -> None:
    """Write tensors as a safetensors file, which replaces an old one only when it is whole."""
    with replacing(path) as scratch:
        try:
            save_file({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, scratch, metadata)
        except SafetensorError as error:
            code = re.search(r"os error (\d+)", str(error))
            raise (OSError(int(code[1]), os.strerror(int(code[1]))) if code else OSError(str(error))) from error


def tensor_bytes(tensor: Tensor) -> memoryview:
    """Return a tensor's bytes, for hashing."""
    return tensor.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data


def checksum_of(tensors: Mapping[str, Tensor]) -> str:
    """Hash tensors with their names, whatever their order."""
    checksum = xxh3_128()
    for name in sorted(tensors):
        checksum.update(name.encode())
        checksum.update(tensor_bytes(tensors[name]))
    return checksum.hexdigest()


def _unstored(model: nn.Module) -> set[str]:
    components = ((name, module) for name, module in model.named_modules() if isinstance(module, Component))
    return {f"{name}.{key}" if name else key for name, each in components for key in each.unstored_weights()}


def save_weights(model: nn.Module, path: Path) -> None:
    """Save all weights but those that a component loads itself, whose names go into the metadata.

    Tied weights are saved once. Each is copied, since cuDNN keeps an RNN's as views of one buffer.
    """
    unstored = _unstored(model)
    named = {id(tensor): (name, tensor) for name, tensor in model.state_dict(keep_vars=True).items()}
    tensors = {name: tensor.detach().to("cpu", copy=True) for name, tensor in named.values() if name not in unstored}
    save_tensors(tensors, path, {"unstored": json.dumps(sorted(unstored))} if unstored else None)


def read_unstored(path: Path) -> set[str]:
    """Return the names of the weights that `save_weights` left out of a file."""
    with safe_open(path, "pt") as file:
        return set(json.loads((file.metadata() or {}).get("unstored", "[]")))


def load_weights(model: nn.Module, path: Path) -> None:
    """Load what `save_weights` wrote. Raises a ValueError unless that completes the model."""
    missing, unexpected = load_model(model, path, strict=False)
    if lacking := sorted(set(missing) - _unstored(model)):
        raise ValueError(f"{path.name} lacks {len(lacking)} of the model's tensors, such as {lacking[0]}.")
    if unexpected:
        raise ValueError(f"{path.name} has {len(unexpected)} tensors that the model lacks, such as {min(unexpected)}.")
