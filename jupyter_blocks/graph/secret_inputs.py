"""An input node that feeds a secret pin holds a secret, whether or not anyone said so."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from ..core.block.kinds import BlockType
from .data import End, Link, NodeData


def exposed_inputs(nodes: Mapping[str, NodeData], links: Iterable[Link]) -> Iterator[NodeData]:
    """Such nodes among the sources of `links`, whose `secret` switch is still off."""
    for link in links:
        source, target = nodes.get(link.source.node_id), nodes.get(link.target.node_id)
        if source and _may_be_marked(source) and link.source.pin != "error" and _is_secret(target, link.target):
            yield source


def _may_be_marked(node: NodeData) -> bool:
    block = node.block
    return block.block_type is BlockType.INPUT and "secret" in block.input_pins and not node.values.get("secret")


def _is_secret(node: NodeData | None, end: End) -> bool:
    if node is None or not node.block.may_hold_secrets or end.pin not in node.block.secret_inputs(node.values):
        return False
    spec = node.block.input_pins[end.pin or ""]
    return not end.path or spec.secret or spec.has_secret_items or not spec.secret_names.isdisjoint(end.path)
