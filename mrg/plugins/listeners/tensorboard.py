"""Curves for TensorBoard, written when MRG_TENSORBOARD names a folder. Only numbers are written, never text."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mrg.sdk import MrgError, listens

_VARIABLE = "MRG_TENSORBOARD"


def _name(run: Path) -> Path:
    """The whole path, because the runs of a bench differ only in their parent folders."""
    run, here = run.resolve(), Path.cwd().resolve()
    return run.relative_to(here if run.is_relative_to(here) else run.anchor)


class TensorBoard:
    def __init__(self) -> None:
        self._writer: Any = None

    @listens
    def build_start(self, run: Path, resumed: bool) -> None:
        if not (root := os.environ.get(_VARIABLE)):
            return
        try:
            from torch.utils.tensorboard import SummaryWriter
        except ImportError as error:
            raise MrgError(
                f"{_VARIABLE} is set, but TensorBoard cannot be imported ({error}). Unset it, or add TensorBoard. "
                "Repeat your install command with the extra 'tensorboard'. In a clone: pip install \".[tensorboard]\""
            ) from error
        try:
            # A build that starts afresh hides the curves of the run that it replaces.
            self._writer = SummaryWriter(Path(root).expanduser() / _name(run), purge_step=None if resumed else 0)
        except OSError as error:
            raise MrgError(f"{_VARIABLE} must name a folder that can be written to: {error}") from error

    def _write(self, group: str, values: Mapping[str, float | None], step: int) -> None:
        if self._writer:
            for name, value in values.items():
                if value is not None:
                    self._writer.add_scalar(f"{group}/{name}", value, step)
            self._writer.flush()

    @listens
    def step_end(self, stage: str, step: int, losses: Mapping[str, float]) -> None:
        self._write(f"{stage}/step-loss", losses, step)

    @listens
    def epoch_end(self, stage: str, epoch: int, losses: Mapping[str, float], validation: Mapping[str, float]) -> None:
        self._write(f"{stage}/loss", losses, epoch)
        self._write(f"{stage}/validation", validation, epoch)

    @listens
    def evaluation_end(self, metrics: Mapping[str, Any]) -> None:
        self._write("test", {name: score["value"] for name, score in metrics["scores"].items()}, 0)

    @listens
    def build_end(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            writer.close()


listener = TensorBoard()
