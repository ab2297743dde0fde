"""Decoding every image once, and remembering the good ones from run to run."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from mrg.core.errors import MrgError
from mrg.core.files import cache_folder
from mrg.core.io.images import read_image, unreadable
from mrg.core.registry.events import Events

# Count this up when the reader comes to see pictures differently, or to refuse more of them.
_FILE = "checked-images-1.sqlite"
_BATCH = 256


def inspect_images(paths: Iterable[Path], events: Events) -> dict[Path, bytes | str]:
    """For each image the digest of its pixels, which is the same in any file format, or else what is wrong with it."""
    results: dict[Path, bytes | str] = {}
    new: list[tuple[Path, bytes]] = []
    with closing(_Remembered(events)) as remembered:
        for path in events.track("Finding images", list(dict.fromkeys(paths))):
            try:
                key = _key(path)
            except (OSError, ValueError) as error:
                results[path] = str(unreadable(path, error))
                continue
            if digest := remembered.get(key):
                results[path] = digest
            else:
                new.append((path, key))
        threads = min(8, os.cpu_count() or 1)
        with events.task("Checking images", len(new)) as advance, ThreadPoolExecutor(threads) as pool:
            # In batches, so that an interrupted check stops soon and keeps what it has done.
            for start in range(0, len(new), _BATCH):
                batch = dict(new[start : start + _BATCH])
                for path, result in zip(batch, pool.map(_inspect, batch), strict=True):
                    results[path] = result
                    advance(1)
                remembered.add([(key, seen) for path, key in batch.items() if isinstance(seen := results[path], bytes)])
    return results


def _key(path: Path) -> bytes:
    """A hash, because paths may name patients."""
    status = path.stat()
    facts = (str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return hashlib.sha256(ascii(facts).encode()).digest()


def _inspect(path: Path) -> bytes | str:
    try:
        image = read_image(path)
    except MrgError as error:
        return str(error)
    return hashlib.sha256(repr(image.size).encode() + image.tobytes()).digest()


class _Remembered:
    """A cache that cannot be used costs time only, so it gets a warning and the check goes on."""

    def __init__(self, events: Events) -> None:
        self._events, self._path = events, cache_folder() / _FILE
        self._database: sqlite3.Connection | None = None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=30)
            self._database.execute("CREATE TABLE IF NOT EXISTS good (key BLOB PRIMARY KEY, pixels BLOB) WITHOUT ROWID")
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def get(self, key: bytes) -> bytes | None:
        try:
            row = self._database and self._database.execute("SELECT pixels FROM good WHERE key = ?", [key]).fetchone()
        except sqlite3.Error as error:
            self._give_up(error)
            return None
        return row[0] if row else None

    def add(self, rows: list[tuple[bytes, bytes]]) -> None:
        try:
            if self._database:
                with self._database:
                    self._database.executemany("INSERT OR REPLACE INTO good VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        self._events.warn(f"Checked images are not remembered: {self._path}: {error}. Delete it, or set MRG_CACHE.")
        self.close()

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None
