"""Moving a node that branches off a wire into that wire."""

from __future__ import annotations

from collections.abc import Callable

from ..data import End, Link, NodeData
from ..graph import Graph
from ..wiring import check_link
from .links import put_link


def links_passing_by(graph: Graph, node_id: str, pin: str, is_step: Callable[[NodeData], bool]) -> list[Link]:
    """The links that leave where a chain of steps branches off. A step takes and gives on pins called `pin`."""
    if any(link.source.pin == pin for link in graph.outbound(node_id)):
        return []  # a branch that is in use is meant as one
    above = _with_all_above(graph, node_id)  # to feed one of these would make a loop
    seen = set()
    while node_id not in seen and is_step(graph.nodes[node_id]):
        seen.add(node_id)
        feeds = [link for link in graph.inbound(node_id) if link.target.pin == pin]
        if len(feeds) != 1:
            break
        source = feeds[0].source
        siblings = [link for link in graph.outbound(source.node_id) if link.source == source]
        passing = [link for link in siblings if link.target.node_id not in above]
        if passing:
            return passing
        node_id = source.node_id
    return []


def _with_all_above(graph: Graph, node_id: str) -> set[str]:
    found, waiting = {node_id}, [node_id]
    while waiting:
        sources = {link.source.node_id for link in graph.inbound(waiting.pop())} - found
        found |= sources
        waiting += sources
    return found


def change_source(graph: Graph, link: Link, source: End) -> None:
    """The link keeps its turn, and so a sheet or a stacked table its place."""
    with graph.edit():
        check_link(graph, source, link.target, in_plain_words=True)
        graph.swap(link, None)
        put_link(graph, link._replace(source=source))
