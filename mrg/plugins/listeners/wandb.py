"""Runs for Weights & Biases, logged when MRG_WANDB names a project. Its own variables set the account and the mode."""

import os
from collections.abc import Mapping
from pathlib import Path

from mrg.plugins.listeners.curves import Axis, Tracker

# By default the library also uploads the terminal's output, the command line and the code, which may name patients.
_NUMBERS_ONLY = {
    "console": "off",
    "disable_code": True,
    "disable_git": True,
    "save_code": False,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_save_requirements": False,
}


class WeightsAndBiases(Tracker):
    """Logs a build as a run of a Weights & Biases project."""

    title, variable, extra = "Weights & Biases", "MRG_WANDB", "wandb"

    def _open(self, destination: str, name: Path, settings: Mapping[str, float | str], resumed: bool) -> None:
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        wandb = self._library("wandb")
        # An offline run cannot be resumed, so each start is a run of its own, and the group joins them.
        self._run = wandb.init(
            project=destination,
            name=name.as_posix(),
            group=name.as_posix()[-128:],
            config=dict(settings),
            reinit="create_new",
            settings=wandb.Settings(quiet=True, **_NUMBERS_ONLY),
        )
        self._defined: set[str] = set()

    def _log(self, values: Mapping[str, float], axis: Axis, position: int) -> None:
        if axis == "test":
            self._run.summary.update(dict(values))
            return
        # The library's own step may only rise, but each stage counts its steps and epochs from the start.
        for name in values.keys() - self._defined:
            self._run.define_metric(name, step_metric=axis)
        self._defined.update(values)
        self._run.log({**values, axis: position})

    def _close(self, finished: bool) -> None:
        self._run.finish(exit_code=0 if finished else 1)
