"""llama.cpp's server on loopback. `tests/run llama` installs it and makes the model's file."""

import contextlib
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

import jupyter_blocks as jb
from tests.widgets.helpers import wait_until

FOLDER = Path(sys.prefix, "llama")
KEY = "made-up-for-llama"
OPTIONS = f"--host 127.0.0.1 --api-key {KEY} --alias smol --ctx-size 1024 --threads 1 --parallel 1 --temp 0 --no-ui"


@contextlib.contextmanager
def serving(log, *options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [FOLDER / "bin/llama-server", "--model", FOLDER / "model.gguf", "--port", str(port), *OPTIONS.split()]

    def is_ready():
        assert process.poll() is None, log.read_text()
        with contextlib.suppress(httpx2.TransportError):
            return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success

    with log.open("w") as output, subprocess.Popen([*command, *options], stdout=output, stderr=output) as process:
        try:
            wait_until(is_ready)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def as_published(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("llama") / "log") as url:
        yield url


@pytest.fixture(scope="module")
def with_tools(tmp_path_factory):
    template = Path(__file__).with_name("tools.jinja")
    with serving(tmp_path_factory.mktemp("llama") / "log", "--chat-template-file", template) as url:
        yield url


@pytest.fixture(autouse=True)
def llama(request, no_model_is_set):
    """The model has its own chat template, unless the test asks for `with_tools`."""
    jb.settings.ai_base_url = request.getfixturevalue(
        "with_tools" if "with_tools" in request.fixturenames else "as_published"
    )
    jb.settings.ai_model, jb.settings.ai_credentials = "smol", jb.credentials.set("llama", KEY)
    yield
    jb.credentials.delete("llama")
