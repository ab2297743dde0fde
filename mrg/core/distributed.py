"""The processes that `torchrun` started for one build, or this process alone."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

from mrg.core.errors import MrgError

T = TypeVar("T")
R = TypeVar("R")

_PATIENCE = timedelta(hours=12)
"""The others wait while the lead writes the bank of a large data set. torchrun ends them all if one fails."""


@dataclass(frozen=True)
class DistributedContext:
    """Every process must make the same calls in the same order. Only the lead writes and reports."""

    rank: int = 0
    size: int = 1

    @classmethod
    def of_process(cls) -> "DistributedContext":
        if "RANK" not in os.environ:
            return cls()
        return cls(int(os.environ["RANK"]), int(os.environ.get("WORLD_SIZE", 1)))

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    @contextmanager
    def connected(self, device: torch.device) -> Iterator[None]:
        """On CUDA, also makes this process's own GPU the current one."""
        if self.size == 1 or distributed.is_initialized():
            yield
            return
        if device.type == "cuda":
            if (local := int(os.environ.get("LOCAL_RANK", 0))) >= torch.cuda.device_count():
                raise MrgError(f"There are more processes than the {torch.cuda.device_count()} GPUs of this machine.")
            torch.cuda.set_device(local)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
        yield
        distributed.destroy_process_group()

    def shard(self, items: Sequence[T]) -> Sequence[T]:
        """This process's part. The parts differ by one item at most, and hold each item once."""
        return items[len(items) * self.rank // self.size : len(items) * (self.rank + 1) // self.size]

    def gather(self, value: T) -> list[T]:
        """Each process's value, by rank."""
        if self.size == 1:
            return [value]
        values: list[Any] = [None] * self.size
        distributed.all_gather_object(values, value)
        return values

    def map(self, work: Callable[[Sequence[T]], Iterable[R]], items: Sequence[T]) -> list[R]:
        """Divide the items, and give every process all the results, in order."""
        own = self.shard(items)
        return [result for results in self.gather(list(work(own)) if own else []) for result in results]

    def run_on_main(self, work: Callable[[], T]) -> T:
        """The others wait, and get the result."""
        results: list[Any] = self.gather(work() if self.is_main else None)
        return results[0]

    def wait(self) -> None:
        self.gather(None)

    def broadcast(self, tensors: Iterable[Tensor]) -> None:
        for tensor in tensors if self.size > 1 else ():
            distributed.broadcast(tensor, 0)


SINGLE_PROCESS = DistributedContext()
