"""The checksums of a finished run's files. Weights that are partly zeroed would still load, and draft fluently."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mrg.core.errors import MrgError, together
from mrg.core.files import cache_folder, make_private_folder
from mrg.core.runs.folder import RunFolder

_KEY = "checksums"
_ALWAYS_READ_BYTES = 1 << 30
"""The files of a larger run are read once, and again only when their size or times have changed."""


def _fixed_files(folder: RunFolder) -> Iterator[Path]:
    """Yield the files that a build wrote, apart from those that a user or a command may rewrite or delete."""
    free = {folder.path, folder.record, folder.recipe, folder.metrics, folder.report, folder.log}
    free |= {folder.predictions, folder.validation}
    declared = {path for path in vars(folder).values() if isinstance(path, Path)}
    for entry in (declared | {*folder.path.glob("*.safetensors")}) - free - {folder.resume_cache}:
        if not entry.name.startswith(folder.checkpoint.stem):
            yield from (path for path in (entry, *entry.rglob("*")) if path.is_file() and not path.name.startswith("."))


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def with_checksums(folder: RunFolder, record: Mapping[str, Any]) -> dict[str, Any]:
    """Return `record` with the SHA-256 of each of the run's files, by its path within the folder."""
    files = sorted(_fixed_files(folder))
    return {**record, _KEY: {path.relative_to(folder.path).as_posix(): _sha256(path) for path in files}}


def _matches_once(path: Path, checksum: str) -> bool:
    """Compare a file with its checksum, unless a mark in the cache says that this very file has passed."""
    status = path.stat()
    facts = (str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns, checksum)
    mark = cache_folder() / "verified" / hashlib.sha256(ascii(facts).encode()).hexdigest()
    with suppress(OSError):  # A cache that cannot be used costs only time.
        if mark.exists():
            return True
    if matches := _sha256(path) == checksum:
        with suppress(OSError, MrgError):
            make_private_folder(mark.parent)
            mark.touch()
    return matches


def verify_checksums(folder: RunFolder, record: Mapping[str, Any]) -> None:
    """Name each file that is missing, or is not as it was written. A run that records no checksums passes."""
    recorded = record.get(_KEY, {})
    if not isinstance(recorded, dict) or any(Path(name).anchor or ".." in Path(name).parts for name in recorded):
        raise MrgError(f"{folder.record} is damaged: its checksums are not those of the run's files.")
    files = {name: path for name in recorded if (path := folder.path / name).is_file()}
    # Drafting does without the list of ids, which its owner may well delete.
    faults = [f"{name} is missing." for name in recorded if name not in files and name != folder.splits.name]
    large = sum(path.stat().st_size for path in files.values()) > _ALWAYS_READ_BYTES
    for name, path in files.items():
        try:
            if not (_matches_once(path, recorded[name]) if large else _sha256(path) == recorded[name]):
                faults.append(f"{name} is damaged or was changed: it does not match its checksum in run.json.")
        except OSError as error:
            faults.append(f"{name} cannot be read: {error.strerror}.")
    if faults:
        raise together(f"The run {folder.path} is incomplete or damaged. Copy it again, or build it again", faults)
