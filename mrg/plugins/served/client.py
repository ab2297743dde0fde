"""The client that the served plugins share: it asks side by side, checks each reply, and caches the good ones."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, ValidationError

from mrg.plugins.served.messages import BadReply, Question, Result, finished_text
from mrg.plugins.served.settings import ServerError, configured_server
from mrg.sdk import Failure, Masker, MrgError, ReplyCache, Study, install_extra

if TYPE_CHECKING:
    from mrg.plugins.served.connection import Connection

ModelName = Annotated[str, Field(min_length=1)]
Deidentifiers = tuple[str | dict[str, Any], ...]

_MOST_REJECTED = 8
"""So many requests in a row without any reply show a fault of the server, or of all requests."""


class Client:
    """Asks one served model. Nothing is opened until `connect` or `ask`, so a recipe can be read without a server."""

    def __init__(self, model: str, max_tokens: int, deidentifiers: Deidentifiers) -> None:
        self._options = {"model": model, "max_tokens": max_tokens, "temperature": 0, "seed": 0}
        self._model, self._further = model, deidentifiers
        self._connection: Connection | None = None
        self._cache: ReplyCache | None = None
        self._rejected = 0

    @cached_property
    def masker(self) -> Masker:
        """Every text of a `Question` comes from this."""
        return Masker(self._further)

    def begin_job(self, studies: Sequence[Study]) -> None:
        """Learn the studies' identifiers, and from now on cache replies on disk."""
        self.masker.learn(studies)
        self._cache = ReplyCache(self._model)

    def connect(self) -> "Connection":
        """Check, once, that the user has named a server, and that it has the model."""
        if self._connection is None:
            settings = configured_server()
            if not find_spec("openai"):
                raise MrgError(f"The client for served models is not installed. {install_extra('served')}")
            from mrg.plugins.served.connection import Connection

            self._connection = Connection(settings, self._model)
        return self._connection

    def ask(self, questions: Sequence[Question[Result]]) -> list[Result | Failure]:
        """Return each question's result or failure, in order. A `ServerError` ends it, and no more is sent."""
        if not questions:
            return []
        connection, errors, self._rejected = self.connect(), list[Exception](), 0

        def answer(question: Question[Result]) -> Result | Failure:
            if errors:
                raise errors[0]
            try:
                return self._answer(connection, question)
            except (BadReply, ValidationError) as error:
                return Failure(str(error) if isinstance(error, BadReply) else "The reply does not fit the JSON schema.")
            except Exception as error:
                errors.append(error)
                raise

        with ThreadPoolExecutor(connection.settings.concurrency, "mrg-served") as pool:
            return list(pool.map(answer, questions))

    def _answer(self, connection: "Connection", question: Question[Result]) -> Result | Failure:
        request: Mapping[str, Any] = self._options | question.as_request()
        key = ReplyCache.key([connection.settings.url, request])  # Two servers may give one name to two models.
        if self._cache and (cached := self._cache.get(key)) is not None:
            self._rejected = 0
            return question.read(cached)
        completion = connection.complete(request)
        if isinstance(completion, Failure):
            self._rejected += 1
            if self._rejected >= _MOST_REJECTED:
                raise ServerError(f"{_MOST_REJECTED} requests in a row got no reply. {completion.reason}")
            return completion
        self._rejected = 0
        text = finished_text(completion)
        result = question.read(text)
        if self._cache:
            self._cache.put(key, text)
        return result
