"""The SDK's own server over streamable HTTP, on the loopback port that is given. It wants a key."""

import sys

import uvicorn
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations
from pydantic import BaseModel
from starlette.responses import PlainTextResponse

server = MCPServer("shop")


class Line(BaseModel):
    item: str
    count: int = 1


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def count_items(lines: list[Line], extra: int | None = None) -> int:
    return sum(line.count for line in lines) + (extra or 0)


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def long_text(size: int) -> str:
    return "x" * size


inner = server.streamable_http_app()


async def app(scope, receive, send):
    is_refused = scope["type"] == "http" and dict(scope["headers"]).get(b"authorization") != b"Bearer open-sesame"
    await (PlainTextResponse("Who are you?", 401) if is_refused else inner)(scope, receive, send)


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="error")
