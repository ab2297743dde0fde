"""The memory that a build takes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psutil
import torch

_MB = 2**20


@contextmanager
def peak_memory(record: dict[str, Any], device: torch.device) -> Iterator[None]:
    """Add the peaks to `record`. Memory is sampled: the system's own peak would include a process's earlier builds."""
    process, done = psutil.Process(), threading.Event()
    peak = process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(0.1):
            peak = max(peak, process.memory_info().rss)

    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
    record["peak_memory_mb"] = round(max(peak, process.memory_info().rss) / _MB)
    if device.type == "cuda":
        record["peak_gpu_memory_mb"] = round(torch.cuda.max_memory_allocated(device) / _MB)
