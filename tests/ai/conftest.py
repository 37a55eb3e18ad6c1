import os

import pytest

import jupyter_blocks as jb
from jupyter_blocks.testing import ScriptedServer


@pytest.fixture(autouse=True)
def no_model_is_set(tmp_path, monkeypatch):
    """Whatever the developer has configured, a test reaches only the server that it starts."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    for name in ("ai_base_url", "ai_model", "ai_credentials"):
        monkeypatch.setattr(jb.settings, name, None)


@pytest.fixture
def server(no_model_is_set):
    with ScriptedServer() as started:
        yield started
