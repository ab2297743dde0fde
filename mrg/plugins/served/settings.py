"""Where the server is, and its key. Only the environment says so: no recipe or run can."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from mrg.sdk import MrgError

_FORM = "Set MRG_SERVED_URL to the root of its OpenAI-compatible API, such as http://127.0.0.1:8000/v1."


class ServerError(MrgError):
    """The server cannot be used for any study, so the job stops. The message holds neither its address nor its key."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "The model's server cannot be used now. Ask whoever runs this page.")


@dataclass(frozen=True)
class ServerSettings:
    """The values of the variables `MRG_SERVED_*`."""

    url: str
    key: str = field(repr=False)
    certificates: str
    """A file of the authorities to trust in place of the public ones."""
    concurrency: int
    timeout: int
    """The seconds for which the server may stay silent."""


def _variable(name: str) -> str:
    return os.environ.get(f"MRG_SERVED_{name}", "").strip()


def _number(name: str, default: int, most: int) -> int:
    text = _variable(name) or str(default)
    if not (text.isdecimal() and 0 < int(text) <= most):
        raise ServerError(f"MRG_SERVED_{name} should be a whole number from 1 to {most}.")
    return int(text)


def configured_server() -> ServerSettings:
    """Read and check the settings. No value is quoted in an error, as any may hold a secret."""
    url, key, certificates = map(_variable, ("URL", "KEY", "CA"))
    if not url:
        raise ServerError(f"A served model needs the address of a server, and nothing was sent. {_FORM}")
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        sound = False
    if not sound or {*"?# "} & {*url}:
        raise ServerError(f"The server's address is not a plain http or https URL. {_FORM}")
    if "@" in url:
        raise ServerError("MRG_SERVED_URL holds credentials. Take them out, and put the key in MRG_SERVED_KEY.")
    if not all("!" <= letter <= "~" for letter in key):
        raise ServerError("MRG_SERVED_KEY must be ASCII characters, with no spaces.")
    if certificates and not Path(certificates).is_file():
        raise ServerError("MRG_SERVED_CA must name a file of certificates.")
    numbers = _number("CONCURRENCY", 8, 256), _number("TIMEOUT", 300, 3600)
    return ServerSettings(url.rstrip("/"), key, certificates, *numbers)
