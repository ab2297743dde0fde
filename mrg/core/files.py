"""Writing files atomically and, by default, for their owner only; and the place for caches."""

import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from mrg.core.errors import MrgError


def cache_folder() -> Path:
    """Where features and the phantom are kept: `MRG_CACHE`, else the user's cache folder."""
    return Path(os.environ.get("MRG_CACHE") or platformdirs.user_cache_dir("mrg"))


def make_private_folder(path: Path) -> None:
    """Create a folder that only its owner may enter. One that exists keeps its permissions."""
    path.mkdir(0o700, parents=True, exist_ok=True)


def open_private(path: str | Path, flags: int) -> int:
    """An `opener` for `open`, which creates a file that only its owner may read."""
    return os.open(path, flags, 0o600)


@contextmanager
def replacing(path: Path, *, private: bool = True) -> Iterator[Path]:
    """Yield an empty scratch file that takes the place of `path` once the block has succeeded.

    private: only the owner may read it, from its creation on. Turn that off for a file without patient data.
    """
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(0o600 if private else 0o666)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        if error.filename and not path.parent.is_relative_to(error.filename) and Path(error.filename) != scratch:
            raise  # It concerns another file, which the block was reading.
        raise MrgError(
            f"Cannot write {path}: {error.strerror or error}. What was there before is kept. If the disk is full, "
            "free some space (`mrg cache clear` may help); a build continues with --resume."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str, *, private: bool = True) -> None:
    with replacing(path, private=private) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: object, *, private: bool = True) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n", private=private)


def write_jsonl(path: Path, rows: Iterable[object], *, private: bool = True) -> None:
    with replacing(path, private=private) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
