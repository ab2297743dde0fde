"""Searching, retrieving and storing over DICOMweb (PS3.18), with a clear message for each way in which that fails.

Every URL is the configured root and UIDs. No redirect, RetrieveURL or BulkDataURI is followed, and no proxy is taken
from the environment, so credentials go to the archive alone.
"""

import logging
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import requests
from dicomweb_client import DICOMwebClient
from pydicom import Dataset
from pydicom.datadict import tag_for_keyword
from requests.auth import HTTPBasicAuth
from urllib3.exceptions import ReadTimeoutError

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.cells import shown
from mrg.pacs.settings import PacsSettings

Match = dict[str, str]
"""One result of a search: its attributes by keyword, "" where it has none."""

_PAGE = 200
_UID = re.compile(r"(?=.{1,64}$)[0-9]+(\.[0-9]+)+")
_STUDY_FIELDS = ("StudyInstanceUID", "AccessionNumber", "StudyDate", "StudyTime", "PatientID", "IssuerOfPatientID")
_INSTANCE_FIELDS = ("SOPInstanceUID", "SeriesInstanceUID", "SOPClassUID", "Modality")
_ADVICE = {
    401: "Check MRG_PACS_USER and MRG_PACS_PASSWORD, or MRG_PACS_TOKEN.",
    403: "The account may not do this. Ask the archive's administrator.",
    404: "Check that the address is the DICOMweb root, such as https://pacs.example/dicom-web.",
    **dict.fromkeys((429, 502, 503, 504), "It is busy or down. Try again."),
}

logging.getLogger("dicomweb_client").addHandler(logging.NullHandler())  # Its warnings become errors here.


class PacsError(MrgError):
    """A failure of the archive or of the way to it, rather than of the user's request."""


class TooLargeError(MrgError):
    """More has been received than one job may hold."""


def checked_uid(text: str) -> str:
    """Refuse what is not a UID, as it becomes a part of a URL."""
    if not _UID.fullmatch(text):
        raise MrgError(f"{shown(text)} is not a DICOM UID, which is up to 64 digits and full stops.")
    return text


class _Session(requests.Session):
    """Follows no redirect, and reads at most `most_bytes` in all."""

    def __init__(self, settings: PacsSettings, most_bytes: int) -> None:
        super().__init__()
        self.trust_env, self.verify = False, settings.certificates or True
        if settings.user:
            self.auth = HTTPBasicAuth(settings.user.encode(), settings.password.encode())
        if settings.token:
            self.headers["Authorization"] = f"Bearer {settings.token}"
        self._most_bytes, self._received = most_bytes, 0
        self.has_more = False
        """Whether the last answer said that it is not complete."""

    def get_redirect_target(self, resp: requests.Response) -> None:
        return None

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        request.headers.pop("Host", None)  # dicomweb-client leaves the port out of it.
        with super().send(request, **options | {"stream": True}) as response:
            if 300 <= response.status_code < 400:
                raise PacsError("The PACS redirects elsewhere, which is not followed. Configure its final address.")
            content = bytearray()
            for chunk in response.iter_content(1 << 20):
                self._received += len(chunk)
                if self._received > self._most_bytes:
                    raise TooLargeError(f"The files pass the limit of {self._most_bytes / 1e6:g} MB for one fetch.")
                content += chunk
        response._content = bytes(content)
        self.has_more = "additional results" in response.headers.get("Warning", "").lower()
        return response


def _match(result: Mapping[str, Any], fields: tuple[str, ...]) -> Match:
    values = (result.get(f"{tag_for_keyword(keyword):08X}", {}).get("Value") or [""] for keyword in fields)
    return {keyword: str(value[0] or "").strip(" \0") for keyword, value in zip(fields, values, strict=True)}


class Archive:
    """A connection to a PACS, for one job in one thread. Use it in a `with` block."""

    def __init__(self, settings: PacsSettings, most_bytes: int = limits.PACS_BYTES) -> None:
        self._settings, self._session = settings, _Session(settings, most_bytes)
        self._client = DICOMwebClient(settings.url, self._session, permissive_uid=True, timeout=settings.timeout)
        self._client.set_http_retry_params(retry=False)

    def __enter__(self) -> "Archive":
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    @contextmanager
    def _explained(self, job: str) -> Iterator[None]:
        """Turn a failure into a message. The library's own quote the URL, which may hold a patient's id."""
        pacs, timeout = f"The PACS at {self._settings.url}", self._settings.timeout
        try:
            yield
        except MrgError:
            raise
        except requests.HTTPError as error:
            assert error.response is not None
            status = error.response.status_code
            advice = _ADVICE.get(status, "Its log may say why.")
            raise PacsError(f"{pacs} refused {job}, with status {status}. {advice}") from None
        except requests.exceptions.SSLError:
            advice = "If the hospital signs its own certificates, set MRG_PACS_CA to the authority's file."
            raise PacsError(f"{pacs} could not be reached securely. {advice}") from None
        except (requests.Timeout, requests.ConnectionError, requests.exceptions.ChunkedEncodingError) as error:
            if isinstance(error, requests.Timeout) or isinstance(error.__context__, ReadTimeoutError):
                advice = "Try again, or raise MRG_PACS_TIMEOUT."
                raise PacsError(f"{pacs} was silent for {timeout:g} s during {job}. {advice}") from None
            raise PacsError(f"{pacs} cannot be reached, or broke off {job}. Check the address, or try again.") from None
        except Exception as error:  # The parsers raise nearly anything.
            raise PacsError(f"{pacs} answered {job} with something that is not DICOMweb. {_ADVICE[404]}") from error

    def _search(self, search: Callable[..., list[Any]], fields: tuple[str, ...]) -> list[Match]:
        """Read every page of a search. The first of `fields` tells the results apart."""
        found: dict[str, Match] = {}
        offset = 0
        while True:
            with self._explained("a search"):
                page = [_match(each, fields) for each in search(limit=_PAGE, offset=offset, fields=fields)]
                if not all(_UID.fullmatch(each[fields[0]]) for each in page):
                    raise ValueError("A result has no UID.")
            new = {each[fields[0]]: each for each in page if each[fields[0]] not in found}
            if not new:
                # An archive that ignores the offset repeats its first page, which may or may not be all.
                if self._session.has_more or len(page) == _PAGE:
                    raise PacsError(f"The PACS has over {len(found):,} results, but does not send the further pages.")
                return list(found.values())
            found |= new
            offset += len(page)
            if len(found) > limits.IMAGES:
                raise PacsError(f"The PACS answered a search with more than {limits.IMAGES:,} results.")

    def studies(self, keyword: str, value: str) -> list[Match]:
        """List the studies that have exactly this value. An archive may match wildcards, or ignore a filter."""
        search = partial(self._client.search_for_studies, search_filters={keyword: value})
        return [each for each in self._search(search, _STUDY_FIELDS) if each[keyword].casefold() == value.casefold()]

    def instances(self, study: str) -> list[Match]:
        return self._search(partial(self._client.search_for_instances, checked_uid(study)), _INSTANCE_FIELDS)

    def retrieve(self, study: str, instance: Match) -> Dataset:
        uids = [checked_uid(uid) for uid in (study, instance["SeriesInstanceUID"], instance["SOPInstanceUID"])]
        with self._explained("the request for a file"):
            file = self._client.retrieve_instance(uids[0], uids[1], uids[2])
            if (file.StudyInstanceUID, file.SOPInstanceUID) != (uids[0], uids[2]):
                raise PacsError("The PACS sent another file than the one that was asked for, so nothing is drafted.")
        return file

    def store(self, file: Dataset) -> None:
        """Store a file, and make sure that the archive has it."""
        with self._explained("the report to store"):
            answer = self._client.store_instances([file], checked_uid(file.StudyInstanceUID))
        if answer.get("ReferencedSOPSequence") and not answer.get("FailedSOPSequence"):
            return
        if not any(each["SOPInstanceUID"] == file.SOPInstanceUID for each in self.instances(file.StudyInstanceUID)):
            codes = [f"{each.get('FailureReason') or 0:04X}" for each in answer.get("FailedSOPSequence") or ()]
            reason = f", for the reason {codes[0]} (PS3.18 I.2.2)" if codes else ""
            raise PacsError(f"The PACS did not store the report{reason}. Check that it accepts Enhanced SR.")
