"""Blocks that start and end streams."""

from __future__ import annotations

from typing import Annotated, Any

from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    tr,
)
from .._shared.plain import from_json


class StepThroughItemsBlock(Block):
    """Turns a list or a dictionary into a stream of its items."""

    class Input(BlockSchemaInput):
        items: list[Any] = SchemaField(default_factory=list, description="A list", advanced=False)
        items_object: dict[Any, Any] = SchemaField(default_factory=dict, description="A dictionary")
        items_str: str = SchemaField(default="", title="Items as JSON", description="A list or dictionary as JSON text")

    class Output(BlockSchemaOutput):
        item: Any = SchemaField(description="Each item in turn")
        key: Any = SchemaField(description="Its position from 0, or its key")

    needs_kernel = True

    def __init__(self) -> None:
        super().__init__(
            id="f66a3543-28d3-4ab5-8945-9b336371e2ce",
            categories={BlockCategory.LOGIC},
            is_common=True,
            test_input={"items": ["a", "b"]},
            test_output=[("item", "a"), ("key", 0), ("item", "b"), ("key", 1)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        for source in (input_data.items, input_data.items_object, _parse_collection(input_data.items_str)):
            for key, item in source.items() if isinstance(source, dict) else enumerate(source):
                yield "item", item
                yield "key", key


def _parse_collection(text: str) -> list[Any] | dict[str, Any]:
    parsed = from_json(text.strip() or "[]")
    if not isinstance(parsed, list | dict):
        raise BlockExecutionError(tr("The JSON text must hold a list or a dictionary."))
    return parsed


class CollectBlock(Block):
    """Waits for a stream to end, and gathers it into one list. Each item is kept whole."""

    class Input(BlockSchemaInput):
        items: Annotated[list[Any], list.append] = SchemaField(
            default_factory=list, description="Wire one stream or several here", advanced=False
        )

    class Output(BlockSchemaOutput):
        items: list[Any] = SchemaField(description="All that arrived, wire by wire")

    needs_kernel = True

    def __init__(self) -> None:
        super().__init__(
            id="e7a4c3d1-92b8-4f56-8a1e-3c5d7b90f2a4",
            categories={BlockCategory.LOGIC},
            streams=False,
            is_common=True,
            test_input={"items": [[1, 2], "three"]},
            test_output=[("items", [[1, 2], "three"])],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "items", input_data.items
