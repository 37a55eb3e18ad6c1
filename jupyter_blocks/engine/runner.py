"""A flow's runs: choosing what each one fires, keeping the results between them, and running after edits."""

from __future__ import annotations

import itertools
import sys
import weakref
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ..core.block.base import Block
from ..core.errors import BlockInputError, FlowError, suggest
from ..core.firing.context import Approver, needs_approval
from ..core.firing.loop import refuse_to_wait_on_the_loop
from ..core.listeners import Listeners
from ..core.registry.registry import registry
from ..core.schemas.fields import UNSET
from ..core.types.values import snapshot
from ..graph.graph import Change, Graph
from ..graph.problems import Problem
from ..graph.widget_nodes import WidgetWatcher
from .executors import checked_executor, cluster_for, refuse_to_wait_on_its_loop
from .firing.filling import open_inputs
from .planning.plan import Plan, Step
from .progress import ProgressBar
from .results.records import Failure, NodeRecord, NodeStatus
from .results.staleness import changed_nodes, nodes_to_run, with_all_above, with_all_below
from .results.watches import FileWatch, GlobalsWatch, ToolWatch
from .run import Run
from .scheduling.scheduler import Scheduler
from .sub_flow import SubFlowBlock, refresh_sub_flows

_stamps = itertools.count(1)
_runners: weakref.WeakSet[Runner] = weakref.WeakSet()


def stop_all_runs() -> None:
    for runner in list(_runners):
        runner.stop()


def runner_of(graph: Graph) -> Runner:
    """The runner of a sub-flow's graph: its flow's, or a new one if that flow is gone."""
    return next((runner for runner in list(_runners) if runner.graph is graph), None) or Runner(graph)


class Runner:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.records: dict[str, NodeRecord] = {}
        """Each node's latest record, from whichever run."""
        self.last_run: Run | None = None
        self.active: list[Run] = []
        self.auto_run = False
        self.executor: Any = None
        self.on_start: Listeners[[Run]] = Listeners()
        """Told of each run just before it starts."""
        self.on_activity: Listeners[[]] = Listeners()
        """Told, on any thread, when a run starts or ends. In between, views read the records at their own pace."""
        self.on_conclusion: Listeners[[]] = Listeners()
        """Told on the caller's thread when a waiting call ends, so that views are up to date when its cell is."""
        self._plan: Plan | None = None
        self._inputs: Mapping[str, Any] = {}
        self._held_back: set[str] = set()
        self._watches: set[FileWatch | GlobalsWatch | ToolWatch] | None = None
        self._changed: tuple[object, set[str]] | None = None
        self._automatic: Run | None = None
        self._edited_since = False
        WidgetWatcher(graph)
        graph.on_change.add(self._graph_changed)
        _runners.add(self)

    def plan(self) -> Plan:
        self.catch_up()
        return self._current_plan()

    def catch_up(self) -> None:
        """Take in redefined blocks and edited sub-flows. Those are edits, so the lock must not be held."""
        registry.settle()
        refresh_sub_flows(self.graph)

    def _current_plan(self) -> Plan:
        with self.graph.lock:
            if self._plan is None or self._plan.version != self.graph.version:
                self._plan = Plan(self.graph)
            return self._plan

    def changed(self, plan: Plan, inputs: Mapping[str, Any] | None = None) -> set[str]:
        """The nodes for which something changed since their latest record."""
        with self.graph.lock:
            inputs = self._inputs if inputs is None else inputs
            if self._watches is None:
                self._watches = {w for r in self.records.values() for w in (r.files, r.globals, r.tools) if w}
            moved = {watch for watch in self._watches if watch.changed()}
            if inputs is not self._inputs:
                return changed_nodes(plan, self.records, inputs, moved)
            if self._changed is None or self._changed[0] != (plan, moved):
                self._changed = ((plan, moved), changed_nodes(plan, self.records, inputs, moved))
            return self._changed[1]

    def statuses(self, node_ids: Collection[str]) -> dict[str, NodeStatus]:
        changed = self.changed(self.plan())
        return {node_id: self._status(node_id, changed) for node_id in node_ids}

    def _status(self, node_id: str, changed: set[str]) -> NodeStatus:
        record = self.records.get(node_id)
        if record is None:
            return "stale" if node_id in self._held_back else "idle"
        return "stale" if node_id in changed and record.status not in ("running", "review") else record.status

    def problems(self) -> list[Problem]:
        return [problem for step in self.plan().steps.values() for problem in step.problems({})]

    def start(
        self,
        inputs: Mapping[str, Any] | None = None,
        *,
        everything: bool = False,
        upto: str | None = None,
        from_node: str | None = None,
        approve: Approver = None,
        can_review: bool = True,
        executor: Any = None,
    ) -> Run:
        """Start a run of `everything`, or else of the stale nodes.

        `upto` keeps it to a node and what is above. `from_node` runs that node even if it is not stale, with what
        it needs, and then whatever below it an edit might have started.
        """
        self.catch_up()
        inputs = snapshot(dict(inputs or {}))
        executor = checked_executor(executor) or self.executor
        with self.graph.lock:
            plan = self._current_plan()
            if everything:
                stale = to_run = set(plan.steps)
            else:
                stale = self._stale(plan, inputs, from_node)
                to_run = self._choose(plan, inputs, stale, upto or from_node, from_node)
            self._refuse_unless_ready(plan, to_run, inputs, can_review or approve is not None)
            superseded = self._automatic
            is_partial = (upto or from_node) is not None  # then what the edits left stale is still due afterwards
            self._edited_since = is_partial and (self._edited_since or superseded is not None)
            run = self._prepare(plan, stale, to_run, inputs, approve, executor)
        if superseded is not None:
            superseded.cancel()
        return self._launch(run)

    def run(self, inputs: Mapping[str, Any] | None = None, *, check: bool, **options: Any) -> Run:
        """As `start`, and wait for the end."""
        refuse_to_wait_on_the_loop()
        refuse_to_wait_on_its_loop(checked_executor(options.get("executor")) or self.executor)
        run = self.start(inputs, can_review=False, **options)
        with ProgressBar(run, self.graph.name) as bar:
            run._wait(None, bar.tick)
        return self.conclude(run, check=check)

    def conclude(self, run: Run, *, check: bool) -> Run:
        """What a waiting call does once its run has ended."""
        self.on_conclusion.notify()
        for record in run._own_records():
            if record.suggests_static:
                print(f"{record.step.id}: {record.note}", file=sys.stderr)
        if check:
            run._raise_if_failed()
        return run

    def stop(self) -> None:
        self._edited_since = False
        for run in list(self.active):
            run.cancel()

    def _stale(self, plan: Plan, inputs: Mapping[str, Any], forced: str | None = None) -> set[str]:
        changed = self.changed(plan, inputs if inputs or self._inputs else None)
        return with_all_below(
            plan, lambda step: step.id in changed or step.id == forced or not self.records[step.id].is_finished
        )

    def _choose(
        self, plan: Plan, inputs: Mapping[str, Any], stale: set[str], upto: str | None, from_node: str | None
    ) -> set[str]:
        if upto is None:
            return nodes_to_run(plan, self.records, stale, stale, None)
        above = with_all_above([plan.steps[self.graph.node(upto).id]])
        asked = nodes_to_run(plan, self.records, stale, stale & above, None)
        if from_node is None:
            return asked
        below = with_all_below(plan, lambda step: step.id == from_node)
        may_start = _unasked(inputs)
        return nodes_to_run(plan, self.records, stale, asked | below, lambda step: step.id in asked or may_start(step))

    def _refuse_unless_ready(self, plan: Plan, to_run: set[str], inputs: Mapping[str, Any], can_review: bool) -> None:
        steps = [step for step in plan.steps.values() if step.id in to_run]
        problems = [problem for step in steps if not step.is_sound for problem in step.problems(inputs)]
        names = [step.input_name for step in plan.input_steps]
        lines = [f"The flow has no input {name!r}. {suggest(name, names)}" for name in inputs if name not in names]
        if not can_review and any(block.may_need_review for block in {step.block for step in steps}):
            reviewed = [step for step in steps if step.block.needs_review(step.stored)]
            problems += [Problem(step.id, "", needs_approval(step.block.name)) for step in reviewed]
        if lines or problems:
            scheduler = Scheduler(plan, {}, (), inputs)
            scheduler.end()
            refusals = [Failure("", line, BlockInputError(line)) for line in lines]
            refusals += [Failure(each.node_id, str(each), BlockInputError(str(each))) for each in problems]
            message = "\n  ".join(["The flow cannot start.", *lines, *map(str, problems)])
            raise FlowError(message, Run(scheduler, refusals))

    def _prepare(
        self, plan: Plan, stale: set[str], to_run: set[str], inputs: Mapping[str, Any], approve: Approver, executor: Any
    ) -> Run:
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
                per_block[block] = GlobalsWatch(block) or None, bool(block.path_pins) or isinstance(block, SubFlowBlock)
            record.globals, reads_files = per_block[block]
            if block.may_call_tools:
                record.tools = ToolWatch()
            if reads_files:
                record.files = FileWatch()
            if step.input_name is not None:
                record.run_input = inputs.get(step.input_name, UNSET)
            elif step.to_fill:
                record.run_input = open_inputs(plan, inputs)
        self.records = self.records | records
        self._watches = None
        self._inputs, self._changed = inputs, None
        run = self.last_run = Run(Scheduler(plan, records, to_run, inputs, approve, cluster=cluster_for(executor)))
        run._scheduler.before_end = lambda: self._ending(run)
        self.active.append(run)
        return run

    def _launch(self, run: Run) -> Run:
        self.on_start.notify(run)
        run._launch()
        self.on_activity.notify()
        return run

    def _ending(self, run: Run) -> None:
        with self.graph.lock:
            self.active.remove(run)
            self._changed = None  # it depends on which nodes failed
            self._automatic = None if run is self._automatic else self._automatic
            is_due = self._edited_since and not run._scheduler.is_stopping
        if is_due:
            self.update_unasked()
        self.on_activity.notify()

    def _graph_changed(self, change: Change) -> None:
        with self.graph.lock:
            for node_id in change.node_ids:
                if node_id not in self.graph.nodes:
                    self.records.pop(node_id, None)
                    self._held_back.discard(node_id)
        if self.auto_run and change.starts_runs and not change.only_moves:
            self.update_unasked()

    def update_unasked(self) -> None:
        """Run what an edit may start. During a run, one such update is put off until its end, however many edits."""
        self.catch_up()
        with self.graph.lock:
            self._edited_since = any(not run.reviews and not run._scheduler.is_stopping for run in self.active)
            if self._edited_since or not self.auto_run:
                return
            plan = self._current_plan()
            names = {step.input_name for step in plan.input_steps}
            inputs = {name: value for name, value in self._inputs.items() if name in names}
            stale = self._stale(plan, inputs)
            to_run = nodes_to_run(plan, self.records, stale, stale, _unasked(inputs))
            self._held_back = stale - to_run
            if not to_run:
                return
            run = self._automatic = self._prepare(plan, stale, to_run, inputs, None, self.executor)
        self._launch(run)


def _unasked(inputs: Mapping[str, Any]) -> Callable[[Step], bool]:
    return lambda step: step.starts_unasked and not step.problems(inputs)
