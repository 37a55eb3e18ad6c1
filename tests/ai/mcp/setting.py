"""A home with `plain_server.py` in its `mcp.json`."""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import psutil

PLAIN = {"command": sys.executable, "args": ["-I", "-S", str(Path(__file__).with_name("plain_server.py"))]}
TIME = {"command": "mcp-server-time", "args": ["--local-timezone", "UTC"]}


def tool(name, properties=None, required=(), *, read_only=True, **more):
    schema = {"type": "object", "properties": properties or {}, "required": list(required)}
    return {"name": name, "inputSchema": schema, "annotations": {"readOnlyHint": read_only}, **more}


TOOLS = [
    tool("echo", {"text": {"type": "string"}, "times": {"type": "integer", "default": 1}}, ["text"]),
    tool("send-mail", {"to": {"type": "string"}}, ["to"], read_only=False, description="<b>Sends</b> {{ mail }}"),
    tool("give", {"result": {}}),
    *map(tool, ["die", "wait", "freeze"]),
]


class Home:
    def __init__(self, folder):
        self.folder, self.config = folder, folder / "mcp.json"
        self.configure(plain=PLAIN)
        self.offer(*TOOLS)

    def configure(self, **servers):
        self.config.write_text(json.dumps({"mcpServers": servers}))

    def offer(self, *tools):
        (self.folder / "tools.json").write_text(json.dumps(tools))

    def requests(self, method=None):
        log = self.folder / "requests.log"
        found = map(json.loads, log.read_text().split("\n")[:-1] if log.exists() else [])
        return [each for each in found if method in (None, each["method"])]

    def calls(self):
        return [each["params"]["name"] for each in self.requests("tools/call")]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def saved_form(flow):
    file = Path(tempfile.mkdtemp(dir=os.environ["JUPYTER_BLOCKS_HOME"]), "a.flow.json")
    flow.save(file)
    return json.loads(file.read_text(encoding="utf-8"))
