"""Blocks that keep a value from one run to the next."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from ...core.firing.capture import current_host
from ...core.secrets.redaction import shows_secret
from ...store import kept
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from .._shared.plain import from_json, to_json

MOST_CHARACTERS = 10_000_000


def _scope_field() -> Any:
    return SchemaField("within_agent", description="For this flow alone (within_agent), or for all your flows")


def _scope(name: str) -> str:
    host = current_host.get()
    return f"flow:{host.flow_key if host else ''}" if name == "within_agent" else "user"


def _tell_host(scope: str, key: str, *, is_write: bool) -> None:
    host = current_host.get()
    if host:
        host.watch_kept((_scope(scope), key), is_write=is_write)


class _MemoryBase(Block):
    def depends_on_its_flow(self, values: Mapping[str, Any]) -> bool:
        return values.get("scope") != "across_agents"


class PersistInformationBlock(_MemoryBase):
    """Keeps a value under a key, for later runs to retrieve."""

    class Input(BlockSchemaInput):
        key: str = SchemaField(min_length=1, description="The name under which the value is kept")
        value: Any = SchemaField(description="What to keep; it is stored as JSON")
        scope: Literal["within_agent", "across_agents"] = _scope_field()

    class Output(BlockSchemaOutput):
        value: Any = SchemaField(description="The same value")

    keep = staticmethod(kept.keep)

    def __init__(self) -> None:
        super().__init__(
            id="1d055e55-a2b9-4547-8311-907d05b0304d",
            categories={BlockCategory.FILES},
            streams=False,
            auto_run=False,
            effects={"writes_files"},
            needs_kernel=True,
            test_input={"key": "last page", "value": 3},
            test_output=[("value", 3)],
            test_mock={"keep": lambda *_: None},
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        text = to_json(input_data.value)
        if len(text) > MOST_CHARACTERS:
            message = tr(
                "The value is over {most} characters as JSON: write it to a file.", most=f"{MOST_CHARACTERS:,}"
            )
            raise BlockExecutionError(message)
        if shows_secret(text):
            raise BlockExecutionError(tr("The value holds a secret, and secrets are never stored."))
        self.keep(_scope(input_data.scope), input_data.key, text)
        _tell_host(input_data.scope, input_data.key, is_write=True)
        yield "value", input_data.value


class RetrieveInformationBlock(_MemoryBase):
    """Gives the value that an earlier run kept under a key."""

    class Input(BlockSchemaInput):
        key: str = SchemaField(min_length=1, description="The name under which the value is kept")
        scope: Literal["within_agent", "across_agents"] = _scope_field()
        default_value: Any = SchemaField(default=None, description="What to give if nothing is kept", advanced=False)

    class Output(BlockSchemaOutput):
        value: Any = SchemaField(description="The value kept, or the default")

    needs_kernel = True
    keeps_results = False
    recall = staticmethod(kept.recall)

    def __init__(self) -> None:
        super().__init__(
            id="d8710fc9-6e29-481e-a7d5-165eb16f8471",
            categories={BlockCategory.FILES},
            static_output=True,
            streams=False,
            test_input=[{"key": "last page"}, {"key": "other", "default_value": 0}],
            test_output=[("value", 3), ("value", 0)],
            test_mock={"recall": lambda _, key: {"last page": "3"}.get(key)},
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        _tell_host(input_data.scope, input_data.key, is_write=False)
        text = self.recall(_scope(input_data.scope), input_data.key)
        try:
            value = input_data.default_value if text is None else from_json(text)
        except BlockExecutionError:
            raise kept.damaged(input_data.key) from None
        yield "value", value
