"""One thread for the model. Requests that arrive while it works form its next batch, so a lone one never waits."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """Runs `work` in one thread, on batches of up to `size` of the items that are waiting."""

    def __init__(self, work: Callable[[Sequence[Item]], Sequence[Result]], size: int) -> None:
        self._work, self._size = work, size
        self._waiting: deque[tuple[Item, Future[Result]]] = deque()
        self._thread = ThreadPoolExecutor(1, "mrg-model")

    def submit(self, item: Item) -> Future[Result]:
        """Queue an item, and return the future of its result."""
        future: Future[Result] = Future()
        self._waiting.append((item, future))
        self._thread.submit(self._take)
        return future

    def _take(self) -> None:
        taken = [self._waiting.popleft() for _ in range(min(self._size, len(self._waiting)))]
        if batch := [(item, future) for item, future in taken if future.set_running_or_notify_cancel()]:
            self._run(batch)

    def _run(self, batch: Sequence[tuple[Item, Future[Result]]]) -> None:
        try:
            answers = list(zip(batch, self._work([item for item, _ in batch]), strict=True))
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
                return
        else:
            for (_, future), result in answers:
                future.set_result(result)
            return
        # Halving finds the request at fault, and gets past a batch that is too large for memory. It happens outside
        # the handler, whose traceback holds the failed batch's tensors.
        self._run(batch[: len(batch) // 2])
        self._run(batch[len(batch) // 2 :])
