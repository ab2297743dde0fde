"""Fitting a retriever or a reranker once, and keeping its state with the run as tensors and JSON."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from mrg.core.distributed import DistributedContext
from mrg.core.errors import MrgError
from mrg.core.io.tensors import save_tensors


def save_state(state: object, path: Path) -> None:
    """Write what a plugin's `fit` returned. Whatever would have to be pickled is refused."""
    if not (isinstance(state, Mapping) and all(isinstance(key, str) for key in state)):
        raise MrgError(f"`fit` must return its state as a dict with names for keys, not as {type(state).__name__}.")
    tensors, values = {}, {}
    for key, value in state.items():
        if isinstance(value, Tensor):
            tensors[key] = value.detach().to_dense().clone()
            continue
        try:
            values[key] = json.dumps(value)
        except (TypeError, ValueError) as error:
            raise MrgError(f"'{key}' in the state that `fit` returned is no tensor and no JSON: {error}.") from error
    save_tensors(tensors, path, values or None)


def read_state(path: Path, device: torch.device) -> dict[str, Any]:
    """Read what `save_state` wrote, with its tensors on `device`."""
    try:
        with safe_open(path, "pt") as file:
            values = {key: json.loads(value) for key, value in (file.metadata() or {}).items()}
            return values | {key: file.get_tensor(key).to(device, copy=True) for key in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, ValueError) as error:
        raise MrgError(
            f"{path} is missing or damaged ({error}). Restore it. In an unfinished run, delete it and resume."
        ) from error


def fit_once(
    plugin: Any, train: Callable[[], object], where: str, path: Path, seed: int, distributed: DistributedContext
) -> None:
    """Fit a plugin on what `train` gives and write its state, unless an earlier attempt at this build did."""

    def fit() -> None:
        if path.exists():
            return
        torch.manual_seed(seed)
        try:
            save_state(plugin.fit(train()), path)
        except MrgError as error:
            raise MrgError(f"{where}: " + error.message) from error

    distributed.run_on_main(fit)
