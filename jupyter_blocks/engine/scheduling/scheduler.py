"""The scheduler of one run. It lives on one event loop; only `request_stop` and `end` may be called from outside."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future
from time import perf_counter

from ..firing.reporter import abandoned_note
from ..firing.run_state import RunState
from .active_node import ActiveNode, Unit, settle
from .tap import Tap
from .tasks import TaskPool


class Scheduler:
    def __init__(self, state: RunState, to_run: Collection[str], tap: Tap | None = None) -> None:
        """The run of a sub-flow hands each value of its output nodes to `tap`."""
        self.state, self.to_run, self._tap = state, to_run, tap
        self.ended: Future[None] = Future()
        self.before_end: Callable[[], None] | None = None
        """Called first, so that whoever waits for `ended` finds what this does already done."""
        self.saw_stop = False
        """Whether the loop got as far as cancelling the firings."""
        self._nodes: dict[str, ActiveNode] = {}
        self._pool = TaskPool(state)
        self._ending = threading.Lock()

    def begin(self) -> None:
        state, pool, nodes, to_run, tap = self.state, self._pool, self._nodes, self.to_run, self._tap
        records = state.records
        pool.start(self._task_ended)  # its first task's end ends the run, should there be nothing to do
        units, reused = [], []
        for steps in state.plan.units:
            if steps[0].id not in to_run:
                continue
            unit = Unit(steps)
            units.append(unit)
            for step in steps:
                nodes[step.id] = node = ActiveNode(state, pool, nodes, records[step.id], unit, tap)
                for route in step.inbound:
                    if not route.within_loop:
                        unit.unfinished += 1
                    if route.source.id not in to_run:
                        reused.append(route)
                if not step.inbound:
                    node.add_row(({}, None))
        for route in reused:
            consumer = nodes[route.target.id]
            kept = records[route.source.id].kept.get(route.link.source.pin or "")
            for value, tags in kept.entries if kept else ():
                consumer.receive(route, value, tags)
            consumer.close(route, None)
        for unit in units:
            if not unit.unfinished:
                settle(unit, nodes)

    def request_stop(self) -> None:
        """From now on no firing starts and no value travels. Follow it with `stop` on the loop."""
        state = self.state
        with self._ending:
            state.is_stopping = state.is_stopping or not (self.ended.running() or self.ended.done())
        for stop_sub_flow in state.on_stop.copy():
            stop_sub_flow()

    def stop(self) -> None:
        self.request_stop()
        self.saw_stop = True
        for task in self._pool.tasks:
            task.cancel()

    def _task_ended(self, task: asyncio.Task[None]) -> None:
        if task.cancelled():
            if not self.state.is_stopping:  # by a block; the run must not pass for complete
                self.stop()
        elif task.exception():  # a fault of the engine's own must not hang
            fault = {"message": "The run was stopped by a fault", "exception": task.exception()}
            task.get_loop().call_exception_handler(fault)
            self.stop()
        if not self._pool.tasks:
            self.end()
            self._nodes.clear()
            self._pool.close()

    def end(self, *, abandon: bool = False) -> None:
        """Close the records that a stop left open, and tell those who wait. Only the first call counts."""
        with self._ending:
            if self.ended.done() or self.ended.running():
                return
            self.ended.set_running_or_notify_cancel()
            for node_id in self.to_run if self.state.is_stopping else ():
                record = self.state.records[node_id]
                if record.ended is None:
                    node = self._nodes.get(node_id)
                    if abandon and node and node.running:
                        record.note = abandoned_note()
                    record.status, record.progress, record.ended = "cancelled", None, perf_counter()
        if self.state.cluster is not None and self.state.parent is None:
            self.state.cluster.close()
        self.state.cache_work = None
        before_end, self.before_end = self.before_end, None  # a kept run must not keep its flow alive
        try:
            if before_end is not None:
                before_end()
        finally:
            self.ended.set_result(None)
