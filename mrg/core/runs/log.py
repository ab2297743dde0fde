"""The run's log: one JSON object for each event, and the learning curves that are read from it."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from mrg.core.files import open_private
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import listens


class Log:
    """A listener that appends events to a file. It holds them back until the run has a folder."""

    def __init__(self) -> None:
        self._path: Path | None = None
        self._waiting: list[str] = []

    def write_to(self, path: Path) -> None:
        """Append to this file from now on, beginning with the events that were held back."""
        self._path = path

    def _write(self, event: str, **facts: object) -> None:
        row = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "event": event, **facts}
        self._waiting.append(json.dumps(row, ensure_ascii=False) + "\n")
        if self._path:
            with open(self._path, "a", encoding="utf-8", opener=open_private) as file:
                file.writelines(self._waiting)
            self._waiting.clear()

    @listens
    def message(self, text: str, warning: bool) -> None:
        self._write("message", text=text, warning=warning)

    @listens
    def stage_start(self, stage: str, epochs: int, parameters: int) -> None:
        self._write("stage_start", stage=stage, epochs=epochs, parameters=parameters)

    @listens
    def step_end(self, stage: str, epoch: int, step: int, losses: Mapping[str, float], lr: float) -> None:
        self._write("step_end", stage=stage, epoch=epoch, step=step, losses=losses, lr=lr)

    @listens
    def epoch_end(
        self, stage: str, epoch: int, losses: Mapping[str, float], validation: Mapping[str, float], best: bool
    ) -> None:
        self._write("epoch_end", stage=stage, epoch=epoch, losses=losses, validation=validation, best=best)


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
