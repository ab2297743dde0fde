"""Curves for TensorBoard, written when MRG_TENSORBOARD names a folder. Only numbers are written, never text."""

from collections.abc import Mapping
from pathlib import Path

from mrg.plugins.listeners.curves import Axis, Tracker
from mrg.sdk import MrgError


class TensorBoard(Tracker):
    """Writes a build's curves as TensorBoard event files."""

    title, variable, extra = "TensorBoard", "MRG_TENSORBOARD", "tensorboard"

    def _open(self, destination: str, name: Path, settings: Mapping[str, float | str], resumed: bool) -> None:
        writer = self._library("torch.utils.tensorboard").SummaryWriter
        try:
            # A build that starts afresh hides the curves of the run that it replaces.
            self._writer = writer(Path(destination).expanduser() / name, purge_step=None if resumed else 0)
        except OSError as error:
            raise MrgError(f"{self.variable} must name a folder that can be written to: {error}") from error

    def _log(self, values: Mapping[str, float], axis: Axis, position: int) -> None:
        for name, value in values.items():
            self._writer.add_scalar(name, value, position)
        self._writer.flush()

    def _close(self, finished: bool) -> None:
        self._writer.close()
