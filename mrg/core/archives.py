"""Unpacking archives that somebody else made: plain files only, inside one folder, within limits.

pooch's `Unzip` and `Untar` have no limit on size or entries, and `Untar` makes links.
"""

import gzip
import hashlib
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import IO

from mrg.core.errors import MrgError
from mrg.core.files import cache_folder, writing_in

MAX_ENTRIES = 100_000
MAX_BYTES = 20 * 10**9
MAX_RATIO = 200
"""How many times its own size an archive may unpack to. Open-I's XML, the most repetitive here, is far below it."""
_ALWAYS_ALLOWED_BYTES = 100 * 10**6
_BLOCK = 1 << 20


class DamagedArchiveError(MrgError):
    """The file is no archive, or not a whole one; another download may cure it."""


class _Guard:
    """Checks each entry's path, kind and size before any of it is written."""

    def __init__(self, archive: Path, into: Path) -> None:
        self._archive, self._into = archive, into
        self._most = min(MAX_BYTES, max(_ALWAYS_ALLOWED_BYTES, MAX_RATIO * archive.stat().st_size))
        self._entries = self._bytes = 0

    def place(self, name: str, size: int, plain: bool) -> Path:
        self._entries += 1
        self._bytes += size
        # Read as a Windows path on every system: that knows both separators, and drives.
        path = PureWindowsPath(name)
        if path.anchor or any(part == ".." or PureWindowsPath(part).drive for part in path.parts):
            fault = f"its entry '{name}' would land outside the folder"
        elif not plain:
            fault = f"its entry '{name}' is a link or a device"
        elif self._entries > MAX_ENTRIES:
            fault = f"it has more entries than the limit of {MAX_ENTRIES:,}"
        elif self._bytes > self._most:
            fault = f"it unpacks to more than {self._most:,} bytes, the limit for an archive of its size"
        else:
            return self._into.joinpath(*path.parts)
        raise MrgError(f"{self._archive} was not unpacked: {fault}. If you trust it, unpack it yourself.")


def _zip_files(file: IO[bytes], guard: _Guard) -> Iterator[tuple[Path, IO[bytes]]]:
    with zipfile.ZipFile(file) as archive:
        entries = archive.infolist()
        targets = [guard.place(e.filename, e.file_size, not stat.S_ISLNK(e.external_attr >> 16)) for e in entries]
        for entry, target in zip(entries, targets, strict=True):
            if not entry.is_dir():
                yield target, archive.open(entry)


def _tar_files(file: IO[bytes], guard: _Guard) -> Iterator[tuple[Path, IO[bytes]]]:
    with gzip.open(file) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            target = guard.place(entry.name, entry.size, entry.isfile() or entry.isdir())
            if content := archive.extractfile(entry):
                yield target, content
        # gzip checks its CRC only at the very end, which tarfile stops short of.
        while block := stream.read(_BLOCK):
            guard.place("", len(block), plain=True)


def _extract(archive: Path, into: Path, advance: Callable[[int], None]) -> None:
    with archive.open("rb") as file:
        files = {b"PK": _zip_files, b"\x1f\x8b": _tar_files}.get(file.read(2))
        if files is None:
            raise DamagedArchiveError(f"{archive} is neither a zip nor a gzipped tar file.")
        done = file.seek(0)
        try:
            for target, content in files(file, _Guard(archive, into)):
                if "__MACOSX" not in target.relative_to(into).parts and not target.name.startswith("._"):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with content, target.open("wb") as copy:
                        shutil.copyfileobj(content, copy, _BLOCK)
                advance(file.tell() - done)
                done = file.tell()
        except (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise DamagedArchiveError(f"{archive} is damaged or incomplete: {error}.") from error
        except (RuntimeError, OSError) as error:  # zipfile's RuntimeError: a password, or an unknown compression
            raise MrgError(f"{archive} cannot be unpacked: {error}.") from error


def unpack(archive: Path, into: Path, advance: Callable[[int], None] = lambda _: None) -> None:
    """Put the archive's files in `into`, without its single top folder if it has one.

    Nothing arrives there until the whole archive has been read and found sound. `advance` hears of the bytes read.
    """
    into.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=into, prefix=".unpacking-") as scratch:
        root = Path(scratch)
        _extract(archive, root, advance)
        top = list(root.iterdir())
        if len(top) == 1 and top[0].is_dir():
            root = top[0]
        for file in [path for path in root.rglob("*") if path.is_file()]:
            target = into / file.relative_to(root)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)


def unpack_once(archive: Path) -> Path:
    """Unpack an archive into the cache, unless it is there unchanged, and return the folder."""
    from filelock import FileLock  # Every command imports this module, and few unpack anything.

    facts = archive.stat()
    key = hashlib.sha256(f"{archive.resolve()} {facts.st_size} {facts.st_mtime_ns}".encode()).hexdigest()[:16]
    home = cache_folder() / "unpacked" / f"{archive.stem}-{key}"
    with writing_in(home):
        if not (home / "files").is_dir():
            home.mkdir(parents=True, exist_ok=True)
            with FileLock(home / "lock"):
                if not (home / "files").is_dir():  # Another process may have unpacked it meanwhile.
                    unpack(archive, home / "partial")
                    (home / "partial").rename(home / "files")
    return home / "files"
