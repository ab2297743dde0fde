"""Progress and messages on standard error."""

import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, ProgressColumn, TaskID, TaskProgressColumn, TextColumn
from rich.progress import Task as Bar
from rich.text import Text

from mrg.core.messages import Setting, as_flag, worded
from mrg.core.registry.events import listens
from mrg.core.text import counted

_QUIET_SECONDS = (3.0, 30.0)
"""The silence after which a task is reported outside a terminal. It grows with the job's age, to keep logs short."""
_LOSS_SECONDS = 60
"""The least time between two lines of losses. The run's log has them all."""
_WARNING = "yellow"


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))


class _TimeColumn(ProgressColumn):
    """The time left, or the time spent where no rate is known."""

    def render(self, task: Bar) -> Text:
        left = task.time_remaining
        return Text(f"{_clock(task.elapsed or 0)} so far" if left is None else f"{_clock(left)} left")


@dataclass
class _Task:
    began: float
    first: int
    done: int
    total: int
    advanced: float = 0.0

    def state(self, now: float) -> str:
        count = f"{self.done}/{self.total}, " if self.total > 1 else ""
        pace = (self.advanced - self.began) / (self.done - self.first) if self.done > self.first else 0
        left = self.advanced + pace * (self.total - self.done) - now
        return count + (f"{_clock(left)} left" if left >= 1 else f"{_clock(now - self.began)} so far")


def _figures(values: Mapping[str, float]) -> str:
    return "  ".join(f"{name} {value:{'d' if isinstance(value, int) else '.3f'}}" for name, value in values.items())


class Display:
    """A listener that draws bars in a terminal, and writes an occasional line elsewhere.

    `word_setting` words the settings that messages mention.
    """

    def __init__(self, warnings_only: bool = False, word_setting: Callable[[Setting], str] = as_flag) -> None:
        self._warnings_only, self._word_setting = warnings_only, word_setting
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            _TimeColumn(),
            TextColumn("{task.fields[epoch]}", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=False,
        )
        self._shown: dict[str, TaskID] = {}
        self._tasks: dict[str, _Task] = {}
        self._idle = threading.Event()
        self._best_epoch = ""
        """The line of the stage's best epoch, until it is printed."""
        self._born = self._last_line = self._last_losses = time.monotonic()

    def _line(self, text: str, style: str | None = None) -> None:
        if style == _WARNING or not self._warnings_only:
            self._console.print(text, style=style)
        self._last_line = time.monotonic()

    @listens
    def message(self, text: str, warning: bool) -> None:
        """Print a message, or a warning in colour."""
        if self._best_epoch and not warning:  # The stage has ended, and says which epoch it kept.
            self._line(self._best_epoch)
            self._best_epoch = ""
        text = worded(text, self._word_setting)
        self._line(f"Warning: {text}" if warning else text, _WARNING if warning else None)

    @listens
    def progress(self, task: str, done: int, total: int, finished: bool) -> None:
        """Draw a task's bar in a terminal. Elsewhere, note its state for the occasional line."""
        if self._warnings_only:
            return
        if self._console.is_terminal:
            self._draw(task, done, total, finished)
        elif finished:
            self._tasks.pop(task, None)
            if not self._tasks:
                self._idle.set()
        else:
            if not self._tasks:
                self._idle = threading.Event()
                threading.Thread(target=self._report_until, args=[self._idle], daemon=True).start()
            state = self._tasks.setdefault(task, _Task(now := time.monotonic(), done, done, total))
            state.done, state.advanced = done, now

    def _report_until(self, idle: threading.Event) -> None:
        """Break each silence with the innermost task. It runs in a thread, as one step of a task may take minutes."""
        shortest, longest = _QUIET_SECONDS
        while not idle.wait(shortest / 6):
            now, tasks = time.monotonic(), self._tasks.copy()
            if tasks and now - self._last_line > min(longest, max(shortest, (now - self._born) / 3)):
                name, task = tasks.popitem()
                self._line(f"{name}: {task.state(now)}")

    def _draw(self, task: str, done: int, total: int, finished: bool) -> None:
        if task not in self._shown:
            self._bars.start()
            self._shown[task] = self._bars.add_task(task, total=total if total > 1 else None, completed=done, epoch="")
        self._bars.update(self._shown[task], completed=done)
        if finished:
            self._bars.remove_task(self._shown.pop(task))
            if not self._shown:
                self._bars.stop()

    @listens
    def stage_start(self, stage: str, epochs: int, parameters: int) -> None:
        """Print a stage's heading."""
        self._line(f"Stage '{stage}': {parameters:,} parameters, at most {counted(epochs, 'epoch')}", "bold")
        self._last_losses = time.monotonic()

    @listens
    def step_end(self, step: int, losses: Mapping[str, float]) -> None:
        """Print the losses, at most once a minute."""
        if time.monotonic() - self._last_losses > _LOSS_SECONDS:
            self._line(f"  step {step:>6,}  {_figures(losses)}")
            self._last_losses = time.monotonic()

    @listens
    def epoch_end(self, epoch: int, losses: Mapping[str, float], validation: Mapping[str, float], best: bool) -> None:
        """Show an epoch beside the bar. Print the first, one a minute, and when the stage ends its best."""
        validated = f"  | validation {_figures(validation)}" if validation else ""
        line = f"  epoch {epoch:>3}  {_figures(losses)}{validated}{'  (best)' if best else ''}"
        if is_due := epoch == 1 or time.monotonic() - self._last_losses > _LOSS_SECONDS:
            self._line(line)
            self._last_losses = time.monotonic()
        if best:
            self._best_epoch = "" if is_due else line
        for bar in self._shown.values():
            self._bars.update(bar, epoch=f"epoch {epoch}  {_figures(dict(list((validation or losses).items())[:1]))}")
