"""Events with many listeners. The progress display and the run's log listen like any plugin."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import pluggy

from mrg.core.contracts.dataset import Problem
from mrg.core.contracts.study import Study
from mrg.core.registry.hooks import CHECK, installed_hooks

T = TypeVar("T")

listens = pluggy.HookimplMarker("mrg")
_event = pluggy.HookspecMarker("mrg")


class Specification:
    """Declares the events. A listener marks functions of these names with `listens`, and may leave out parameters."""

    @_event
    def message(self, text: str, warning: bool) -> None:
        """Something that the user should know."""

    @_event
    def progress(self, task: str, done: int, total: int, finished: bool) -> None:
        """Work has advanced. `finished` is also sent when it stops short of `total`."""

    @_event
    def build_start(self, run: Path, recipe: Mapping[str, Any], seed: int, resumed: bool) -> None:
        """The data is checked and the folder `run` is made. `resumed` says that training goes on from a checkpoint."""

    @_event
    def build_end(self, run: Path, finished: bool) -> None:
        """Follows every `build_start`. `finished` is false if the build failed or was interrupted."""

    @_event
    def stage_start(self, stage: str, epochs: int, parameters: int) -> None:
        """A stage is about to train this many parameters."""

    @_event
    def step_end(self, stage: str, epoch: int, step: int, losses: Mapping[str, float], lr: float) -> None:
        """Another `log_steps` steps of an epoch had these mean `losses`. `step` counts from the stage's start."""

    @_event
    def epoch_end(
        self, stage: str, epoch: int, losses: Mapping[str, float], validation: Mapping[str, float], best: bool
    ) -> None:
        """An epoch, counted from 1, has been trained and validated."""

    @_event
    def evaluation_end(self, metrics: Mapping[str, Any]) -> None:
        """The test split has been scored. `metrics` is the content of `metrics.json`."""

    @_event
    def check_data(self, studies: Sequence[Study]) -> Iterable[Problem] | None:
        """Return what is wrong with these studies."""


EVENTS = {
    name: list(inspect.signature(event).parameters)[1:]
    for name, event in vars(Specification).items()
    if inspect.isfunction(event)
}
"""Each event's parameters."""


class Events:
    """Sends events to the installed hook modules and to `listeners`."""

    def __init__(self, *listeners: object, checks_only: bool = False) -> None:
        """Register the listeners. `checks_only` is for a process that must check the data, but does not report."""
        self._manager = pluggy.PluginManager("mrg")
        self._manager.add_hookspecs(Specification)
        self.send = self._manager.hook
        for listener in listeners:
            self._manager.register(listener)
        for event, hook in installed_hooks(EVENTS, self.warn):
            if event == CHECK or not checks_only:
                self._manager.register(hook)

    @contextmanager
    def with_listener(self, listener: object) -> Iterator[None]:
        """Send the block's events to one more listener."""
        self._manager.register(listener)
        try:
            yield
        finally:
            self._manager.unregister(listener)

    @contextmanager
    def building(self, run: Path, recipe: Mapping[str, Any], seed: int, resumed: bool) -> Iterator[None]:
        """Send `build_start` before the block, and `build_end` after it, however it ends."""
        finished = False
        try:
            self.send.build_start(run=run, recipe=recipe, seed=seed, resumed=resumed)
            yield
            finished = True
        finally:
            self.send.build_end(run=run, finished=finished)

    def say(self, text: str) -> None:
        """Send a message."""
        self.send.message(text=text, warning=False)

    def warn(self, text: str) -> None:
        """Send a warning."""
        self.send.message(text=text, warning=True)

    @contextmanager
    def task(self, task: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
        """Report the progress of a block. It is given a function to call with each amount of work done."""

        def advance(amount: int) -> None:
            nonlocal done
            done += amount
            self.send.progress(task=task, done=done, total=total, finished=False)

        advance(0)
        try:
            yield advance
        finally:
            self.send.progress(task=task, done=done, total=total, finished=True)

    def track(self, task: str, items: Sequence[T]) -> Iterator[T]:
        """Yield the items, and report the progress through them as a task."""
        with self.task(task, len(items)) as advance:
            for item in items:
                yield item
                advance(1)
