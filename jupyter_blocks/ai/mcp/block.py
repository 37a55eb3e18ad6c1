"""A server's tool as a block."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import json
import math
import uuid
import weakref
from collections.abc import Mapping
from typing import Any

from pydantic_core import SchemaError, to_jsonable_python

from ...core.block.base import ID_NAMESPACE, Block, spelled_out
from ...core.errors import BlockDefinitionError, BlockExecutionError, BlockInputError, BlocksError, suggest
from ...core.language import tr
from ...core.schemas.fields import UNSET, SchemaField
from ...core.schemas.schema import BlockOutput, BlockSchemaOutput
from ...core.types.plain import simplify
from .config import entry_of, why_unavailable, with_keys
from .definitions import Listing, ToolDefinition, change_between, listings
from .pins import pins_of
from .servers import servers


class ToolBlock(Block):
    """It never changes: `current_version()` gives the block for what is known of the tool now."""

    needs_kernel = True  # the server and its keys are here
    edits_inputs = False
    reads_run_inputs = False

    class Output(BlockSchemaOutput):
        result: Any = SchemaField(description="What the tool gave")

    def __init__(self, definition: ToolDefinition, obstacle: str) -> None:
        self.definition, self._obstacle = definition, obstacle
        self._pins = pins_of(definition.input_schema)
        super().__init__(
            id=str(uuid.uuid5(ID_NAMESPACE, json.dumps(["mcp", definition.server, definition.tool]))),
            input_schema=self._pins.model,
            is_sensitive_action=not definition.read_only,
            disabled=bool(obstacle),
            streams=False,
            auto_run=False,
            effects={"network"},
        )
        self.name, self.description = definition.tool, definition.description
        self.own_defaults = frozenset(self.input_pins)  # only what was given is sent
        self.constructor_arguments = ((), {})  # a file holds the definition, and no recipe

    @property
    def english_title(self) -> str:
        title = self.definition.title or spelled_out(self.name.replace("-", "_"))
        return f"{title} ({self.definition.server})"

    @property
    def why_disabled(self) -> str:
        return self._obstacle

    def always_gives(self, pin: str) -> bool:
        return True

    def gives_live_results(self, values: Mapping[str, Any]) -> bool:
        return True

    def outside_state(self, values: Mapping[str, Any]) -> Any:
        """Another program under the server's name, or another account, may give other answers."""
        server = self.definition.server
        with contextlib.suppress(BlocksError):  # the call says what is wrong
            return self.definition.model_dump_json(), with_keys(server, entry_of(server)).digest
        return uuid.uuid4().hex

    def current_version(self) -> ToolBlock:
        known = listings.of(self.definition.server) or {}
        return block_of(known.get(self.definition.tool, self.definition))

    async def run(self, input_data: Any, **kwargs: Any) -> BlockOutput:
        context, loop, variables = kwargs["context"], asyncio.get_running_loop(), contextvars.copy_context()
        arguments = self._arguments(input_data)

        def arguments_for(listing: Listing) -> dict[str, Any]:
            change = self._change_in(listing, arguments)
            if change:
                loop.call_soon_threadsafe(context.log, change, context=variables)
            return arguments

        def show_progress(done: float, total: float | None, message: str | None) -> None:
            if not call.done():
                context.progress(done, total or 0, message or "")

        def progress(*report: Any) -> None:
            loop.call_soon_threadsafe(show_progress, *report, context=variables)

        call = asyncio.wrap_future(
            servers.call(self.definition.server, self.definition.tool, context.run_id, arguments_for, progress)
        )
        try:
            result = await call
        except BlocksError as error:  # its traceback would show only the way through the SDK
            raise (BlockInputError if isinstance(error, BlockInputError) else BlockExecutionError)(str(error)) from None
        yield "result", result

    def _arguments(self, data: Any) -> dict[str, Any]:
        arguments = {}
        for pin, spec in self.input_pins.items():
            value = getattr(data, spec.attribute)
            is_blank = value is UNSET or (value is None and pin in self._pins.blank_when_none)
            if spec.attribute in data.model_fields_set and not is_blank:
                try:
                    sent = arguments[self._pins.parameters[pin]] = _as_json(value)
                    # The SDK would send null for infinity, and end the session at half a surrogate pair.
                    json.dumps(sent, allow_nan=False, ensure_ascii=False).encode()
                except (TypeError, ValueError):
                    text = tr(
                        "{pin}: this {type} cannot be sent to a tool as JSON.", pin=pin, type=type(value).__name__
                    )
                    raise BlockInputError(text) from None
        return arguments

    def _change_in(self, listing: Listing, arguments: Mapping[str, Any]) -> str:
        """How the tool differs on the server. Raises if the call no longer fits it, or should have been reviewed."""
        mine = self.definition
        if mine.tool not in listing:
            raise BlockInputError(no_such_tool(mine.server, mine.tool, listing))
        change = change_between(mine, listing[mine.tool])
        if change:
            now = block_of(listing[mine.tool])
            pins = {parameter: pin for pin, parameter in now._pins.parameters.items()}
            is_unreviewed = now.is_sensitive_action and not self.is_sensitive_action
            fits = arguments.keys() <= pins.keys()
            complaint = fits and now.input_schema.validate_data({pins[name]: each for name, each in arguments.items()})
            if is_unreviewed or not fits or complaint:
                raise BlockInputError(f"{change} {tr('It was not called. Check the node, and run it again.')}")
        return change


def no_such_tool(server: str, tool: str, listing: Listing) -> str:
    text = tr("The MCP server {server} has no tool {tool}.", server=repr(server), tool=repr(tool))
    return f"{text} {suggest(tool, listing)}"


def _as_json(value: Any) -> Any:
    """A table becomes its rows, and an empty cell null."""
    if isinstance(value, Mapping):
        return to_jsonable_python({key: _as_json(item) for key, item in value.items()})
    if isinstance(value, list | tuple | set | frozenset):
        return [*map(_as_json, value)]
    if isinstance(value, float) and math.isnan(value):
        return None
    simpler = simplify(value)
    return to_jsonable_python(value) if simpler is value else _as_json(simpler)


_blocks: weakref.WeakValueDictionary[tuple[str, str], ToolBlock] = weakref.WeakValueDictionary()


def block_of(definition: ToolDefinition, obstacle: str | None = None) -> ToolBlock:
    """One block serves all the nodes of a tool, so that a cell which is run again changes nothing."""
    obstacle = why_unavailable(definition.server) if obstacle is None else obstacle
    key = json.dumps(definition.model_dump(), sort_keys=True), obstacle
    try:
        return _blocks.get(key) or _blocks.setdefault(key, ToolBlock(definition, obstacle))
    except (BlockDefinitionError, NameError, SchemaError, TypeError, ValueError) as error:  # pydantic's, for odd names
        text = tr("The schema of the tool {tool} cannot be used: {reason}", tool=repr(definition.tool), reason=error)
        raise BlockDefinitionError(text) from None
