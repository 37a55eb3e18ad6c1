"""The scheduler of one run. It lives on one event loop; only `request_stop` and `end` may be called from outside."""

from __future__ import annotations

import asyncio
import contextvars
import threading
import uuid
from collections import deque
from collections.abc import Awaitable, Callable, Collection, Mapping
from concurrent.futures import Future
from time import perf_counter
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from ...core.firing.context import Approver, Host
from ...core.firing.loop import TIME_SLICE, give_way
from ...core.firing.review import Review, decision_on
from ...core.secrets.redaction import Values
from ...core.settings import settings
from ...graph.problems import input_default
from ..firing.attempt import abandoned_note
from ..planning.plan import Plan, Route, Step
from ..results.records import NodeRecord
from .active_node import ActiveNode
from .endings import write_ending

if TYPE_CHECKING:
    from ..cluster.in_kernel import Cluster

Tap = Callable[[Any, Any], Awaitable[None]]


class Unit:
    """The nodes that finish together: a whole loop, or one node."""

    __slots__ = ("failed_node", "steps", "unfinished")

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps  # not the nodes: with no cycle, a replaced table is freed at once
        self.unfinished = 0
        """Open inbound links plus firings that are ready or running; -1 once the unit has finished."""
        self.failed_node: str | None = None


class Scheduler:
    def __init__(
        self,
        plan: Plan,
        records: Mapping[str, NodeRecord],
        to_run: Collection[str],
        inputs: Mapping[str, Any],
        approver: Approver = None,
        parent: Host | None = None,
        tap: Tap | None = None,
        cluster: Cluster | None = None,
    ) -> None:
        """`records` has an empty record for each node `to_run`, and the finished ones of the nodes reused.

        The run of a sub-flow has the `parent` firing, and hands each value of its output nodes to `tap`.
        """
        self.plan, self.records, self.to_run, self.inputs = plan, records, to_run, inputs
        self.parent, self.tap, self._approver = parent, tap, approver
        self.cluster = cluster
        self.run_id = (parent and parent.run_id) or str(uuid.uuid4())
        stored = {step.input_name or "": input_default(step.data) for step in plan.input_steps}
        self.secret_inputs = [step.input_name or "" for step in plan.input_steps if step.data.values.get("secret")]
        self.visible_inputs = MappingProxyType(Values({**stored, **inputs}, self.secret_inputs))
        self.kept_values, self.loop_limit = settings.kept_values, settings.loop_limit
        self.nodes: dict[str, ActiveNode] = {}
        self.children: set[Scheduler] = set()
        """The runs of sub-flows that are going on."""
        self.reviews: list[Review] = []
        self.ended: Future[None] = Future()
        self.before_end: Callable[[], None] | None = None
        """Called first, so that whoever waits for `ended` finds what this does already done."""
        self.is_stopping = False
        self.saw_stop = False
        """Whether the loop got as far as cancelling the firings."""
        self.slice_ends = 0.0
        self.queue: deque[ActiveNode] = deque()
        """The nodes that can start a firing."""
        self._runners: set[asyncio.Task[None]] = set()
        self._has_spare = False
        self._ending = threading.Lock()
        self._context = contextvars.Context()

    def begin(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.slice_ends = perf_counter() + TIME_SLICE
        self._spawn()  # its end ends the run, should there be nothing to do
        nodes, records, to_run = self.nodes, self.records, self.to_run
        units, reused = [], []
        for steps in self.plan.units:
            if steps[0].id not in to_run:
                continue
            unit = Unit(steps)
            units.append(unit)
            for step in steps:
                nodes[step.id] = node = ActiveNode(self, step, records[step.id], unit)
                for route in step.inbound:
                    unit.unfinished += not route.within_loop
                    if route.source.id not in to_run:
                        reused.append(route)
                if not step.inbound:
                    node.add_row(({}, None))
        for route in reused:
            kept = self.records[route.source.id].kept.get(route.link.source.pin or "")
            for value, tags in kept.entries if kept else ():
                self.nodes[route.target.id].receive(route, value, tags)
            self._close(route, None)
        for unit in units:
            if not unit.unfinished:
                self.settle(unit)

    def share_work(self) -> None:
        """Call it before a runner may wait with nodes in the queue."""
        if self.queue and not self._has_spare:
            self._spawn()

    def _spawn(self) -> None:
        """Start a spare runner. It gets to work only if the busy ones wait, so a chain needs no task per node."""
        self._has_spare = True
        runner = self._loop.create_task(self._work(), context=self._context.copy())
        self._runners.add(runner)
        runner.add_done_callback(self._runner_ended, context=self._context)

    async def _work(self) -> None:
        self._has_spare = False
        queue = self.queue
        while queue and not self.is_stopping:
            node = queue.popleft()
            firing = node.take_firing()
            if queue and not self._has_spare:
                self._spawn()
            await node.fire(firing)
            if perf_counter() > self.slice_ends:
                await self.take_turns()

    async def take_turns(self) -> None:
        if perf_counter() > self.slice_ends:
            await give_way()
            self.slice_ends = perf_counter() + TIME_SLICE

    def settle(self, unit: Unit) -> None:
        """Finish `unit` if nothing more can happen in it, and then whatever that finishes in turn."""
        pending = [unit]
        while pending:
            unit = pending.pop()
            if unit.unfinished:
                continue
            unit.unfinished = -1
            for step in unit.steps:
                node = self.nodes[step.id]
                write_ending(node.record, node.inbox, unit.failed_node)
                for route in step.outbound:
                    if not route.within_loop and route.target.id in self.nodes:
                        pending.append(self._close(route, unit.failed_node))

    def _close(self, route: Route, failed_above: str | None) -> Unit:
        node = self.nodes[route.target.id]
        node.unit.failed_node = node.unit.failed_node or failed_above
        node.unit.unfinished -= 1
        if node.inbox is not None:
            node.inbox.close(route, failed_above)
            node.take_from_inbox()
        return node.unit

    async def review(self, node_id: str, block: Any, values: Mapping[str, Any], host: Host) -> Mapping[str, Any]:
        review = Review(node_id, block, values)
        if self._approver is not None:
            return await decision_on(review, self._approver, host)
        self.reviews.append(review)
        try:
            return await decision_on(review, None, host)
        finally:
            self.reviews.remove(review)

    def request_stop(self) -> None:
        """From now on no firing starts and no value travels. Follow it with `stop` on the loop."""
        with self._ending:
            self.is_stopping = self.is_stopping or not (self.ended.running() or self.ended.done())
        for child in self.children.copy():
            child.request_stop()

    def stop(self) -> None:
        self.request_stop()
        self.saw_stop = True
        for runner in self._runners:
            runner.cancel()

    def _runner_ended(self, runner: asyncio.Task[None]) -> None:
        self._runners.discard(runner)
        if runner.cancelled():
            if not self.is_stopping:  # by a block; the run must not pass for complete
                self.stop()
        elif error := runner.exception():  # a fault of the engine's own must not hang
            self._loop.call_exception_handler({"message": "The run was stopped by a fault", "exception": error})
            self.stop()
        if not self._runners:
            self.end()
            self.nodes.clear()
            self.queue.clear()

    def end(self, *, abandon: bool = False) -> None:
        """Close the records that a stop left open, and tell those who wait. Only the first call counts."""
        with self._ending:
            if self.ended.done() or self.ended.running():
                return
            self.ended.set_running_or_notify_cancel()
            for node_id in self.to_run if self.is_stopping else ():
                record = self.records[node_id]
                if record.ended is None:
                    if abandon and (node := self.nodes.get(node_id)) and node.running:
                        record.note = abandoned_note()
                    record.status, record.progress, record.ended = "cancelled", None, perf_counter()
        if self.cluster is not None and self.parent is None:
            self.cluster.close()
        before_end, self.before_end = self.before_end, None  # a kept run must not keep its flow alive
        try:
            if before_end is not None:
                before_end()
        finally:
            self.ended.set_result(None)
