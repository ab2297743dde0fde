"""Progress and messages on standard error."""

import time
from collections.abc import Mapping
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from mrg.core.registry.events import listens
from mrg.core.text import counted

_QUIET_SECONDS, _STEP_SECONDS = 20, 60
_WARNING = "yellow"


def _figures(values: Mapping[str, float]) -> str:
    return "  ".join(f"{name} {value:{'d' if isinstance(value, int) else '.3f'}}" for name, value in values.items())


class Display:
    """A listener that draws bars in a terminal, and writes an occasional line elsewhere."""

    def __init__(self, warnings_only: bool = False) -> None:
        self._warnings_only = warnings_only
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=self._console,
            transient=True,
            redirect_stdout=False,
        )
        self._shown: dict[str, TaskID] = {}
        self._began: dict[str, tuple[float, int]] = {}
        self._last_line = self._last_losses = time.monotonic()

    def _line(self, text: str, style: str | None = None) -> None:
        if style == _WARNING or not self._warnings_only:
            self._console.print(text, style=style)
        self._last_line = time.monotonic()

    @listens
    def message(self, text: str, warning: bool) -> None:
        self._line(f"Warning: {text}" if warning else text, _WARNING if warning else None)

    @listens
    def progress(self, task: str, done: int, total: int, finished: bool) -> None:
        if self._console.is_terminal and not self._warnings_only:
            self._draw(task, done, total, finished)
            return
        now = time.monotonic()
        began, first = self._began.setdefault(task, (now, done))
        if finished:
            del self._began[task]
        elif done > first and now - max(began, self._last_line) > _QUIET_SECONDS:
            left = timedelta(seconds=round((now - began) * (total - done) / (done - first)))
            self._line(f"{task}: {done}/{total}, {left} left")

    def _draw(self, task: str, done: int, total: int, finished: bool) -> None:
        if task not in self._shown:
            self._bars.start()
            self._shown[task] = self._bars.add_task(task, total=total, completed=done)
        self._bars.update(self._shown[task], completed=done)
        if finished:
            self._bars.remove_task(self._shown.pop(task))
            if not self._shown:
                self._bars.stop()

    @listens
    def stage_start(self, stage: str, epochs: int, parameters: int) -> None:
        self._line(f"Stage '{stage}': {parameters:,} parameters, at most {counted(epochs, 'epoch')}", "bold")
        self._last_losses = time.monotonic()

    @listens
    def step_end(self, step: int, losses: Mapping[str, float]) -> None:
        if time.monotonic() - self._last_losses > _STEP_SECONDS:  # Short epochs speak for themselves.
            self._line(f"  step {step:>6,}  {_figures(losses)}")
            self._last_losses = time.monotonic()

    @listens
    def epoch_end(self, epoch: int, losses: Mapping[str, float], validation: Mapping[str, float], best: bool) -> None:
        self._last_losses = time.monotonic()
        validated = f"  | validation {_figures(validation)}" if validation else ""
        self._line(f"  epoch {epoch:>3}  {_figures(losses)}{validated}{'  (best)' if best else ''}")
