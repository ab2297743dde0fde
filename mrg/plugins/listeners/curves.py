"""What the experiment trackers share: the names of their curves, and the settings that are safe to log."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Literal

from mrg.sdk import MrgError, listens

Axis = Literal["step", "epoch", "test"]


def run_name(run: Path) -> Path:
    """Name a run by its whole path, because the runs of a bench differ only in their parent folders."""
    run, here = run.resolve(), Path.cwd().resolve()
    return run.relative_to(here if run.is_relative_to(here) else run.anchor)


def loggable_settings(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float | str]]:
    """Yield a recipe's numbers, switches and plugin names by dotted key. Other text could hold a report's words."""
    for key, value in tree.items():
        if isinstance(value, list):
            value = dict(enumerate(value))
        if isinstance(value, Mapping):
            yield from loggable_settings(value, f"{prefix}{key}.")
        elif isinstance(value, int | float) or (key == "use" and isinstance(value, str)):
            yield f"{prefix}{key}", value


class Tracker(ABC):
    """Sends a build's losses and scores to an experiment tracker, if the environment has its `variable`."""

    title: ClassVar[str]
    variable: ClassVar[str]
    extra: ClassVar[str]

    _tracking = False

    @abstractmethod
    def _open(self, destination: str, name: Path, settings: Mapping[str, float | str], resumed: bool) -> None: ...

    @abstractmethod
    def _log(self, values: Mapping[str, float], axis: Axis, position: int) -> None: ...

    @abstractmethod
    def _close(self, finished: bool) -> None: ...

    def _library(self, module: str) -> ModuleType:
        try:
            return import_module(module)
        except ImportError as error:
            raise MrgError(
                f"{self.variable} is set, but {self.title} cannot be imported ({error}). Unset it, or add "
                f"{self.title}. Repeat your install command with the extra '{self.extra}'. "
                f'In a clone: pip install ".[{self.extra}]"'
            ) from error

    def _write(self, groups: Mapping[str, Mapping[str, float | None]], axis: Axis, position: int) -> None:
        if self._tracking:
            named = ((f"{group}/{name}", value) for group, values in groups.items() for name, value in values.items())
            self._log({name: value for name, value in named if value is not None}, axis, position)

    @listens
    def build_start(self, run: Path, recipe: Mapping[str, Any], seed: int, resumed: bool) -> None:
        """Start or resume the tracker's run, if its variable is set."""
        if not (destination := os.environ.get(self.variable)):
            return
        try:
            self._open(destination, run_name(run), dict(loggable_settings(recipe)) | {"seed": seed}, resumed)
        except MrgError:
            raise
        except Exception as error:  # Each library has errors of its own, and its database or HTTP client more.
            raise MrgError(f"{self.variable} is set, but {self.title} could not start a run: {error}") from error
        self._tracking = True

    @listens
    def step_end(self, stage: str, step: int, losses: Mapping[str, float]) -> None:
        """Log the losses of the last steps."""
        self._write({f"{stage}/step-loss": losses}, "step", step)

    @listens
    def epoch_end(self, stage: str, epoch: int, losses: Mapping[str, float], validation: Mapping[str, float]) -> None:
        """Log an epoch's losses and validation scores."""
        self._write({f"{stage}/loss": losses, f"{stage}/validation": validation}, "epoch", epoch)

    @listens
    def evaluation_end(self, metrics: Mapping[str, Any]) -> None:
        """Log the test scores."""
        self._write({"test": {name: score["value"] for name, score in metrics["scores"].items()}}, "test", 0)

    @listens
    def build_end(self, finished: bool) -> None:
        """Close the tracker's run."""
        if self._tracking:
            self._tracking = False
            self._close(finished)
