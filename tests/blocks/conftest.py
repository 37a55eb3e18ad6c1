import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest

from tests.paths import PENGUINS


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def penguins():
    return pd.read_csv(PENGUINS)


@pytest.fixture
def penguins_text():
    return PENGUINS.read_text()


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body, at=time.time())
        self.server.requests.append(request)
        script = self.server.answers[self.path.partition("?")[0]] or [(404, {}, b"not here")]
        answer = script.pop(0) if len(script) > 1 else script[0]
        if callable(answer):
            return answer(self)
        status, headers, content = answer
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(content if self.command != "HEAD" else b"")

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = answer

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """A real server on loopback. Each path gives its answers in turn, and the last one from then on."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.answers, self.requests, self.closing = defaultdict(list), [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def serve(self, path, content=b"", status=200, **headers):
        """Add an answer, or a function that writes one, and give the URL."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        content = content.encode() if isinstance(content, str) else content
        self.answers[path].append(content if callable(content) else (status, headers, content))
        return f"http://{self.host}{path}"

    def handle_error(self, *_):
        pass  # a client that hangs up is part of several tests

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        super().__exit__(*details)


@pytest.fixture
def server():
    with Server() as started:
        yield started


@pytest.fixture
def other_server():
    with Server() as started:
        yield started
