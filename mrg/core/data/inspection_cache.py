"""Keeping what inspecting image files gave, so that only new and changed files are read again."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

from mrg.core.cpus import usable_cpus
from mrg.core.data.selection import Frame
from mrg.core.errors import MrgError
from mrg.core.files import cache_folder
from mrg.core.io.images import unreadable
from mrg.core.registry.events import Events

# Count this up when the reader comes to see pictures differently, or to refuse more of them.
_FILE = "checked-images-10.sqlite"
_BATCH = 512
_MOST_THREADS = 32

Frames = tuple[Frame, ...]
"""Frames of one file."""


def map_cached(task: str, function: Callable[[Frames], Any], events: Events, items: Sequence[Frames]) -> list[Any]:
    """Return the function's result for each item, as JSON's types if it was cached, or else its error's message."""

    def attempt(frames: Frames) -> Any:
        try:
            return function(frames)
        except MrgError as error:
            return str(error)

    results: dict[Frames, Any] = {}
    new: list[tuple[Frames, bytes]] = []
    with closing(_Cache(events)) as cache:
        with events.task("Finding images", len(items)) as advance:
            for start in range(0, len(items), _BATCH):
                keys = {}
                for frames in items[start : start + _BATCH]:
                    try:
                        keys[frames] = _key(task, frames)
                    except (OSError, ValueError) as error:
                        results[frames] = str(unreadable(frames[0].path, error))
                known = cache.find(list(keys.values()))
                results |= {frames: known[key] for frames, key in keys.items() if key in known}
                new += [(frames, key) for frames, key in keys.items() if key not in known]
                advance(min(_BATCH, len(items) - start))
        # Decoders and hashes release the interpreter's lock, so threads fill the cores.
        threads = min(_MOST_THREADS, usable_cpus())
        with events.task(task, len(new)) as advance, ThreadPoolExecutor(threads) as pool:
            # In batches, so that an interrupted check stops soon and keeps what it has done.
            for start in range(0, len(new), _BATCH):
                batch = dict(new[start : start + _BATCH])
                for frames, result in zip(batch, pool.map(attempt, batch), strict=True):
                    results[frames] = result
                    advance(1)
                cache.add(
                    {key: results[frames] for frames, key in batch.items() if not isinstance(results[frames], str)}
                )
    return [results[frames] for frames in items]


def cached_result(key: bytes, compute: Callable[[], Any], events: Events) -> Any:
    """Return what was computed under this key before, as JSON's types, or else compute it now."""
    with closing(_Cache(events)) as cache:
        if key not in (known := cache.find([key])):
            known[key] = compute()
            cache.add(known)
        return known[key]


def _key(task: str, frames: Frames) -> bytes:
    """Hash a file's path, size and times, and what is asked of it. The path itself may name a patient."""
    path = frames[0].path
    status = path.stat()
    facts = (str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return hashlib.sha256(ascii((facts, task, [frame[1:] for frame in frames])).encode()).digest()


class _Cache:
    """The database of readable images. If it cannot be used, that costs time only, so the check warns and goes on."""

    def __init__(self, events: Events) -> None:
        self._events, self._path = events, cache_folder() / _FILE
        self._database: sqlite3.Connection | None = None
        with self._or_give_up():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)
            self._database = sqlite3.connect(self._path, timeout=30)
            self._database.execute("CREATE TABLE IF NOT EXISTS good (key BLOB PRIMARY KEY, result TEXT) WITHOUT ROWID")

    def find(self, keys: list[bytes]) -> dict[bytes, Any]:
        if self._database:
            with self._or_give_up():
                query = f"SELECT key, result FROM good WHERE key IN ({', '.join('?' * len(keys))})"
                return {key: json.loads(result) for key, result in self._database.execute(query, keys)}
        return {}

    def add(self, results: Mapping[bytes, Any]) -> None:
        if self._database:
            rows = [(key, json.dumps(result)) for key, result in results.items()]
            with self._or_give_up(), self._database:
                self._database.executemany("INSERT OR REPLACE INTO good VALUES (?, ?)", rows)

    @contextmanager
    def _or_give_up(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, ValueError) as error:
            self._events.warn(f"Checked images are not remembered: {self._path}: {error}. Delete it, or set MRG_CACHE.")
            self.close()

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None
