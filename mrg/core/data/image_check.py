"""Decoding and hashing every image once, and remembering the good ones from run to run."""

import hashlib
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from mrg.core.cores import usable_cpus
from mrg.core.errors import MrgError
from mrg.core.files import cache_folder
from mrg.core.io.images import image_digest, read_image, unreadable
from mrg.core.registry.events import Events

# Count this up when the reader comes to see pictures differently, or to refuse more of them.
_FILE = "checked-images-2.sqlite"
_BATCH = 512
_MOST_THREADS = 32


class ImageDigests(NamedTuple):
    pixels: bytes
    """The same in any file format."""
    file: str


def inspect_images(paths: Sequence[Path], events: Events) -> list[ImageDigests | str]:
    """Return each image's digests, or else what is wrong with it."""
    results: dict[Path, ImageDigests | str] = {}
    new: list[tuple[Path, bytes]] = []
    with closing(_Remembered(events)) as remembered:
        with events.task("Finding images", len(paths)) as advance:
            for start in range(0, len(paths), _BATCH):
                keys = {}
                for path in paths[start : start + _BATCH]:
                    try:
                        keys[path] = _key(path)
                    except (OSError, ValueError) as error:
                        results[path] = str(unreadable(path, error))
                known = remembered.find(list(keys.values()))
                results |= {path: known[key] for path, key in keys.items() if key in known}
                new += [(path, key) for path, key in keys.items() if key not in known]
                advance(min(_BATCH, len(paths) - start))
        # Decoders and hashes release the interpreter's lock, so threads fill the cores.
        threads = min(_MOST_THREADS, usable_cpus())
        with events.task("Checking images", len(new)) as advance, ThreadPoolExecutor(threads) as pool:
            # In batches, so that an interrupted check stops soon and keeps what it has done.
            for start in range(0, len(new), _BATCH):
                batch = dict(new[start : start + _BATCH])
                for path, result in zip(batch, pool.map(_inspect, batch), strict=True):
                    results[path] = result
                    advance(1)
                remembered.add(
                    [(key, *seen) for path, key in batch.items() if isinstance(seen := results[path], tuple)]
                )
    return [results[path] for path in paths]


def _key(path: Path) -> bytes:
    """Hash a file's path, size and times. The path itself may name a patient."""
    status = path.stat()
    facts = (str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return hashlib.sha256(ascii(facts).encode()).digest()


def _inspect(path: Path) -> ImageDigests | str:
    try:
        image = read_image(path)
        return ImageDigests(hashlib.sha256(repr(image.size).encode() + image.tobytes()).digest(), image_digest(path))
    except MrgError as error:
        return str(error)


class _Remembered:
    """The database of good images. If it cannot be used, that costs time only, so the check warns and goes on."""

    def __init__(self, events: Events) -> None:
        self._events, self._path = events, cache_folder() / _FILE
        self._database: sqlite3.Connection | None = None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)
            self._database = sqlite3.connect(self._path, timeout=30)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS good (key BLOB PRIMARY KEY, pixels BLOB, file TEXT) WITHOUT ROWID"
            )
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def find(self, keys: list[bytes]) -> dict[bytes, ImageDigests]:
        query = f"SELECT key, pixels, file FROM good WHERE key IN ({', '.join('?' * len(keys))})"
        try:
            rows = self._database.execute(query, keys).fetchall() if self._database else []
        except sqlite3.Error as error:
            self._give_up(error)
            return {}
        return {key: ImageDigests(pixels, file) for key, pixels, file in rows}

    def add(self, rows: list[tuple[bytes, bytes, str]]) -> None:
        try:
            if self._database:
                with self._database:
                    self._database.executemany("INSERT OR REPLACE INTO good VALUES (?, ?, ?)", rows)
        except sqlite3.Error as error:
            self._give_up(error)

    def _give_up(self, error: Exception) -> None:
        self._events.warn(f"Checked images are not remembered: {self._path}: {error}. Delete it, or set MRG_CACHE.")
        self.close()

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None
