"""The `selection` pin of the node behind a chart."""

from __future__ import annotations

from typing import Any

from ...blocks.tables.charts.block import ChartBlock
from ...blocks.tables.charts.selection import Selection
from ...core.block.kinds import BlockType
from ...core.schemas.fields import UNSET
from ...graph.edits.nodes import store_values
from ..outputs.viewer import Origin

PIN = "selection"


class StoredSelection:
    def __init__(self, origin: Origin) -> None:
        self.origin, self._graph = origin, origin.workspace.graph
        self._last_edit: tuple[str, object] = ("", None)

    @property
    def node_id(self) -> str | None:
        """The chart's own node, also where an output node shows it. None if a wire sets its selection."""
        node, pin = self._graph.nodes.get(self.origin.node_id), self.origin.pin
        if node is not None and node.block.block_type is BlockType.OUTPUT:
            sources = [link.source for link in self._graph.inbound(node.id) if link.target.pin == "value"]
            node, pin = (self._graph.nodes.get(sources[0].node_id), sources[0].pin or "") if sources else (None, "")
        if node is None or not isinstance(node.block, ChartBlock) or pin != "chart":
            return None
        return None if any(link.target.pin == PIN for link in self._graph.inbound(node.id)) else node.id

    @property
    def value(self) -> Any:
        """As it is stored, which a form may have left half filled in."""
        node = self._graph.nodes.get(self.node_id or "")
        return node.values.get(PIN, {}) if node else None

    def store(self, selection: Selection, gesture: str) -> None:
        """All that one gesture stores is undone as one step."""
        node_id, history = self.node_id, self.origin.workspace.outermost.history()
        if node_id is None or selection == self.value:
            return
        goes_on = bool(history.done) and self._last_edit[0] == gesture and self._last_edit[1] is history.done[-1]
        with history.one_step():
            store_values(self._graph, node_id, {PIN: selection or UNSET})
        if goes_on:
            history.merge_last(2)
        self._last_edit = gesture, history.done[-1] if history.done else None

    def pick_rows(self) -> None:
        """Run the chart's node alone, as a step from a table is, so that its rows are those on show."""
        node_id, workspace = self.node_id, self.origin.workspace
        is_in_sub_flow = workspace is not workspace.outermost  # which runs only as a whole
        if node_id is not None and self.origin.takes_steps and not (is_in_sub_flow or workspace.runner.auto_run):
            workspace.runner.start_if_alone({node_id})
