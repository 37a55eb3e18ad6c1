"""Adding, changing and removing nodes. Each function is one transaction, or a part of its caller's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...core.block.base import Block
from ...core.block.kinds import BlockCategory
from ...core.errors import BlockInputError, EditError
from ...core.schemas.fields import UNSET
from ...core.types.values import is_plain, nesting_fault, same, snapshot
from ..data import End, Link, NodeData, PartPath
from ..graph import Graph
from ..pins import Pin
from ..titles import id_stem
from ..widget_nodes import is_hidden, is_widget
from .links import connect, end_of, links_into, unlink


def add_node(graph: Graph, block: Block, node_id: str | None = None, keywords: Mapping[str, Any] = {}) -> str:
    """Add a node under an id that is free."""
    with graph.edit():
        node_id = node_id or graph.free_id(id_stem(block))
        graph.swap(None, NodeData(node_id, block))
        set_inputs(graph, node_id, keywords)
    return node_id


def keep_if_it_asks_a_model(graph: Graph, node_id: str) -> None:
    """For a node that is added on the canvas, where the switch is in sight. Code may count on a fresh answer."""
    node = graph.node(node_id)
    if (
        BlockCategory.AI in node.block.categories
        and node.block.keeps_results is None
        and not node.block.may_need_review
    ):
        change_node(graph, node_id, options=node.options._replace(cache=True))


def by_pin_name(block: Block, keywords: Mapping[str, Any]) -> dict[str, Any]:
    if keywords.keys() <= block.input_pins.keys():
        return dict(keywords)
    try:
        block.refuse_unknown_inputs(keywords)
    except BlockInputError as error:
        raise EditError(str(error)) from None
    names = {spec.info.alias: name for name, spec in block.input_pins.items()}
    return {key if key in block.input_pins else names[key]: value for key, value in keywords.items()}


def check_nesting(node_id: str, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        fault = nesting_fault(value)
        if fault:
            raise EditError(f"{node_id}.{name}: {fault}")


def change_node(graph: Graph, node_id: str, **changes: Any) -> None:
    with graph.edit():
        node = graph.node(node_id)
        graph.swap(node, replace(node, **changes))


def set_inputs(graph: Graph, node_id: str, keywords: Mapping[str, Any]) -> None:
    """Give each pin a value, a wire, or a list or dict with wires in it, in place of its links."""
    check_nesting(node_id, keywords)
    with graph.edit():
        values = {}
        for name, given in by_pin_name(graph.node(node_id).block, keywords).items():
            earlier = links_into(graph, End(node_id, name))
            wanted = [(end_of(graph, wire, is_source=True), End(node_id, name, path)) for path, wire in wires_in(given)]
            for source, target in wanted:
                connect(graph, source, target)
            if earlier:
                staying = set(wanted)
                unlink(graph, [link for link in earlier if (link.source, link.target) not in staying])
            if not is_wire(given):
                values[name] = without_wires(given) if wanted else given
        store_values(graph, node_id, values)


def store_values(graph: Graph, node_id: str, values: Mapping[str, Any]) -> None:
    """Store values and leave the links alone. UNSET removes one."""
    check_nesting(node_id, values)
    with graph.edit():
        node = graph.node(node_id)
        kept = {name: value for name, value in values.items() if same(node.values.get(name, UNSET), value)}
        # Given again, an object such as a table may have been edited in place.
        touched = any(value is not UNSET and not is_plain(value) for value in kept.values())
        if touched or len(kept) < len(values):
            merged = {**node.values, **snapshot(dict(values))}
            stored = {name: value for name, value in merged.items() if value is not UNSET}
            graph.swap(node, replace(node, values=stored, revision=node.revision + touched))


def remove_node(graph: Graph, node_id: str) -> None:
    with graph.edit():
        node, outbound = graph.node(node_id), graph.outbound(node_id)
        for link in outbound:  # so that the cell that made this wire makes it again
            passed = graph.nodes[link.target.node_id].passed
            if link.target.pin in passed:
                forgotten = {name: value for name, value in passed.items() if name != link.target.pin}
                change_node(graph, link.target.node_id, passed=forgotten)
        unlink(graph, graph.inbound(node_id) + outbound)
        graph.swap(graph.nodes[node.id], None)


def is_wire(value: Any) -> bool:
    return isinstance(value, Pin) or is_widget(value)


def wires_in(value: Any, path: PartPath = ()) -> Iterator[tuple[PartPath, Any]]:
    if type(value) in (list, dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if not isinstance(item, str | int | float):
                yield from wires_in(item, (*path, key))
    elif is_wire(value):
        yield path, value


def without_wires(value: Any) -> Any:
    if type(value) is dict:
        return {key: without_wires(item) for key, item in value.items() if not is_wire(item)}
    if type(value) is list:
        return [without_wires(item) for item in value]
    return None if is_wire(value) else value


def move_nodes(graph: Graph, positions: Mapping[str, Sequence[float]], *, by_user: bool = True) -> None:
    """An automatic layout, which is not `by_user`, moves only the nodes that have no place yet."""
    with graph.edit(by_user=by_user):
        for node_id, (x, y) in positions.items():
            node, position = graph.nodes.get(node_id), (round(x), round(y))
            if node is not None and node.position != position and (by_user or node.position is None):
                change_node(graph, node_id, position=position)


def remove_all(graph: Graph, node_ids: Iterable[str], links: list[Link]) -> None:
    """Remove a selection. A widget's hidden node goes with its last link."""
    with graph.edit():
        unlink(graph, links)
        for node_id in node_ids:
            if node_id in graph.nodes and is_hidden(graph.nodes[node_id]):
                unlink(graph, graph.inbound(node_id) + graph.outbound(node_id))
            elif node_id in graph.nodes:
                remove_node(graph, node_id)
