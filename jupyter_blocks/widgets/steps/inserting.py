"""The offer to put a step before the nodes that still take the table from above it."""

from __future__ import annotations

import functools

from ...core.language import tr
from ...graph.data import End, Link, NodeData
from ...graph.edits.inserting import change_source, links_passing_by
from ...graph.graph import Graph
from ...graph.titles import short_name
from ...graph.wiring import describe
from ..markup import tag
from ..page import Panel
from ..parts import Stack, button, set_class

MOST_OFFERS = 3
_PIN = "table"
_STEPS = {
    "AddColumnBlock",
    "CleanColumnsBlock",
    "DropDuplicatesBlock",
    "DropMissingBlock",
    "FillMissingBlock",
    "FilterRowsBlock",
    "RunningValueBlock",
    "SelectColumnsBlock",
    "SortRowsBlock",
}
"""These mend a table. A summary or a chart makes something else of it, and is meant as a branch."""


def _is_step(node: NodeData) -> bool:
    return node.block.is_built_in and node.block.name in _STEPS


class InsertionOffer(Stack):
    """A new step is a branch, since it would otherwise change the results below unasked."""

    def __init__(self, graph: Graph, node_id: str) -> None:
        self._graph, self._node_id = graph, node_id
        self._labels: dict[Link, str] = {}
        super().__init__([], "jb-remark", "jb-filled", "jb-insertion", "jb-invisible")

    def _links(self) -> list[Link]:
        is_there = self._node_id in self._graph.nodes
        return links_passing_by(self._graph, self._node_id, _PIN, _is_step) if is_there else []

    def draw(self) -> None:
        graph = self._graph
        with graph.lock:
            links = self._links()[:MOST_OFFERS]
            names = [short_name(graph.nodes[link.target.node_id]) for link in links]
            labels = {
                link: tr("Put it before {node}", node=name if names.count(name) == 1 else describe(graph, link.target))
                for link, name in zip(links, names, strict=True)
            }
        if labels == self._labels:
            return
        self._labels = labels
        words = tag("div", tr("No node takes this step's table yet."))
        buttons = [button(label, functools.partial(self._insert, link)) for link, label in labels.items()]
        self.replace([Panel(value=words), *buttons])
        set_class(self, "jb-invisible", not labels)

    def _insert(self, link: Link) -> None:
        with self._graph.edit():
            if link in self._links():
                change_source(self._graph, link, End(self._node_id, _PIN))
