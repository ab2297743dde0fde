"""The run's log: one JSON object for each event."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from mrg.core.files import open_private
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
