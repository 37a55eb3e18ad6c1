"""The fields of one node, kept equal to what the flow stores for it."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable
from typing import Any, TypeAlias

from ...core.block.base import Block
from ...core.language import tr
from ...core.schemas.complaints import Complaint
from ...core.schemas.drafts import Draft
from ...core.schemas.fields import UNSET, FieldSpec, title_of
from ...core.types.values import same, snapshot
from ...graph.data import End, NodeData
from ...graph.edits.nodes import store_values
from ...graph.graph import Change
from ...graph.problems import node_complaints, pins_to_fill
from ...workspace import Workspace
from ..live import Follower
from ..markup import join, tag
from ..page import Panel
from ..parts import Stack, walk
from .control import Scope
from .fields import Fields
from .focus import focus
from .public_values import public_value
from .row import Row, is_empty_collection, message_of
from .tables.arrivals import Arrivals
from .wires import Wire

Offer: TypeAlias = Callable[[str, str], Any]
"""Given a node's id and an unwired pin, a small widget to stand beside its field, or None."""


class NodeFields(Stack):
    def __init__(
        self,
        workspace: Workspace,
        node_id: str,
        on_sync: Callable[[], None] = lambda: None,
        *,
        as_flow_input: bool = False,
        offer: Offer | None = None,
    ) -> None:
        """`as_flow_input` shows an input node as the flow's user sees it: its value alone, under its name."""
        self._as_flow_input, self._offer = as_flow_input, offer
        self._offered: dict[Row, Any] = {}
        self._workspace, self._graph, self._node_id = workspace, workspace.graph, node_id
        self._on_sync: Callable[[], None] = lambda: None
        self.reveal = False
        """Whether untouched fields show their errors: not before the first Run."""
        self.errors: dict[str, str] = {}
        self.fields: Fields
        self._built_for: tuple[Block, set[str], object] | None = None
        self._wires: dict[tuple[End, End], Wire] = {}
        self._whole: set[str | None] = set()
        self._defaults: dict[str, Any] = {}
        self._implied: dict[str, Any] = {}
        """Stored only because a control always shows something, as a checkbox does."""
        self._complaints: list[Complaint] = []
        self.arrivals = Arrivals(workspace, node_id)
        self._unplaced = Panel("jb-note")
        super().__init__([self._unplaced])
        self._follower = Follower(workspace, self._draw_arrivals)
        self._graph.on_change.add(self._graph_changed)
        self.sync()
        self._on_sync = on_sync

    def _graph_changed(self, change: Change) -> None:
        if self.comm is not None and not change.only_moves and self._node_id in change.node_ids:
            self.sync()

    def sync(self, *, afresh: bool = False) -> None:
        with self._follower.lock:
            node = self._graph.nodes.get(self._node_id)
            if node is None:
                self.fields.set_disabled(True)
                self._built_for = None
                self._unplaced.value = tag("div", tr("This node was removed from its flow."), class_="jb-help")
                return
            self._build(node)
            self.fields.show(node.values, afresh=afresh)
            shown = {name: value for name, value in self.fields.given.items() if name not in node.values}
            self._draw_wires(node)
            to_fill = pins_to_fill(node, self.fields.wired)
            for name, row in self.fields.rows.items():
                row.is_filled_later = name in to_fill
            shown = {name: value for name, value in shown.items() if name not in (*self.fields.wired, *to_fill)}
            self._implied |= shown
            if not shown:
                self._validate(node)
        if shown:  # what a control shows, such as an unticked box, is what runs
            with self._graph.edit(by_user=False, starts_runs=False):
                store_values(self._graph, self._node_id, shown)
        else:
            self._on_sync()

    def _build(self, node: NodeData) -> None:
        block = node.block
        secret = set(block.secret_inputs(node.values))
        texts = self._as_flow_input and [repr(value) for name, value in node.values.items() if name != "value"]
        if self._built_for == (block, secret, texts):
            return
        self._built_for = (block, secret, texts)
        specs = {
            name: spec.altered(secret=True) if name in secret and not spec.holds_secret else spec
            for name, spec in block.input_pins.items()
        }
        if texts:
            specs = {name: _as_flow_input(spec, node) for name, spec in specs.items() if name == "value"}
        self._scope = Scope(block.in_language, lambda: self._graph.folder, self.arrivals)
        self._defaults = {name: spec.default() for name, spec in specs.items()}
        self._wires = {}
        self.fields = Fields(specs, self._scope, self._edited, node.values)
        self.fields.on_build = self.sync
        self.replace([self.fields, self._unplaced])

    def _edited(self, name: str, value: Any) -> None:
        self._implied.pop(name, None)
        if self._node_id in self._graph.nodes:
            before = self._graph.nodes[self._node_id]
            store_values(self._graph, self._node_id, {name: value})
            if self._graph.nodes.get(self._node_id) is before:
                self.sync()  # a field that was only touched may now show its error

    def _draw_wires(self, node: NodeData) -> None:
        links = [link for link in self._graph.inbound(node.id) if link.target.pin in self.fields.specs]
        self.fields.wired = {link.target.pin or "" for link in links}
        self._whole = {link.target.pin for link in links if not link.target.path}
        wires: dict[tuple[End, End], Wire] = {}
        offered: dict[Row, Any] = {}
        for name, row in self.fields.rows.items():
            own = [link for link in links if link.target.pin == name]
            for link in own:
                wires[link[:2]] = self._wires.get(link[:2]) or Wire(self._workspace, link, row.control)
            if self._offer is not None and not own:
                offered[row] = self._offered[row] if row in self._offered else self._offer(node.id, name)
            beside: list[Any] = [wires[link[:2]] for link in own] or [offered.get(row)] * (offered.get(row) is not None)
            row.set_wires(beside, whole=name in self._whole)
        self._wires, self._offered = wires, offered
        self._draw_arrivals()

    def _draw_arrivals(self) -> None:
        with self._graph.lock:
            node, links = self._graph.nodes.get(self._node_id), self._graph.inbound(self._node_id)
            if node is None or self._built_for is None:
                return
            firsts = {link.target: link for link in reversed(links)}
            for link in links:
                wire, spec = self._wires.get(link[:2]), node.block.input_pins.get(link.target.pin or "")
                if wire and spec:
                    is_extra = link is not firsts[link.target] and not spec.reducer
                    wire.draw(is_secret=spec.name in self._built_for[1], is_extra=is_extra)
        self.arrivals.on_change.notify()

    def _validate(self, node: NodeData) -> None:
        self._complaints = node_complaints(
            node, [link.target for link in self._graph.inbound(node.id)], self._graph.folder
        )
        self.errors = {name: message_of(each) for name, each in self.fields.by_field(self._complaints).items()}
        self.fields.complain(self._complaints, self.reveal)
        unplaced = [name for name in self.errors if name not in self.fields.visible and self.reveal]
        self._unplaced.value = join(
            *(
                tag("div", f"{name}: " * bool(name), self.errors[name], class_="jb-error", role="alert")
                for name in unplaced
            )
        )

    def seek(self, name: str = "") -> None:
        """Show every error, and have the page go to the first, in this field if one is named."""
        self.reveal = True
        self._unfold_for(name)
        self.sync()
        first, named = self.fields.first_error(), self.fields.rows.get(name)
        if named is not None:
            first = next((row for row in walk(named) if isinstance(row, Row) and row.message), named)
        if first is not None or self.errors:
            focus(first or self._unplaced)

    def go_to(self, name: str) -> None:
        """Have the page go to a field. What is still to fill in does not become an error by that."""
        self._unfold_for(name)
        focus(self.fields.rows.get(name, self.fields))

    def _unfold_for(self, name: str) -> None:
        if name in self.fields.visible and self.fields.specs[name].advanced:
            self.fields.unfold(True)

    def unset(self) -> set[str]:
        """The fields that have no wire, and no value from a person or from code."""
        node = self._graph.nodes.get(self._node_id)
        stored = node.values.items() if node else ()
        given = {name for name, value in stored if not same(self._implied.get(name, UNSET), value)}
        empty = {name for name, value in stored if is_empty_collection(value) and self._defaults.get(name) is UNSET}
        return {*self.fields.visible} - (given - empty) - {*self.fields.wired}

    def values(self) -> dict[str, Any]:
        """Each unwired field's value or default."""
        node = self._graph.nodes.get(self._node_id)
        if node is None:
            return {}
        values = {name: public_value(node.values.get(name, default)) for name, default in self._defaults.items()}
        blank = {name for name, value in values.items() if value is UNSET or isinstance(value, Draft)}
        known = {name: value for name, value in values.items() if name not in blank and name not in self._whole}
        return node.block.shown_values(snapshot(known))

    def close(self) -> None:
        self._follower.stop()
        super().close()


def _as_flow_input(spec: FieldSpec, node: NodeData) -> FieldSpec:
    info, values = copy.copy(spec.info), node.values
    info.title, info.description = (
        str(values.get("title") or title_of(str(values.get("name")))),
        str(values.get("description") or ""),
    )
    wanted = node.block.run_input_type(values)
    info.annotation = wanted if wanted is Any else wanted | None
    return dataclasses.replace(spec.altered(advanced=False), info=info)
