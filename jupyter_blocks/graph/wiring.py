"""Making and removing links."""

from __future__ import annotations

from typing import Any

from ..core.errors import EditError
from ..core.language import tr
from ..core.schemas.fitting import can_fit, item_type
from ..core.types.annotations import type_name
from .data import End, Link
from .graph import Graph
from .parts import LARGEST_INDEX
from .pins import Pin
from .widget_nodes import WidgetBlock, is_hidden, is_widget, widget_end


def end_of(graph: Graph, thing: Any, *, is_source: bool, create: bool = True) -> End:
    """The end of a link that a pin or a widget stands for."""
    if is_widget(thing):
        return widget_end(graph, thing, is_source=is_source, create=create)
    wanted = "an output pin, such as node.outputs.name" if is_source else "an input pin, such as node.inputs.name"
    if not isinstance(thing, Pin) or thing.is_output != is_source:
        given = repr(thing) if isinstance(thing, Pin) else type(thing).__name__
        raise EditError(f"A link {'starts' if is_source else 'ends'} at {wanted}, or at a widget; not at {given}.")
    if thing.flow_identity is not graph.identity:
        raise EditError(f"{thing.end} belongs to another flow. If it is a form's pin, call flow.add(form) first.")
    return thing.end


def describe(graph: Graph, end: End) -> str:
    """An end as people know it: `read.table`, or a wired widget's description."""
    block = graph.node(end.node_id).block
    return block.label if isinstance(block, WidgetBlock) else str(end)


def _type_at(graph: Graph, end: End, *, is_source: bool) -> Any:
    block = graph.node(end.node_id).block
    spec = (block.output_pins if is_source else block.input_pins).get(end.pin or "")
    if spec is None:
        raise EditError(tr("{block} has no pin {pin}.", block=block.name, pin=repr(end.pin)))
    annotation = spec.annotation
    for key in end.path:
        annotation = item_type(annotation, key)
    return annotation


def check_link(graph: Graph, source: End, target: End) -> None:
    """Raise if no value could ever travel from `source` to `target`."""
    if source.pin is None and target.pin is None:
        if graph.node(source.node_id) is graph.node(target.node_id):
            raise EditError(tr("{node} cannot wait for itself.", node=source.node_id))
        return
    given, wanted = _type_at(graph, source, is_source=True), _type_at(graph, target, is_source=False)
    if not can_fit(given, wanted):
        raise EditError(
            tr(
                "{source} gives {given}, which can never fit {target}: that takes {wanted}.",
                source=describe(graph, source),
                given=type_name(given),
                target=describe(graph, target),
                wanted=type_name(wanted),
            )
        )
    if target.path and any(isinstance(key, int) and not 0 <= key <= LARGEST_INDEX for key in target.path):
        raise EditError(f"{target}: an index to fill must be between 0 and {LARGEST_INDEX:,}.")


def connect(graph: Graph, source: End, target: End, static: bool | None = None) -> None:
    """Link two ends. If they are linked already, only a stated `static` changes."""
    with graph.edit():
        check_link(graph, source, target)
        existing = graph.links.get((source, target))
        if existing is None:
            graph.swap(None, Link(source, target, static, graph.next_serial()))
        elif static is not None and static != existing.static:
            graph.swap(existing, existing._replace(static=static))


def unlink(graph: Graph, links: list[Link]) -> None:
    """Remove links, and the hidden nodes of the widgets that this leaves unwired."""
    with graph.edit():
        for link in dict.fromkeys(links):
            graph.swap(link, None)
            for node_id in (link.source.node_id, link.target.node_id):
                node = graph.nodes[node_id]
                if is_hidden(node) and not graph.is_linked(node_id):
                    graph.swap(node, None)


def links_into(graph: Graph, target: End) -> list[Link]:
    """The links that end at `target` or at a part of it."""
    return [
        link
        for link in graph.inbound(target.node_id)
        if link.target.pin == target.pin and link.target.path[: len(target.path)] == target.path
    ]
