"""`connect`: a server's tools by name."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Mapping

from ...core.block.base import Block
from ...core.errors import BlocksError, NotFoundError
from ...core.firing.loop import wait_for
from .block import block_of, no_such_tool
from .config import entry_of
from .definitions import Listing
from .servers import servers


class Tools(Mapping[str, Block]):
    def __init__(self, server: str, listing: Listing) -> None:
        self._server, self._listing = server, listing

    def __getitem__(self, tool: str) -> Block:
        if tool not in self._listing:
            raise NotFoundError(no_such_tool(self._server, tool, self._listing))
        return block_of(self._listing[tool])

    def __iter__(self) -> Iterator[str]:
        return iter(self._listing)

    def __len__(self) -> int:
        return len(self._listing)

    def __repr__(self) -> str:
        return f"<Tools of {self._server}: {', '.join(self)}>"

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)


def connect(name: str) -> Mapping[str, Block]:
    """The tools of a server that `mcp.json` names, as blocks. The server is started unless it is running.

    tools = jb.mcp.connect("time")
    flow.add(tools["get_current_time"], timezone="UTC")
    flow.add(blocks.AgentBlock, task="What time is it in Oslo?", tools=list(tools.values()))
    """

    async def listed() -> Listing:
        return await asyncio.wrap_future(servers.list_tools(name))

    entry_of(name)
    try:
        return Tools(name, wait_for(listed))
    except BlocksError as error:
        raise error.with_traceback(None) from None
