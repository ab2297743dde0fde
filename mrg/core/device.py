"""Choosing the device and the precision, and moving tensors there."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor

from mrg.core.errors import MrgError

PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def choose_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise MrgError(f"The device must be auto, cpu or cuda, not '{name}'.")
    if name == "cuda" and not torch.cuda.is_available():
        cause = "no GPU or driver was found" if torch.version.cuda else "this build of torch has no CUDA support"
        raise MrgError(f"CUDA is not available: {cause}. Use --device cpu to run without a GPU.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def check_precision(precision: str, device: torch.device) -> None:
    if precision != "fp32" and device.type != "cuda":
        raise MrgError(f"precision: {precision} needs a GPU. Use --set precision=fp32 on a CPU.")
    if precision == "bf16" and not torch.cuda.is_bf16_supported():
        raise MrgError("precision: this GPU has no bf16. Use fp16 or fp32.")


def computing_in(precision: str, device: torch.device) -> AbstractContextManager[Any]:
    if device.type == "meta":
        return nullcontext()
    reduced = precision != "fp32"
    return torch.autocast(device.type, PRECISIONS[precision] if reduced else None, enabled=reduced)


def send(tensor: Tensor, device: torch.device) -> Tensor:
    """From pinned memory a copy does not hold up the host, which prepares the next batch while the GPU works."""
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


@contextmanager
def memory_advice(advice: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        on_gpu = isinstance(error, torch.OutOfMemoryError)
        if not (on_gpu or isinstance(error, MemoryError) or "can't allocate memory" in str(error)):
            raise
        raise MrgError(f"The {'GPU' if on_gpu else 'machine'} ran out of memory. {advice}") from error
