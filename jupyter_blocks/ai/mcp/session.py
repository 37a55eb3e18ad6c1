"""One connection to a server, through the SDK, from its start to its end."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import shutil
import sys
import sysconfig
import threading
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from ...core.errors import BlockExecutionError, BlocksError
from ...core.language import tr
from ...core.proxies import is_local, proxy_note, reading_proxies
from ...core.secrets.redaction import clip
from ...core.tls import advice_on, tls_context
from ..describing import redacted
from .config import ServerEntry, config_path
from .definitions import Listing, ToolDefinition
from .results import LONGEST_ERROR, NotSentError, value_of

MOST_TOOLS = 2_000
LARGEST_EVENT = 100 * 2**20
KEPT_OUTPUT = 20_000  # bytes of a server's standard error
SHOWN_OUTPUT = 600
LAST_WORDS_SECONDS = 0.5
GUARD = str(Path(__file__).with_name("guard.py"))

Progress = Callable[[float, float | None, str | None], None]

# The SDK logs each stray line of a server in full, keys and all, and that would land in some cell.
for _name in ("mcp.client.stdio", "mcp.client.streamable_http"):
    logging.getLogger(_name).addFilter(lambda record: False)


class _ErrorOutput:
    """The end of what a server's process wrote to standard error. It stays in memory, as it may hold a key."""

    def __init__(self) -> None:
        self.has_ended = threading.Event()
        self._kept = b""
        reading, writing = os.pipe()
        self.pipe = os.fdopen(writing, "w")
        threading.Thread(target=self._read, args=[reading], name="jupyter_blocks MCP output", daemon=True).start()

    def _read(self, descriptor: int) -> None:
        with os.fdopen(descriptor, "rb", buffering=0) as pipe:
            for chunk in iter(lambda: pipe.read(KEPT_OUTPUT), b""):
                self._kept = (self._kept + chunk)[-KEPT_OUTPUT:]
        self.has_ended.set()

    async def last_words(self) -> str:
        await asyncio.to_thread(self.has_ended.wait, LAST_WORDS_SECONDS)
        return clip(self._kept.decode(errors="replace").strip(), SHOWN_OUTPUT, keep_end=True)


class Session:
    def __init__(self, name: str, entry: ServerEntry) -> None:
        """`entry` has its keys filled in."""
        self.name, self.entry = name, entry
        self.calls = 0
        """How many are waiting for their answers."""
        self.has_listed = False
        self.may_be_stuck = False
        """A call was given up, and the server has not listed its tools since."""
        self._client: Client | None = None
        self._output: _ErrorOutput | None = None
        self._http_status = ""
        self._output_schemas: dict[str, Any] = {}
        self._is_over = False
        self._failure: BaseException | None = None
        self._is_settled = asyncio.Event()
        self._scope = anyio.CancelScope()  # cancelling the task itself would cut the SDK's clean-up short
        self.task = asyncio.create_task(self._hold())

    @property
    def is_over(self) -> bool:
        return self._is_over or (self._output is not None and self._output.has_ended.is_set())

    def close(self) -> None:
        """`task` ends once the server has."""
        if not self._is_over:
            self._is_over = True
            self._scope.cancel()

    async def _hold(self) -> None:
        """The SDK's client must be entered and left by one task."""
        try:
            with self._scope:
                transport = self._http() if self.entry.url else self._stdio()
                # Checking results against their schema would import jsonschema, which takes seconds beside Jupyter.
                async with Client(transport, cache=None, validate_tool_results=False) as self._client:
                    self._is_settled.set()
                    await asyncio.Event().wait()
        except Exception as error:
            self._failure = error
        finally:
            self._is_over, self._client = True, None
            self._is_settled.set()

    @contextlib.asynccontextmanager
    async def _stdio(self) -> AsyncIterator[Any]:
        entry = self.entry
        # Not the kernel's folder: `python -m server` would import whatever came along with a flow.
        folder = config_path().parent / os.path.expanduser(entry.cwd)  # noqa: PTH111 - Path's own may raise
        if not folder.is_dir():
            raise BlocksError(tr("There is no folder {path}.", path=repr(str(folder))))
        command = [_program(entry, folder), *entry.args]
        if sys.platform != "win32":
            command = [
                sys.executable,
                "-I",
                "-S",
                GUARD,
                str(os.getpid()),
                *command,
            ]
        parameters = StdioServerParameters(command=command[0], args=command[1:], env=entry.env, cwd=folder)
        self._output = _ErrorOutput()
        with self._output.pipe as pipe:
            async with stdio_client(parameters, errlog=pipe) as streams:
                pipe.close()  # the server has its own copy, whose closing tells of its end
                yield streams

    @contextlib.asynccontextmanager
    async def _http(self) -> AsyncIterator[Any]:
        async def note_status(response: httpx2.Response) -> None:
            if response.request.method == "POST":
                status = f"HTTP {response.status_code} {response.reason_phrase}"
                self._http_status = status if response.is_error else ""

        certificates = tls_context()
        with reading_proxies():
            http = httpx2.AsyncClient(
                headers=self.entry.headers,
                timeout=httpx2.Timeout(self.entry.startup_timeout, read=None, pool=None),  # a node has its own timeout
                verify=certificates,
                trust_env=not is_local(self.entry.url),
                event_hooks={"response": [note_status]},
            )
        async with (
            http,
            streamable_http_client(
                self.entry.url, http_client=http, max_sse_event_size=LARGEST_EVENT, keep_open_on_network_error=True
            ) as streams,
        ):
            yield streams

    async def list_tools(self, patience: float) -> Listing:
        """A failure ends the session."""
        try:
            async with asyncio.timeout(patience):
                await self._is_settled.wait()
                if self._client is None:
                    raise self._failure or ConnectionError(tr("The connection was closed."))
                return await self._all_pages(self._client)
        except TimeoutError:
            reason = tr('No answer came in {seconds:g} s. "startup_timeout" allows more.', seconds=patience)
        except Exception as error:
            reason = self._reason(error)
        self.close()
        text = tr("The MCP server {name} cannot be used. {reason}", name=repr(self.name), reason=reason)
        raise BlocksError(await self._with_last_words(text))

    async def _all_pages(self, client: Client) -> Listing:
        listing, cursors = {}, list[str | None]([None])
        while client.server_capabilities.tools is not None:
            page = await client.list_tools(cursor=cursors[-1])
            for tool in page.tools:
                listing[tool.name] = _definition(self.name, tool)
                self._output_schemas[tool.name] = tool.output_schema
            if not page.next_cursor:
                break
            if page.next_cursor in cursors or max(len(cursors), len(listing)) > MOST_TOOLS:
                raise BlocksError(tr("Its list of tools does not end, or has more than {limit:,}.", limit=MOST_TOOLS))
            cursors.append(page.next_cursor)
        self.has_listed, self.may_be_stuck = True, False
        return listing

    async def call(self, tool: str, arguments: dict[str, Any], progress: Progress) -> Any:
        async def on_progress(done: float, total: float | None, message: str | None) -> None:
            progress(done, total, message)

        if self._client is None:
            raise NotSentError(tr("The connection was closed."))
        self.calls += 1
        try:
            result = await self._client.call_tool(tool, arguments, progress_callback=on_progress)  # type: ignore[arg-type]
        except asyncio.CancelledError:
            self.may_be_stuck = True
            raise
        except SessionNotFoundError as error:
            self.close()
            raise NotSentError(self._reason(error)) from None
        except ConnectionClosedError as error:
            if not self.entry.url:  # over HTTP the other calls have connections of their own
                self.close()
            text = tr(
                "The MCP server {name} went away during the call, which may have had its effect. "
                "The next call connects again.",
                name=repr(self.name),
            )
            text = f"{text} {self._reason(error)}" if self.entry.url else await self._with_last_words(text)
            raise BlockExecutionError(text) from None
        except Exception as error:
            raise BlockExecutionError(f"{self.name}: {self._reason(error)}") from None
        finally:
            self.calls -= 1
        return value_of(result, self._output_schemas.get(tool))

    def _reason(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, ConnectionClosedError):
            if error.__cause__ is None:
                return tr("The connection was closed.")
            error = error.__cause__
        status = f" ({self._http_status})" if self._http_status and isinstance(error, MCPError) else ""
        reason = clip(str(error) or type(error).__name__, LONGEST_ERROR) + status
        if isinstance(error, httpx2.TransportError) and not is_local(self.entry.url):
            return f"{reason} {advice_on(reason) or proxy_note(self.entry.url)}".rstrip()
        return reason

    async def _with_last_words(self, text: str) -> str:
        words = await self._output.last_words() if self._output else ""
        return f"{text}\n{tr('Its last output:')}\n{words}" if words else text


def _program(entry: ServerEntry, folder: Path) -> str:
    """A kernel's PATH often lacks the folder in which pip puts that kernel's programs."""
    command = os.path.expanduser(entry.command)  # noqa: PTH111
    folders = os.pathsep.join([entry.env.get("PATH") or os.environ.get("PATH", ""), sysconfig.get_path("scripts")])
    found = shutil.which(command if Path(command).name == command else str(folder / command), path=folders)
    if found is None:
        text = tr(
            'There is no program {command}. Install it, or correct "command" in {path}. Its arguments go in "args".',
            command=repr(entry.command),
            path=config_path(),
        )
        raise BlocksError(text)
    return found


def _definition(server: str, tool: Any) -> ToolDefinition:
    """Redacted, since it goes into flow files."""
    hints = tool.annotations
    return ToolDefinition(
        server=server,
        tool=tool.name,
        title=redacted(tool.title or (hints and hints.title) or ""),
        description=redacted(tool.description or ""),
        read_only=bool(hints and hints.read_only_hint),
        input_schema=redacted(tool.input_schema),
    )
