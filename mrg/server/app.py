"""The routes."""

from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Depends, FastAPI, File, Form, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.security import HTTPBearer
from pydantic import PositiveInt

from mrg.core.errors import MrgError
from mrg.core.prediction.predictor import Predictor
from mrg.export.drafts import without_identifiers
from mrg.export.formats import FORMATS, export
from mrg.server.drafter import Drafter
from mrg.server.guards import Guard
from mrg.server.page.routes import page_routes
from mrg.server.refusals import Refused, refusal
from mrg.server.settings import MOST_IMAGES, MOST_PRIORS, MOST_SLICES, Settings
from mrg.server.shapes import About, Drafted, Refusal, ToExport
from mrg.server.uploads import Upload


def make_app(predictor: Predictor, settings: Settings) -> FastAPI:
    """Make the review page and the API of one run."""
    app = FastAPI(
        title="mrg",
        version=version("mrg-toolkit"),
        description="Machine drafts of radiology reports, for a radiologist to review. For research use.",
        # These two pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        # Left on, it hands failed requests' contents to any OpenTelemetry exporter that the environment sets up.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"model": Refusal}, "5XX": {"model": Refusal}},
        # This only describes the token. The guard checks it, before the body is read.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
    )
    app.add_middleware(Guard, settings=settings)
    for kind in (MrgError, Refused, RequestValidationError):
        app.add_exception_handler(kind, lambda _request, error: refusal(error))
    drafter = Drafter(predictor, settings.hide_similar, settings.review_log)
    most_images = MOST_SLICES if predictor.recipe.data.max_images else MOST_IMAGES

    app.include_router(page_routes(drafter))

    @app.get("/api/about", operation_id="about")
    async def about() -> About:
        """The model and the limits."""
        views = predictor.recipe.data.views
        return About(
            synthetic=predictor.synthetic,
            views=None if views == "all" else list(views),
            columns=predictor.recipe.text_columns,
            sections=predictor.splitter is not None,
            max_images=predictor.recipe.data.max_images,
            most_images=most_images,
            most_priors=MOST_PRIORS,
            pacs=settings.pacs is not None,
            upload_bytes=settings.upload_bytes,
            review_log=settings.review_log is not None,
        )

    @app.post("/api/draft", operation_id="draft", response_model=Drafted)
    async def draft(
        images: Annotated[list[UploadFile], File(description="One study: DICOM, NIfTI, PNG, JPEG, TIFF or BMP.")],
        views: Annotated[list[str], Form(default_factory=list, description="Else DICOM's, or frontal first.")],
        prior_images: Annotated[list[UploadFile], File(default_factory=list, description="Latest first.")],
        prior_reports: Annotated[
            list[UploadFile | str], Form(default_factory=list, description="A text, text file or SR for each.")
        ],
        prior_counts: Annotated[
            list[PositiveInt], Form(default_factory=list, description="How many images each prior has. Else one.")
        ],
        columns: Annotated[list[str], Form(default_factory=list, description="Text columns, each as NAME=TEXT.")],
        indication: Annotated[str, Form()] = "",
        page: Annotated[bool, Form(description="Whether to add the explanation as HTML.")] = False,
        allow_mismatch: Annotated[
            bool, Form(description="Draft, with a mark, from files of different patients or studies.")
        ] = False,
    ) -> dict[str, Any]:
        """Draft and explain one study. Only a review log keeps the uploads."""
        upload = Upload(
            images, views, indication, prior_images, prior_reports, columns, allow_mismatch, most_images, prior_counts
        )
        return await drafter.draft(upload, page)

    files_of_forms: dict[str, Any] = {form.media_type: {} for form in FORMATS.values()}

    @app.post(
        "/api/export", operation_id="export", response_class=Response, responses={200: {"content": files_of_forms}}
    )
    def export_draft(wanted: ToExport) -> Response:
        """A draft, edited or not, as a file."""
        payload = without_identifiers(wanted.handover, wanted.edited, predictor.redactor)
        form = FORMATS[wanted.form]
        headers = {"Content-Disposition": f'attachment; filename="{wanted.handover.file_stem}{form.suffix}"'}
        content = export(payload, wanted.form, wanted.edited)
        drafter.reviewed(payload, wanted.edited)
        return Response(content, 200, headers, form.media_type)

    if settings.pacs:
        from mrg.server.pacs import pacs_routes  # It needs an extra.

        app.include_router(pacs_routes(predictor, drafter, settings.pacs, most_images, settings.upload_bytes))
    return app
