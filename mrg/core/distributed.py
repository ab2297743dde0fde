"""The distributed context: the processes that `torchrun` started for one build, or this process alone."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from mrg.core.errors import MrgError
from mrg.core.messages import setting
from mrg.core.registry.events import Events

T = TypeVar("T")
R = TypeVar("R")

_PATIENCE = timedelta(hours=12)
"""How long the others wait while the main process works alone. torchrun ends them all if one fails."""
_PEER_LOST = re.compile(r"Connection (closed|reset) by peer|gloo/transport|remote process exited|ncclRemoteError")
"""Gloo reports a lost process as a plain RuntimeError."""


@dataclass(frozen=True)
class DistributedContext:
    """Divides work among processes, which must all make the same calls in the same order. The main one reports."""

    rank: int = 0
    size: int = 1

    @classmethod
    def of_process(cls) -> "DistributedContext":
        """Read this process's place from the variables that `torchrun` sets."""
        if "RANK" not in os.environ:
            return cls()
        return cls(int(os.environ["RANK"]), int(os.environ.get("WORLD_SIZE", 1)))

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def on_this_machine(self) -> "DistributedContext":
        """Return the place among this machine's processes. It can `shard`, but not communicate."""
        size = int(os.environ.get("LOCAL_WORLD_SIZE", self.size))
        return DistributedContext(int(os.environ.get("LOCAL_RANK", 0)), size) if size < self.size else self

    @contextmanager
    def connected(self, device: torch.device) -> Iterator[None]:
        """Join the process group. On CUDA, also make this process's own GPU the current one."""
        if self.size == 1 or distributed.is_initialized():
            yield
            return
        if device.type == "cuda":
            if (local := int(os.environ.get("LOCAL_RANK", 0))) >= torch.cuda.device_count():
                raise MrgError(f"There are more processes than the {torch.cuda.device_count()} GPUs of this machine.")
            torch.cuda.set_device(local)
        stdout = os.dup(1)
        os.dup2(2, 1)  # In torch 2.9, Gloo announces its connections on stdout, which would spoil `--json`.
        try:
            distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
        finally:
            os.dup2(stdout, 1)
            os.close(stdout)
        try:
            yield
        except RuntimeError as error:
            if not (isinstance(error, distributed.DistNetworkError) or _PEER_LOST.search(str(error))):
                raise
            raise MrgError(
                f"Process {self.rank} lost contact with another of the build's {self.size} processes. That one has "
                "failed, and said why, or was killed, perhaps for lack of memory. Continue with "
                + setting("resume", True)
                + "."
            ) from error
        distributed.destroy_process_group()

    def shard(self, items: Sequence[T]) -> Sequence[T]:
        """Return this process's part. The parts differ by one item at most, and hold each item once."""
        return items[len(items) * self.rank // self.size : len(items) * (self.rank + 1) // self.size]

    def gather(self, value: T) -> list[T]:
        """Return each process's value, by rank."""
        if self.size == 1:
            return [value]
        values: list[Any] = [None] * self.size
        distributed.all_gather_object(values, value)
        return values

    def map(self, work: Callable[[Sequence[T]], Iterable[R]], items: Sequence[T]) -> list[R]:
        """Divide the items, and give every process all the results, in order."""
        shard = self.shard(items)
        return [result for results in self.gather(list(work(shard)) if shard else []) for result in results]

    def map_blocks(
        self, task: str, work: Callable[[Sequence[T]], Iterable[R]], items: Sequence[T], size: int, events: Events
    ) -> list[R]:
        """Do as `map` does, but give `work` blocks of `size` items, and report the progress as `task`."""

        def in_blocks(starts: Sequence[int]) -> Iterator[R]:
            with events.task(task, sum(min(size, len(items) - start) for start in starts)) as advance:
                for start in starts:
                    yield from work(block := items[start : start + size])
                    advance(len(block))

        return self.map(in_blocks, range(0, len(items), size))

    def run_on_main(self, work: Callable[[], T]) -> T:
        """Do `work` in the main process. The others wait, and get the result."""
        results: list[Any] = self.gather(work() if self.is_main else None)
        return results[0]

    def wait(self) -> None:
        """Block until every process has come this far."""
        self.gather(None)

    def broadcast(self, tensors: Iterable[Tensor]) -> None:
        """Overwrite the tensors, in place, with the main process's values."""
        for tensor in tensors if self.size > 1 else ():
            distributed.broadcast(tensor, 0)


SINGLE_PROCESS = DistributedContext()
