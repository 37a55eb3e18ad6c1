"""Everything that a flow's file holds: its sub-flows, and the blocks and flows that its agents have as tools."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from ..core.block.base import Block
from ..core.errors import BlocksError
from ..core.registry.callables import block_for
from ..core.registry.registry import registry
from ..core.schemas.model_pins import TOOLS_FORMAT
from ..graph.data import NodeData
from ..graph.graph import Graph
from ..graph.nesting import inner_graph
from ..graph.widget_nodes import is_hidden

FLOW_TAG, BLOCK_TAG = "$flow", "$block"


def tool_keys(encoded: Mapping[str, Any], tag: str) -> list[str]:
    """The keys of `flows` or of `blocks` that a node's encoded values list as tools."""
    items = (item for value in encoded.values() if isinstance(value, list) for item in value)
    return [item[tag] for item in items if isinstance(item, dict) and len(item) == 1 and isinstance(item.get(tag), str)]


def tool_lists(node: NodeData) -> dict[str, list[Any]]:
    """By pin."""
    if not node.block.may_call_tools:
        return {}
    pins = (name for name, spec in node.block.input_pins.items() if spec.format == TOOLS_FORMAT)
    return {name: list(node.values[name]) for name in pins if isinstance(node.values.get(name), list | tuple)}


def block_of_tool(tool: Any) -> Block | None:
    with contextlib.suppress(BlocksError):
        if isinstance(tool, str):
            return registry.defined().get(tool) or {each.name: each for each in registry.defined().values()}.get(tool)
        is_flow = hasattr(tool, "as_block") and not isinstance(tool, type)
        return tool.as_block() if is_flow else block_for(tool)
    return None


def blocks_of(node: NodeData) -> Iterator[Block]:
    yield node.block
    for tools in tool_lists(node).values():
        yield from filter(None, map(block_of_tool, tools))


class Contents:
    def __init__(self, graph: Graph, only: Collection[str] | None = None) -> None:
        self.graphs: dict[Graph, None] = {}
        """Each before those that hold it."""
        self.blocks: dict[Block, None] = {}
        self._seen: set[Graph] = set()
        self._visit(graph, only)

    def _visit(self, graph: Graph, only: Collection[str] | None = None) -> None:
        self._seen.add(graph)
        nodes = graph.some_nodes(only)
        # One node stands for all that have its block, unless they may have tools.
        for node in {node if node.block.may_call_tools else node.block: node for node in nodes}.values():
            if is_hidden(node):
                continue
            for block in blocks_of(node):
                inner = inner_graph(block)
                if inner is None:
                    self.blocks[block] = None
                elif inner not in self._seen:
                    self._visit(inner)
        self.graphs[graph] = None
