"""Fetching what a dataset plugin declares: download, unpack, count."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from filelock import FileLock, Timeout

from mrg.core.contracts.dataset import Archive, Download
from mrg.core.errors import MrgError
from mrg.core.files import write_json, write_text
from mrg.core.io.archives import DamagedArchiveError, unpack
from mrg.core.io.download import download
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events

_RECORDS = ".mrg-fetch"


@dataclass(frozen=True)
class Fetched:
    name: str
    url: str
    bytes: int
    sha256: str
    files: dict[str, int]
    """How many files match each pattern that the plugin expects."""
    complete: bool


def download_of(name: str) -> Download:
    """What the dataset plugin `name` offers to fetch."""
    offer: Download | None = installed().find("dataset", name).load().download
    if offer is None:
        raise MrgError(
            f"The data set '{name}' has no public download. Get it from its publisher, and pass its folder as --data."
        )
    return offer


def fetch(offer: Download, out: Path, events: Events, mirror: str | None = None) -> list[Fetched]:
    """Bring the data set to `out`, skipping what an earlier call finished. `mirror` has the archives by their names."""
    records = out / _RECORDS
    if out.exists() and not records.is_dir() and (out.is_file() or any(out.iterdir())):
        raise MrgError(f"{out} already holds something else. Give --out a new or empty folder.")
    records.mkdir(parents=True, exist_ok=True)
    terms = records / "terms.txt"
    if terms.exists() and terms.read_text(encoding="utf-8") != offer.terms:
        raise MrgError(f"{out} holds another data set. Give --out a new or empty folder.")
    try:
        with FileLock(records / "lock", timeout=0):
            write_text(terms, offer.terms)
            return [_fetch_archive(archive, out, events, mirror) for archive in offer.archives]
    except Timeout as error:
        raise MrgError(f"Another process is fetching into {out}. Wait for it to finish.") from error


def _count(archive: Archive, out: Path) -> dict[str, int]:
    return {pattern: sum(1 for _ in (out / archive.folder).glob(pattern)) for pattern in archive.holds}


def _fetch_archive(archive: Archive, out: Path, events: Events, mirror: str | None) -> Fetched:
    name = unquote(PurePosixPath(urlsplit(archive.url).path).name)
    url = f"{mirror.rstrip('/')}/{quote(name)}" if mirror else archive.url
    file, record = out / _RECORDS / name, out / _RECORDS / f"{name}.json"
    if record.exists():
        earlier = Fetched(**json.loads(record.read_bytes()))
        if earlier.complete and not _shortfalls(archive, _count(archive, out)):
            events.say(f"{name} is already here.")
            return earlier
        record.unlink()
    if not file.exists():
        events.say(f"Downloading {url}")
        download(url, file, events)
    size = file.stat().st_size
    try:
        with events.task(f"Unpacking {name}", size) as advance:
            unpack(file, out / archive.folder, advance)
    except DamagedArchiveError as error:
        file.unlink()
        raise MrgError(f"{error} It came from {url} and was deleted. Try again, or use --from.") from error
    with file.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    file.unlink()
    files = _count(archive, out)
    shortfalls = _shortfalls(archive, files)
    if not all(files.values()):
        raise MrgError(f"{url} is not the expected archive: it has {shortfalls}.")
    if shortfalls:
        # The archive itself was whole, so this is what its publisher now offers, and it is usable.
        events.warn(f"{name} is incomplete: it has {shortfalls}.")
    fetched = Fetched(name, url, size, digest, files, complete=not shortfalls)
    write_json(record, asdict(fetched))
    return fetched


def _shortfalls(archive: Archive, files: dict[str, int]) -> str:
    return "; ".join(
        f"{files[pattern]:,} of {expected:,} files '{pattern}'"
        for pattern, expected in archive.holds.items()
        if files[pattern] < expected
    )
