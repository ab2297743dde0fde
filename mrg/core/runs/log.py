"""The run's log: one JSON object for each event."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from mrg.core.registry.events import listens


class Log:
    def __init__(self, path: Path) -> None:
        self._path = path

    def _write(self, event: str, **facts: object) -> None:
        row = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "event": event, **facts}
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")

    @listens
    def message(self, text: str, warning: bool) -> None:
        self._write("message", text=text, warning=warning)

    @listens
    def stage_start(self, stage: str, epochs: int, parameters: int) -> None:
        self._write("stage_start", stage=stage, epochs=epochs, parameters=parameters)

    @listens
    def epoch_end(
        self, stage: str, epoch: int, losses: Mapping[str, float], validation: Mapping[str, float], best: bool
    ) -> None:
        self._write("epoch_end", stage=stage, epoch=epoch, losses=losses, validation=validation, best=best)
