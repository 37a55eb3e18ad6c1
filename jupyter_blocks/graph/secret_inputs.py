"""An input node that feeds a secret pin holds a secret, whether or not anyone said so."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.block.kinds import BlockType
from .data import End, NodeData

if TYPE_CHECKING:
    from .graph import Graph


def mark_secret_inputs(graph: Graph, changed: Iterable[str]) -> None:
    """Turn on the `secret` switch of such nodes, among the changed ones and those that feed them."""
    for node_id in changed:
        if node_id not in graph.nodes or not graph.nodes[node_id].block.may_hold_secrets:
            continue
        for link in graph.inbound(node_id) + graph.outbound(node_id):
            source = graph.nodes.get(link.source.node_id)
            if source and _may_be_marked(source) and link.source.pin != "error" and _is_secret(graph, link.target):
                graph.swap(source, replace(source, values={**source.values, "secret": True}))


def _may_be_marked(node: NodeData) -> bool:
    block = node.block
    return block.block_type is BlockType.INPUT and "secret" in block.input_pins and not node.values.get("secret")


def _is_secret(graph: Graph, end: End) -> bool:
    node = graph.nodes.get(end.node_id)
    if node is None or not node.block.may_hold_secrets or end.pin not in node.block.secret_inputs(node.values):
        return False
    spec = node.block.input_pins[end.pin or ""]
    return not end.path or spec.secret or spec.has_secret_items or not spec.secret_names.isdisjoint(end.path)
