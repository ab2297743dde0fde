"""Lending a finished run's interpreter to a plugin."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from mrg.core.errors import MrgError
from mrg.core.generation.generator import interpret
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.predictor import open_model

_BATCH = 32


def load_interpreter(run: Path) -> tuple[tuple[str, ...], Callable[[Sequence[str]], NDArray[np.float64]]]:
    """A run's topics, and a function that gives the probability that reports state them, [reports, topics]."""
    folder = RunFolder(run.expanduser())
    model = open_model(folder, folder.finished_record(), torch.device("cpu")).model.eval()
    if not model.recipe.interpreter:
        raise MrgError(f"The run {run} has no interpreter. Give a run whose recipe trains one.")

    def read(reports: Sequence[str]) -> NDArray[np.float64]:
        batches = [interpret(model, reports[begin : begin + _BATCH]) for begin in range(0, len(reports), _BATCH)]
        return torch.cat([torch.empty(0, len(model.topics)), *batches]).double().numpy()

    return tuple(model.topics), read
