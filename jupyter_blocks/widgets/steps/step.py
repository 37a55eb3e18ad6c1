"""A step that a viewer offers, and adding its nodes to the flow."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ...core.errors import EditError
from ...core.language import tr
from ...core.listeners import Listeners
from ...core.registry.registry import registry
from ...core.types.values import same
from ...graph.data import End, PartPath
from ...graph.edits.links import connect
from ...graph.edits.nodes import add_node
from ...graph.graph import Graph
from ...workspace import Workspace
from ..outputs.viewer import Origin

on_step: Listeners[[Workspace, str, str | None]] = Listeners()
"""Told of the node that a step has led to, and of the field that a person is likely to change next."""


class NewNode(NamedTuple):
    block: str
    values: Mapping[str, Any]
    input: str = "table"
    output: str = "table"


class Step(NamedTuple):
    nodes: tuple[NewNode, ...]
    """Each is wired to the one before it, and the first to the output."""
    part: PartPath = ()
    """Of the output, if the wire does not take all of it."""
    field: str | None = None


class Choice(NamedTuple):
    """An item of a menu. Those of one group share a line."""

    group: str
    label: str
    step: Callable[[str], Step]
    typed: str | None = None
    """With this, the item is a box that starts with this text, and `step` gets what it then holds."""


def add_step(origin: Origin, step: Step) -> str:
    """One edit. Nodes that are there already are used, so a double click adds nothing twice. Gives the last node."""
    workspace, graph = origin.workspace, origin.workspace.graph
    root = workspace.outermost
    root.runner.catch_up()
    if origin.node_id not in graph.nodes:
        raise EditError(tr("The node of this output has been removed."))
    root.history()
    source, node_ids = End(origin.node_id, origin.pin, step.part), []
    # The nodes get no place: the canvas puts such a node in the free room to the right of what feeds it.
    with graph.edit():
        for new in step.nodes:
            node_id = _twin_of(graph, source, new)
            if node_id is None:
                node_id = add_node(graph, registry.get(new.block), None, new.values)
                connect(graph, source, End(node_id, new.input))
            node_ids.append(node_id)
            source = End(node_id, new.output)
    if workspace is root:  # a sub-flow runs only as a whole
        root.runner.start_if_alone(set(node_ids))
    on_step.notify(workspace, node_ids[-1], step.field)
    return node_ids[-1]


def _twin_of(graph: Graph, source: End, new: NewNode) -> str | None:
    for link in graph.outbound(source.node_id):
        node = graph.nodes[link.target.node_id]
        is_alike = node.block.id == registry.get(new.block).id and same(dict(node.values), dict(new.values))
        if is_alike and link.source == source and link.target == End(node.id, new.input):
            return node.id if len(graph.inbound(node.id)) == 1 else None
    return None
