"""The tables that last reached a node, for its form's lists and previews."""

from __future__ import annotations

from typing import Any, NamedTuple

from ....core.language import tr
from ....core.listeners import Listeners
from ....core.schemas.fields import UNSET, FieldSpec
from ....core.types.annotations import class_of, members
from ....graph.data import NodeData
from ....graph.paths import anchored
from ....graph.titles import short_name
from ....workspace import Workspace
from ...outputs.status import is_secret_output
from ..wires import is_frame, latest_on


class Arrival(NamedTuple):
    table: Any = None
    note: str = ""
    """Why there is no table, or why it may be out of date."""
    to_run: NodeData | None = None
    """The node whose run would bring it."""
    is_coming: bool = False

    @property
    def run_label(self) -> str:
        return tr("Run up to {node}", node=short_name(self.to_run)) if self.to_run else ""


class Arrivals:
    """It takes in redefined blocks, as any look at a node's status does, so the graph's lock must not be held."""

    def __init__(self, workspace: Workspace, node_id: str) -> None:
        self._workspace, self._node_id = workspace, node_id
        self.on_change: Listeners[[]] = Listeners()
        """Told whenever something may have arrived."""

    @property
    def is_unconfirmed(self) -> bool:
        """Whether the flow came from a file, and nobody has run it yet."""
        return self._workspace.outermost.file.is_unconfirmed

    def value_of(self, pin: str) -> Any:
        """What last arrived on a pin, or else what is stored there, with paths starting from the flow's folder."""
        graph = self._workspace.graph
        with graph.lock:
            node, links = graph.nodes.get(self._node_id), graph.inbound(self._node_id)
        if node is None or pin in node.block.secret_inputs(node.values):
            return UNSET
        links = [link for link in links if link.target.pin == pin and not link.target.path]
        values = [latest_on(self._workspace, link) for link in links if not self._is_secret(link.source)]
        value = next((each for each in values if each is not UNSET), UNSET) if links else node.values.get(pin, UNSET)
        return anchored(node.block, {pin: value}, graph.folder)[pin]

    def _is_secret(self, source: Any) -> bool:
        record = self._workspace.records.get(source.node_id)
        return record is not None and is_secret_output(record, source.pin or "")

    def tables(self) -> list[Any]:
        node = self._workspace.graph.nodes.get(self._node_id)
        return [value for value in map(self.value_of, node.block.input_pins if node else ()) if is_frame(value)]

    def table_for(self, field: FieldSpec) -> Arrival:
        """That on the pin which the field depends on, or else on the first pin for a table. A reader's is its own."""
        graph = self._workspace.graph
        node = graph.nodes.get(self._node_id)
        if node is None:
            return Arrival()
        pins = node.block.input_pins
        for_tables = [name for name, spec in pins.items() if _takes_tables(spec) or is_frame(self.value_of(name))]
        pin = next((name for name in (*field.depends_on, *for_tables) if name in for_tables), None)
        if pin is None and any(map(_takes_tables, node.block.output_pins.values())):
            record = self._workspace.records.get(node.id)
            given = [kept.entries[-1][0] for kept in list(record.kept.values()) if kept.entries] if record else []
            return self._from(node, next(filter(is_frame, given), None))
        value = UNSET if pin is None else self.value_of(pin)
        table = value if is_frame(value) else None
        with graph.lock:
            sources = [graph.nodes[link.source.node_id] for link in graph.inbound(node.id) if link.target.pin == pin]
        if sources and pin is not None:
            return self._from(sources[0], table)
        return Arrival(table, tr("Wire a table to this node first.") if table is None else "")

    def _from(self, source: NodeData, table: Any) -> Arrival:
        workspace, name = self._workspace, short_name(source)
        # Read before the status, so that a run which ends in between is still waited for.
        is_running = bool(workspace.outermost.runner.active)
        status = workspace.statuses([source.id])[source.id]
        to_run = source if workspace is workspace.outermost else None  # a sub-flow runs only as a whole
        if table is not None and status not in ("stale", "running"):
            return Arrival(table)
        if is_running:
            return Arrival(table, tr("Waiting for {node}…", node=name), is_coming=True)
        if table is not None:
            return Arrival(table, tr("{node} has changed since it gave this table.", node=name), to_run)
        if status in ("idle", "stale", "cancelled"):
            return Arrival(None, tr("The table is known once {node} has run.", node=name), to_run)
        return Arrival(None, tr("{node} gave no table. Its card says why.", node=name), to_run)

    def fetch(self, field: FieldSpec) -> None:
        source = self.table_for(field).to_run
        if source is not None:
            self._workspace.runner.start_or_join(upto=source.id)


def _takes_tables(spec: FieldSpec) -> bool:
    return any(class_of(option).__name__ == "DataFrame" for option in members(spec.annotation))
