"""Searching, retrieving and storing over DICOMweb (PS3.18), with a clear message for each way in which that fails.

Every URL is the configured root and UIDs. No RetrieveURL or BulkDataURI is followed.
"""

import logging
import re
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from io import BytesIO
from typing import Any, Literal, NamedTuple
from xml.etree import ElementTree

import requests
from dicomweb_client import DICOMwebClient
from pydicom import Dataset
from pydicom.datadict import tag_for_keyword
from urllib3.exceptions import ReadTimeoutError

from mrg.core import limits
from mrg.core.errors import MrgError
from mrg.core.io.cells import shown
from mrg.pacs.session import BUSY, PacsError, Session, retry_after
from mrg.pacs.settings import PacsSettings
from mrg.patients.identity import IDENTITY_KEYWORDS

Match = dict[str, str]
"""One result of a search: its attributes by keyword, "" where it has none."""

GONE = (404, 410)
_PAGE = 200
_UID = re.compile(r"(?=.{1,64}$)[0-9]+(\.[0-9]+)+")
_COUNT = "NumberOfStudyRelatedInstances"
_STUDY_FIELDS = tuple(dict.fromkeys(("StudyInstanceUID", *IDENTITY_KEYWORDS, "StudyTime", _COUNT)))
_INSTANCE_FIELDS = ("SOPInstanceUID", "SeriesInstanceUID", "SOPClassUID", "Modality")
_ROOT = "Check that the address is the DICOMweb root, such as https://pacs.example/dicom-web."
_ADMINISTRATOR = "Tell your administrator."
_STORED, _FAILED, _REASON = "00081199", ("00081198", "0008119A"), "00081197"
"""The tags of ReferencedSOPSequence, of FailedSOPSequence and OtherFailuresSequence, and of FailureReason."""
_FAILURE_REASONS = {
    "0110": "it failed while processing it",
    "0111": "it has another file under the same UID",
    "0122": "it does not accept Enhanced SR",
    "0124": "the account may not store",
    "A7": "it is out of space or other resources",
    "A9": "it finds that the file does not match its SOP class",
    "C122": "it does not accept the transfer syntax",
    "C": "it cannot understand the file",
}
"""By the first digits of FailureReason (PS3.18 I.2.2, PS3.7 C)."""

logging.getLogger("dicomweb_client").addHandler(logging.NullHandler())  # Its warnings become errors here.


class IncompleteError(PacsError):
    """The archive holds more results than it lists. `found` has those that it does."""

    def __init__(self, message: str, found: list[Match]) -> None:
        super().__init__(message)
        self.found = found


class _Results(NamedTuple):
    found: list[Match]
    extent: Literal["all", "unknown", "cut"]


def checked_uid(text: str) -> str:
    """Refuse what is not a UID, as it becomes a part of a URL."""
    if not _UID.fullmatch(text):
        raise MrgError(f"{shown(text)} is not a DICOM UID, which is up to 64 digits and full stops.")
    return text


def _text(value: object) -> str:
    if isinstance(value, Mapping):  # A person's name.
        value = "=".join(value.get(script) or "" for script in ("Alphabetic", "Ideographic", "Phonetic")).rstrip("=")
    return str(value or "").strip(" \0")


def _matches(results: list[Mapping[str, Any]], fields: tuple[str, ...]) -> list[Match]:
    """Read results in DICOM JSON. The first of `fields` is their UID."""
    tags = {keyword: f"{tag_for_keyword(keyword):08X}" for keyword in fields}
    matches = [
        {key: _text((result.get(tag, {}).get("Value") or [""])[0]) for key, tag in tags.items()} for result in results
    ]
    if not all(_UID.fullmatch(match[fields[0]]) for match in matches):
        raise ValueError("A result has no UID.")
    if len(matches) > limits.IMAGES:
        raise _too_many()
    return matches


def _too_many() -> PacsError:
    return PacsError(f"The PACS answered a search with more than {limits.IMAGES:,} results.")


def _may_be_cap(count: int) -> bool:
    """Tell whether a count is one that an administrator would set as a limit, such as 25, 100 or 256."""
    return count >= 10 and (count % 5 == 0 or count.bit_count() == 1)


def _store_outcomes(response: requests.Response) -> tuple[int, list[int | None]]:
    """Read a store's answer, in JSON or XML: how many files were stored, and the FailureReason of each other one."""
    stored: list[Any]
    failed: list[list[Any]]
    try:
        if "xml" in response.headers.get("Content-Type", ""):
            tree = ElementTree.fromstring(response.content)
            stored, *failed = (tree.findall(f"*[@tag='{tag}']/*") for tag in (_STORED, *_FAILED))
            reasons = [item.findtext(f"*[@tag='{_REASON}']/*") for items in failed for item in items]
        else:
            answer = response.json()
            answer = answer[0] if isinstance(answer, list) else answer
            stored, *failed = (answer.get(tag, {}).get("Value") or [] for tag in (_STORED, *_FAILED))
            reasons = [(item.get(_REASON, {}).get("Value") or [None])[0] for items in failed for item in items]
        return len(stored), [int(reason) if reason else None for reason in reasons]
    except (ValueError, LookupError, TypeError, AttributeError, ElementTree.ParseError):
        return 0, []


def _worded(reason: int) -> str:
    code = f"{reason:04X}"
    meaning = next((text for start, text in _FAILURE_REASONS.items() if code.startswith(start)), "its log may say more")
    return f"for the reason {code}: {meaning}"


class Archive:
    """A connection to a PACS, for one job in one thread. Use it in a `with` block."""

    def __init__(self, settings: PacsSettings, most_bytes: int = limits.PACS_BYTES) -> None:
        self._settings, self._session = settings, Session(settings, most_bytes)
        self._client = DICOMwebClient(settings.url, self._session, permissive_uid=True, timeout=settings.timeout)
        self._client.set_http_retry_params(retry=False)
        self._answered = False
        """Whether a search has succeeded, so that the address is right."""
        self._counts: dict[str, int] = {}
        self.unconfirmed: set[str] = set()
        """The studies whose lists of instances look whole, though the archive gives no way to be sure."""

    def __enter__(self) -> "Archive":
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def _failure(self, cause: str, advice: str, plain_advice: str = "") -> PacsError:
        """Make an error whose `on_page`, for the review page, names neither the address nor a setting."""
        return PacsError(
            f"The PACS at {self._settings.url} {cause}. {advice}", f"The PACS {cause}. {plain_advice or advice}"
        )

    def _refusal(self, job: str, response: requests.Response) -> PacsError:
        status, plain_advice = response.status_code, ""
        if status == 401:
            advice, plain_advice = "Check MRG_PACS_USER and MRG_PACS_PASSWORD, or MRG_PACS_TOKEN.", _ADMINISTRATOR
        elif status == 403:
            advice = "The account may not do this. Ask the archive's administrator."
        elif status in GONE and self._answered:
            advice = "What it lists may have been deleted, or moved to offline storage."
        elif status == 404:
            advice, plain_advice = _ROOT, _ADMINISTRATOR
        elif status in BUSY:
            seconds = retry_after(response.headers)
            advice = f"It is busy or down. Try again{f' in {seconds:,.0f} s' if seconds >= 1 else ''}."
        else:
            advice = "Its log may say why."
        error = self._failure(f"refused {job}, with status {status}", advice, plain_advice)
        error.status = status
        return error

    @contextmanager
    def _explained(self, job: str) -> Iterator[None]:
        """Turn a failure into a message. The library's own quote the URL, which may hold a patient's id."""
        try:
            yield
        except MrgError:
            raise
        except requests.HTTPError as error:
            assert error.response is not None
            raise self._refusal(job, error.response) from None
        except requests.exceptions.SSLError:
            advice = "If the hospital signs its own certificates, set MRG_PACS_CA to the authority's file."
            raise self._failure("could not be reached securely", advice, _ADMINISTRATOR) from None
        except (requests.Timeout, requests.ConnectionError, requests.exceptions.ChunkedEncodingError) as error:
            if isinstance(error, requests.Timeout) or isinstance(error.__context__, ReadTimeoutError):
                cause = f"was silent for {self._settings.timeout:g} s during {job}"
                raise self._failure(cause, "Try again, or raise MRG_PACS_TIMEOUT.", "Try again.") from None
            cause = f"cannot be reached, or broke off {job}"
            raise self._failure(cause, "Check the address, or try again.", "Try again.") from None
        except Exception as error:  # The parsers raise nearly anything.
            advice = "Its log may say why." if self._answered else _ROOT
            raise self._failure(
                f"answered {job} with something that is not DICOMweb", advice, _ADMINISTRATOR
            ) from error

    def _search(self, search: Callable[..., list[Any]], fields: tuple[str, ...]) -> _Results:
        """Read every page of a search, and say whether that is all. The first of `fields` tells the results apart."""
        matches: dict[str, Match] = {}
        offset, limit, promised = 0, _PAGE, False
        while True:
            try:
                with self._explained("a search"):
                    page = _matches(search(limit=limit, offset=offset, fields=fields), fields)
            except PacsError as error:
                if not (offset and error.status in (404, 416)):  # Some archives answer so past the last page.
                    raise
                page = []
            self._answered = True
            if new := {match[fields[0]]: match for match in page if match[fields[0]] not in matches}:
                matches |= new
                offset, promised = offset + len(page), self._session.has_more
                if len(matches) > limits.IMAGES:
                    raise _too_many()
            elif len(page) == limit == _PAGE:  # It ignores the offset, but may heed the limit.
                offset, limit = 0, limits.IMAGES + 1
            elif promised or self._session.has_more or _may_be_cap(len(page)):
                return _Results(list(matches.values()), "cut")
            else:  # An archive that ignores the offset repeats its first page, which may or may not be all.
                return _Results(list(matches.values()), "unknown" if page else "all")

    def studies(self, keyword: str, value: str) -> list[Match]:
        """List the studies that have exactly this value. An archive may match wildcards, or ignore a filter."""
        listed, extent = self._search(
            partial(self._client.search_for_studies, search_filters={keyword: value}), _STUDY_FIELDS
        )
        exact = [study for study in listed if study[keyword].casefold() == value.casefold()]
        self._counts |= {study["StudyInstanceUID"]: int(study[_COUNT]) for study in exact if study[_COUNT].isdecimal()}
        if extent == "cut":
            raise IncompleteError(
                f"The PACS lists {len(listed):,} studies, but does not send the further pages. {_ADMINISTRATOR}", exact
            )
        return exact

    def _from_metadata(self, study: str) -> list[Match]:
        """List a study's instances by its metadata, to which no limit of a search applies. Empty if that fails."""
        with suppress(PacsError), self._explained("the request for a study's headers"):
            return _matches(self._client.retrieve_study_metadata(study), _INSTANCE_FIELDS)  # type: ignore[arg-type]
        return []

    def instances(self, study: str) -> list[Match]:
        """List all of a study's instances. Raises IncompleteError if the archive withholds some."""
        listed, extent = self._search(partial(self._client.search_for_instances, checked_uid(study)), _INSTANCE_FIELDS)
        count = self._counts.get(study)
        if (len(listed) >= count and (extent != "cut" or len(listed) == count)) if count else extent == "all":
            return listed
        described = self._from_metadata(study)
        whole = list({instance["SOPInstanceUID"]: instance for instance in (*described, *listed)}.values())
        if len(whole) > len(listed):
            return whole
        # A count may include what the archive hides, such as rejected images, and a round number may be all.
        if described and not (count and extent == "cut"):
            if extent == "cut" or _may_be_cap(len(listed)):
                self.unconfirmed.add(study)
            return listed
        if count or extent == "cut":
            share = (
                f"{len(listed):,} of the study's {count:,} files" if count else f"{len(listed):,} files of the study"
            )
            raise IncompleteError(
                f"The PACS lists {share}, but does not send the further pages. Ask its administrator to raise its "
                "limit on the results of a search.",
                listed,
            )
        self.unconfirmed.add(study)
        return listed

    def retrieve(self, study: str, instance: Match) -> Dataset:
        """Download one instance of a study."""
        uids = [checked_uid(uid) for uid in (study, instance["SeriesInstanceUID"], instance["SOPInstanceUID"])]
        with self._explained("the request for a file"):
            file = self._client.retrieve_instance(uids[0], uids[1], uids[2])
            if (file.StudyInstanceUID, file.SOPInstanceUID) != (uids[0], uids[2]):
                raise PacsError("The PACS sent another file than the one that was asked for, so nothing is drafted.")
        return file

    def store(self, file: Dataset) -> None:
        """Store a file, and make sure that the archive has it."""
        study, boundary, content = checked_uid(file.StudyInstanceUID), uuid.uuid4().hex, BytesIO()
        file.save_as(content)
        # dicomweb-client accepts any type of answer, and drops the body of a refusal, which holds the reason.
        with self._explained("the report to store"):
            response = self._session.post(
                f"{self._settings.url}/studies/{study}",
                b"--%b\r\nContent-Type: application/dicom\r\n\r\n%b\r\n--%b--"
                % (boundary.encode(), content.getvalue(), boundary.encode()),
                headers={
                    "Content-Type": f'multipart/related; type="application/dicom"; boundary={boundary}',
                    "Accept": "application/dicom+json",
                },
                timeout=self._settings.timeout,
            )
        stored, failures = _store_outcomes(response)
        if response.ok and stored and not failures:
            return
        if response.ok or response.status_code == 409:  # It may have the file already, from an answer that was lost.
            with suppress(PacsError):
                if any(instance["SOPInstanceUID"] == file.SOPInstanceUID for instance in self.instances(study)):
                    return
        if reason := next(filter(None, failures), None):
            raise PacsError(f"The PACS did not store the report, {_worded(reason)} (status {response.status_code}).")
        if not response.ok:
            raise self._refusal("the report to store", response)
        raise PacsError("The PACS did not store the report, and gives no reason. Check that it accepts Enhanced SR.")
