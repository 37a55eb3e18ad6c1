"""A flow's runs: choosing what each one fires, starting and stopping it, and running after edits."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from ..core.errors import BlockInputError, BlocksError, FlowError, suggest
from ..core.firing.calls import CallLog, NodeCalls
from ..core.firing.host import Approver, needs_approval
from ..core.firing.loop import refuse_to_wait_on_the_loop
from ..core.language import tr
from ..core.listeners import Listeners
from ..core.registry.registry import registry
from ..core.services import Services
from ..core.types.values import nesting_fault, snapshot
from ..graph.graph import Change, Graph
from ..graph.problems import Problem
from .dask_client import checked_executor, cluster_for, refuse_to_wait_on_its_loop
from .firing.run_state import RunState, is_cached
from .planning.plan import Plan, Step, problems_of
from .planning.reach import with_all_above, with_all_below
from .progress import ProgressBar, progress_of
from .restorer import Restorer
from .results.latest import LatestResults
from .results.one_item import begin_one_item, obstacle
from .results.records import Failure, NodeRecord
from .results.staleness import nodes_to_run
from .results.watches import CodeWatch, ToolWatch
from .run import Run
from .scheduling.one_item import OneItemScheduler
from .scheduling.scheduler import Scheduler
from .sub_flow import refresh_sub_flows

_runners: weakref.WeakSet[Runner] = weakref.WeakSet()
on_catch_up: Listeners[[]] = Listeners()
"""Told before any flow is planned, for blocks that stand for something outside the kernel."""


def stop_all_runs() -> None:
    for runner in list(_runners):
        runner.stop()


class Runner:
    def __init__(self, graph: Graph, services: Services) -> None:
        self.graph, self._services = graph, services
        self.results = LatestResults(graph)
        self.calls = CallLog()
        self.last_run: Run | None = None
        self.active: list[Run] = []
        self.auto_run = False
        self.executor: Any = None
        self.output_node: str | None = None
        """A sub-flow node whose outputs are those of each run, as in the form of a flow."""
        self.on_start: Listeners[[Run]] = Listeners()
        """Told of each run just before it starts."""
        self.on_activity: Listeners[[]] = Listeners()
        """Told, on any thread, when a run starts or ends."""
        self.on_conclusion: Listeners[[]] = Listeners()
        """Told on the caller's thread when a waiting call ends."""
        self.on_stop: Listeners[[]] = Listeners()
        """Told when all runs are to stop, for the sweeps, whose runs are their own."""
        self._plan: Plan | None = None
        self._automatic: Run | None = None
        self._edited_since = False
        self.restorer = Restorer(graph, services, self._restored)
        graph.on_change.add(self._graph_changed)
        _runners.add(self)

    def plan(self) -> Plan:
        self.catch_up()
        return self._current_plan()

    def catch_up(self) -> None:
        """Take in redefined blocks and edited sub-flows. Those are edits, so the lock must not be held."""
        registry.settle()
        on_catch_up.notify()
        refresh_sub_flows(self.graph)

    def _current_plan(self) -> Plan:
        with self.graph.lock:
            if self._plan is None or self._plan.version != self.graph.version:
                self._plan = Plan(self.graph, self._plan)
            return self._plan

    def start(
        self,
        inputs: Mapping[str, Any] | None = None,
        *,
        everything: bool = False,
        upto: str | None = None,
        from_node: str | None = None,
        repeats: bool = False,
        approve: Approver = None,
        can_review: bool = True,
        executor: Any = None,
    ) -> Run:
        """Start a run of `everything`, or else of the stale nodes.

        `upto` keeps it to a node and what is above. `from_node` runs that node even if it is not stale, with what
        it needs, and then whatever below it an edit might have started. A node that did not finish goes on
        where it left off, without the approved calls that it made, unless the run is of `everything` or `repeats`.
        """
        self.catch_up()
        for name, value in (inputs or {}).items():
            fault = nesting_fault(value)
            if fault:
                raise BlockInputError(f"{name}: {fault}")
        inputs = snapshot(dict(inputs or {}))
        executor = checked_executor(executor) or self.executor
        with self.graph.lock:
            plan = self._current_plan()
            if everything:
                stale = to_run = set(plan.steps)
            else:
                stale = self.results.stale(plan, inputs, from_node)
                to_run = self._choose(plan, inputs, stale, upto or from_node, from_node)
            self._refuse_unless_ready(plan, to_run, inputs, can_review or approve is not None)
            superseded = self._automatic
            is_partial = (upto or from_node) is not None  # then what the edits left stale is still due afterwards
            self._edited_since = is_partial and (self._edited_since or superseded is not None)
            before = self.results.records
            run = self._prepare(plan, stale, to_run, inputs, approve, executor)
            self._hand_on_calls(before, run, resumes=not (everything or repeats))
        if superseded is not None:
            superseded.cancel()
        return self._launch(run)

    def start_or_join(
        self, *, everything: bool = False, upto: str | None = None, from_node: str | None = None, repeats: bool = False
    ) -> Run | None:
        """What a Run button does. It gives the run that does the work, or None if that is done and others go on.

        A run in progress is left alone if it is doing this work already, or other work. Else it is stopped.
        """
        self.catch_up()
        with self.graph.lock:
            plan = self._current_plan()
            under_way = {run: run._unended() for run in self.active if not run._state.is_stopping}
            in_the_way, to_run = list(under_way), set(plan.steps)
            if under_way and not everything:
                stale = self.results.stale(plan, {}, from_node)
                to_run = self._choose(plan, {}, stale, upto or from_node, from_node)
                if not to_run:
                    return None
                in_the_way = [run for run, unended in under_way.items() if unended & to_run]
                is_covered = len(in_the_way) == 1 and to_run & stale <= under_way[in_the_way[0]]
                if is_covered and not repeats and to_run.isdisjoint(self.results.changed(plan)):
                    return in_the_way[0]
                if not repeats:
                    self._spare_answers(plan, in_the_way)
            if in_the_way:  # nothing is stopped for a run that cannot start
                self._refuse_unless_ready(plan, to_run, {}, can_review=True)
        for run in in_the_way:
            for record in run._own_records():
                if record.calls is not None and record.calls.running:
                    text = tr(
                        "An approved call is still running in {node}. Wait for it, or press Stop.", node=record.step.id
                    )
                    raise BlocksError(text)
        for run in in_the_way:
            run.cancel()
        return self.start(everything=everything, upto=upto, from_node=from_node, repeats=repeats)

    def _spare_answers(self, plan: Plan, runs: list[Run]) -> None:
        """Refuse to stop a node whose answers from a model still hold, and would have to be paid for again."""
        changed = self.results.changed(plan)
        outdated = with_all_below(plan, lambda step: step.id in changed)
        for run in runs:
            for node_id in (run._unended() & plan.steps.keys()) - outdated:
                if any(run.tokens.get(node_id, ())) and not is_cached(plan.steps[node_id], run._state.cache):
                    raise BlocksError(tr("{node} is still asking the model. Wait for it, or press Stop.", node=node_id))

    def run(self, inputs: Mapping[str, Any] | None = None, *, check: bool, **options: Any) -> Run:
        """As `start`, and wait for the end."""
        refuse_to_wait_on_the_loop()
        refuse_to_wait_on_its_loop(checked_executor(options.get("executor")) or self.executor)
        run = self.start(inputs, can_review=False, **options)
        with ProgressBar(lambda: progress_of(run), self.graph.name) as bar:
            run._wait(None, bar.tick)
        return self.conclude(run, check=check)

    def conclude(self, run: Run, *, check: bool) -> Run:
        """What a waiting call does once its run has ended."""
        if self.graph.file is not None:
            self._services.recorder.flush()
        self.on_conclusion.notify()
        for record in run._own_records():
            if record.suggests_static:
                print(f"{record.step.id}: {record.note}", file=sys.stderr)
        if check:
            run._raise_if_failed()
        return run

    def restore(self) -> Run | None:
        """Start to bring back what the cache holds, if that is due. Gives that run for as long as it lasts."""
        return self.restorer.start(self.plan())

    def _restored(self, run: Run, watches: list[CodeWatch | ToolWatch]) -> None:
        self.results.adopt(run._state.records, watches)
        self.last_run = run
        self.on_activity.notify()

    def run_afresh(self, node_id: str) -> Run | None:
        """What Run again does. The node's kept results stay if it cannot start."""
        plan = self.plan()
        if not problems_of((plan.steps[each] for each in with_all_above([plan.steps[node_id]])), {}):
            self.forget_kept(node_id)
        return self.start_or_join(from_node=node_id)

    def run_item(self, failure: Failure) -> Run:
        """Run a failed item again with the inputs that it had. The other items keep their results."""
        self.catch_up()
        with self.graph.lock:
            plan, results, node_id = self._current_plan(), self.results, failure.node_id
            is_busy = any(node_id in run._state.records for run in self.active)
            reason = tr("Wait for the run to end, or press Stop.") if is_busy else obstacle(plan, results, failure)
            if reason:
                raise BlocksError(reason)
            records, watches = begin_one_item(plan, results, node_id)
            state = self._state_for(plan, records, watches, results.inputs, None, self.executor)
            run = self._activate(OneItemScheduler(state, failure), watches)
        return self._launch(run)

    def start_if_alone(self, node_ids: set[str]) -> Run | None:
        """Run these nodes if an edit might start them, nothing else is running, and they need no other node to run."""
        self.catch_up()
        with self.graph.lock:
            plan, inputs = self._current_plan(), self.results.inputs
            stale = self.results.stale(plan, inputs)
            to_run = nodes_to_run(plan, self.results.records, stale, stale & node_ids, _unasked(inputs))
            if self.active or to_run != node_ids:
                return None
            run = self._prepare(plan, stale, to_run, inputs, None, self.executor)
        return self._launch(run)

    def forget_kept(self, node_id: str | None = None) -> None:
        """Those of a node's results that are on disk, or else the whole flow's."""
        if self._services.cache is not None:
            self._services.cache.forget(self.graph.key, node_id)

    def stop(self) -> None:
        self._edited_since = False
        self.on_stop.notify()
        for run in list(self.active):
            run.cancel()

    def _choose(
        self, plan: Plan, inputs: Mapping[str, Any], stale: set[str], upto: str | None, from_node: str | None
    ) -> set[str]:
        if upto is None:
            return nodes_to_run(plan, self.results.records, stale, stale, None)
        above = with_all_above([plan.steps[self.graph.node(upto).id]])
        asked = nodes_to_run(plan, self.results.records, stale, stale & above, None)
        if from_node is None:
            return asked
        below = with_all_below(plan, lambda step: step.id == from_node)
        may_start = _unasked(inputs)
        return nodes_to_run(
            plan, self.results.records, stale, asked | below, lambda step: step.id in asked or may_start(step)
        )

    def _refuse_unless_ready(self, plan: Plan, to_run: set[str], inputs: Mapping[str, Any], can_review: bool) -> None:
        steps = list(plan.steps.values())
        if len(to_run) < len(steps):
            steps = [step for step in steps if step.id in to_run]
        problems = problems_of(steps, inputs)
        if not can_review and plan.may_need_review:
            reviewed = [step for step in steps if step.block.needs_review(step.stored)]
            problems += [Problem(step.id, "", needs_approval(step.block.name)) for step in reviewed]
        error = refusal(plan, problems, inputs, self._services)
        if error is not None:
            raise error

    def _prepare(
        self, plan: Plan, stale: set[str], to_run: set[str], inputs: Mapping[str, Any], approve: Approver, executor: Any
    ) -> Run:
        self.restorer.close()
        records, watches = self.results.begin_run(plan, stale, to_run, inputs)
        state = self._state_for(plan, records, watches, inputs, approve, executor)
        return self._activate(Scheduler(state, to_run), watches)

    def _state_for(
        self,
        plan: Plan,
        records: Mapping[str, NodeRecord],
        watches: list[CodeWatch | ToolWatch],
        inputs: Mapping[str, Any],
        approve: Approver,
        executor: Any,
    ) -> RunState:
        state = RunState(plan, records, inputs, self._services, approver=approve, cluster=cluster_for(executor))
        state.watches_text = any(isinstance(each, CodeWatch) and each.reads.evaluates_text for each in watches)
        state.output_node = self.output_node
        return state

    def _activate(self, scheduler: Scheduler, watches: list[CodeWatch | ToolWatch]) -> Run:
        run = self.last_run = Run(scheduler)
        run._scheduler.before_end = lambda: self._ending(run, watches)
        self.active.append(run)
        return run

    def _hand_on_calls(self, before: Mapping[str, NodeRecord], run: Run, *, resumes: bool) -> None:
        for record in run._own_records() if run._state.plan.may_need_review else ():
            if record.step.block.may_need_review:
                record.calls, earlier = NodeCalls(self.calls), before.get(record.step.id)
                if earlier is not None and earlier.calls is not None:
                    record.calls.inherit(earlier.calls, was_finished=earlier.is_finished, resumes=resumes)

    def _launch(self, run: Run) -> Run:
        if self.graph.file is not None:
            self._services.recorder.record(run, self.graph.file)
        self.on_start.notify(run)
        run._launch()
        self.on_activity.notify()
        return run

    def _ending(self, run: Run, watches: list[CodeWatch | ToolWatch]) -> None:
        with self.graph.lock:
            self.active.remove(run)
            self.results.end_run(watches)
            self._automatic = None if run is self._automatic else self._automatic
            # While an item is still missing, an update would run all of the node's items again.
            is_of_one_item = isinstance(run._scheduler, OneItemScheduler)
            is_mended = is_of_one_item and all(each.is_finished for each in run._own_records())
            is_due = (self._edited_since or is_mended) and not run._state.is_stopping
        if is_due:
            self.update_unasked()
        self.on_activity.notify()

    def _graph_changed(self, change: Change) -> None:
        if self.auto_run and change.starts_runs and not change.only_moves:
            self.update_unasked()

    def update_unasked(self) -> None:
        """Run what an edit may start. During a run, one such update is put off until its end, however many edits."""
        self.catch_up()
        with self.graph.lock:
            self._edited_since = any(not run.reviews and not run._state.is_stopping for run in self.active)
            if self._edited_since or not self.auto_run:
                return
            plan = self._current_plan()
            names = {step.input_name for step in plan.input_steps}
            inputs = {name: value for name, value in self.results.inputs.items() if name in names}
            stale = self.results.stale(plan, inputs)
            to_run = nodes_to_run(plan, self.results.records, stale, stale, _unasked(inputs))
            self.results.held_back = stale - to_run
            if not to_run:
                return
            run = self._automatic = self._prepare(plan, stale, to_run, inputs, None, self.executor)
        self._launch(run)


def refusal(plan: Plan, problems: list[Problem], inputs: Mapping[str, Any], services: Services) -> FlowError | None:
    """The error for a run that cannot start, because of the `problems` or of inputs that the flow does not have."""
    names = [step.input_name for step in plan.input_steps]
    lines = [f"The flow has no input {name!r}. {suggest(name, names)}" for name in inputs if name not in names]
    if not lines and not problems:
        return None
    scheduler = Scheduler(RunState(plan, {}, inputs, services), ())
    scheduler.end()
    refusals = [Failure("", line, BlockInputError(line)) for line in lines]
    refusals += [Failure(each.node_id, str(each), BlockInputError(str(each))) for each in problems]
    message = "\n  ".join(["The flow cannot start.", *lines, *map(str, problems)])
    return FlowError(message, Run(scheduler, refusals))


def _unasked(inputs: Mapping[str, Any]) -> Callable[[Step], bool]:
    return lambda step: step.starts_unasked and not step.problems(inputs)
