"""What every request passes before any of its body is read."""

import asyncio
import hmac
import logging
import re
import traceback
from collections.abc import Awaitable, Callable, MutableMapping
from typing import Any

from fastapi import HTTPException
from fastapi.datastructures import Headers
from fastapi.responses import JSONResponse

from mrg.server.refusals import Refused, refusal
from mrg.server.settings import Settings

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_LOG = logging.getLogger("mrg.server")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_ALWAYS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"content-security-policy", b"frame-ancestors 'none'"),
]


class Guard:
    """ASGI middleware that refuses foreign hosts and origins, wrong tokens, and too large or too many requests."""

    def __init__(self, app: Callable[[Message, Receive, Send], Awaitable[None]], settings: Settings) -> None:
        self._app, self._settings, self._open = app, settings, 0

    def _too_large(self) -> HTTPException:
        limit = f"{self._settings.upload_bytes / 1e6:g} MB"
        cause = f"The request is larger than {limit}"
        return Refused(413, f"{cause}, the server's --max-upload-mb.", f"{cause}, the server's limit.")

    def _check(self, path: str, headers: Headers) -> None:
        settings, host = self._settings, headers.get("host", "").lower()
        if not (parts := _HOST.fullmatch(host)) or not settings.answers_to(parts[1] or parts[2]):
            raise HTTPException(403, "The Host header is not this server's. For another name, use --allow-host.")
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "The Origin header is not this server's: other sites' pages may not call it.")
        if path == "/":  # The page holds nothing of the run. It takes the token from its link, or asks for it.
            return
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(token.strip().encode(), settings.token.encode()):
            message = "The token is missing or wrong. Send it as 'Authorization: Bearer TOKEN'."
            on_page = "The server does not accept this page's token. Enter its token at the top of the page."
            raise Refused(401, message, on_page, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > settings.upload_bytes:
            raise self._too_large()
        if self._open >= settings.open_requests:
            raise HTTPException(503, f"The server is busy with {self._open} requests. Try again.", {"Retry-After": "2"})

    def _metered(self, receive: Receive) -> Receive:
        """Count a body's bytes as they arrive, as it need not declare its length."""
        received = 0

        async def metered() -> Message:
            nonlocal received
            try:
                message = await asyncio.wait_for(receive(), self._settings.stall_seconds)
            except TimeoutError:
                raise HTTPException(408, "The upload stalled. Send it again.", {"Connection": "close"}) from None
            received += len(message.get("body", b""))
            if received > self._settings.upload_bytes:
                raise self._too_large()
            return message

        return metered

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_ALWAYS]
            await send(message)

        try:
            self._check(scope["path"], Headers(scope=scope))
        except HTTPException as error:
            await refusal(error)(scope, receive, answer)
            return
        self._open += 1
        try:
            await self._app(scope, self._metered(receive), answer)
        except Exception as error:
            # Its message may quote a patient's text, so only its kind and place are logged.
            kind = type(error).__name__
            _LOG.error("Unexpected %s at:\n%s", kind, "".join(traceback.format_tb(error.__traceback__)))
            detail = f"Unexpected {kind} in the server. Its log says where."
            await JSONResponse({"detail": detail}, 500)(scope, receive, answer)
        finally:
            self._open -= 1
