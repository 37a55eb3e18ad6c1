"""`Workspace`: the parts of one flow, put together. `Flow` is its public face, and the views work on it."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from .core.block.base import Block
from .core.services import Services
from .engine.planning.separable import refuse_unless_separable
from .engine.results.records import NodeRecord, NodeStatus
from .engine.runner import Runner
from .engine.sub_flow import SubFlowBlock
from .formats.flow_file.file import FlowFile
from .formats.flow_file.fragments import paste_nodes
from .formats.placeholder import Reviver
from .graph.edits.grouping import group
from .graph.edits.undo import UndoHistory
from .graph.graph import Graph
from .graph.widget_nodes import WidgetWatcher


class Workspace:
    """A graph's listeners are held weakly, so this is what keeps them alive. Each sub-flow has one of its own."""

    def __init__(self, graph: Graph, services: Services) -> None:
        self.graph, self.services = graph, services
        self._widget_watcher = WidgetWatcher(graph)
        self.runner = Runner(graph, services)
        self._reviver = Reviver(graph)
        self.file = FlowFile(graph, self._new_sub_flow)
        self._history: UndoHistory | None = None
        self._block: Block | None = None
        self.runner.on_start.add(self.file.confirm)
        self.file.on_replace.add(self._start_afresh)

    def as_block(self) -> Block:
        self.runner.catch_up()
        self._block = (self._block or SubFlowBlock(self)).current_version()
        return self._block

    def sub_flow(self, node_id: str) -> Workspace | None:
        """That of the flow behind a node, if there is one."""
        block = self.graph.node(node_id).block
        return block.owner if isinstance(block, SubFlowBlock) and isinstance(block.owner, Workspace) else None

    def _new_sub_flow(self, graph: Graph) -> Block:
        return SubFlowBlock(Workspace(graph, self.services))

    # Editing

    def history(self) -> UndoHistory:
        """Edits are recorded from the first call on. A script never asks, and so keeps no removed table alive."""
        self._history = self._history or UndoHistory(self.graph)
        return self._history

    def group(self, node_ids: Collection[str]) -> str:
        """Move the nodes into a sub-flow, and give its node's id."""
        refuse_unless_separable(self.runner.plan(), node_ids)
        return group(self.graph, node_ids, self._new_sub_flow)

    def paste(self, text: str, offset: tuple[float, float] = (0, 0)) -> list[str]:
        return paste_nodes(self.graph, text, self._new_sub_flow, offset)

    def _start_afresh(self) -> None:
        self.runner.auto_run = False
        self.runner.stop()
        if self._history is not None:
            self._history.clear()  # undoing would put parts of what was here before into the file

    # What the views show

    @property
    def records(self) -> Mapping[str, NodeRecord]:
        return self.runner.results.records

    def statuses(self, node_ids: Collection[str]) -> dict[str, NodeStatus]:
        changed = self.runner.results.changed(self.runner.plan())
        return {node_id: self._status(node_id, changed) for node_id in node_ids}

    def _status(self, node_id: str, changed: set[str]) -> NodeStatus:
        record = self.records.get(node_id)
        if record is None:
            return "stale" if node_id in self.runner.results.held_back else "idle"
        return "stale" if node_id in changed and record.status not in ("running", "review") else record.status
