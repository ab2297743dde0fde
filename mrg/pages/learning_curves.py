"""Reading a run's learning curves from its log."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mrg.core.recipes.recipe import Recipe


def learning_curves(log: Path, recipe: Recipe, record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Read each stage's loss and validation score by epoch, for a chart."""
    if not log.exists():
        return []
    stages: dict[str, dict[int, dict[str, Any]]] = {}
    for line in log.read_bytes().splitlines():
        try:
            row = json.loads(line)
        except ValueError:
            continue  # A build that was killed leaves half a line.
        if row["event"] == "epoch_end" and row["stage"] in recipe.stages:  # Not those of an ensemble's other members.
            stages.setdefault(row["stage"], {})[row["epoch"]] = row
    curves = []
    for name, rows in stages.items():
        stage = recipe.stages[name]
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
        kept = record["stages"][name]["best_epoch"]
        curves.append({"stage": name, "seed": record["seed"], "monitor": monitor, "kept": kept, "epochs": epochs})
    return curves
