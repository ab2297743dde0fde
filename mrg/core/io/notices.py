"""Notices of what reading a file assumed or left out. Plugins read files too, so they go to whoever is listening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, str], object]
"""Is given a notice's kind, by which those of many files are counted, and its text."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def notice(kind: str, text: str) -> None:
    if listener := _listener.get():
        listener(kind, text)


@contextmanager
def noticing(listener: Listener | None) -> Iterator[None]:
    """Give the block's notices to `listener` alone. A file that is read twice gives its notices twice."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
