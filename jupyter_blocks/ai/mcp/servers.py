"""The running servers: one session for each, started when it is needed and again after it has died.

They live on a loop of their own, since the engine's is given up when a block holds it up.
"""

from __future__ import annotations

import asyncio
import atexit
import contextlib
import contextvars
import os
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar

from ...core.errors import BlocksError
from .config import ServerEntry, entry_of, missing_extra, with_keys
from .definitions import Listing, listings
from .results import NotSentError

if TYPE_CHECKING:
    from .session import Progress, Session

T = TypeVar("T")

PATIENCE = 5.0
"""Seconds for a server to list its tools after a call was stopped. One that is stuck in that call is started again."""
EXIT_SECONDS = 6.0


class _Server:
    def __init__(self) -> None:
        self.session: Session | None = None
        self.listing: Listing = {}
        self.listed_for: deque[str] = deque(maxlen=100)
        """The runs that have seen this session's list."""
        self.turn = asyncio.Lock()
        self.failure: BlocksError | None = None


class Servers:
    def __init__(self) -> None:
        self._servers: dict[str, _Server] = defaultdict(_Server)
        self._sessions: set[Session] = set()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._process = 0
        self._lock = threading.Lock()
        atexit.register(self.close)

    def list_tools(self, name: str) -> Future[Listing]:
        async def listing() -> Listing:
            return (await self._ready(name, None))[1]

        return self._submit(listing())

    def call(
        self, name: str, tool: str, run_id: str | None, arguments_for: Callable[[Listing], Any], progress: Progress
    ) -> Future[Any]:
        """`arguments_for` gets the tools as they are now, and may refuse. Cancelling the future tells the server."""

        async def attempt() -> Any:
            session, listing = await self._ready(name, run_id)
            return await session.call(tool, arguments_for(listing), progress)

        async def call() -> Any:
            with contextlib.suppress(NotSentError):
                return await attempt()
            return await attempt()

        return self._submit(call())

    def close(self) -> None:
        """End every server, and wait for that."""

        async def close_all() -> None:
            sessions = list(self._sessions)
            for session in sessions:
                session.close()
            await asyncio.wait([session.task for session in sessions])

        if self._sessions and self._process == os.getpid():
            with contextlib.suppress(TimeoutError, ValueError):  # the guard ends what is left
                self._submit(close_all()).result(EXIT_SECONDS)

    def _submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        with self._lock:
            if self._loop is None or self._process != os.getpid():  # a forked child has neither thread nor servers
                self._loop, self._process = asyncio.new_event_loop(), os.getpid()
                self._servers, self._sessions = defaultdict(_Server), set()
                threading.Thread(target=self._loop.run_forever, name="jupyter_blocks MCP", daemon=True).start()
        # A session outlives the firing that started it, so it must not print to that firing's node.
        return contextvars.Context().run(asyncio.run_coroutine_threadsafe, work, self._loop)

    async def _ready(self, name: str, run_id: str | None) -> tuple[Session, Listing]:
        """Each run asks for the list once. That finds a changed tool or a lost server before a call is made."""
        server = self._servers[name]
        earlier_failure = server.failure
        async with server.turn:
            if server.failure is not None and server.failure is not earlier_failure:  # while this one waited
                raise BlocksError(str(server.failure))
            written = entry_of(name)
            session = server.session
            is_current = session is not None and not session.is_over and not session.may_be_stuck
            if session is not None and is_current and run_id in server.listed_for:
                return session, server.listing
            try:
                server.listing = await self._listed(server, name, await asyncio.to_thread(with_keys, name, written))
            except BlocksError as error:
                server.failure = error
                raise
            listings.keep(name, written.digest, server.listing)
            server.listed_for.extend([run_id] if run_id else [])
            assert server.session is not None
            return server.session, server.listing

    async def _listed(self, server: _Server, name: str, entry: ServerEntry) -> Listing:
        if missing_extra():
            raise BlocksError(missing_extra())
        from .session import Session

        session = server.session
        if session is not None and not session.is_over and session.entry == entry:
            if session.calls:  # it may do one thing at a time
                return server.listing
            if not session.has_listed:  # whoever started it was stopped
                return await session.list_tools(entry.startup_timeout)
            with contextlib.suppress(BlocksError):
                return await session.list_tools(PATIENCE if session.may_be_stuck else entry.startup_timeout)
        if session is not None:
            session.close()
        fresh = server.session = Session(name, entry)
        server.listed_for.clear()
        self._sessions.add(fresh)
        fresh.task.add_done_callback(lambda _: self._sessions.discard(fresh))
        return await fresh.list_tools(entry.startup_timeout)


servers = Servers()
