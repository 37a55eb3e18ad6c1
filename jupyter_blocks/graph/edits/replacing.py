"""Giving a node another block."""

from __future__ import annotations

from ...core.block.base import Block
from ...core.errors import EditError
from ...core.schemas.schema import ERROR_PIN
from ..data import Link
from ..graph import Graph
from ..wiring import check_link
from .drawn_wires import likely_links
from .links import connect, unlink
from .nodes import change_node


def replace_block(graph: Graph, node_id: str, block: Block) -> list[Link]:
    """Keep the values and wires that still fit, and return the wires that do not."""
    with graph.edit():
        old = graph.node(node_id)
        values = {name: value for name, value in old.values.items() if name in block.input_pins}
        for name in set(old.block.secret_inputs(old.values)) - set(block.secret_inputs(values)):
            values.pop(name, None)  # the new field would show it
        change_node(graph, node_id, block=block, values=values, passed={})
        misfits = [
            link for link in dict.fromkeys(graph.inbound(node_id) + graph.outbound(node_id)) if not _fits(graph, link)
        ]
        dropped = [link for link in misfits if not _rewire(graph, link, node_id)]
        unlink(graph, misfits)
    return dropped


def _fits(graph: Graph, link: Link) -> bool:
    try:
        check_link(graph, link.source, link.target)
    except EditError:
        return False
    return True


def _rewire(graph: Graph, link: Link, node_id: str) -> bool:
    """Move a wire whose pin is gone to the only pin in sight that can take it."""
    is_inbound = link.target.node_id == node_id
    pins, taken = graph.node(node_id).block.input_pins, {each.target for each in graph.inbound(node_id)}
    found = [
        (source, target)
        for source, target in likely_links(
            graph, link.source if is_inbound else link.target, node_id, is_source=is_inbound
        )
        if (not pins[target.pin or ""].advanced and target not in taken if is_inbound else source.pin != ERROR_PIN)
    ]
    if len(found) == 1:
        connect(graph, *found[0], link.static)
    return len(found) == 1
