"""A scripted model server, for testing flows that use a language model without one.

with ScriptedServer("Hello.", Reply(calls=[("add", {"a": 1, "b": 2})])) as server:
    flow.run()
server.requests[0]["messages"]
"""

from __future__ import annotations

import json
import re
import socket
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal, Self

from .ai.refusals import fewest_tokens
from .core.secrets.credentials import credentials
from .core.settings import settings

__all__ = ["Reply", "ScriptedServer"]

_MODEL = "scripted"
_CREDENTIAL = "scripted server"
_SETTINGS = ("ai_base_url", "ai_model", "ai_credentials")
_LONGEST_HOLD = 60  # seconds


@dataclass(frozen=True)
class Reply:
    """One answer of the server. Plain text in a script stands for `Reply(text)`."""

    text: str = ""
    """What the model says or, with an error `status`, the error's message."""
    _: KW_ONLY
    calls: Sequence[tuple[str, Mapping[str, Any] | str]] = ()
    """Tool calls, as `(name, arguments)`. They arrive split into chunks, and interleaved."""
    cut: bool = False
    """End it as a reply that reached the length limit."""
    drop: bool = False
    """Break the connection halfway."""
    hold: threading.Event | None = None
    """Pause halfway until this is set."""
    status: int = 200
    retry_after: float | None = None
    """Seconds, for the Retry-After header of an error."""


class ScriptedServer:
    """Speaks OpenAI's chat protocol on loopback. While it runs, `jb.settings` point at it, with a made-up key.

    Each request takes the next of `replies`. After the last, `respond` is given the request and returns the reply.
    A token is counted for each word. `tools` says what becomes of tool definitions, which not every server takes.
    """

    def __init__(
        self,
        *replies: Reply | str,
        respond: Callable[[dict[str, Any]], Reply | str] | None = None,
        models: Sequence[str] = (_MODEL,),
        tools: Literal["native", "refused", "ignored"] = "native",
    ) -> None:
        self.respond, self.models, self.tools = respond, models, tools
        self.requests: list[dict[str, Any]] = []
        """The body of each chat request so far, with its `headers` added."""
        self.url = ""
        self._replies = deque(replies)
        self._http: _Http | None = None

    def add(self, *replies: Reply | str) -> None:
        """Add replies to the end of the script."""
        self._replies.extend(replies)

    def start(self) -> Self:
        """As entering a `with` block, for use across a notebook's cells."""
        if self._http is None:
            self._http = _Http(self)
            self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
            self._before = {name: getattr(settings, name) for name in _SETTINGS}
            settings.ai_base_url, settings.ai_model = self.url, self.models[0]
            self._key = settings.ai_credentials = credentials.set(
                f"{_CREDENTIAL} {self.url}", "sk-made-up-for-a-script"
            )
            threading.Thread(target=self._http.serve_forever, args=(0.01,), name=_CREDENTIAL, daemon=True).start()
        return self

    def stop(self) -> None:
        """Close the server, and put the settings back."""
        http = self._http
        if http is not None:
            self._http = None
            http.shutdown()
            http.server_close()
            credentials._in_kernel.pop(self._key.name, None)
            for name, value in self._before.items():
                setattr(settings, name, value)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _reply_to(self, request: dict[str, Any]) -> Reply:
        self.requests.append(request)
        model = request.get("model")
        if model not in self.models:
            return Reply(f"The model {model!r} was not found.", status=404)
        if request.get("tools") and self.tools == "refused":
            return Reply(f"The model {model!r} does not support tools.", status=400)
        try:
            reply = self._replies.popleft()
        except IndexError:
            if self.respond is None:
                return Reply(f"The script has no reply for request {len(self.requests)}.", status=400)
            try:
                reply = self.respond(request)
            except Exception as error:
                return Reply(f"The script's respond function raised {error!r}.", status=400)
        return Reply(reply) if isinstance(reply, str) else reply


class _Http(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, script: ScriptedServer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client may hang up at any time, as when its run is stopped."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Http

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        if self.path != "/v1/models":
            return self._refuse(Reply("No such path.", status=404))
        models = [
            {"id": name, "object": "model", "created": 0, "owned_by": _MODEL} for name in self.server.script.models
        ]
        return self._send_json(200, {"object": "list", "data": models})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/v1/chat/completions":
            return self._refuse(Reply("No such path.", status=404))
        request = {**json.loads(body), "headers": {name.lower(): value for name, value in self.headers.items()}}
        script = self.server.script
        reply = script._reply_to(request)
        if reply.status != 200:
            return self._refuse(reply)
        completion = _Completion(request, reply, len(script.requests), reads_tools=script.tools == "native")
        if request.get("stream"):
            return self._stream(list(completion.chunks()), reply)
        return self._send_json(200, completion.whole()) if self._passes_halfway(reply) else None

    def _refuse(self, reply: Reply) -> None:
        error = {"message": reply.text or "A scripted error.", "type": "scripted_error", "param": None, "code": None}
        self._send_json(reply.status, {"error": error}, reply.retry_after)

    def _send_json(self, status: int, content: Any, retry_after: float | None = None) -> None:
        data = json.dumps(content).encode()
        waiting = {} if retry_after is None else {"Retry-After": f"{retry_after:g}"}
        self._start(status, {"Content-Type": "application/json", "Content-Length": str(len(data)), **waiting})
        self.wfile.write(data)

    def _start(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in {**headers, "Connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def _stream(self, chunks: list[dict[str, Any]], reply: Reply) -> None:
        self._start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        halfway = (sum(bool(chunk["choices"]) for chunk in chunks) + 1) // 2
        for number, event in enumerate([*map(json.dumps, chunks), "[DONE]"]):
            if number == halfway and not self._passes_halfway(reply):
                return
            data = f"data: {event}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    def _passes_halfway(self, reply: Reply) -> bool:
        if reply.hold is not None:
            reply.hold.wait(_LONGEST_HOLD)
        if reply.drop:
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
        return not reply.drop


class _Completion:
    """A reply in the protocol's words."""

    def __init__(self, request: dict[str, Any], reply: Reply, number: int, *, reads_tools: bool) -> None:
        self._request, self._text = request, reply.text
        self._head = {"id": f"chatcmpl-{number}", "created": 0, "model": request["model"]}
        self._calls: list[dict[str, Any]] = [
            {
                "id": f"call_{number}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
            }
            for index, (name, given) in enumerate(reply.calls)
        ]
        self._ending = "length" if reply.cut else "tool_calls" if reply.calls else "stop"
        asked = sum(len(str(message.get("content") or "").split()) for message in request.get("messages", ()))
        asked = max(asked, fewest_tokens(request.get("messages", ())))  # or a long text without spaces would seem cut
        asked += len(json.dumps(request["tools"])) // 3 if request.get("tools") and reads_tools else 0
        said = sum(len(text.split()) for text in (reply.text, *(call["function"]["arguments"] for call in self._calls)))
        self._usage = {"prompt_tokens": asked, "completion_tokens": said, "total_tokens": asked + said}

    def whole(self) -> dict[str, Any]:
        message = {"role": "assistant", "content": self._text, **({"tool_calls": self._calls} if self._calls else {})}
        choice = {"index": 0, "message": message, "finish_reason": self._ending}
        return {**self._head, "object": "chat.completion", "choices": [choice], "usage": self._usage}

    def chunks(self) -> Iterator[dict[str, Any]]:
        head = {**self._head, "object": "chat.completion.chunk"}
        for delta in self._deltas():
            yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": self._ending}]}
        if (self._request.get("stream_options") or {}).get("include_usage"):
            yield {**head, "choices": [], "usage": self._usage}

    def _deltas(self) -> Iterator[dict[str, Any]]:
        yield {"role": "assistant", "content": ""}
        for piece in re.findall(r"\s*\S{1,40}|\s+", self._text):
            yield {"content": piece}
        for index, call in enumerate(self._calls):
            yield {"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]}
        texts = [call["function"]["arguments"] for call in self._calls]
        for start in range(0, max(map(len, texts), default=0), 7):
            for index, text in enumerate(texts):
                piece = text[start : start + 7]
                if piece:
                    yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
