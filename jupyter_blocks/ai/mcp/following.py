"""Keeping a graph's nodes up to date with their servers' tools, and with `mcp.json`."""

from __future__ import annotations

from collections.abc import Callable

from ...engine.runner import on_catch_up
from ...graph.data import NodeData
from ...graph.edits.renaming import Renames, swap_block
from ...graph.graph import Change, Graph
from .block import ToolBlock
from .definitions import change_between, listings


class ToolFollower:
    def __init__(self, graph: Graph, tell: Callable[[list[str]], None]) -> None:
        self._graph, self._tell = graph, tell
        self._stamp: object = None
        graph.on_change.add(self._graph_changed)
        if any(isinstance(node.block, ToolBlock) for node in list(graph.nodes.values())):
            on_catch_up.add(self._catch_up)

    def _graph_changed(self, change: Change) -> None:
        for before, after in change.steps:
            is_tool = isinstance(after, NodeData) and isinstance(after.block, ToolBlock)
            if is_tool and getattr(before, "block", None) is not getattr(after, "block", None):
                self._stamp = None  # undo may have brought an old version back
                on_catch_up.add(self._catch_up)

    def _catch_up(self) -> None:
        stamp = listings.stamp
        if stamp == self._stamp:
            return
        self._stamp, graph = stamp, self._graph
        tools = {node.block for node in list(graph.nodes.values()) if isinstance(node.block, ToolBlock)}
        versions = {old: old.current_version() for old in tools}
        successors = {old: new for old, new in versions.items() if new is not old}
        if not successors:
            return
        with graph.edit(by_user=False, starts_runs=False):
            for node in list(graph.nodes.values()):
                if isinstance(node.block, ToolBlock) and node.block in successors:
                    swap_block(graph, node.id, successors[node.block], Renames({}, {}))
        news = list(filter(None, (change_between(old.definition, new.definition) for old, new in successors.items())))
        if news:
            self._tell(news)
