"""Copies of nodes."""

from __future__ import annotations

import re
from dataclasses import replace

from ..graph import Graph
from ..widget_nodes import is_hidden
from .links import connect
from .nodes import move_nodes


def duplicate(graph: Graph, node_ids: list[str], offset: tuple[float, float]) -> list[str]:
    """Copy nodes with the wires into them. Unlike the clipboard, this keeps values that no file could hold."""
    copies: dict[str, str] = {}
    with graph.edit():
        for node in [graph.node(node_id) for node_id in node_ids if not is_hidden(graph.node(node_id))]:
            copies[node.id] = graph.free_id(re.sub(r"_\d+$", "", node.id) or node.id)
            position = node.position and (node.position[0] + offset[0], node.position[1] + offset[1])
            graph.swap(None, replace(node, id=copies[node.id], position=position, passed={}))
        for node_id, copy in copies.items():
            for source, target, static, _ in graph.inbound(node_id):
                source = source._replace(node_id=copies.get(source.node_id, source.node_id))
                connect(graph, source, target._replace(node_id=copy), static)
    return list(copies.values())


def move_clear_of(
    graph: Graph, node_ids: list[str], taken: set[tuple[float, float]], step: tuple[float, float]
) -> None:
    """Move the nodes by `step` until none is at a place that is `taken`, so that a second paste hides no first."""
    while not taken.isdisjoint(graph.nodes[node_id].position for node_id in node_ids):
        places = ((node_id, graph.nodes[node_id].position) for node_id in node_ids)
        move_nodes(graph, {node_id: (at[0] + step[0], at[1] + step[1]) for node_id, at in places if at})
