"""A flow's results between runs: each node's latest record, and which of them are stale."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

from ...core.block.base import Block
from ...core.block.kinds import BlockType
from ...core.schemas.fields import UNSET
from ...graph.graph import Change, Graph
from ..planning.plan import Plan
from ..planning.privacy import open_inputs
from ..planning.reach import with_all_below
from .records import NodeRecord
from .staleness import changed_nodes
from .watches import FileWatch, GlobalsWatch, ToolWatch

_stamps = itertools.count(1)


class LatestResults:
    """It changes only under the graph's lock."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.records: dict[str, NodeRecord] = {}
        """Each node's latest record, from whichever run."""
        self.inputs: Mapping[str, Any] = {}
        """Those of the latest run."""
        self.held_back: set[str] = set()
        """The stale nodes that the last automatic update was not allowed to start."""
        self._watches: set[FileWatch | GlobalsWatch | ToolWatch] | None = None
        self._changed: tuple[object, set[str]] | None = None
        graph.on_change.add(self._forget_removed)

    def changed(self, plan: Plan, inputs: Mapping[str, Any] | None = None) -> set[str]:
        """The nodes for which something changed since their latest record."""
        with self._graph.lock:
            inputs = self.inputs if inputs is None else inputs
            if self._watches is None:
                self._watches = {w for r in self.records.values() for w in (r.files, r.globals, r.tools) if w}
            moved = {watch for watch in self._watches if watch.changed()}
            if inputs is not self.inputs:
                return changed_nodes(plan, self.records, inputs, moved)
            if self._changed is None or self._changed[0] != (plan, moved):  # views ask ten times a second
                self._changed = ((plan, moved), changed_nodes(plan, self.records, inputs, moved))
            return self._changed[1]

    def stale(self, plan: Plan, inputs: Mapping[str, Any], forced: str | None = None) -> set[str]:
        """The nodes that changed or did not finish, the `forced` one, and all below them."""
        changed = self.changed(plan, inputs if inputs or self.inputs else None)
        return with_all_below(
            plan, lambda step: step.id in changed or step.id == forced or not self.records[step.id].is_finished
        )

    def begin_run(
        self, plan: Plan, stale: set[str], to_run: set[str], inputs: Mapping[str, Any]
    ) -> dict[str, NodeRecord]:
        """The records of a run: an empty one for each node `to_run`, and those of the nodes that it reuses."""
        records: dict[str, NodeRecord] = {}
        stamp = next(_stamps)
        per_block: dict[Block, tuple[GlobalsWatch | None, bool]] = {}
        for node_id, step in plan.steps.items():
            if node_id not in to_run:
                if node_id not in stale:
                    records[node_id] = self.records[node_id]
                continue
            record = records[node_id] = NodeRecord(step, stamp if node_id in stale else self.records[node_id].stamp)
            block = step.block
            if block not in per_block:
                reads_files = bool(block.path_pins) or block.block_type is BlockType.AGENT
                per_block[block] = GlobalsWatch(block) or None, reads_files
            record.globals, reads_files = per_block[block]
            if block.may_call_tools:
                record.tools = ToolWatch()
            if reads_files:
                record.files = FileWatch()
            if step.input_name is not None:
                record.run_input = inputs.get(step.input_name, UNSET)
            elif step.to_fill:
                record.run_input = open_inputs(plan, inputs)
        self.records = self.records | records  # a new dict, as views may be reading the old one
        self.inputs, self._watches, self._changed = inputs, None, None
        return records

    def end_run(self) -> None:
        self._changed = None  # it depends on which nodes failed

    def _forget_removed(self, change: Change) -> None:
        with self._graph.lock:
            for node_id in change.node_ids:
                if node_id not in self._graph.nodes:
                    self.records.pop(node_id, None)
                    self.held_back.discard(node_id)
