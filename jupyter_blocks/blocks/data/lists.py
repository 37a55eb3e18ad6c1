"""Blocks that make, change and look into one list."""

from __future__ import annotations

import builtins
import math
from collections.abc import Sized
from typing import Any

from ...core.types.values import brief, equal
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
from .._shared.plain import as_text

CHARACTERS_PER_TOKEN = 4


class CreateListBlock(Block):
    """Makes a list of values, or several lists of a limited size."""

    class Input(BlockSchemaInput):
        values: list[Any] = SchemaField(description="The items")
        max_size: int | None = SchemaField(default=None, ge=0, description="Start a new list after this many items")
        max_tokens: int | None = SchemaField(
            default=None, ge=0, description="Start a new list after about this many tokens, of four characters each"
        )

    class Output(BlockSchemaOutput):
        list: builtins.list[Any] = SchemaField(description="The list, or each list in turn")

    def __init__(self) -> None:
        super().__init__(
            id="a912d5c7-6e00-4542-b2a9-8034136930e4",
            categories={BlockCategory.BASIC},
            is_common=True,
            test_input=[{"values": [1, 2, 3], "max_size": 2}, {"values": []}],
            test_output=[("list", [1, 2]), ("list", [3]), ("list", [])],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        most_items, most_tokens = input_data.max_size or math.inf, input_data.max_tokens or math.inf
        items: list[Any] = []
        tokens = 0
        for value in input_data.values:
            cost = math.ceil(len(as_text(value)) / CHARACTERS_PER_TOKEN) if input_data.max_tokens else 0
            if items and (len(items) >= most_items or tokens + cost > most_tokens):
                yield "list", items
                items, tokens = [], 0
            items.append(value)
            tokens += cost
        yield "list", items


class AddToListBlock(Block):
    """Adds items to a copy of a list."""

    class Input(BlockSchemaInput):
        list: builtins.list[Any] = SchemaField(default_factory=builtins.list, description="A list", advanced=False)
        entry: Any = SchemaField(default=None, description="One item to add", advanced=False)
        entries: builtins.list[Any] = SchemaField(default_factory=builtins.list, description="Several items to add")
        position: int | None = SchemaField(default=None, description="Where to put them, from 0; else at the end")

    class Output(BlockSchemaOutput):
        updated_list: list[Any] = SchemaField(description="The list with the new items")

    def __init__(self) -> None:
        super().__init__(
            id="aeb08fc1-2fc1-4141-bc8e-f758f183a822",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input=[{"list": [1], "entry": 0}, {"list": [1, 4], "entries": [2], "entry": 3, "position": 1}],
            test_output=[("updated_list", [1, 0]), ("updated_list", [1, 2, 3, 4])],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        items, added = input_data.list, [] if input_data.entry is None else [input_data.entry]
        at = len(items) if input_data.position is None else input_data.position
        yield "updated_list", [*items[:at], *input_data.entries, *added, *items[at:]]


class RemoveFromListBlock(Block):
    """Takes one item out of a copy of a list."""

    class Input(BlockSchemaInput):
        list: builtins.list[Any] = SchemaField(description="A list")
        value: Any = SchemaField(default=None, description="The first item equal to this is removed", advanced=False)
        index: int | None = SchemaField(default=None, description="Remove the item at this position instead")
        return_item: bool = SchemaField(default=False, description="Send what was removed, too")

    class Output(BlockSchemaOutput):
        updated_list: list[Any] = SchemaField(description="The list without the item")
        removed_item: Any = SchemaField(description="What was removed, if asked for")

    def __init__(self) -> None:
        super().__init__(
            id="d93c5a93-ac7e-41c1-ae5c-ef67e6e9b826",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input=[{"list": [1, 2, 1], "value": 1}, {"list": [1, 2], "index": -1, "return_item": True}],
            test_output=[("updated_list", [2, 1]), ("updated_list", [1]), ("removed_item", 2)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        items = input_data.list.copy()
        index = _position(input_data.value, items) if input_data.index is None else _checked(input_data.index, items)
        if index is None:
            raise BlockExecutionError(tr("The list does not hold {value}.", value=brief(input_data.value)))
        removed = items.pop(index)
        yield "updated_list", items
        if input_data.return_item:
            yield "removed_item", removed


class FindInListBlock(Block):
    """Finds where a value is in a list."""

    class Input(BlockSchemaInput):
        list: builtins.list[Any] = SchemaField(description="A list")
        value: Any = SchemaField(description="The value to look for")

    class Output(BlockSchemaOutput):
        index: int = SchemaField(description="Its first position, from 0")
        found: bool = SchemaField(description="Whether the list holds it")
        not_found_value: Any = SchemaField(description="The value, if the list does not hold it")

    def __init__(self) -> None:
        super().__init__(
            id="5e2c6d0a-1e37-489f-b1d0-8e1812b23333",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input=[{"list": ["a", "b"], "value": "a"}, {"list": ["a"], "value": "z"}],
            test_output=[("index", 0), ("found", True), ("found", False), ("not_found_value", "z")],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        index = _position(input_data.value, input_data.list)
        if index is not None:
            yield "index", index
            yield "found", True
        else:
            yield "found", False
            yield "not_found_value", input_data.value


class ListIsEmptyBlock(Block):
    """Tells whether a list has no items."""

    class Input(BlockSchemaInput):
        list: builtins.list[Any] = SchemaField(description="A list")

    class Output(BlockSchemaOutput):
        is_empty: bool = SchemaField(description="Whether it has no items")

    def __init__(self) -> None:
        super().__init__(
            id="896ed73b-27d0-41be-813c-c1c1dc856c03",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input=[{"list": []}, {"list": [None]}],
            test_output=[("is_empty", True), ("is_empty", False)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "is_empty", not input_data.list


class CountItemsBlock(Block):
    """Counts the items of a list or dictionary, the rows of a table, or the characters of a text."""

    class Input(BlockSchemaInput):
        collection: Any = SchemaField(description="What to count in")

    class Output(BlockSchemaOutput):
        count: int = SchemaField(description="How many there are")

    def __init__(self) -> None:
        super().__init__(
            id="3c9c2f42-b0c3-435f-ba35-05f7a25c772a",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input={"collection": ["a", "b"]},
            test_output=[("count", 2)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        if not isinstance(input_data.collection, Sized):
            raise BlockExecutionError(tr("{value} has no items to count.", value=brief(input_data.collection)))
        yield "count", len(input_data.collection)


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
        yield "item", input_data.list[_checked(input_data.index, input_data.list)]


def _checked(index: int, items: list[Any]) -> int:
    if not -len(items) <= index < len(items):
        message = tr("Index {index} is out of range for a list of length {length}.", index=index, length=len(items))
        raise BlockExecutionError(message)
    return index


def _position(value: Any, items: list[Any]) -> int | None:
    return next((position for position, item in enumerate(items) if equal(item, value)), None)
