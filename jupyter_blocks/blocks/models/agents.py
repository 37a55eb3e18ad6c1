"""A block in which a language model works with other blocks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from pydantic import field_validator

from ...ai.agent import Agent, Calling
from ...ai.toolbox import Toolbox
from ...ai.tools import Tool, as_now_defined, tools_of
from ...core.block.kinds import Effect
from ...core.errors import BlocksError
from ...core.schemas.model_pins import TOOLS_FORMAT
from .._authoring import BlockOutput, BlockSchemaInput, BlockSchemaOutput, SchemaField, tr
from ._asking import MaxTokensInput, ModelBase, ModelInput, as_sent, host_of, message, require_messages

MOST_STEPS = 100

_being_examined: ContextVar[tuple[int, ...]] = ContextVar("tools whose flows are being looked into", default=())


class _AgentInput(BlockSchemaInput):
    task: str = SchemaField(description="What the agent should do", format="long-text")
    tools: list[Any] = SchemaField(description="The blocks and flows that it may call", format=TOOLS_FORMAT)
    max_steps: int = SchemaField(default=10, ge=1, le=MOST_STEPS, description="How often the model may be asked")
    sys_prompt: str = SchemaField(
        default="", title="System prompt", description="How the model should behave", format="long-text"
    )
    tool_calls: Calling = SchemaField(
        default="auto", description="Native calls, JSON actions in the text, or whichever the server takes"
    )

    @field_validator("tools")
    @classmethod
    def _are_usable(cls, tools: list[Any]) -> list[Any]:
        if not tools:
            raise ValueError(tr("Pick at least one tool."))
        try:
            Toolbox(_resolved(tools))
        except BlocksError as error:
            raise ValueError(str(error)) from None
        return tools


class AgentBlock(ModelBase):
    """Gives a language model a task, and blocks or flows to call until it has the answer."""

    may_call_tools = True

    class Input(MaxTokensInput, ModelInput, _AgentInput):
        pass

    class Output(BlockSchemaOutput):
        answer: str = SchemaField(description="The agent's answer")
        log: str = SchemaField(description="A line for each thought, call and result, as it happens")
        prompt: list[Any] = SchemaField(description="The messages that were exchanged")

    def __init__(self) -> None:
        super().__init__(
            "e3a1c7d4-52b8-4f06-9d3e-7b48a90c6f15",
            example_reply="Five.",
            streams=True,
            test_input={
                "task": "Count the words in: penguins swim but never fly",
                "tools": ["WordCharacterCountBlock"],
            },
            test_output=[("log", str), ("answer", "Five."), ("prompt", list)],
        )

    @property
    def may_need_review(self) -> bool:
        return True

    def needs_review(self, values: Mapping[str, Any]) -> bool:
        with _inspecting_tools(values) as tools:
            return tools is None or any(tool.block.needs_review(tool.fixed) for tool in tools)

    def effects_for(self, values: Mapping[str, Any]) -> frozenset[Effect]:
        with _inspecting_tools(values) as tools:
            if tools is None:
                return self.effects | {"writes_files"}
            return self.effects.union(*(tool.block.effects_for(tool.fixed) for tool in tools))

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        require_messages(message("user", input_data.task))
        host, tools = host_of(kwargs), _resolved(input_data.tools)
        for tool in tools:
            host.watch_tool(tool.block)
        agent = Agent(
            self.model_for(input_data, kwargs, input_data.max_tokens), Toolbox(tools), host, input_data.tool_calls
        )
        async with contextlib.aclosing(
            agent.work(input_data.task, input_data.sys_prompt, input_data.max_steps)
        ) as lines:
            async for line in lines:
                yield "log", line
        yield "answer", agent.answer
        yield "prompt", as_sent(agent.messages)


def _resolved(tools: list[Any]) -> list[Tool]:
    return list(as_now_defined(tools_of(tools)))


@contextlib.contextmanager
def _inspecting_tools(values: Mapping[str, Any]) -> Iterator[list[Tool] | None]:
    """A node's tools; None if they are wired, and so could be any."""
    given = values.get("tools")
    if not isinstance(given, list | tuple) or any(each is None for each in given):
        yield None
        return
    tools: list[Tool] = []
    if id(given) not in _being_examined.get():  # or else the agent's own flow is among its tools
        with contextlib.suppress(BlocksError):  # validation tells of that
            tools = _resolved(list(given))
    token = _being_examined.set((*_being_examined.get(), id(given)))
    try:
        yield tools
    finally:
        _being_examined.reset(token)
