"""`flow.add`. Cells get run again, so a call for a node that exists applies only what differs from the last call."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ...core.block.base import Block
from ...core.errors import EditError
from ...core.schemas.fields import UNSET
from ...core.types.values import same, snapshot
from ..data import End, NodeData
from ..graph import Graph
from ..titles import id_stem
from .links import end_of, links_into, unlink
from .nodes import (
    by_pin_name,
    change_node,
    check_nesting,
    is_wire,
    set_inputs,
    store_values,
    wires_in,
    without_wires,
)


def add_from_code(graph: Graph, block: Block, node_id: str | None, keywords: Mapping[str, Any]) -> str:
    if node_id is not None and (not isinstance(node_id, str) or not node_id or node_id.startswith("widget:")):
        raise EditError(f"A node's id is a name such as 'read', not {node_id!r}. Give its inputs by keyword.")
    with graph.edit(by_code=True):
        node_id = node_id or graph.free_id(id_stem(block))
        keywords = by_pin_name(block, keywords)
        check_nesting(node_id, keywords)
        node = graph.nodes.get(node_id)
        if node is None:
            graph.swap(None, NodeData(node_id, block, passed=snapshot(keywords), is_from_code=True))
            set_inputs(graph, node_id, keywords)
            return node_id
        if node.block is not block:
            change_node(graph, node_id, block=block)
        fresh = {name: value for name, value in keywords.items() if not _was_passed(node, name, value)}
        is_swap = not keywords and node.block.id != block.id  # such a call only gives the node another block
        taken_out = set() if is_swap else node.passed.keys() - keywords.keys()
        for name in taken_out:
            _take_back(graph, node_id, name, node.passed[name])
        set_inputs(graph, node_id, fresh)
        if fresh or taken_out or not node.is_from_code:
            change_node(graph, node_id, passed=snapshot(keywords), is_from_code=True)
    return node_id


def _was_passed(node: NodeData, name: str, value: Any) -> bool:
    if name not in node.passed:
        return False
    earlier = node.passed[name]
    return list(wires_in(earlier)) == list(wires_in(value)) and same(without_wires(earlier), without_wires(value))


def _take_back(graph: Graph, node_id: str, name: str, given: Any) -> None:
    """Remove what is still there of a keyword. A value or a wire that took its place since then stays."""
    made = set()
    for path, wire in wires_in(given):
        if getattr(wire, "flow_identity", graph.identity) is graph.identity:
            made.add((end_of(graph, wire, is_source=True, create=False), End(node_id, name, path)))
    links = [link for link in links_into(graph, End(node_id, name)) if link[:2] in made]
    unlink(graph, links)
    stored = graph.nodes[node_id].values.get(name, UNSET)
    if bool(links) if is_wire(given) else same(stored, without_wires(given)):
        store_values(graph, node_id, {name: UNSET})


class Claims:
    """Which node a `flow.add` with no id means, in a flow that already holds what the same code added before."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._taken: set[str] = set()
        """The nodes that a call has stood for since the flow was opened, or since their cell last started."""
        self._cells: dict[str, str] = {}
        """The cell that last added each node."""

    def release(self, cell: str | None = None) -> None:
        """The code of this cell, or else all of it, is about to run again."""
        self._taken = {node_id for node_id in self._taken if cell is not None and self._cells.get(node_id) != cell}

    def claim(self, node_id: str, cell: str | None) -> None:
        self._taken.add(node_id)
        if cell is not None:
            self._cells[node_id] = cell

    def find(self, block: Block, keywords: Mapping[str, Any], cell: str | None) -> tuple[str | None, bool]:
        """The node that the call added last time, if any, and whether that is only a guess."""
        pattern = re.compile(re.escape(id_stem(block)) + r"(_\d+)?")
        nodes = [
            node
            for node in self._graph.nodes.values()
            if node.is_from_code
            and node.id not in self._taken
            and self._cells.get(node.id, cell) == cell
            and pattern.fullmatch(node.id)
        ]
        given = by_pin_name(block, keywords)
        for node in nodes:
            # A file leaves out what it cannot hold, so only the keywords that it does hold can be compared.
            if all(_was_passed(node, name, given.get(name, UNSET)) for name in node.passed):
                return node.id, False
        return (nodes[0].id, nodes[0].id not in self._cells) if nodes else (None, False)
