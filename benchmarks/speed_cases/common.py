"""The shapes, the clock and the memory gauge that all measurements share."""

import time
from collections.abc import Callable
from statistics import fmean
from types import SimpleNamespace
from typing import Any

import torch

from mrg.core.building.peak_memory import peak_memory

BATCH, PRIORS, TOKENS, WORDS = 32, 3, 40, 760

Result = dict[str, Any]


def vocabulary() -> Any:
    """Make a vocabulary whose texts are their token ids, written out."""
    return SimpleNamespace(
        size=WORDS, pad=0, start=1, end=2, special=(0, 1, 2, 3), encode=lambda text: list(map(int, text.split()))
    )


def seconds(work: Callable[[], object], device: torch.device) -> float:
    """Time some work, waiting for the device before and after."""
    wait = torch.cuda.synchronize if device.type == "cuda" else lambda: None
    wait()
    began = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - began


def ours(work: Callable[[], object], device: torch.device) -> tuple[float, Result]:
    """Time some work, and return the process's peak memory meanwhile too."""
    memory: Result = {}
    with peak_memory(memory, device):
        return seconds(work, device), memory


def in_turns(first: Callable[[], float], second: Callable[[], float], rounds: int) -> tuple[float, float]:
    """Return two mean timings, each `second` between two of `first`, so that a machine's drift touches both alike."""
    firsts, between = [first()], []
    for _ in range(rounds):
        between.append(second())
        firsts.append(first())
    return fmean(firsts), fmean(between)


def compared(rate: float, baseline: float, unit: str, memory: Result) -> Result:
    """Make the result of a case from mrg's rate and the baseline's."""
    return {"ratio": rate / baseline, "ours": rate, "baseline": baseline, "unit": unit, **memory}
