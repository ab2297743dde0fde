"""Writing files atomically and, by default, for their owner only; and the place for caches."""

import errno
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from mrg.core.errors import MrgError
from mrg.core.messages import setting


class PrivatePath(type(Path())):  # type: ignore[misc]  # `Path` itself cannot be subclassed before Python 3.12.
    """A path on the server, whose place no client may learn. In an f-string, and so in a message, it is its name alone.

    The paths that are derived from it, as by `/`, are private too. `str` and `os.fspath` give the whole path.
    """

    def __format__(self, spec: str) -> str:
        return format(self.name, spec)


def cache_folder() -> Path:
    """Return the folder for features and the phantom: `MRG_CACHE`, else the user's cache folder."""
    return Path(os.environ.get("MRG_CACHE") or platformdirs.user_cache_dir("mrg"))


def cannot_write(path: Path, error: OSError, kept: str = "") -> MrgError:
    """Make the error for a failed write, with the remedy that fits its cause. `kept` says what is not lost."""
    cached = path.absolute().is_relative_to(cache_folder().absolute())
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        remedy = "Free some space (`mrg cache clear` may help)" + ", or set MRG_CACHE to a larger disk" * cached
        remedy += ". A build, or drafting with --data, continues with --resume."
    elif cached:
        remedy = "That is in mrg's cache. Set MRG_CACHE to a folder that you may write to."
    else:
        remedy = "Choose another place, or make that one writable."
    return MrgError(" ".join(filter(None, [f"Cannot write {path}: {error.strerror or error}.", kept, remedy])))


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Turn the block's failure to write in `folder` into a message. An error about another file is left alone."""
    try:
        yield
    except OSError as error:
        named = Path(error.filename or folder)
        if not (named.is_relative_to(folder) or folder.is_relative_to(named)):
            raise
        raise cannot_write(folder, error) from error


def refuse_existing(paths: Iterable[Path | None], overwrite: bool) -> None:
    """Refuse outputs that would replace a file, unless `overwrite` allows that. Call it before any work.

    A folder is never replaced, and neither is one output by another. An output that was not asked for is None.
    """
    seen = set()
    for path in filter(None, paths):
        if os.path.isdir(path):  # noqa: PTH112
            raise MrgError(f"{path} is a folder. Give the name of a file.")
        if os.path.lexists(path) and not overwrite:
            raise MrgError(
                f"{path} exists. Choose another name, or replace it with " + setting("overwrite", True) + "."
            )
        if (place := os.path.realpath(path)) in seen:
            raise MrgError(f"{path} is named for two outputs. Give each a name of its own.")
        seen.add(place)


def make_private_folder(path: Path) -> None:
    """Create a folder that only its owner may enter. One that exists keeps its permissions."""
    with writing_in(path):
        path.mkdir(0o700, parents=True, exist_ok=True)


def open_private(path: str | Path, flags: int) -> int:
    """Open a file that, if it is new, only its owner may read. It is an `opener` for `open`."""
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
        raise cannot_write(path, error, "What was there before is kept." * os.path.isfile(path)) from error  # noqa: PTH113
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str, *, private: bool = True) -> None:
    """Write a UTF-8 text file, whole or not at all."""
    with replacing(path, private=private) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: object, *, private: bool = True) -> None:
    """Write a value as indented JSON, whole or not at all."""
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n", private=private)


def write_jsonl(path: Path, rows: Iterable[object], *, private: bool = True) -> None:
    """Write each row as a line of JSON, all or none."""
    with replacing(path, private=private) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")
