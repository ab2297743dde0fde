"""What a system's runs record of themselves: inputs, cost and learning curves."""

import json
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from mrg.core.comparison.systems import Built, System


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _curves(run: Built) -> list[dict[str, Any]]:
    if not run.folder.log.exists():
        return []
    stages: dict[str, dict[int, dict[str, Any]]] = {}
    for line in run.folder.log.read_bytes().splitlines():
        try:
            row = json.loads(line)
        except ValueError:
            continue  # A build that was killed leaves half a line.
        if row["event"] == "epoch_end":
            stages.setdefault(row["stage"], {})[row["epoch"]] = row
    curves = []
    for name, rows in stages.items():
        stage = run.recipe.stages[name]
        monitor = stage.monitor if any(stage.monitor in row["validation"] for row in rows.values()) else "loss"
        epochs = [
            {
                "epoch": epoch,
                "loss": sum(stage.losses.get(loss, 0) * value for loss, value in row["losses"].items()),
                "validation": row["validation"].get(monitor),
                "shuffled": row["validation"].get("shuffled"),
            }
            for epoch, row in sorted(rows.items())
        ]
        kept = run.record["stages"][name]["best_epoch"]
        curves.append({"stage": name, "seed": run.record["seed"], "monitor": monitor, "kept": kept, "epochs": epochs})
    return curves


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
        "curves": [curve for run in system.runs for curve in _curves(run)],
    }
