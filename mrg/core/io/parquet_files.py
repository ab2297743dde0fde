"""Recognising Parquet, without importing pyarrow."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_PART = re.compile(r"part[-.].*\.parquet|[^=]+=.*")


def holds_parquet(file: BinaryIO) -> bool:
    """Tell Parquet by the mark at either end, so that a file that is cut short counts, and a column PAR1 does not."""
    if file.read(5) == b"PAR1\x15":
        return True
    file.seek(max(0, file.seek(0, os.SEEK_END) - 5))
    return file.read(5) in (b"\0PAR1", b"\0PARE")


def is_parquet_folder(path: Path) -> bool:
    """Tell whether a folder is one table, as Spark and Dask write it: part files, perhaps in `NAME=VALUE` folders."""
    with suppress(OSError):
        named = path.suffix.lower() == ".parquet"
        if named or all(_PART.fullmatch(entry.name) for entry in path.iterdir() if _is_visible(entry)):
            return bool(part_files(path))
    return False


def is_parquet(path: Path) -> bool:
    """Tell whether a path is a Parquet file, or a folder of its parts."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return holds_parquet(file)
    return is_parquet_folder(path)


def part_files(folder: Path) -> list[Path]:
    """List the Parquet files of a folder and of its partitions, in the order of their numbers."""
    files = []
    for entry in sorted(filter(_is_visible, folder.iterdir()), key=lambda entry: _padded(entry.name)):
        if entry.is_dir() and "=" in entry.name:
            files += part_files(entry)
        elif entry.suffix.lower() == ".parquet":
            files.append(entry)
    return files


def _is_visible(entry: Path) -> bool:
    return not entry.name.startswith((".", "_"))  # Spark's checksums and _SUCCESS.


def _padded(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
