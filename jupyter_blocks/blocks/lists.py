"""Blocks for lists."""

from __future__ import annotations

import builtins
import json
from typing import Any

from ._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    tr,
)


class StepThroughItemsBlock(Block):
    """Turns a list or a dictionary into a stream of its items."""

    class Input(BlockSchemaInput):
        items: list[Any] = SchemaField(default_factory=list, description="A list", advanced=False)
        items_object: dict[Any, Any] = SchemaField(default_factory=dict, description="A dictionary")
        items_str: str = SchemaField(default="", title="Items as JSON", description="A list or dictionary as JSON text")

    class Output(BlockSchemaOutput):
        item: Any = SchemaField(description="Each item in turn")
        key: Any = SchemaField(description="Its position from 0, or its key")

    def __init__(self) -> None:
        super().__init__(
            id="f66a3543-28d3-4ab5-8945-9b336371e2ce",
            categories={BlockCategory.BASIC},
            test_input={"items": ["a", "b"]},
            test_output=[("item", "a"), ("key", 0), ("item", "b"), ("key", 1)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        for source in (input_data.items, input_data.items_object, _parse_collection(input_data.items_str)):
            for key, item in source.items() if isinstance(source, dict) else enumerate(source):
                yield "item", item
                yield "key", key


def _parse_collection(text: str) -> list[Any] | dict[str, Any]:
    try:
        parsed = json.loads(text.strip() or "[]")
    except ValueError as error:
        raise BlockExecutionError(tr("The text is not valid JSON: {reason}", reason=error)) from None
    if not isinstance(parsed, list | dict):
        raise BlockExecutionError(tr("The JSON text must hold a list or a dictionary."))
    return parsed


class GetListItemBlock(Block):
    """Picks one item of a list by its position."""

    class Input(BlockSchemaInput):
        list: builtins.list[Any] = SchemaField(description="A list")
        index: int = SchemaField(description="The position: 0 is the first item, -1 the last")

    class Output(BlockSchemaOutput):
        item: Any = SchemaField(description="The item at that position")

    def __init__(self) -> None:
        super().__init__(
            id="262ca24c-1025-43cf-a578-534e23234e97",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input={"list": ["a", "b", "c"], "index": -1},
            test_output=[("item", "c")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        items, index = input_data.list, input_data.index
        if not -len(items) <= index < len(items):
            message = tr("Index {index} is out of range for a list of length {length}.", index=index, length=len(items))
            raise BlockExecutionError(message)
        yield "item", items[index]
