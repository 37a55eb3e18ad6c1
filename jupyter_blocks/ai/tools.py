"""One block as a tool: what stands for it, what a model is told of it, and what it is called."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

from ..core.block.base import Block
from ..core.errors import BlockDefinitionError
from ..core.language import tr
from ..core.registry.callables import block_for
from ..core.registry.registry import redefined, registry
from ..core.schemas.model_pins import is_open_to_models
from ..graph.nesting import graphs_in, inner_graph
from .arguments import Schema, schema_for

LONGEST_NAME = 64
LONGEST_DESCRIPTION = 1_024


@runtime_checkable
class FlowLike(Protocol):
    def as_block(self) -> Block: ...


class Tool:
    def __init__(self, given: Any) -> None:
        """`given` is a block (class, instance or name), a flow, or a node, whose stored values are then fixed."""
        self.fixed: Mapping[str, Any] = {}
        if isinstance(given, str):
            given = registry.get(given)
        elif isinstance(given, FlowLike) and not isinstance(given, type):
            given = given.as_block()
        elif isinstance(getattr(type(given), "block", None), property):
            given, self.fixed = given.block, given.values
        self.block = block_for(given).current_version()

    @cached_property
    def open_pins(self) -> list[str]:
        pins = self.block.input_pins
        return [name for name, spec in pins.items() if name not in self.fixed and is_open_to_models(spec)]

    @property
    def why_unusable(self) -> str:
        if self.block.disabled:
            return f"{self.block.name}: {self.block.why_disabled}"
        inner = inner_graph(self.block)
        for node in (node for graph in (graphs_in(inner) if inner else ()) for node in list(graph.nodes.values())):
            if node.block.disabled:  # or the model would get an error, and answer without the tool
                return f"{self.block.name}/{node.id}: {node.block.why_disabled}"
        supplied = {*self.open_pins, *self.fixed}
        lacking = [name for name, spec in self.block.input_pins.items() if spec.required and name not in supplied]
        if not lacking:
            return ""
        return tr(
            "{block} cannot be a tool, as a model cannot give it {pins}. Pass a node that has those values instead.",
            block=self.block.name,
            pins=", ".join(lacking),
        )

    @cached_property
    def parameters(self) -> Schema:
        return schema_for(self.block, self.open_pins)

    @property
    def description(self) -> str:
        graph = getattr(self.block, "graph", None)
        return str(getattr(graph, "description", "") or self.block.description)[:LONGEST_DESCRIPTION]


def tools_of(given: Iterable[Any]) -> list[Tool]:
    if isinstance(given, str | Block | type | FlowLike):
        raise BlockDefinitionError(tr("Tools are given as a list, such as [search, add]."))
    distinct = {}
    for item in given:
        tool = item if isinstance(item, Tool) else Tool(item)
        distinct[id(tool if tool.fixed else tool.block)] = tool
    return list(distinct.values())


def as_now_defined(tools: Sequence[Tool]) -> Sequence[Tool]:
    """Let each tool follow its cell, as a node does when the cell is run again."""
    defined, counts = registry.defined(), Counter(tool.block.id for tool in tools)
    for tool in tools:
        block_id = tool.block.id
        if block_id in defined and counts[block_id] == 1 and block_id not in registry._made_by_factory:
            tool.block = redefined(tool.block, defined[block_id]) or tool.block
    return tools


def by_name(tools: Sequence[Tool]) -> dict[str, Tool]:
    """Tools that would share a name get a suffix from what they are, so the order of the list does not matter."""
    wishes = [_wish(tool.block.name) for tool in tools]
    counts, named = Counter(wishes), {}
    for tool, wish in zip(tools, wishes, strict=True):
        name = wish
        if counts[wish] > 1 or not 0 < len(wish) <= LONGEST_NAME:
            shares_id = sum(each.block.id == tool.block.id for each in tools) > 1
            identity = [tool.block.id, *([tool.description, tool.parameters] if shares_id else [])]
            digest = hashlib.sha256(json.dumps(identity, default=str).encode()).hexdigest()[:6]
            name = f"{wish[: LONGEST_NAME - 11] or 'tool'}_{digest}"
        stem, number = name[: LONGEST_NAME - 4], 1
        while name in named:  # nothing but their order tells them apart
            number += 1
            name = f"{stem}_{number}"
        named[name] = tool
    return named


def _wish(name: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+", name.removesuffix("Block") or name)
    return "_".join(words).lower()
