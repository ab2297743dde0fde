"""Fitting a retriever or a reranker once, and keeping its state with the run as tensors and JSON."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from mrg.core.distributed import DistributedContext
from mrg.core.errors import MrgError
from mrg.core.generation.generator import Generator
from mrg.core.io.tensors import save_tensors
from mrg.core.recipes.parts import Part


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
    try:
        with safe_open(path, "pt") as file:
            values = {key: json.loads(value) for key, value in (file.metadata() or {}).items()}
            return values | {key: file.get_tensor(key).to(device, copy=True) for key in file.keys()}  # noqa: SIM118
    except (OSError, SafetensorError, ValueError) as error:
        raise MrgError(
            f"{path} is missing or damaged ({error}). Restore it. In an unfinished run, delete it and resume."
        ) from error


def fit_once(part: Part, train: Callable[[], object], path: Path, seed: int, distributed: DistributedContext) -> None:
    """Fit the plugin on what `train` gives and write its state, unless an earlier attempt at this build did."""

    def fit() -> None:
        if path.exists():
            return
        plugin = part.make()
        torch.manual_seed(seed)
        try:
            save_state(plugin.fit(train()), path)
        except MrgError as error:
            raise MrgError(f"{part.where}: {error}") from error

    distributed.run_on_main(fit)


def with_reranker(generator: Generator, path: Path) -> Generator:
    """Give the generator its recipe's reranker, if there is one, with the state in `path`."""
    if (part := generator.model.recipe.reranker) is None:
        return generator
    reranker = part.make()
    reranker.load_state(read_state(path, generator.device))
    return replace(generator, reranker=reranker)
