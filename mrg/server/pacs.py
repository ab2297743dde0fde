"""The routes to the PACS. A request names a study; where the archive is and how to sign in, only the settings say."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from mrg.core import limits
from mrg.core.prediction.predictor import Predictor
from mrg.core.registry.events import Events
from mrg.export.drafts import without_identifiers
from mrg.pacs.client import Archive
from mrg.pacs.fetching import Fetched, fetch, find_study
from mrg.pacs.session import PacsError, TooLargeError
from mrg.pacs.settings import PacsSettings
from mrg.pacs.storing import store_draft
from mrg.server.drafter import Drafter
from mrg.server.refusals import Refused
from mrg.server.settings import MOST_PRIORS
from mrg.server.shapes import Drafted, Reviewed
from mrg.server.uploads import scratch_folder


class WantedStudy(BaseModel):
    """A study in the PACS, by its accession number or else its UID."""

    model_config = ConfigDict(extra="forbid")

    accession: str | None = None
    study_uid: str | None = None


class WantedDraft(WantedStudy):
    """A request to fetch a study and draft it."""

    indication: str = Field("", max_length=limits.REPORT_CHARACTERS, description="Else the DICOM header's.")
    page: bool = Field(False, description="Whether to add the explanation as HTML.")


class Stored(BaseModel):
    """The SR that holds a report in the PACS."""

    stored: bool = Field(description="False if this very report was the archive's latest draft already.")
    sop_instance_uid: str
    study_uid: str


def pacs_routes(
    predictor: Predictor, drafter: Drafter, pacs: PacsSettings, most_images: int, most_bytes: int
) -> APIRouter:
    """Make the routes. A fetch has the limits of an upload, as the page sends its files back as one."""
    router = APIRouter(prefix="/api/pacs")

    @contextmanager
    def connected() -> Iterator[Archive]:
        try:
            with Archive(pacs, most_bytes) as archive:
                yield archive
        except PacsError as error:
            raise Refused(502, str(error), error.on_page) from None
        except TooLargeError as error:
            raise Refused(422, f"{error} The server's limit for uploads applies to it.", error.on_page) from None

    def download(wanted: WantedStudy, folder: Path, for_viewer: bool = False) -> Fetched:
        with connected() as archive:
            study = find_study(archive, wanted.accession, wanted.study_uid)
            return fetch(
                archive,
                study,
                predictor.recipe,
                folder,
                Events(),
                most_images=most_images,
                most_priors=MOST_PRIORS,
                for_viewer=for_viewer,
            )

    @router.post("/study", operation_id="pacs_study")
    def study(wanted: WantedStudy) -> dict[str, Any]:
        """A study, its priors, and `to_view` if the latest earlier study is no prior. Files are `data`, in base64."""
        with scratch_folder() as folder:
            fetched = download(wanted, folder, for_viewer=True)
            return fetched.as_json(lambda path: {"data": base64.b64encode(path.read_bytes()).decode()})

    @router.post("/draft", operation_id="pacs_draft", response_model=Drafted)
    async def draft(wanted: WantedDraft) -> dict[str, Any]:
        """Fetch a study and its priors, and draft it. `pacs` says what was fetched."""
        with scratch_folder() as folder:
            fetched = await run_in_threadpool(download, wanted, folder)
            answer = await drafter.draft_files(fetched.as_input(wanted.indication), wanted.page)
        return answer | {"pacs": fetched.as_json()}

    @router.post("/store", operation_id="pacs_store")
    def store(wanted: Reviewed) -> Stored:
        """Store a draft, edited or not, as an unverified SR. It replaces the last, unless it is the same."""
        payload = without_identifiers(wanted.handover, wanted.edited, predictor.redactor)
        with connected() as archive:
            stored = Stored(**store_draft(archive, payload, wanted.edited))
        drafter.reviewed(payload, wanted.edited)
        return stored

    return router
