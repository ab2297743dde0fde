"""The answers to requests that fail: `detail` for a program's author, and `finding` for the review page."""

from collections.abc import Mapping

from fastapi import HTTPException
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response

from mrg.core.errors import MrgError
from mrg.patients.mismatch import MismatchError


class Refused(HTTPException):
    """An HTTP error whose `detail` names a flag or a header. `on_page` words it for the review page."""

    def __init__(self, status: int, detail: str, on_page: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, detail, headers)
        self.on_page = on_page


def refusal(error: Exception) -> Response:
    """Return the answer to a request that raised `error`."""
    if isinstance(error, RequestValidationError):  # FastAPI's own answer is a list, and repeats the input.
        faults = (f"{'.'.join(map(str, fault['loc'][1:])) or 'body'}: {fault['msg']}" for fault in error.errors())
        return JSONResponse({"detail": f"The request is not valid. {'; '.join(faults)}."}, 422)
    status, detail, headers = 422, str(error), None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    content: dict[str, str | bool] = {"detail": detail}
    if isinstance(error, MrgError | Refused) and error.on_page != detail:
        content["finding"] = error.on_page
    if isinstance(error, MismatchError):
        content["mismatch"] = True
    return JSONResponse(content, status, headers)
