"""The tools that a search can offer at once, and asking servers for theirs in the background."""

from __future__ import annotations

import contextlib
from concurrent.futures import Future
from typing import NamedTuple

from ...core.errors import BlocksError
from ...core.listeners import Listeners
from ...core.secrets.redaction import redact
from .block import ToolBlock, block_of
from .config import config_stamp, server_names, why_unavailable
from .definitions import Listing, listings
from .servers import servers


class ServerState(NamedTuple):
    name: str
    """Empty if the fault is that of the whole of `mcp.json`."""
    tools: list[ToolBlock]
    is_asked: bool = False
    fault: str = ""


class Browser:
    def __init__(self) -> None:
        self.on_answer: Listeners[[]] = Listeners()
        """Told on the servers' thread."""
        self._asked: dict[tuple[str, object], Future[Listing]] = {}
        self._states: tuple[object, list[ServerState]] = None, []
        self._events = 0

    def states(self) -> list[ServerState]:
        """It starts nothing, and waits for nothing."""
        stamp = listings.stamp, self._events
        if stamp != self._states[0]:
            try:
                self._states = stamp, [*map(self._state_of, server_names())]
            except BlocksError as error:
                self._states = stamp, [ServerState("", [], fault=str(error))]
        return self._states[1]

    def tools(self) -> list[ToolBlock]:
        return [tool for state in self.states() for tool in state.tools]

    def ask_the_unknown(self) -> None:
        """Those that have never listed their tools, each once."""
        for state in self.states():
            if not state.fault and listings.of(state.name) is None:
                self.ask(state.name)

    def ask(self, name: str) -> None:
        key = name, config_stamp()
        if key not in self._asked or self._asked[key].done():
            self._asked[key] = servers.list_tools(name)
            self._events += 1
            self._asked[key].add_done_callback(self._answered)

    def _answered(self, _: object) -> None:
        self._events += 1
        self.on_answer.notify()

    def _state_of(self, name: str) -> ServerState:
        obstacle, asked = why_unavailable(name), self._asked.get((name, config_stamp()))
        if obstacle:
            return ServerState(name, [], fault=obstacle)
        tools = []
        for definition in (listings.of(name) or {}).values():
            with contextlib.suppress(BlocksError):  # `connect` says what is wrong with that one
                tools.append(block_of(definition, ""))
        if asked is None or not asked.done():
            return ServerState(name, tools, is_asked=asked is not None)
        return ServerState(name, tools, fault=redact(str(asked.exception() or "")))


browser = Browser()
