"""A model that is asked many things side by side, at a pace and within a budget."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, Any

from ..core.credential_reference import CredentialsMetaInput
from ..core.errors import BlockExecutionError
from ..core.firing.host import Host
from ..core.firing.model_use import Tokens
from ..core.language import tr
from .describing import redacted
from .model import Model, StatusError, TooLongError, _error_for_status, _http_for, _no_chat_server, _unreachable
from .pacing import Budget, Pace, backoff, retry_after
from .refusals import reason_of
from .server import Server
from .stream import Message, Reply, ended, text_of

if TYPE_CHECKING:
    from httpx2 import AsyncClient, Response
    from openai import APIStatusError, AsyncOpenAI

TRIES = 3  # for a request that fails on the way or inside the server
MOST_SETBACKS = 8
LONGEST_WAIT = 600  # seconds
CHARACTERS_PER_TOKEN = 4
_BUSY = (429, 503, 529)
_PASSING = (408, 409, 500, 502, 504)
_OF_ONE_REQUEST = (400, 413, 422, *_PASSING)
_BLAMES_THE_SCHEMA = re.compile(r"schema|grammar|structured.output|json.mode|response.format", re.IGNORECASE)


class RequestError(Exception):
    """The server failed one request, and others may still succeed."""


class Batch(Model):
    """`ask` raises `RequestError`, `LimitError`, or a `BlockExecutionError` if no other request could succeed.

    Replies come whole: nobody reads them as they arrive, and each chunk of a stream takes time to parse.
    """

    def __init__(
        self,
        host: Host,
        name: str,
        credentials: CredentialsMetaInput | None,
        max_tokens: int | None,
        pace: Pace,
        budget: Budget,
    ) -> None:
        super().__init__(host, name, credentials, max_tokens, attempts=1)
        self._pace, self._budget = pace, budget

    @contextlib.asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        server, client = await self._host.call(self._connect)
        # As if it were the configured one, so that no other model stands in for it over a whole table.
        self._server, self._client = server._replace(model=self._name or server.model), client
        self._url = client.base_url.join("chat/completions")
        self._idle: list[AsyncClient] = []
        async with client, contextlib.AsyncExitStack() as self._opened:
            yield

    async def ask(self, messages: Sequence[Message], **options: Any) -> Reply:
        request = {"messages": redacted(list(messages)), **options}
        while True:
            has_schema = "response_format" in options.keys() - self._use.refused
            try:
                return await self._negotiate(self._server, self._client, request)
            except TooLongError as error:
                raise RequestError(str(error)) from None
            except StatusError as error:
                if error.status not in _OF_ONE_REQUEST:
                    raise
                if not (has_schema and _BLAMES_THE_SCHEMA.search(str(error))):
                    raise RequestError(str(error)) from None
                self._use.refused.add("response_format")

    async def _receive(self, server: Server, client: AsyncOpenAI, request: dict[str, Any]) -> Reply:
        import httpx2

        content = json.dumps({key: value for key, value in request.items() if key != "stream_options"}).encode()
        failures, answers_before = 0, None
        while True:
            self._budget.require_room()
            async with self._pace.turn() as sent_at:
                self._budget.require_room()
                self._budget.requests += 1
                try:
                    response = await self._post(content)
                except httpx2.RequestError as error:
                    failures += 1
                    if failures == TRIES or isinstance(error, httpx2.ReadTimeout):
                        raise self._lost(error) from None
                else:
                    if response.is_success:
                        self._pace.speed_up()
                        return self._reply_in(response.content, request)
                    if response.status_code in _BUSY:
                        answers = self._pace.answers
                        answers_before = answers if answers_before is None else answers_before
                        self._give_way(_refusal_in(response), sent_at, is_singled_out=answers > answers_before)
                        continue
                    failures += 1
                    if response.status_code not in _PASSING or failures == TRIES:
                        raise _refusal_in(response)
            await asyncio.sleep(backoff(failures))

    async def _post(self, content: bytes) -> Response:
        """Not through the openai client, whose own work on each request counts when there are thousands.

        Each request has an HTTP client to itself, since a pool goes through all its connections at every turn.
        """
        if self._idle:
            http = self._idle.pop()
        else:
            http = await self._opened.enter_async_context(_http_for(self._server))
            headers = {**self._client.default_headers, **self._client.auth_headers}
            http.headers.update({name: value for name, value in headers.items() if isinstance(value, str)})
        try:
            return await http.post(self._url, content=content)
        finally:
            self._idle.append(http)

    def _give_way(self, error: APIStatusError, sent_at: float, *, is_singled_out: bool) -> None:
        """`is_singled_out` says that other requests were answered since this one was first turned away."""
        seconds, reason = retry_after(error.response.headers), reason_of(error)
        refusal = str(_error_for_status(error, self._server, reason))
        if error.code == "insufficient_quota" or (seconds or 0) > LONGEST_WAIT:
            wait = tr("It asks for a wait of {seconds:,.0f} s.", seconds=seconds) if seconds else ""
            raise BlockExecutionError(f"{refusal} {wait}".strip())
        if "too large" in reason:  # for the account's tokens a minute, however long it waits
            raise RequestError(refusal)
        self._pace.slow_down(sent_at, seconds)
        if self._pace.setbacks > MOST_SETBACKS:
            raise RequestError(refusal) if is_singled_out else BlockExecutionError(refusal)

    def _lost(self, error: Exception) -> Exception:
        import httpx2

        host = self._server.host
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return _unreachable(self._server, str(error))
        if isinstance(error, httpx2.TimeoutException):
            return RequestError(tr("The server at {host} did not answer in time.", host=host))
        return RequestError(tr("The connection to {host} broke before the reply ended.", host=host))

    def _reply_in(self, body: bytes, request: dict[str, Any]) -> Reply:
        try:
            completion = json.loads(body)
            if completion.get("error"):  # as OpenRouter tells of a provider's failure
                raise RequestError(tr("The model failed: {reason}", reason=redacted(str(completion["error"]))[:400]))
            choice, usage = completion["choices"][0], completion.get("usage") or {}
            text, refusal = text_of(choice["message"].get("content")), choice["message"].get("refusal") or ""
            tokens = Tokens(int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0))
        except (ValueError, LookupError, AttributeError, TypeError):
            raise _no_chat_server(self._server) from None
        self._count(tokens, request, text)
        try:
            return ended(Reply(text, prompt_tokens=tokens.prompt), choice.get("finish_reason"), refusal)
        except BlockExecutionError as error:
            raise RequestError(str(error)) from None

    def _count(self, tokens: Tokens, request: dict[str, Any], text: str) -> None:
        use, budget = self._use, self._budget
        use.model, use.tokens = request["model"], Tokens(*map(sum, zip(use.tokens, tokens, strict=True)))
        if any(tokens):
            budget.tokens += sum(tokens)
        else:  # a limit must hold all the same
            characters = len(text) + sum(len(message["content"]) for message in request["messages"])
            budget.tokens += characters // CHARACTERS_PER_TOKEN
            budget.is_estimate = True


def _refusal_in(response: Response) -> APIStatusError:
    """As the openai client would raise it."""
    import openai

    try:
        body = response.json()
    except ValueError:
        body = response.text.strip()
    return openai.APIStatusError(
        "", response=response, body=body.get("error", body) if isinstance(body, dict) else body
    )
