"""The graphs behind sub-flow nodes."""

from __future__ import annotations

from collections.abc import Callable

from ..core.block.base import Block
from ..core.block.kinds import BlockType
from ..core.listeners import Listeners
from .graph import Change, Graph


def inner_graph(block: Block) -> Graph | None:
    graph = getattr(block, "graph", None) if block.block_type is BlockType.AGENT else None
    return graph if isinstance(graph, Graph) else None


def graphs_in(graph: Graph) -> list[Graph]:
    """The graph and its sub-flows at every depth, each once and before those that contain it."""
    found: dict[Graph, None] = {}

    def visit(each: Graph) -> None:
        for block in list(each.sub_flows):
            inner = inner_graph(block)
            if inner is not None and inner not in found:
                visit(inner)
        found[each] = None

    visit(graph)
    return list(found)


def moving_with(graph: Graph) -> list[Graph]:
    """The graph, and the sub-flows whose relative paths go where its own do, as those of a group."""
    return [each for each in graphs_in(graph) if each is graph or (each.file is None and each.folder == graph.folder)]


class NestedWatcher:
    """Calls a method with each change to a graph, or to a sub-flow that it holds at the time, at any depth."""

    def __init__(self, graph: Graph, method: Callable[[Graph, Change], None]) -> None:
        self._root = graph
        self._listeners: Listeners[[Graph, Change]] = Listeners()
        self._listeners.add(method)
        self._relays: dict[Graph, _Relay] = {}
        self._follow()

    def _follow(self) -> None:
        """A graph holds its listeners weakly, so a relay that is dropped here hears no more."""
        self._relays = {each: self._relays.get(each) or _Relay(each, self._changed) for each in graphs_in(self._root)}

    def _changed(self, graph: Graph, change: Change) -> None:
        if graph.sub_flows or len(self._relays) > 1:
            self._follow()
        self._listeners.notify(graph, change)


class _Relay:
    def __init__(self, graph: Graph, method: Callable[[Graph, Change], None]) -> None:
        self._graph, self._method = graph, method
        graph.on_change.add(self._changed)

    def _changed(self, change: Change) -> None:
        self._method(self._graph, change)
