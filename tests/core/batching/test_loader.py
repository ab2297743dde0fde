"""The loader's workers, when memory or their parent fails them."""

import gc
import multiprocessing
import os
import select
import signal
import sys
import time
from collections import defaultdict
from contextlib import suppress

import pytest
import torch

from mrg import MrgError
from mrg.core.batching.loader import StepLoader
from mrg.core.device import memory_advice

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are for Linux only")


def load(collate, steps=1):
    loader = StepLoader(defaultdict(int), collate, torch.device("cpu"), workers=1)
    return loader.load([[(n, 0)] for n in range(steps)])


def test_too_little_shared_memory_gives_advice_and_does_not_hang(monkeypatch):
    def full(*_):
        raise RuntimeError("unable to allocate shared memory(shm) for file </torch_1>: No space left on device (28)")

    monkeypatch.setattr(torch.UntypedStorage, "_share_fd_cpu_", full)
    with pytest.raises(MrgError, match="/dev/shm"), memory_advice(""):
        next(load(lambda _: [torch.ones(3)]))


def test_a_worker_frees_none_of_its_parents_garbage():
    freed = []

    class Garbage:
        def __del__(self):
            freed.append(os.getpid())

    def collect(_):
        gc.collect()
        return [len(freed)]

    gc.disable()
    try:
        garbage = Garbage()
        garbage.cycle = garbage
        del garbage
        assert next(load(collect)) == [0] and not gc.get_freeze_count()
    finally:
        gc.enable()


def test_a_worker_ends_with_a_killed_build_even_while_it_has_a_batch_to_send():
    reading, writing = os.pipe()

    def kill_the_build(_):
        os.write(writing, str(os.getpid()).encode())
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(0.1)
        return ["more than a pipe holds" * 100_000]

    build = multiprocessing.get_context("fork").Process(target=lambda: next(load(kill_the_build)))
    build.start()
    os.close(writing)
    worker = int(os.read(reading, 32))
    ended = select.select([reading], [], [], 15)[0]  # The worker holds the pipe's other end.
    if not ended:
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)
    os.close(reading)
    build.join()
    assert ended
