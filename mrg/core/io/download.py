"""One file over HTTP, continued from where an earlier attempt stopped."""

import re
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from mrg.core.errors import MrgError
from mrg.core.registry.events import Events

MAX_BYTES = 10 * 10**9
ATTEMPTS = 4
_TIMEOUT_SECONDS = 60
_BLOCK = 1 << 18
_BYTES_PER_LINE = 100 * 10**6


def download(url: str, target: Path, events: Events) -> None:
    """Make `target` the whole file at `url`. Until then, what has arrived waits beside it."""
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
