"""Fitting a retriever or a reranker for its checks, by way of the file that a run would keep."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from mrg.core.runs.plugin_state import read_state, save_state
from mrg.testing.conformance.components import seeded

OPENED = "With nothing but the state that `fit` returned"
STATE_ADVICE = "Return from `fit` all that it learnt, and take it up in `load_state`: a run uses another instance."


def fitted(learner: Any, train: object, user: Any, device: str) -> Any:
    """Fit `learner` on `train`, and return `user` with the state loaded."""
    with TemporaryDirectory() as folder:
        with seeded(0):
            save_state(learner.fit(train), path := Path(folder, "state.safetensors"))
        user.load_state(read_state(path, torch.device(device)))
    return user
