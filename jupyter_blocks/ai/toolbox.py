"""`Toolbox`: blocks and flows that a model may call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from ..core.block.base import Block
from ..core.errors import BlockDefinitionError, BlockExecutionError, RejectedError, suggest
from ..core.firing.direct import DirectHost
from ..core.firing.displays.bundles import Display
from ..core.firing.host import Approver, Host
from ..core.firing.lifecycle import fire
from ..core.firing.loop import give_way, wait_for
from ..core.firing.model_use import ModelUse
from ..core.firing.review import Place, Review
from ..core.language import tr
from ..core.schemas.secret_values import secrets_in
from ..core.secrets.redaction import MASK
from ..core.types.isolation import isolate
from .arguments import wrong_names
from .describing import MOST_ITEMS, describe, redacted
from .replies import MOST_COMPLAINTS, ReplyError, extract_json
from .tools import Tool, by_name, tools_of

MOST_TOOLS = 128
MOST_VALUES = 10_000
DEEPEST_TOOL = 5
FAILED = "Error: "


class Toolbox:
    """Blocks and flows as a model's tools.

        toolbox = jb.ai.Toolbox([repeat, blocks.CalculatorBlock, flow])
        toolbox.schemas()                              # for `tools=` of a chat request
        toolbox.call("repeat", '{"text": "ab"}')       # "abab"

    A node will do too. Its stored values are fixed, which is how a tool gets a credential or a table.
    """

    def __init__(self, tools: Iterable[Any]) -> None:
        found = tools_of(tools)
        if len(found) > MOST_TOOLS:
            raise BlockDefinitionError(tr("A model takes at most {limit} tools.", limit=MOST_TOOLS))
        for tool in found:
            reason = tool.why_unusable
            if reason:
                raise BlockDefinitionError(reason)
        self._tools = by_name(found)

    def schemas(self) -> list[dict[str, Any]]:
        """The tools' definitions, without secret, credentials, hidden or fixed fields."""
        functions = [
            {"name": name, "description": tool.description, "parameters": tool.parameters}
            for name, tool in self._tools.items()
        ]
        return [{"type": "function", "function": redacted(function)} for function in functions]

    def call(self, name: str, arguments: Mapping[str, Any] | str | None = None, *, approve: Approver = None) -> str:
        """Run a tool, and give the text for the model: its outputs, or what went wrong, after "Error: "."""
        return wait_for(lambda: self.acall(name, arguments, approve=approve))

    async def acall(
        self, name: str, arguments: Mapping[str, Any] | str | None = None, *, approve: Approver = None
    ) -> str:
        """As `call`, for `await`."""
        return await self._dispatch(name, arguments, DirectHost(approve), Place(1, 1))

    async def _dispatch(self, name: Any, arguments: Any, host: Host, place: Place) -> str:
        """`place` is that of the call among those that the model made at once."""
        tool = self._tools.get(name) if isinstance(name, str) else None
        if tool is None:
            name = str(name)[:80]
            return describe(f"{FAILED}There is no tool {name!r}. {suggest(name, self._tools)}")
        try:
            values = _values_for(tool, arguments)
        except ReplyError as error:
            takes = ", ".join(tool.open_pins) or "none"
            hint = "" if str(error).endswith(f": {takes}.") else f" Its arguments are: {takes}."
            return describe(f"{FAILED}{name} did not run. {error}{hint}")
        if host.tool_depth >= DEEPEST_TOOL:
            return f"{FAILED}{name} did not run, as tools are already calling tools {DEEPEST_TOOL} deep."
        try:
            return await _ToolHost(host, name, tool.block.current_version(), place).result_of(values)
        except RejectedError as error:
            return describe(f"{FAILED}A person rejected this call of {name}. Do not repeat it. {error.reason}".strip())
        except BlockExecutionError as error:
            return describe(f"{FAILED}{name} failed. {error}")

    def __repr__(self) -> str:
        return f"<Toolbox: {', '.join(self._tools)}>"


def _values_for(tool: Tool, arguments: Any) -> dict[str, Any]:
    for _ in range(2):  # some models encode them twice
        if isinstance(arguments, str):
            arguments = extract_json(arguments) if arguments.strip() else None
    arguments = {} if arguments is None else arguments
    if not isinstance(arguments, Mapping):
        raise ReplyError("The arguments must be one JSON object.")
    wrong = wrong_names(dict(arguments), tool.parameters)
    if wrong:
        raise ReplyError(" ".join(wrong[:MOST_COMPLAINTS]))
    values: dict[str, Any] = isolate({**arguments, **tool.fixed})
    complaint = tool.block.input_schema.validate_data(values)
    if complaint:
        raise ReplyError(complaint)
    return values


class _ToolHost(Host):
    """A tool runs as a part of its caller's firing, and its reviews are named after both."""

    def __init__(self, caller: Host, name: str, block: Block, place: Place) -> None:
        self._caller, self._block, self._place = caller, block, place
        self._outputs: dict[str, list[Any]] = {}
        self._secret_outputs: list[str] = []
        self._count = 0
        self._path = "/".join(filter(None, [getattr(caller, "path", None), name]))
        self.run_id, self.node_id, self.run_inputs = caller.run_id, caller.node_id, caller.run_inputs

    async def result_of(self, values: Mapping[str, Any]) -> str:
        """Run the tool, and give its outputs as text for the model."""
        await fire(self._block, values, self, self._block.firing_executor)
        shown = {pin: kept[0] if len(kept) == 1 else kept for pin, kept in self._outputs.items()}
        if not shown:
            return "Done, with no output."
        has_one_pin = len(self._block.output_pins) == 2  # besides `error`
        return describe(next(iter(shown.values())) if has_one_pin else shown, self._secret_outputs) or '""'

    def send(self, pin: str, value: Any) -> None:
        self._count += 1
        if self._count > MOST_VALUES:
            first = {pin: kept[:MOST_ITEMS] for pin, kept in self._outputs.items()}
            text = describe(first, self._secret_outputs, 2_000)
            raise BlockExecutionError(f"It was stopped after {MOST_VALUES:,} values. The first were: {text}")
        if self.approved_outputs is not None:
            self.approved_outputs.append((pin, value))
        spec = self._block.output_pins[pin]
        if spec.holds_secret:
            self._secret_outputs += secrets_in(value, spec)
        self._outputs.setdefault(pin, []).append(MASK if spec.secret else value)

    async def drain(self) -> None:
        await give_way()

    @property
    def flow_key(self) -> str:
        return self._caller.flow_key

    @property
    def model_use(self) -> ModelUse:
        return self._caller.model_use

    @property
    def tool_depth(self) -> int:
        return self._caller.tool_depth + 1

    def log(self, text: str) -> None:
        self._caller.log(text)

    def display(self, display: Display) -> None:
        self._caller.display(display)

    def progress(self, fraction: float | None, message: str) -> None:
        self._caller.progress(fraction, message)

    def abandoned(self) -> None:
        self._caller.abandoned()

    def admit(self, block: Any, data: Any, steps: tuple[Any, ...] = ()) -> Mapping[str, Any]:
        return self._caller.admit(block, data, steps)

    def watch_path(self, path: PurePath) -> None:
        self._caller.watch_path(path)

    def watch_kept(self, key: tuple[str, str], *, is_write: bool) -> None:
        self._caller.watch_kept(key, is_write=is_write)

    def watch_tool(self, block: Any) -> None:
        self._caller.watch_tool(block)

    async def review(self, review: Review) -> Mapping[str, Any]:
        review.node_id = f"{self._path}/{review.node_id}" if review.node_id else self._path
        review.places.insert(0, lambda: self._place)
        return await self._caller.review(review)
