"""The HTTP session with an archive: its credentials, its size limit, and waiting while the archive is busy.

No redirect is followed and no proxy is taken from the environment, so credentials go to the archive alone.
"""

import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import requests
from requests.auth import HTTPBasicAuth

from mrg.core.errors import MrgError
from mrg.pacs.settings import PacsSettings

BUSY = (429, 502, 503, 504)
_PAUSES = (0.25, 0.5, 1, 2, 4)
"""The seconds before each repetition of a request, unless the archive asks for more."""
_WAIT_FOR_REQUEST, _WAIT_FOR_JOB = 30, 300
"""The most seconds of pauses."""


class PacsError(MrgError):
    """A failure of the archive or of the way to it, rather than of the user's request."""

    status: int | None = None
    """The HTTP status, if the archive refused."""


class TooLargeError(MrgError):
    """More has been received than one job may hold."""


def _moment(text: str) -> datetime:
    moment = parsedate_to_datetime(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds that Retry-After asks for, as a number or as a date (RFC 9110, 10.2.3). 0 if it is neither."""
    asked = headers.get("Retry-After", "").strip()
    if asked.replace(".", "", 1).isdecimal():
        return float(asked)
    now = datetime.now(UTC)
    with suppress(ValueError):  # The archive's clock may differ from ours.
        now = _moment(headers.get("Date", ""))
    try:
        return max(0, (_moment(asked) - now).total_seconds())
    except ValueError:
        return 0


class Session(requests.Session):
    """Follows no redirect, repeats a request while the archive is busy, and keeps at most `most_bytes` in all."""

    def __init__(self, settings: PacsSettings, most_bytes: int) -> None:
        super().__init__()
        self.trust_env, self.verify = False, settings.certificates or True
        if settings.user:
            self.auth = HTTPBasicAuth(settings.user.encode(), settings.password.encode())
        if settings.token:
            self.headers["Authorization"] = f"Bearer {settings.token}"
        self._most_bytes, self._received, self._waited = most_bytes, 0, 0.0
        self.has_more = False
        """Whether the last answer said that it is not complete (PS3.18 8.3.4.4)."""

    def get_redirect_target(self, resp: requests.Response) -> None:
        return None

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        request.headers.pop("Host", None)  # dicomweb-client leaves the port out of it.
        response, most = self._read(request, options), min(self._waited + _WAIT_FOR_REQUEST, _WAIT_FOR_JOB)
        for least in _PAUSES:
            pause = max(least, retry_after(response.headers))
            if response.status_code not in BUSY or self._waited + pause > most:
                break
            time.sleep(pause)
            self._waited += pause
            response = self._read(request, options)
        warning = response.headers.get("Warning", "").lower()
        self.has_more = response.status_code == 206 or "additional results" in warning or "exceeded the max" in warning
        return response

    def _read(self, request: requests.PreparedRequest, options: Mapping[str, Any]) -> requests.Response:
        with super().send(request, **{**options, "stream": True}) as response:
            if 300 <= response.status_code < 400:
                raise PacsError("The PACS redirects elsewhere, which is not followed. Configure its final address.")
            content = bytearray()
            for chunk in response.iter_content(1 << 20):
                content += chunk
                if self._received + len(content) > self._most_bytes:
                    raise TooLargeError(f"The files pass the limit of {self._most_bytes / 1e6:g} MB for one fetch.")
        self._received += len(content)
        response._content = bytes(content)
        return response
