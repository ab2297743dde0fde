"""Choosing the device."""

import torch

from mrg.core.errors import MrgError


def choose_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise MrgError(f"The device must be auto, cpu or cuda, not '{name}'.")
    if name == "cuda" and not torch.cuda.is_available():
        cause = "no GPU or driver was found" if torch.version.cuda else "this build of torch has no CUDA support"
        raise MrgError(f"CUDA is not available: {cause}. Use --device cpu to run without a GPU.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
