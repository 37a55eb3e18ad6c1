"""Asking a model, through any server that speaks OpenAI's chat protocol."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ..core.credential_reference import CredentialsMetaInput
from ..core.errors import BlockExecutionError, BlockInputError, suggest
from ..core.firing.host import Host
from ..core.firing.model_use import Tokens
from ..core.language import tr
from ..core.proxies import proxy_note, reading_proxies
from ..core.secrets.redaction import clip
from ..core.tls import advice_on, tls_context
from .describing import redacted
from .refusals import (
    LONGEST_QUOTE,
    is_too_long,
    lacks_model,
    lacks_path,
    reason_of,
    refuses_model,
    refuses_tools,
    was_cut,
)
from .replies import ReplyError, first_that_fits
from .server import Server, configured_server
from .stream import Message, Reply, ReplyBuilder

if TYPE_CHECKING:
    from httpx2 import AsyncClient
    from openai import APIStatusError, AsyncOpenAI

T = TypeVar("T")

ATTEMPTS = 3
LONGEST_PROMPT = 10_000_000  # characters
LIST_SECONDS = 5

_DISPENSABLE = ("stream_options", "response_format")


class NoToolsError(BlockExecutionError):
    """The server takes no tool definitions for this model."""


class StatusError(BlockExecutionError):
    """The server refused a request for a reason that only its own words tell."""

    status = 0


class TooLongError(BlockInputError):
    """The prompt does not fit the model."""


class Model:
    """A model as one firing uses it. Text, tokens and remarks go to the `host`'s node."""

    def __init__(
        self,
        host: Host,
        name: str = "",
        credentials: CredentialsMetaInput | None = None,
        max_tokens: int | None = None,
        attempts: int = ATTEMPTS,
    ) -> None:
        self._host, self._use = host, host.model_use
        self._name, self._credentials = name.strip(), credentials
        self._max_tokens, self._attempts = max_tokens, max(attempts, 1)

    def remark(self, text: str) -> None:
        if text not in self._use.remarks:
            self._use.remarks += (text,)
            if self._host.run_id is None:  # there is no node to show it
                self._host.log(text + "\n")

    async def ask(self, messages: Sequence[Message], **options: Any) -> Reply:
        """One reply. `options` are the protocol's, such as `tools`."""
        request = redacted({"messages": list(messages), **options})
        if len(json.dumps(request, ensure_ascii=False)) > LONGEST_PROMPT:
            raise TooLongError(tr("The prompt is longer than the limit of {limit:,} characters.", limit=LONGEST_PROMPT))
        server, client = await self._host.call(self._connect)
        async with client:
            return await self._negotiate(server, client, request)

    async def text(self, messages: Sequence[Message]) -> str:
        """What the model says, without its reasoning."""
        reply = await self.ask(messages)
        if reply.is_cut and not reply.said.strip():
            raise BlockExecutionError(tr("The model reached its length limit before it answered: raise Max tokens."))
        if not reply.said.strip():
            raise BlockExecutionError(tr("The model's reply is empty."))
        if reply.is_cut:
            self.remark(tr("A reply was cut at the length limit: raise Max tokens for all of it."))
        return reply.said

    async def json(
        self, messages: list[Message], accept: Callable[[Any], T], *, tries: int = ATTEMPTS, force: bool = False
    ) -> T:
        """Ask until `accept` takes the JSON of a reply. The replies and complaints are added to `messages`."""
        options = {"response_format": {"type": "json_object"}} if force else {}
        for number in range(1, max(tries, 1) + 1):
            reply = await self.ask(messages, **options)
            messages.append({"role": "assistant", "content": reply.said or "…"})
            try:
                if reply.is_cut:  # any whole JSON in it may be only a draft
                    raise ReplyError(tr("The reply was cut at the length limit: shorten it, or raise Max tokens."))
                return first_that_fits(reply.text, accept)
            except ReplyError as error:
                complaint = str(error)
            if number < tries:
                messages.append({"role": "user", "content": f"{complaint} Send the corrected JSON, and nothing else."})
        said = " ".join(redacted(reply.said).split())
        quote = said and tr("The last was: {reply}", reply=clip(said, LONGEST_QUOTE))
        failure = tr("No usable reply (attempts: {count}). {reason}", count=number, reason=complaint)
        raise ReplyError(f"{failure} {quote}".strip())

    def _connect(self) -> tuple[Server, AsyncOpenAI]:
        """On a thread, since the first import takes a second."""
        server = configured_server(self._credentials)
        try:
            import openai
        except ImportError:
            raise BlockInputError(
                tr('Language models need the extra "ai". In the project\'s folder, run: pip install ".[ai]"')
            ) from None
        client = openai.AsyncOpenAI(
            base_url=server.url, api_key=str(server.key), max_retries=self._attempts - 1, http_client=_http_for(server)
        )
        _ = client.chat.completions  # which imports much more
        return server, client

    async def _negotiate(self, server: Server, client: AsyncOpenAI, request: dict[str, Any]) -> Reply:
        """Servers differ in what they take, and tell only by refusing. Each refusal is met once in a node's run."""
        import openai
        from socksio import SOCKSError

        refused = self._use.refused
        while True:
            name = self._name or server.model
            if f"model {name}" in refused and server.model:
                name = server.model
            if not name:
                unset = tr("No model is chosen: set jb.settings.ai_model or OPENAI_MODEL, or the node's Model.")
                raise BlockInputError(f"{unset} {await _offer(client, '')}".strip())
            sent = {**request, "model": name, "stream_options": {"include_usage": True}}
            limit = request.get("max_tokens", self._max_tokens)
            if limit is not None:
                sent["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = limit
            sent = {key: value for key, value in sent.items() if key not in refused}
            try:
                reply = await self._receive(server, client, sent)
            except openai.APIStatusError as error:
                failure = error
            except SOCKSError as error:  # which the client lets through
                raise _unreachable(server, str(error)) from None
            else:
                self._remark_on(reply, request["messages"])
                return reply
            reason = reason_of(failure)
            is_bad_request = failure.status_code in (400, 422)
            unwanted = [key for key in _DISPENSABLE if key in sent and key in reason]
            if is_bad_request and "max_tokens" in sent and "max_completion_tokens" in reason:
                refused.add("max_tokens")
            elif is_bad_request and unwanted:
                refused.update(unwanted)
            elif "tools" in sent and refuses_tools(failure, reason):
                raise NoToolsError(
                    tr("The model {name} takes no native tool calls. {reason}", name=name, reason=reason)
                )
            elif not refuses_model(failure, name, reason):
                raise _error_for_status(failure, server, reason)
            elif server.model in ("", name):
                raise await _error_for_model(failure, server, client, name)
            else:
                refused.add(f"model {name}")
                if lacks_model(failure, name, reason):
                    self.remark(tr("Used {other}, as the server has no model {name}.", name=name, other=server.model))
                else:
                    names = {"name": name, "other": server.model}
                    self.remark(tr("Used {other}, as the server refused {name}: {reason}", reason=reason, **names))

    def _remark_on(self, reply: Reply, messages: Sequence[Message]) -> None:
        if was_cut(messages, reply.prompt_tokens):
            self.remark(
                tr(
                    "By its count of tokens, the server read only a part of a prompt. Shorten the prompt, or raise "
                    "the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH)."
                )
            )
        if reply.odd_ending:
            self.remark(
                tr("A reply may not be whole: the server ended it with {reason}.", reason=repr(reply.odd_ending))
            )

    async def _receive(self, server: Server, client: AsyncOpenAI, request: dict[str, Any]) -> Reply:
        """The client tries again until a reply starts. One that breaks off after that is asked for again here."""
        import openai

        use = self._use
        for attempt in range(1, self._attempts + 1):
            try:
                stream: Any = await client.chat.completions.create(**request, stream=True)
            except openai.APITimeoutError:
                raise BlockExecutionError(
                    tr("The server at {host} did not answer in time.", host=server.host)
                ) from None
            except openai.APIConnectionError as error:
                raise _unreachable(server, str(error.__cause__)) from None
            builder = ReplyBuilder()
            use.model, use.arriving[builder] = request["model"], builder.pieces
            try:
                async with stream:
                    while (chunk := await anext(stream, None)) is not None:
                        builder.add(chunk)
            except openai.APIConnectionError:
                pass
            except openai.APIError as error:
                raise BlockExecutionError(tr("The model failed: {reason}", reason=reason_of(error))) from None
            except (json.JSONDecodeError, AttributeError, TypeError):
                raise _no_chat_server(server) from None
            finally:
                del use.arriving[builder]
                use.tokens = Tokens(*map(sum, zip(use.tokens, builder.tokens, strict=True)))
            use.model = builder.model or use.model  # llama.cpp answers to any name, with the one model that it has
            if builder.was_abandoned and attempt < self._attempts:
                continue
            if builder.finish_reason is not None:
                return builder.reply()
            if not builder.chunks and "event-stream" not in stream.response.headers.get("content-type", ""):
                raise _no_chat_server(server)
        raise BlockExecutionError(tr("The connection to {host} broke before the reply ended.", host=server.host))


def _http_for(server: Server) -> AsyncClient:
    """No redirect and, for this machine, no proxy: prompts go to the server that was named."""
    import openai

    certificates = tls_context()
    with reading_proxies():
        return openai.DefaultAsyncHttpxClient(
            verify=certificates, follow_redirects=False, trust_env=not server.is_local
        )


async def _error_for_model(error: APIStatusError, server: Server, client: AsyncOpenAI, name: str) -> BlockInputError:
    reason = reason_of(error)
    if not lacks_model(error, name, reason):
        words = {"host": server.host, "name": repr(name), "reason": reason}
        return BlockInputError(tr("The server at {host} refused the model {name}: {reason}", **words))
    lacking = tr("The server at {host} has no model {name}.", host=server.host, name=repr(name))
    parts = [lacking, await _offer(client, name), tr("It says: {reason}", reason=reason)]
    return BlockInputError(" ".join(filter(None, parts)))


async def _offer(client: AsyncOpenAI, name: str) -> str:
    with contextlib.suppress(Exception):  # it is only a hint, and not every server lists its models
        listed = await client.with_options(max_retries=0, timeout=LIST_SECONDS).models.list()
        return suggest(name, [each.id for each in listed.data])
    return ""


def _unreachable(server: Server, cause: str) -> BlockExecutionError:
    advice = advice_on(cause)
    if advice:
        failure = tr("The request to {url} failed: {reason}.", url=server.host, reason=cause.rstrip("."))
        return BlockInputError(f"{failure} {advice}")
    failure = tr("The server at {host} cannot be reached. Is it running?", host=server.host)
    return BlockExecutionError(f"{failure} {'' if server.is_local else proxy_note(server.url)}".strip())


def _no_chat_server(server: Server) -> BlockExecutionError:
    return BlockInputError(
        tr("{url} does not answer as a chat server. A base URL mostly ends in /v1.", url=redacted(server.url))
    )


def _error_for_status(error: APIStatusError, server: Server, reason: str) -> BlockExecutionError:
    status, host = error.status_code, server.host
    if status == 401:  # its own words are left out, as they tend to quote a part of the key
        return BlockInputError(
            tr("The server at {host} refused the key: check jb.settings.ai_credentials or OPENAI_API_KEY.", host=host)
        )
    if status < 400:
        return _no_chat_server(server)
    answer = tr("The server at {host} answered {status}: {reason}", host=host, status=status, reason=reason)
    if status in (404, 405):
        return BlockInputError(f"{_no_chat_server(server)} {answer}" if lacks_path(reason) else answer)
    if status == 429:
        return BlockExecutionError(
            tr("The server at {host} is busy, or a quota is used up: {reason}", host=host, reason=reason)
        )
    if is_too_long(error, reason):
        return TooLongError(tr("The prompt is too long for the model: {reason}", reason=reason))
    refusal = StatusError(answer)
    refusal.status = status
    return refusal
