"""Fetching the archives that a dataset plugin declares: a resumable download, unpacking, and a count of the files.

pooch would start an interrupted download again from its first byte, and has no limit on its size.
"""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path, PurePosixPath
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit
from urllib.request import Request, urlopen

from filelock import FileLock, Timeout

from mrg.core.archives import DamagedArchiveError, unpack
from mrg.core.contracts.dataset import Archive, Download
from mrg.core.errors import MrgError
from mrg.core.files import write_json, write_text
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events

MAX_BYTES = 10 * 10**9
ATTEMPTS = 4
_TIMEOUT_SECONDS = 60
_BLOCK = 1 << 18
_BYTES_PER_LINE = 100 * 10**6
_RECORDS = ".mrg-fetch"


@dataclass(frozen=True)
class Fetched:
    """The record of one archive that was downloaded and unpacked."""

    name: str
    url: str
    bytes: int
    sha256: str
    files: dict[str, int]
    """How many files match each pattern that the plugin expects."""
    complete: bool


def download_of(name: str) -> Download:
    """Return the download that the dataset plugin `name` declares."""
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
            write_text(terms, offer.terms, private=False)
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
    write_json(record, asdict(fetched), private=False)
    return fetched


def _shortfalls(archive: Archive, files: dict[str, int]) -> str:
    return "; ".join(
        f"{files[pattern]:,} of {expected:,} files '{pattern}'"
        for pattern, expected in archive.holds.items()
        if files[pattern] < expected
    )


def download(url: str, target: Path, events: Events) -> None:
    """Download `url` to `target`, continuing from the `.part` file of an earlier attempt."""
    if urlsplit(url).scheme not in ("http", "https"):
        raise MrgError(f"Cannot download {url}: the address must start with https:// or http://.")
    part, version = (target.with_name(target.name + suffix) for suffix in (".part", ".version"))
    part.touch()
    for attempt in range(1, ATTEMPTS + 1):
        had = part.stat().st_size
        try:
            _continue(url, part, version, events)
            break
        except HTTPError as error:
            raise MrgError(
                f"Cannot download {url}: the server answered {error.code} {error.reason}. "
                "Try later, or name a mirror with --from."
            ) from error
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            # Only a connection that was getting somewhere is worth another try at once.
            if attempt == ATTEMPTS or part.stat().st_size <= had:
                raise MrgError(f"Cannot download {url}: {cause}. Run the command again to continue.") from error
            events.warn(f"{target.name}: {cause}. Continuing.")
    part.replace(target)
    version.unlink(missing_ok=True)


def _request(url: str, start: int, version: Path) -> HTTPResponse:
    headers = {"User-Agent": "mrg-toolkit"}
    if start:
        headers["Range"] = f"bytes={start}-"
        if version.exists() and (known := version.read_text(encoding="utf-8")):
            # If the file has changed since, the server sends all of it, not a tail that would not fit.
            headers["If-Range"] = known
    try:
        return urlopen(Request(url, headers=headers), timeout=_TIMEOUT_SECONDS)
    except HTTPError as error:
        if start and error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return _request(url, 0, version)
        raise


def _continue(url: str, part: Path, version: Path, events: Events) -> None:
    name, done = part.stem, part.stat().st_size
    with _request(url, done, version) as response:
        if response.status == HTTPStatus.PARTIAL_CONTENT:
            if not re.match(rf"bytes {done}-", response.headers.get("Content-Range", "")):
                raise MrgError(f"{url}: the server sent another part than was asked for. Delete {part} to start anew.")
        elif done:
            events.say(f"{name}: the server cannot continue the earlier download, so it starts again.")
            done = 0
        etag = response.headers.get("ETag", "")
        strong = etag if not etag.startswith("W/") else ""
        version.write_text(strong or response.headers.get("Last-Modified", ""), encoding="utf-8")
        total = None if response.length is None else done + response.length
        _check_size(url, total or 0)
        with part.open("ab" if done else "wb") as file, events.task(name, total or 1, done if total else 0) as advance:
            while block := response.read1(_BLOCK):
                done += len(block)
                _check_size(url, done)
                file.write(block)
                if total:
                    advance(len(block))
                elif done % _BYTES_PER_LINE < len(block):
                    events.say(f"{name}: {done // 10**6} MB so far; the server does not say of how many.")
    if total is not None and done < total:
        raise ConnectionError(f"the connection closed after {done:,} of {total:,} bytes")


def _check_size(url: str, size: int) -> None:
    if size > MAX_BYTES:
        raise MrgError(f"{url} is larger than the limit of {MAX_BYTES:,} bytes for a download.")
