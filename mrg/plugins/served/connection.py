"""The `openai` client, set up to talk to the user's server alone, and what its errors mean for a job."""

import json
import re
import ssl
from collections.abc import Mapping
from typing import Any

import openai

from mrg.plugins.served.settings import ServerError, ServerSettings
from mrg.sdk import Failure, suggest

RETRIES = 3
"""The client waits as `Retry-After` says. If that is over two minutes, it gives up at once, and is never early."""
_CONNECT_SECONDS = 5
_MODELS_SHOWN = 20
_FOR_EVERY_STUDY = {
    401: "The server wants another key. Set MRG_SERVED_KEY.",
    403: "The server denies access. Check MRG_SERVED_KEY.",
    404: "The server has no such API or model. MRG_SERVED_URL usually ends in /v1.",
    429: "The server's rate limit or quota outlasts the retries. Try later, or lower MRG_SERVED_CONCURRENCY.",
}


class Connection:
    """Sends requests to one model. The constructor checks the address, the key and the model's name, and sends no text.

    The name is checked because llama.cpp answers with the model that it has, whichever is asked for.
    """

    def __init__(self, settings: ServerSettings, model: str) -> None:
        self.settings = settings
        try:
            verify = ssl.create_default_context(cafile=settings.certificates) if settings.certificates else True
        except OSError:
            raise ServerError("MRG_SERVED_CA must name a file of certificates, in PEM form.") from None
        # A proxy of the environment, or a redirect, would take the texts to a host that the user has not named.
        http = openai.DefaultHttpxClient(
            trust_env=False, follow_redirects=False, verify=verify, event_hooks={"request": [self._set_headers]}
        )
        self._client = openai.OpenAI(
            base_url=settings.url,
            api_key="set-later",  # With none, the client would read OPENAI_API_KEY.
            max_retries=RETRIES,
            timeout=openai.Timeout(settings.timeout, connect=_CONNECT_SECONDS),
            http_client=http,
        )
        if model not in (served := self._models()):
            hint = suggest(model, [name for name in served if not self._has_key(name)][:_MODELS_SHOWN])
            raise ServerError(f"The server has no model '{model}'. Set the option `model`. {hint}")

    def _has_key(self, text: str) -> bool:
        return bool(self.settings.key) and self.settings.key in text

    def _set_headers(self, request: Any) -> None:
        """Replace the client's headers, which describe this machine and take values from the variables `OPENAI_*`."""
        request.headers.clear()
        request.headers.update({"Host": request.url.netloc.decode(), "Accept": "application/json", "User-Agent": "mrg"})
        if body := request.read():
            request.headers.update({"Content-Type": "application/json", "Content-Length": str(len(body))})
        if self.settings.key:
            request.headers["Authorization"] = f"Bearer {self.settings.key}"

    def _models(self) -> list[str]:
        seconds = min(self.settings.timeout, 2 * _CONNECT_SECONDS)
        try:
            listed = self._client.get("/models", cast_to=bytes, options={"timeout": seconds, "max_retries": 1})
            return [str(model["id"]) for model in json.loads(listed)["data"]]
        except openai.APIError as error:
            reason = self._failure(error).reason
        except (ValueError, TypeError, KeyError):
            reason = "It is no OpenAI-compatible API. MRG_SERVED_URL usually ends in /v1."
        raise ServerError(f"The server at MRG_SERVED_URL does not list its models. {reason}")

    def complete(self, body: Mapping[str, Any]) -> bytes | Failure:
        """Return the body of a chat completion, unread, or why the server gave none."""
        try:
            return self._client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APIError as error:
            return self._failure(error)

    def _failure(self, error: openai.APIError) -> Failure:
        """Word one request's error, or raise one that every request would meet.

        The server's own message is left out, as it may repeat the key or a report.
        """
        if isinstance(error, openai.APITimeoutError):
            return Failure("The server did not answer in time. MRG_SERVED_TIMEOUT sets the limit for a reply.")
        if not isinstance(error, openai.APIStatusError):
            raise ServerError(
                "The server at MRG_SERVED_URL cannot be reached, or has hung up. Check that it runs and, for https, "
                "that its certificate is trusted or in MRG_SERVED_CA. No proxy is used."
            ) from None
        if (status := error.status_code) < 400:
            raise ServerError("The server redirects, which is not followed. Check MRG_SERVED_URL.") from None
        if status in _FOR_EVERY_STUDY:
            raise ServerError(f"{_FOR_EVERY_STUDY[status]} (HTTP {status})") from None
        kind = str(error.type or "")
        named = f", {kind}" if re.fullmatch(r"[A-Za-z_]{1,40}", kind) and not self._has_key(kind) else ""
        return Failure(f"The server rejected the request (HTTP {status}{named}). Its log says why.")
