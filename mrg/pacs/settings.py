"""Where the archive is, and how to sign in. Only a command's options and the environment say so."""

import os
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from mrg.core.errors import MrgError, install_extra

_FORM = "Give its DICOMweb root, such as https://pacs.example/dicom-web."


@dataclass(frozen=True)
class PacsSettings:
    """The archive's DICOMweb root and credentials, checked when they are set."""

    url: str
    user: str = ""
    password: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
    certificates: str = ""
    """A file of the authorities to trust in place of the public ones."""
    timeout: float = 30
    """The seconds for which the archive may stay silent."""

    def __post_init__(self) -> None:
        # The address is not quoted here, as it may hold a password.
        try:
            parts = urlsplit(self.url)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound or parts.query or parts.fragment:
            raise MrgError(f"The PACS's address is not a plain http or https URL. {_FORM}")
        if "@" in parts.netloc:
            raise MrgError("The PACS's address holds credentials. Put them in MRG_PACS_USER and MRG_PACS_PASSWORD.")
        if (self.token and self.user) or (self.password and not self.user):
            raise MrgError("Set either MRG_PACS_TOKEN, or MRG_PACS_USER with MRG_PACS_PASSWORD.")
        if not all("!" <= letter <= "~" for letter in self.token):
            raise MrgError("MRG_PACS_TOKEN must be ASCII characters, with no spaces.")
        if self.certificates and not Path(self.certificates).exists():
            raise MrgError(f"MRG_PACS_CA names {self.certificates}, which does not exist.")


def configured_pacs(url: str | None) -> PacsSettings | None:
    """Read the settings for the archive at `url`, or else at MRG_PACS_URL. None if there is neither."""
    if not (url := url or os.environ.get("MRG_PACS_URL")):
        return None
    if not find_spec("dicomweb_client"):
        raise MrgError(f"The DICOMweb client is not installed. {install_extra('pacs')}")
    user, password, token, certificates, seconds = (
        os.environ.get(f"MRG_PACS_{name}", "") for name in ("USER", "PASSWORD", "TOKEN", "CA", "TIMEOUT")
    )
    try:
        timeout = float(seconds or PacsSettings.timeout)
    except ValueError:
        timeout = 0
    if not 0 < timeout <= 3600:
        raise MrgError(f"MRG_PACS_TIMEOUT is '{seconds}', but should be a number of seconds, up to 3600.")
    return PacsSettings(url.strip().rstrip("/"), user, password, token.strip(), certificates, timeout)
