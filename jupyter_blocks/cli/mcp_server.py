"""Flows behind the SDK's server."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, TextIO

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from ..core.errors import BlocksError, suggest
from ..core.language import tr
from ..core.secrets.redaction import redact
from ..engine.run import STOP_DEADLINE, Run
from .mcp_flows import ServedFlow

PROGRESS_SECONDS = 1.0


async def serve(flows: Mapping[str, ServedFlow], requests: TextIO, answers: TextIO) -> None:
    """Until the client closes its end."""

    async def list_tools(context: Any, parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool(**each.definition()) for each in flows.values()])

    async def call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in flows:
            name = call.name[:80]
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {name!r}. {suggest(name, flows)}")
        try:
            run = flows[call.name].start(call.arguments or {})
            await _follow(run, context.session)
            return await asyncio.to_thread(_result, flows[call.name], run)
        except (BlocksError, OSError) as error:
            return types.CallToolResult(content=[_text(redact(str(error)))], is_error=True)

    server: Server[Any] = Server(
        "jupyter_blocks", version=version("jupyter_blocks"), on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server(anyio.wrap_file(requests), anyio.wrap_file(answers)) as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


async def _follow(run: Run, session: Any) -> None:
    """Wait for the run's end, and tell the client how many nodes are done. Cancelling stops the run."""
    ended, total, told = asyncio.wrap_future(run._scheduler.ended), len(run._own_records()), -1
    try:
        while not (await asyncio.wait([ended], timeout=PROGRESS_SECONDS))[0]:
            done = total - len(run._unended())
            if done > told:
                await session.report_progress(done, total)
                told = done
    finally:
        run.cancel()
        with anyio.CancelScope(shield=True):
            await asyncio.wait([ended], timeout=2 * STOP_DEADLINE)


def _result(served: ServedFlow, run: Run) -> types.CallToolResult:
    served.conclude(run)
    data, pictures = served.outputs.encode(run.outputs)
    text = json.dumps(data, ensure_ascii=False).encode(errors="replace").decode()  # a lone surrogate cannot be sent
    return types.CallToolResult(
        content=[
            _text(text),
            *(types.ImageContent(type="image", data=picture, mime_type="image/png") for picture in pictures),
            *(_text(redact(tr("Warning: {text}", text=warning))) for warning in run.warnings),
        ],
        structured_content=json.loads(text),
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text.encode(errors="replace").decode())
