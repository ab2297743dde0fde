"""What a system's runs record of themselves: inputs, cost and learning curves."""

from collections.abc import Iterable
from statistics import fmean
from typing import Any

from mrg.comparison.systems import System
from mrg.core.runs.curves import learning_curves


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def facts(system: System) -> dict[str, Any]:
    """A file of predictions has none: its `inputs` and `cost` are None."""
    records = [run.record for run in system.runs]
    if not records:
        return {"seeds": [], "inputs": None, "cost": None, "curves": []}
    first = records[0]
    cost = {
        "parameters": first.get("parameters", {}).get("total"),
        "trainable": first.get("parameters", {}).get("trainable"),
        "train_seconds": _mean(record["timings"]["train"] for record in records),
        "total_seconds": _mean(sum(record["timings"].values()) for record in records),
        "peak_memory_mb": _mean(record.get("peak_memory_mb") for record in records),
        "peak_gpu_memory_mb": _mean(record.get("peak_gpu_memory_mb") for record in records),
        "device": ", ".join(sorted({record["device"] for record in records})),
    }
    return {
        "seeds": [record["seed"] for record in records],
        "inputs": first.get("inputs"),
        "cost": cost,
        "curves": [curve for run in system.runs for curve in learning_curves(run.folder.log, run.recipe, run.record)],
    }
