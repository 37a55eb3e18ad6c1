"""Making and removing links."""

from __future__ import annotations

from typing import Any

from ...core.errors import EditError
from ..data import End, Link
from ..graph import Graph
from ..pins import Pin
from ..widget_nodes import is_hidden, is_widget, widget_end
from ..wiring import check_link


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


def set_static(graph: Graph, link: Link, static: bool | None) -> None:
    with graph.edit():
        graph.swap(link, link._replace(static=static))


def put_link(graph: Graph, link: Link) -> None:
    """Add a link that was made before, unchecked. It keeps its serial, and so its turn at a gathering pin."""
    with graph.edit():
        if (link.source, link.target) not in graph.links:
            graph.swap(None, link)
