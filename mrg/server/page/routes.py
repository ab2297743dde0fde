"""The review page, and the routes that only it calls."""

from typing import Annotated

from fastapi import APIRouter, File, Form, UploadFile
from fastapi.responses import HTMLResponse, Response

from mrg.pacs.reports import report_of_files
from mrg.server.drafter import Drafter
from mrg.server.page import review_page
from mrg.server.page.intake import Described, describe, relate
from mrg.server.uploads import save, scratch_folder


def page_routes(drafter: Drafter) -> APIRouter:
    """Make the routes. They are no part of the API, and keep nothing."""
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    async def front_page() -> Response:
        return HTMLResponse(review_page())

    @router.post("/page/pixels")
    async def pixels(image: UploadFile, frame: Annotated[int, Form(ge=0)] = 0) -> Response:
        return await drafter.pixels(image, frame)

    @router.post("/page/files")
    def describe_files(files: list[UploadFile]) -> list[Described]:
        with scratch_folder() as folder:
            return [describe(save(file, folder)) for file in files]

    router.post("/page/relation")(relate)

    @router.post("/page/report")
    def report(files: list[UploadFile], images: Annotated[list[UploadFile], File(default_factory=list)]) -> str:
        with scratch_folder() as folder:
            return report_of_files([save(file, folder) for file in files], [save(file, folder) for file in images])

    return router
