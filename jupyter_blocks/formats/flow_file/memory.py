"""The text of nodes and links, kept from one save to the next so that an edit encodes only what it touched."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter

from ...core.block.base import Block
from ...graph.data import End, Link, NodeData
from ...graph.fixed_values import is_fixed
from ...graph.graph import Graph
from ...graph.widget_nodes import is_hidden
from ..encoding.text import Lines


@dataclass(frozen=True, slots=True)
class NodeText:
    """What the file says of one node. It says nothing of a wired widget's."""

    entry: str = ""
    position: str = ""
    left_out: Mapping[str, str] = field(default_factory=dict)
    needs_version_2: bool = False


class GraphMemory:
    """Nodes and links are immutable, so a text holds for as long as the very same object is in the graph."""

    def __init__(self, circumstances: object) -> None:
        self.circumstances = circumstances
        """All that bears on every text, such as the secrets to mask."""
        self._nodes: dict[NodeData, NodeText] = {}
        self._block_keys: Mapping[Block, str] = {}
        self._links: dict[tuple[End, End], Link] = {}
        self._link_texts: dict[int, tuple[Link, str]] = {}
        """By the `id` of the link, whose hash is slow."""

    def note_block_keys(self, keys: Mapping[Block, str]) -> None:
        """Of two blocks with one name, the first in the flow gets it as its key."""
        if any(self._block_keys.get(block, key) != key for block, key in keys.items()):
            self._nodes.clear()
        self._block_keys = keys

    def links(self, graph: Graph, write: Callable[[Link], str]) -> Lines:
        """In the order in which they were made. Call it before `nodes`, since a node's text tells of its wires."""

        def written(link: Link) -> tuple[Link, str]:
            self._forget_ends(link, graph)
            return link, write(link)

        if graph.links != self._links:
            in_order = sorted(graph.links.values(), key=attrgetter("serial"))
            kept = self._link_texts
            texts = {id(link): kept.get(id(link)) or written(link) for link in in_order}
            for gone in kept.keys() - texts.keys():
                self._forget_ends(kept[gone][0], graph)
            self._links, self._link_texts = graph.links.copy(), texts
        return Lines([line for _, line in self._link_texts.values() if line])

    def _forget_ends(self, link: Link, graph: Graph) -> None:
        for end in (link.source, link.target):
            if end.node_id in graph.nodes:
                self._nodes.pop(graph.nodes[end.node_id], None)

    def nodes(
        self, nodes: list[NodeData], write: Callable[[NodeData], NodeText], may_keep: Callable[[NodeData], bool]
    ) -> list[NodeText]:
        def written(node: NodeData) -> NodeText:
            text = write(node)
            if may_keep(node):
                kept[node] = text
            return text

        kept = self._nodes
        for gone in kept.keys() - nodes:
            del kept[gone]
        return [kept.get(node) or written(node) for node in nodes]


def is_self_contained(node: NodeData, graph: Graph) -> bool:
    """Whether only an edit of the node or of its wires can change what it stores."""
    if node.block.may_call_tools or node.block in graph.sub_flows:
        return False
    if any(is_hidden(graph.nodes[link.source.node_id]) for link in graph.inbound(node.id)):
        return False
    return all(map(is_fixed, (*node.values.values(), *node.passed.values())))
