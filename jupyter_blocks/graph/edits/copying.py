"""Copies of nodes. They keep every value, also those that no file could hold, and share no sub-flow."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from ...core.block.base import Block
from ..data import Link, NodeData
from ..graph import Graph, SubFlowMaker
from ..nesting import inner_graph
from ..paths import is_same_folder, relocated, wired_paths
from ..widget_nodes import is_hidden
from .links import put_link
from .nodes import move_nodes
from .undo import up_to_date


def copy_id(graph: Graph, node_id: str) -> str:
    return graph.free_id(re.sub(r"(?<=.)_\d+$", "", node_id)) if node_id in graph.nodes else node_id


class Copier:
    """Copies nodes from a flow in the folder `old` for one in `new`. Nodes that shared a sub-flow share its copy."""

    def __init__(self, make_sub_flow: SubFlowMaker, old: Path | None, new: Path | None) -> None:
        self._make_sub_flow, self._old, self._new = make_sub_flow, old, new
        self._blocks: dict[Graph, Block] = {}

    def node(self, node: NodeData) -> NodeData:
        return relocated(self._with_own_sub_flow(node), self._old, self._new)

    def _with_own_sub_flow(self, node: NodeData) -> NodeData:
        inner = inner_graph(node.block)
        if inner is None:
            return node
        if inner not in self._blocks:
            copy = inner.draft()
            with copy.edit():
                for each in list(copy.nodes.values()):
                    copy.swap(each, self._with_own_sub_flow(each))
            if is_same_folder(inner.folder, self._old):
                relocate_graph(copy, self._new)
            self._blocks[inner] = self._make_sub_flow(copy)
        return replace(node, block=self._blocks[inner])


def relocate_graph(graph: Graph, folder: Path | None) -> None:
    """Let a graph's paths start from `folder`, unless some come on wires: those need the folder that it has."""
    if is_same_folder(graph.folder, folder) or not wired_paths(graph, graph.nodes):
        with graph.edit():
            for node in list(graph.nodes.values()):
                graph.swap(node, relocated(node, graph.folder, folder))
        graph.folder = folder
    else:
        graph.folder = graph.folder or Path.cwd()


class Clipping:
    """Nodes as they were when they were copied, with the wires into and out of them."""

    def __init__(self, graph: Graph, node_ids: Collection[str], make_sub_flow: SubFlowMaker) -> None:
        with graph.lock:
            self.node_ids = [node.id for node in map(graph.node, node_ids) if not is_hidden(node)]
            self._origin, self.graph = graph.identity, Graph(graph.name)
            self.graph.folder = graph.folder
            copier = Copier(make_sub_flow, graph.folder, graph.folder)
            links = {link for each in self.node_ids for link in (*graph.inbound(each), *graph.outbound(each))}
            self._links = sorted(links, key=lambda link: link.serial)
            ends = [graph.nodes[end.node_id] for link in self._links for end in link[:2]]
            self._widgets = {node.id: node for node in ends if is_hidden(node)}
            self._neighbours = {link[:2] for each in self._links for link in graph.inbound(each.target.node_id)}
            self.wired_paths = wired_paths(graph, self.node_ids)
            with self.graph.edit():
                for node_id in self.node_ids:
                    self.graph.swap(None, copier.node(graph.nodes[node_id]))

    def paste(
        self, graph: Graph, make_sub_flow: SubFlowMaker, offset: tuple[float, float], *, with_inputs: bool = False
    ) -> list[str]:
        """Add copies as one edit, and give their ids. Nodes that were cut from this graph get all their wires back."""
        is_back = graph.identity is self._origin and not any(node_id in graph.nodes for node_id in self.node_ids)
        copier = Copier(make_sub_flow, self.graph.folder, graph.folder)
        ids: dict[str, str] = {}
        with graph.edit():
            for node in map(copier.node, self.graph.nodes.values()):
                ids[node.id] = copy_id(graph, node.id)
                position = node.position and (node.position[0] + offset[0], node.position[1] + offset[1])
                node = replace(node, id=ids[node.id], position=position)
                graph.swap(None, up_to_date(node if is_back else replace(node, passed={}, is_from_code=False)))
            inside = {*ids, *self._widgets}
            for link in self._links:
                is_wanted = link.target.node_id in ids and (with_inputs or link.source.node_id in inside)
                if is_wanted or (is_back and self._is_free(graph, link)):
                    self._relink(graph, link, ids)
        return list(ids.values())

    def _is_free(self, graph: Graph, link: Link) -> bool:
        """False if the pin got another wire after the cut, which the old one would merge with."""
        others = (each for each in graph.inbound(link.target.node_id) if each.target == link.target)
        return link.target.node_id in self.graph.nodes or all(each[:2] in self._neighbours for each in others)

    def _relink(self, graph: Graph, link: Link, ids: dict[str, str]) -> None:
        source, target = (end._replace(node_id=ids.get(end.node_id, end.node_id)) for end in link[:2])
        if all(end.node_id in graph.nodes or end.node_id in self._widgets for end in (source, target)):
            for end in (source, target):
                if end.node_id not in graph.nodes:
                    graph.swap(None, up_to_date(self._widgets[end.node_id]))
            put_link(graph, link._replace(source=source, target=target))


def move_clear_of(
    graph: Graph, node_ids: list[str], taken: set[tuple[float, float]], step: tuple[float, float]
) -> None:
    """Move the nodes by `step` until none is at a place that is `taken`, so that a second paste hides no first."""
    while not taken.isdisjoint(graph.nodes[node_id].position for node_id in node_ids):
        places = ((node_id, graph.nodes[node_id].position) for node_id in node_ids)
        move_nodes(graph, {node_id: (at[0] + step[0], at[1] + step[1]) for node_id, at in places if at})
