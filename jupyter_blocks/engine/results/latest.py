"""A flow's results between runs: each node's latest record, and which of them are stale."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from time import perf_counter
from typing import Any

from ...core.block.base import Block
from ...core.kernel import after_cell
from ...core.schemas.fields import UNSET
from ...core.types.isolation import shared_objects
from ...graph.graph import Change, Graph
from ..planning.plan import Plan, Step
from ..planning.privacy import open_inputs
from ..planning.reach import with_all_below
from .code_reads import Contents
from .file_watch import FileWatch
from .readings import Look
from .records import NodeRecord
from .staleness import changed_nodes, edited_sources, outdated_readers
from .watches import CodeWatch, OwnEdits, ToolWatch

SLOW_LOOK = 0.02  # seconds, for a look at the watches
PATIENCE = 0.5  # seconds of slow looks in a row; from then on views spend a tenth of the time on them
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
        self._watches: set[FileWatch | CodeWatch | ToolWatch] | None = None
        self._moved: set[object] = set()
        self._next_look = self._slow_for = 0.0
        self._own_edits = OwnEdits()
        self._changed: tuple[object, set[str]] | None = None
        graph.on_change.add(self._forget_removed)
        after_cell.add(self._look_again)

    def changed(self, plan: Plan, inputs: Mapping[str, Any] | None = None) -> set[str]:
        """The nodes for which something changed since their latest record."""
        with self._graph.lock:
            inputs = self.inputs if inputs is None else inputs
            moved = self._moved_watches()
            if inputs is not self.inputs:
                return changed_nodes(plan, self.records, inputs, moved)
            if self._changed is None or self._changed[0] != (plan, moved):  # views ask ten times a second
                self._changed = ((plan, moved), changed_nodes(plan, self.records, inputs, moved))
            return self._changed[1]

    def changed_now(self, plan: Plan) -> set[str]:
        """As `changed`, with a fresh look at files and variables however slow that is."""
        self._look_again()
        return self.changed(plan)

    def _look_again(self) -> None:
        self._next_look = 0

    def _moved_watches(self) -> set[object]:
        began = perf_counter()
        if self._watches is None:
            self._watches = {w for r in self.records.values() for w in (r.files, r.code, r.tools) if w}
        elif began < self._next_look:
            return self._moved
        look = Look()
        self._moved = {
            each for each in self._watches if (each.changed() if isinstance(each, FileWatch) else each.changed(look))
        }
        spent = perf_counter() - began
        self._slow_for = self._slow_for + spent if spent > SLOW_LOOK else 0
        self._next_look = began + 10 * spent if self._slow_for > PATIENCE else 0
        return self._moved

    def stale(self, plan: Plan, inputs: Mapping[str, Any], forced: str | None = None) -> set[str]:
        """The nodes that changed or did not finish, the `forced` one, those they cannot reuse, and all below them."""
        self._look_again()
        changed = self.changed(plan, inputs if inputs or self.inputs else None)
        stale = with_all_below(
            plan, lambda step: step.id in changed or step.id == forced or not self.records[step.id].is_finished
        )
        while edited := edited_sources(plan, self.records, stale) | outdated_readers(plan, self.records, stale):
            stale |= with_all_below(plan, lambda step: step.id in edited)
        return stale

    def begin_run(
        self, plan: Plan, stale: set[str], to_run: set[str], inputs: Mapping[str, Any]
    ) -> tuple[dict[str, NodeRecord], list[CodeWatch | ToolWatch]]:
        """A run's records, an empty one for each node `to_run` and those that it reuses; and watches for `end_run`."""
        records: dict[str, NodeRecord] = {}
        watches: list[CodeWatch | ToolWatch] = []
        stamp = next(_stamps)
        per_block: dict[Block, CodeWatch] = {}
        contents: Contents = {}
        if len(to_run) == len(plan.steps):
            self._own_edits = OwnEdits()
        for node_id, step in plan.steps.items():
            if node_id not in to_run:
                if node_id not in stale:
                    records[node_id] = self.records[node_id]
                continue
            record = records[node_id] = NodeRecord(step, stamp if node_id in stale else self.records[node_id].stamp)
            block = step.block
            objects = _objects_given(step, inputs) if step.stored or step.inner else None
            if objects:
                record.code = CodeWatch(block, objects, contents)
                watches.append(record.code)
            elif block in per_block:
                record.code = per_block[block]
            elif not block.is_built_in or step.inner:
                record.code = per_block[block] = CodeWatch(block, (), contents)
                watches.append(record.code)
            if block.may_call_tools:
                record.tools = ToolWatch()
                watches.append(record.tools)
            if block.path_pins or step.inner:
                record.files = FileWatch()
            if step.input_name is not None:
                record.run_input = inputs.get(step.input_name, UNSET)
            elif step.to_fill:
                record.run_input = open_inputs(plan, inputs)
        self.records = self.records | records  # a new dict, as views may be reading the old one
        self.inputs, self._watches, self._changed = inputs, None, None
        return records, watches

    def adopt(self, records: Mapping[str, NodeRecord], watches: Iterable[CodeWatch | ToolWatch]) -> None:
        """Take in the records of a run that was begun apart from these."""
        self.records, self._watches = {**self.records, **records}, None
        self.end_run(watches)

    def end_run(self, watches: Iterable[CodeWatch | ToolWatch]) -> None:
        look = Look()
        for watch in _code_in(watches):
            watch.end_run(self._own_edits, look)
        self._own_edits.keep_only(_code_in(w for r in self.records.values() for w in (r.code, r.tools) if w))
        self._changed, self._next_look = None, 0  # it depends on which nodes failed

    def _forget_removed(self, change: Change) -> None:
        with self._graph.lock:
            for node_id in change.node_ids:
                if node_id not in self._graph.nodes:
                    self.records.pop(node_id, None)
                    self.held_back.discard(node_id)


def _objects_given(step: Step, inputs: Mapping[str, Any]) -> list[Any]:
    """The functions and other objects among a node's stored values and its run input, also inside a sub-flow."""
    values, steps, seen = [inputs.get(step.input_name or "")], [step], set()
    for each in steps:
        values += each.stored.values()
        if each.inner is not None and each.inner not in seen:
            seen.add(each.inner)
            steps += each.inner.steps.values()
    return shared_objects(values)


def _code_in(watches: Iterable[CodeWatch | ToolWatch]) -> Iterator[CodeWatch]:
    for watch in watches:
        yield from watch.code if isinstance(watch, ToolWatch) else [watch]
