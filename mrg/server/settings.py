"""Who may reach the server, and how much they may send."""

import secrets
import socket
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path

from mrg.core.errors import MrgError
from mrg.pacs.settings import PacsSettings

MOST_IMAGES = 8
MOST_SLICES = 900
"""For a run that samples series. The form's parser takes 1,000 files, and as many other fields."""
MOST_PRIORS = 8
_SHORTEST_TOKEN = 16
_MAKE_ONE = 'python -c "import secrets; print(secrets.token_urlsafe())"'


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    return address.is_loopback if (address := _address(host)) else host.lower() == "localhost"


@dataclass(frozen=True)
class Settings:
    """Where the server listens, what it shows, and its limits."""

    host: str = "127.0.0.1"
    port: int = 8000
    names: tuple[str, ...] = ()
    """Further names by which clients reach it, such as a proxy's."""
    token: str = field(default_factory=secrets.token_urlsafe, repr=False)
    """Required of every client, even on loopback, which the machine's other users can reach."""
    hide_similar: bool = True
    upload_bytes: int = 100_000_000
    open_requests: int = 64
    """With `upload_bytes`, this bounds the temporary files."""
    stall_seconds: float = 60
    pacs: PacsSettings | None = None
    review_log: Path | None = None

    def __post_init__(self) -> None:
        if len(self.token) < _SHORTEST_TOKEN or not all("!" <= letter <= "~" for letter in self.token):
            raise MrgError(
                f"The token must be {_SHORTEST_TOKEN} or more ASCII characters, with no spaces. "
                f"To make one: {_MAKE_ONE}"
            )

    def answers_to(self, host: str) -> bool:
        """Tell whether a request's host is one of the server's.

        A web page can point a name of its own at this machine, and so read the answers. An address it cannot.
        """
        if _is_loopback(host) or host in map(str.lower, self.names):
            return True
        machine = (self.host.lower(), socket.gethostname().lower())
        return not _is_loopback(self.host) and (host in machine or _address(host) is not None)
