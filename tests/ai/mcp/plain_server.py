"""An MCP server without the SDK, which starts in no time. It lists the tools of `tools.json`, two to a page.

Each request is noted in `requests.log`. Both files lie in the folder that it is started in.
"""

import json
import os
import signal
import sys
import threading
import time
from pathlib import Path


def send(**message):
    os.write(1, json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


def call(request):
    name, arguments = request["params"]["name"], request["params"].get("arguments", {})
    if name == "die":
        print("out of memory with", os.environ.get("API_KEY"), file=sys.stderr, flush=True)
        os._exit(3)
    if name == "wait":
        token = request["params"]["_meta"]["progressToken"]
        send(method="notifications/progress", params={"progressToken": token, "progress": 1, "total": 4})
        threading.Event().wait()
    echo = {"content": [], "structuredContent": {"got": arguments, "pid": os.getpid()}}
    send(id=request["id"], result=arguments["result"] if name == "give" else echo)


def answer(request):
    method, parameters = request["method"], request.get("params") or {}
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "plain", "version": "1"}}
        send(id=request["id"], result={"protocolVersion": "2025-06-18", **about})
    elif method == "tools/list":
        tools, start = json.loads(Path("tools.json").read_text()), int(parameters.get("cursor") or 0)
        more = {"nextCursor": str(start + 2)} if start + 2 < len(tools) else {}
        send(id=request["id"], result={"tools": tools[start : start + 2], **more})
    elif method == "tools/call" and parameters["name"] == "freeze":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(120)
    elif method == "tools/call":
        threading.Thread(target=call, args=[request], daemon=True).start()
    elif "id" in request:
        send(id=request["id"], error={"code": -32601, "message": "Method not found"})


if __name__ == "__main__":
    print("a banner that is no JSON, with", os.environ.get("API_KEY"), flush=True)
    for line in sys.stdin:
        with Path("requests.log").open("a") as log:
            log.write(json.dumps({"pid": os.getpid(), **json.loads(line)}) + "\n")
        answer(json.loads(line))
