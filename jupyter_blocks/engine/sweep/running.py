"""`Sweep`: the runs of all combinations. They are made on a copy of the flow, which they leave as it was."""

from __future__ import annotations

import concurrent.futures
import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...core.errors import BlockInputError, FlowError
from ...core.firing.host import Approver
from ...core.firing.loop import refuse_to_wait_on_the_loop
from ...core.language import tr
from ...core.types.values import snapshot
from ...graph.edits.nodes import check_nesting
from ...graph.pins import Pin
from ..dask_client import checked_executor, cluster_for, refuse_to_wait_on_its_loop
from ..firing.run_state import RunState
from ..planning.plan import Plan, Step, problems_of
from ..planning.reach import with_all_above, with_all_below
from ..results.records import NodeRecord
from ..results.staleness import edited_sources, nodes_to_run
from ..run import POLL_SECONDS, STOP_DEADLINE, Run
from ..runner import Runner, refusal
from ..scheduling.scheduler import Scheduler
from .grid import Grid
from .table import Row, row_of


@dataclass
class _Lane:
    """It runs one combination after another, and reuses what the last one has in common with the next."""

    records: dict[str, NodeRecord]
    positions: tuple[int, ...] | None = None
    number: int = 0


class Sweep:
    def __init__(
        self,
        runner: Runner,
        tried: Mapping[Any, Iterable[Any]],
        collect: Mapping[str, Pin] | None = None,
        inputs: Mapping[str, Any] | None = None,
        *,
        approve: Approver = None,
        executor: Any = None,
    ) -> None:
        """Raises if the grid is too large, or if no combination could start."""
        self._services, self._approve = runner._services, approve
        self._executor = checked_executor(executor) or runner.executor
        runner.catch_up()
        self._draft = runner.graph.draft()
        self._draft.identity = runner.graph.identity
        self.plan = Plan(self._draft)
        """The flow as it was at the start."""
        self.grid = Grid(self.plan, tried, collect)
        check_nesting("inputs", inputs or {})
        self._inputs = snapshot(dict(inputs or {}))
        self.rows: dict[int, Row] = {}
        """Those that have ended, by their number in the grid."""
        self.ended: concurrent.futures.Future[None] = concurrent.futures.Future()
        self.is_stopping = False
        plan = self._first_plan = self._plan_at(next(self.grid.combinations()))
        collected = {end.node_id for end in self.grid.collected.values()}
        self.needed = with_all_above(plan.steps[node_id] for node_id in collected)
        self._reach = [self._reached_from(plan.steps[axis.end.node_id]) for axis in self.grid.axes]
        self._varying = self.needed & set().union(*self._reach)
        sources = {route.source.id for node_id in self._varying for route in plan.steps[node_id].inbound}
        self._kept_whole = collected | (sources - self._varying)
        self._refuse_unless_ready()
        runner.on_stop.add(self.cancel)

    def _plan_at(self, positions: tuple[int, ...]) -> Plan:
        self.grid.apply(self._draft, positions)
        return Plan(self._draft)

    def _reached_from(self, swept: Step) -> set[str]:
        is_input = swept.input_name is not None
        return with_all_below(self._first_plan, lambda step: step is swept or (is_input and _reads_inputs(step)))

    def _refuse_unless_ready(self) -> None:
        plan, swept = self._first_plan, {axis.end[:2] for axis in self.grid.axes}
        for step in plan.input_steps:
            if step.input_name in self._inputs and (step.id, "value") in swept:
                raise BlockInputError(tr("The input {name} is given twice.", name=repr(step.input_name)))
        steps = [step for step in plan.steps.values() if step.id in self.needed]
        own = swept | {(node_id, "") for node_id, _ in swept}  # these are faults of one combination
        problems = [each for each in problems_of(steps, self._inputs) if each[:2] not in own]
        error = refusal(plan, problems, self._inputs, self._services)
        if error is not None:
            raise error
        waiting = ", ".join(step.id for step in steps if step.block.needs_review(step.stored))
        if waiting and self._approve is None:
            text = tr("These nodes need approval, which a sweep takes only beforehand: {nodes}.", nodes=waiting)
            raise FlowError(f"{text} {tr('Pass approve=True in code, or --approve on the command line.')}")

    # Starting and waiting

    def start(self) -> Sweep:
        threading.Thread(target=self._work, name="jupyter_blocks sweep", daemon=True).start()
        return self

    def run(self, tick: Callable[[], None]) -> None:
        """Start, and wait for the end. An interrupt stops the sweep."""
        refuse_to_wait_on_the_loop()
        refuse_to_wait_on_its_loop(self._executor)
        try:
            self.start()
            while not concurrent.futures.wait([self.ended], POLL_SECONDS).done:
                tick()
        except KeyboardInterrupt:
            self.cancel()
            concurrent.futures.wait([self.ended], 3 * STOP_DEADLINE)
            raise
        self.ended.result()

    def cancel(self) -> None:
        """It ends within a second, with the rows that it has."""
        self.is_stopping = self.is_stopping or not self.ended.done()

    def progress(self) -> tuple[float, str]:
        rows, total = list(self.rows.values()), self.grid.size
        text = tr("{done} of {total} combinations done.", done=f"{len(rows):,}", total=f"{total:,}")
        failed = sum(row.error is not None for row in rows)
        return len(rows) / total, f"{text} {tr('Failed: {count}.', count=f'{failed:,}')}" if failed else text

    # On the sweep's own thread

    def _work(self) -> None:
        try:
            self._run_all()
        except Exception as error:  # a fault of the engine's own must not hang
            self.ended.set_exception(error)
        else:
            self.ended.set_result(None)

    def _run_all(self) -> None:
        first = self._launch(self._first_plan, {}, self.needed - self._varying)
        while not self._ended_among([first]):
            pass
        shared = dict(first._state.records)
        if self.is_stopping:
            return
        if first.status != "completed":
            self.rows = dict.fromkeys(range(self.grid.size), self._row_of(first))
            return
        may_overlap, width = self._may_overlap(shared), 1
        waiting = deque(enumerate(self.grid.combinations()))
        busy: dict[Run, _Lane] = {}
        idle: list[_Lane] = []
        while busy or (waiting and not self.is_stopping):
            while waiting and len(busy) < width and not self.is_stopping:
                lane = idle.pop() if idle else _Lane(shared)
                run = self._start_in(lane, *waiting.popleft())
                if run is None:
                    idle.append(lane)
                else:
                    busy[run] = lane
            ended = self._ended_among(busy)
            if may_overlap:  # a cluster's size is known once a firing has gone there
                width = max([width, *(run._state.cluster.threads for run in busy if run._state.cluster)])
            for run in ended:
                lane = busy.pop(run)
                idle.append(lane)
                if run.status != "cancelled" or not self.is_stopping:
                    self.rows[lane.number] = self._row_of(run)

    def _ended_among(self, runs: Iterable[Run]) -> list[Run]:
        """After a short wait at most, so that a stop is passed on."""
        by_future = {run._scheduler.ended: run for run in runs}
        for run in by_future.values() if self.is_stopping else ():
            run.cancel()
        done, _ = concurrent.futures.wait(by_future, POLL_SECONDS, concurrent.futures.FIRST_COMPLETED)
        return [by_future[future] for future in done]

    def _row_of(self, run: Run) -> Row:
        return Row({}, tr("Stopped")) if run.status == "cancelled" else row_of(self.grid.collected, run._state.records)

    def _may_overlap(self, shared: Mapping[str, NodeRecord]) -> bool:
        """Not where two combinations could meet in a file, or in an object that a node edits in the kernel."""
        steps = [self._first_plan.steps[node_id] for node_id in self._varying]
        if self._executor is None or any("writes_files" in step.effects for step in steps):
            return False
        for step in steps:
            if _may_edit_here(step):
                above = with_all_above([step]) - self._varying
                kept = (each for node_id in above & self._kept_whole for each in shared[node_id].kept.values())
                if any(each.seal_new_values() for each in kept):
                    return False
        return True

    def _start_in(self, lane: _Lane, number: int, positions: tuple[int, ...]) -> Run | None:
        """None if the combination cannot start, which is then its row."""
        plan, records, before = self._plan_at(positions), lane.records, lane.positions
        problems = problems_of((plan.steps[axis.end.node_id] for axis in self.grid.axes), self._inputs)
        problems = [each for each in problems if each.node_id in self.needed]
        if problems:
            self.rows[number] = Row({}, str(problems[0]))
            return None
        moved = [reach for axis, reach in enumerate(self._reach) if before is None or before[axis] != positions[axis]]
        changed = set[str]().union(*moved)
        stale = with_all_below(
            plan, lambda step: step.id in changed or step.id not in records or not records[step.id].is_finished
        )
        while edited := edited_sources(plan, records, stale & self.needed):
            stale |= with_all_below(plan, lambda step: step.id in edited)
        run = self._launch(plan, records, nodes_to_run(plan, records, stale, stale & self.needed, None))
        lane.records, lane.positions, lane.number = dict(run._state.records), positions, number
        return run

    def _launch(self, plan: Plan, reused: Mapping[str, NodeRecord], to_run: set[str]) -> Run:
        fresh = {node_id: NodeRecord(plan.steps[node_id]) for node_id in to_run}
        records = {id: fresh.get(id) or reused[id] for id in plan.steps if id in fresh or id in reused}
        approver = self._approve or _refuse
        cluster = cluster_for(self._executor)
        state = RunState(plan, records, self._inputs, self._services, approver=approver, cluster=cluster)
        state.kept_whole = self._kept_whole
        run = Run(Scheduler(state, to_run))
        run._launch()
        return run


def _reads_inputs(step: Step) -> bool:
    """With no wire: from its context, or through the model that fills it."""
    return bool(step.to_fill) or step.block.depends_on_its_flow(step.stored)


def _may_edit_here(step: Step) -> bool:
    if step.inner is not None and not step.data.options.local:
        return any(map(_may_edit_here, step.inner.steps.values()))
    return step.may_edit_inputs and not step.may_leave_kernel


def _refuse(review: object) -> bool:
    """Nobody is there to decide a review that only a wired value has called for."""
    return False
