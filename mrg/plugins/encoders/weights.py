"""Fetching a state dict from a file or a hub repository, without running code from either."""

import pickle
import re
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from mrg.sdk import MrgError

_HUB_FILE = "model.safetensors"
_FILE_SUFFIXES = (".pth", ".pt", ".bin", ".tar", ".ckpt", ".safetensors")


class UnreadableWeightsError(MrgError):
    """Raised for a file that is damaged, or that only full unpickling could read."""


def _download(repository: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache  # Opening a run does without it.

    try:
        cached = try_to_load_from_cache(repository, _HUB_FILE)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, _HUB_FILE))
    except Exception as error:  # The hub's client has many kinds, and its HTTP library more.
        raise MrgError(
            f"The weights '{repository}' are not a file, and {_HUB_FILE} could not be downloaded from a Hugging Face "
            f"repository of that name ({type(error).__name__}). Check the name and the network, or give a local file."
        ) from error


def local_file(source: str) -> Path | None:
    """Return the file that `source` names, or None if it can only be a hub repository."""
    path = Path(source).expanduser()
    if path.is_file():
        return path
    if path.suffix in _FILE_SUFFIXES or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", source):
        raise MrgError(
            f"There is no weights file '{source}'. Give a file, a hub repository (owner/name), "
            "'torchvision', or 'none' for untrained weights."
        )
    return None


def read_weights(source: str) -> dict[str, Tensor]:
    """Read the state dict of a safetensors file, a PyTorch checkpoint or a hub repository."""
    path = local_file(source) or _download(source)
    try:
        with path.open("rb") as file:
            is_safetensors = file.read(9)[8:] == b"{"
        state = load_file(path) if is_safetensors else torch.load(path, map_location="cpu", weights_only=True)
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError) as error:
        raise UnreadableWeightsError(
            f"{source} cannot be read as plain weights. It is damaged, or holds Python objects, which are never "
            "loaded. Save its state dict alone."
        ) from error
    for key in ("state_dict", "model"):
        if isinstance(state, dict) and isinstance(state.get(key), dict):
            state = state[key]
    if not isinstance(state, dict):
        raise MrgError(f"{source} holds no state dict.")
    return {str(key): value for key, value in state.items() if isinstance(value, Tensor)}


def fit_names(state: dict[str, Tensor], wanted: dict[str, Tensor], source: str, network: str) -> dict[str, Tensor]:
    """Rename the tensors of `state` as in `wanted`, dropping a wrapper's prefix. A missing tensor is an error."""
    # DenseNets saved before torchvision 0.3, such as CheXNet, say `norm.1` for `norm1`.
    state = {re.sub(r"(denselayer\d+\.(?:norm|conv))\.([12])\.", r"\1\2.", key): value for key, value in state.items()}
    first = next(iter(wanted))
    prefix = min((key.removesuffix(first) for key in state if key.endswith(first)), key=len, default="")
    state = {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}
    needed = [key for key in wanted if not key.endswith("num_batches_tracked")]
    unfit = [key for key in needed if key not in state or state[key].shape != wanted[key].shape]
    # A deeper network of the same family has every tensor of a shallower one, and more.
    blocks = {key.partition(".")[0] for key in wanted}
    unfit += [key for key in state if key.partition(".")[0] in blocks and key not in wanted]
    if unfit:
        raise MrgError(
            f"The weights '{source}' are not those of {network}: {len(unfit)} tensors are missing, spare or of "
            f"another shape, such as '{unfit[0]}'. Set 'name' to the network that they were trained in."
        )
    return wanted | {key: state[key] for key in needed}
