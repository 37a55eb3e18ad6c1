"""The manual's code, and what stands in for a model when it runs."""

import contextlib
import json
import re

from jupyter_blocks.testing import ScriptedServer


def snippets_of(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


@contextlib.contextmanager
def scripted_model(monkeypatch):
    """For the processes that start meanwhile. Its answer says what it is, since a picture shows it."""
    answer = json.dumps({"mood": "mixed", "complaint": "(scripted, not a model's answer)"})
    with ScriptedServer(respond=lambda _: answer) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_MODEL", server.models[0])
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        yield server
