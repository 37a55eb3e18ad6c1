"""Blocks for lists of lists."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Hashable, Iterator
from typing import Any

from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from .._shared.memory import require_memory


class ConcatenateListsBlock(Block):
    """Joins several lists end to end."""

    class Input(BlockSchemaInput):
        lists: list[list[Any]] = SchemaField(description="The lists")
        deduplicate: bool = SchemaField(default=False, description="Keep only the first of equal items")
        remove_none: bool = SchemaField(default=False, description="Leave out items that are null")

    class Output(BlockSchemaOutput):
        concatenated_list: list[Any] = SchemaField(description="All the items")
        length: int = SchemaField(description="How many items the result has")

    def __init__(self) -> None:
        super().__init__(
            id="3cf9298b-5817-4141-9d80-7c2cc5199c8e",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input={"lists": [[1, None, {"a": 1}], [{"a": 1}, True]], "deduplicate": True, "remove_none": True},
            test_output=[("concatenated_list", [1, {"a": 1}, True]), ("length", 3)],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        items = [item for each in input_data.lists for item in each if not (input_data.remove_none and item is None)]
        if input_data.deduplicate:
            firsts: dict[Any, Any] = {}
            for item in items:
                firsts.setdefault(_hash_key(item), item)
            items = list(firsts.values())
        yield "concatenated_list", items
        yield "length", len(items)


def _hash_key(item: Any) -> Any:
    """A key that equal items share, so that finding them takes linear time. True is not 1."""
    if isinstance(item, dict):
        return dict, frozenset((key, _hash_key(value)) for key, value in item.items())
    if isinstance(item, list | tuple):
        return list, tuple(map(_hash_key, item))
    if isinstance(item, set):
        return frozenset(item)
    return (isinstance(item, bool), item) if isinstance(item, Hashable) else (object, id(item))


class FlattenListBlock(Block):
    """Takes the items out of the lists inside a list."""

    class Input(BlockSchemaInput):
        nested_list: list[Any] = SchemaField(description="A list that holds lists")
        max_depth: int = SchemaField(default=-1, ge=-1, description="How many levels to undo; -1 for all")

    class Output(BlockSchemaOutput):
        flattened_list: list[Any] = SchemaField(description="All the items")
        length: int = SchemaField(description="How many items the result has")
        original_depth: int = SchemaField(description="How many levels there were; 1 for a plain list")

    def __init__(self) -> None:
        super().__init__(
            id="cc45bb0f-d035-4756-96a7-fe3e36254b4d",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input={"nested_list": [1, [2, [3]]], "max_depth": 1},
            test_output=[("flattened_list", [1, 2, [3]]), ("length", 3), ("original_depth", 3)],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        try:
            depth = _depth(input_data.nested_list)
            items = list(_flattened(input_data.nested_list, input_data.max_depth))
        except RecursionError:
            raise BlockExecutionError(tr("The value contains itself, or is nested too deeply.")) from None
        yield "flattened_list", items
        yield "length", len(items)
        yield "original_depth", depth


def _depth(items: list[Any]) -> int:
    return 1 + max([_depth(item) for item in items if isinstance(item, list)], default=0)


def _flattened(items: list[Any], levels: int) -> Iterator[Any]:
    for item in items:
        if levels and isinstance(item, list):
            yield from _flattened(item, levels - 1)
        else:
            yield item


class ZipListsBlock(Block):
    """Groups the items of several lists by position: the first of each, the second of each, and so on."""

    class Input(BlockSchemaInput):
        lists: list[list[Any]] = SchemaField(description="The lists")
        pad_to_longest: bool = SchemaField(default=False, description="Go on to the end of the longest list")
        fill_value: Any = SchemaField(default=None, description="What stands in for the items that a list lacks")

    class Output(BlockSchemaOutput):
        zipped_list: list[list[Any]] = SchemaField(description="A list for each position")
        length: int = SchemaField(description="How many items the result has")

    def __init__(self) -> None:
        super().__init__(
            id="0d0e684f-5cb9-4c4b-b8d1-47a0860e0c07",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input=[{"lists": [[1, 2], ["a"]]}, {"lists": [[1, 2], ["a"]], "pad_to_longest": True}],
            test_output=[
                ("zipped_list", [[1, "a"]]),
                ("length", 1),
                ("zipped_list", [[1, "a"], [2, None]]),
                ("length", 2),
            ],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        length = (max if input_data.pad_to_longest else min)(map(len, input_data.lists), default=0)
        require_memory(length * sys.getsizeof([None] * len(input_data.lists)), length)
        padded = itertools.zip_longest(*input_data.lists, fillvalue=input_data.fill_value)
        zipped = list(map(list, padded if input_data.pad_to_longest else zip(*input_data.lists, strict=False)))
        yield "zipped_list", zipped
        yield "length", len(zipped)
