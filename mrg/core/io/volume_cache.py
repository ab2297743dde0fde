"""Keeping unpacked volumes in memory, so that a file is unpacked once for all of its slices."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
_MOST_KEPT = 16
"""As many as threads read at once. Keeping more would make memory grow with the data."""


class FileState(NamedTuple):
    """A file as it is now. One that is changed or replaced has another state."""

    path: Path
    marks: tuple[int, ...]

    @classmethod
    def of(cls, path: Path) -> "FileState":
        """Look the file up."""
        status = path.stat()
        return cls(path.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@dataclass
class _Entry(Generic[T]):
    size: int
    users: int = 0
    forgotten: bool = False
    value: T | None = None
    loading: threading.Lock = field(default_factory=threading.Lock)


class VolumeCache(Generic[T]):
    """Keeps the few most recently used volumes within `most_bytes`, or else one alone that is larger.

    A volume in use is never dropped: a thread that needs its room waits. So a thread may hold only one at a time.
    """

    def __init__(self, most_bytes: int) -> None:
        self._start(most_bytes)
        if hasattr(os, "register_at_fork"):  # A loader has up to 8 workers, and each reads one study after another.
            os.register_at_fork(after_in_child=lambda: self._start(most_bytes // 8))

    def _start(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._entries: dict[FileState, _Entry[T]] = {}
        self._changed = threading.Condition()

    def _admits(self, file: FileState, size: int) -> bool:
        """Tell whether the file is here or fits, and drop the idle volumes that are in its way."""
        if file in self._entries:
            return True
        in_use = sum(entry.size for entry in self._entries.values() if entry.users)
        if in_use and in_use + size > self.most_bytes:
            return False
        excess = size + sum(entry.size for entry in self._entries.values()) - self.most_bytes
        for idle in [other for other, entry in self._entries.items() if not entry.users]:
            if excess > 0 or len(self._entries) >= _MOST_KEPT:
                excess -= self._entries.pop(idle).size
        return True

    @contextmanager
    def hold(self, file: FileState, size: int, load: Callable[[], T]) -> Iterator[T]:
        """Give the file's volume of `size` bytes. Of the threads that ask for it, one calls `load`."""
        with self._changed:
            self._changed.wait_for(lambda: self._admits(file, size))
            entry = self._entries.pop(file) if file in self._entries else _Entry[T](size)
            self._entries[file] = entry  # Last, as the most recently used.
            entry.users += 1
        try:
            with entry.loading:
                if entry.value is None:
                    entry.value = load()
            yield entry.value
        finally:
            with self._changed:
                entry.users -= 1
                if (entry.value is None or entry.forgotten) and not entry.users:
                    del self._entries[file]
                self._changed.notify_all()

    def forget(self, folder: Path) -> None:
        """Drop the volumes of the files in a folder, each as soon as it is idle."""
        with self._changed:
            for file, entry in list(self._entries.items()):
                entry.forgotten |= file.path.is_relative_to(folder)
                if entry.forgotten and not entry.users:
                    del self._entries[file]
