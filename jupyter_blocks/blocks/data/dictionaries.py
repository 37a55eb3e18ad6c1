"""Blocks for dictionaries."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

from ...core.errors import suggest
from ...core.schemas.fields import UNSET
from ...core.types.annotations import is_record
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
from .._shared.plain import as_data, from_json


class CreateDictionaryBlock(Block):
    """Makes a dictionary of named values, each typed in or wired."""

    class Input(BlockSchemaInput):
        values: dict[str, Any] = SchemaField(description="The values, by name")

    class Output(BlockSchemaOutput):
        dictionary: dict[str, Any] = SchemaField(description="A dictionary")

    def __init__(self) -> None:
        super().__init__(
            id="b924ddf4-de4f-4b56-9a85-358930dcbc91",
            categories={BlockCategory.BASIC},
            streams=False,
            is_common=True,
            test_input={"values": {"city": "Oslo"}},
            test_output=[("dictionary", {"city": "Oslo"})],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        yield "dictionary", input_data.values


class AddToDictionaryBlock(Block):
    """Sets entries in a copy of a dictionary."""

    class Input(BlockSchemaInput):
        dictionary: dict[Any, Any] = SchemaField(default_factory=dict, description="A dictionary", advanced=False)
        key: str = SchemaField(default="", description="The name of one entry", advanced=False)
        value: Any = SchemaField(default=None, description="Its value; null sets nothing", advanced=False)
        entries: dict[Any, Any] = SchemaField(default_factory=dict, description="Several entries, which are set last")

    class Output(BlockSchemaOutput):
        updated_dictionary: dict[Any, Any] = SchemaField(description="The dictionary with the new entries")

    def __init__(self) -> None:
        super().__init__(
            id="31d1064e-7446-4693-a7d4-65e5ca1180d1",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input={"dictionary": {"a": 1}, "key": "b", "value": 0, "entries": {"a": 2}},
            test_output=[("updated_dictionary", {"a": 2, "b": 0})],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        entry = {input_data.key: input_data.value} if input_data.key and input_data.value is not None else {}
        yield "updated_dictionary", input_data.dictionary | entry | input_data.entries


class RemoveFromDictionaryBlock(Block):
    """Takes one entry out of a copy of a dictionary."""

    class Input(BlockSchemaInput):
        dictionary: dict[Any, Any] = SchemaField(description="A dictionary")
        key: str | int = SchemaField(description="The name of one entry")
        return_value: bool = SchemaField(default=False, description="Send what was removed, too")

    class Output(BlockSchemaOutput):
        updated_dictionary: dict[Any, Any] = SchemaField(description="The dictionary without the entry")
        removed_value: Any = SchemaField(description="What was removed, if asked for")

    def __init__(self) -> None:
        super().__init__(
            id="46afe2ea-c613-43f8-95ff-6692c3ef6876",
            categories={BlockCategory.BASIC},
            streams=False,
            test_input={"dictionary": {"a": 1, "b": 2}, "key": "a", "return_value": True},
            test_output=[("updated_dictionary", {"b": 2}), ("removed_value", 1)],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        entries, key = input_data.dictionary.copy(), input_data.key
        if key not in entries:
            raise BlockExecutionError(
                f"{tr('The dictionary has no key {key}.', key=repr(key))} {suggest(key, entries)}"
            )
        removed = entries.pop(key)
        yield "updated_dictionary", entries
        if input_data.return_value:
            yield "removed_value", removed


class FindInDictionaryBlock(Block):
    """Looks up a key in a dictionary, a position in a list, or a key in each dictionary of a list."""

    class Input(BlockSchemaInput):
        input: Any = SchemaField(description="A dictionary or a list, also as JSON text")
        key: str | int = SchemaField(description="A key, or a position from 0")

    class Output(BlockSchemaOutput):
        output: Any = SchemaField(description="What was found")
        missing: Any = SchemaField(description="The input, if nothing was found")

    def __init__(self) -> None:
        super().__init__(
            id="0e50422c-6dee-4145-83d6-3a5a392f65de",
            categories={BlockCategory.BASIC},
            streams=False,
            is_common=True,
            test_input=[
                {"input": '{"a": 1}', "key": "a"},
                {"input": [{"a": 1}, {"b": 2}, {"a": 3}], "key": "a"},
                {"input": [5], "key": 1},
            ],
            test_output=[("output", 1), ("output", [1, 3]), ("missing", [5])],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        whole, key = input_data.input, input_data.key
        if isinstance(whole, str):
            with contextlib.suppress(BlockExecutionError):  # plain text holds no key
                whole = from_json(whole)
        found = _look_up(whole, key)
        if found is UNSET and isinstance(whole, list) and isinstance(key, str):
            values = (_look_up(item, key) for item in whole)
            plucked = [value for value in values if value is not UNSET]
            found = plucked if plucked or not whole else UNSET
        yield ("missing", input_data.input) if found is UNSET else ("output", found)


def _look_up(whole: Any, key: str | int) -> Any:
    if is_record(type(whole)):
        whole = as_data(whole, other=lambda each: each)
    if isinstance(whole, Mapping):
        return whole.get(key, whole.get(str(key), UNSET))
    if isinstance(whole, list | tuple) and str(key).isdecimal() and int(key) < len(whole):
        return whole[int(key)]
    return UNSET
