"""An answer that is sent while it is made from uploaded files."""

from collections.abc import AsyncIterator
from contextlib import ExitStack

from fastapi import HTTPException
from fastapi.responses import StreamingResponse

from mrg.server.guards import Message, Receive, Send


class Streamed(StreamingResponse):
    """Sends `parts`, and closes `files` however that ends. It is cut off after the server's `stall_seconds`."""

    def __init__(self, parts: AsyncIterator[bytes], files: ExitStack) -> None:
        async def closing() -> AsyncIterator[bytes]:
            async for part in parts:
                yield part
            files.close()  # Before the client learns that the answer is complete.

        super().__init__(closing(), media_type="application/octet-stream")
        self._files = files

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        async def until_disconnected() -> Message:
            try:
                return await receive()
            except HTTPException:  # The guard takes the client's silence for a stalled upload.
                return {"type": "http.disconnect"}

        with self._files:
            await super().__call__(scope, until_disconnected, send)
