"""A node while a run is on: its queue of firings, their order, retries and failures, and the links out of it."""

from __future__ import annotations

import asyncio
import contextlib
from collections import deque
from collections.abc import Iterator, Mapping
from time import perf_counter
from typing import Any

from ...core.block.kinds import BlockType
from ...core.errors import BlockExecutionError, BlockInputError
from ...core.firing.failures import as_execution_error
from ...core.firing.review import Place
from ...core.language import tr
from ...core.schemas.schema import ERROR_PIN
from ...graph.parts import select
from ..cache.executor import with_cache
from ..cache.restoring import attempt_to_restore
from ..cache.stored import loaded
from ..firing.attempt import attempt
from ..firing.reporter import Reporter
from ..firing.run_state import RunState
from ..planning.lineage import OUTER, Tags, all_tags
from ..planning.plan import Route, Slot, Step
from ..results.records import MOST_FIRINGS_KEPT, Failure, FiringRecord, Kept, NodeRecord
from .endings import write_ending
from .inbox import Inbox
from .pairing import Row
from .tap import Tap
from .tasks import TaskPool

BACKLOG = 64  # ready firings that a consumer may have before its sources wait
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.05, 2.0


class Firing(FiringRecord):
    has_ended = False
    failure: Failure | None = None
    """Kept back like the outputs in `held`."""
    turn: asyncio.Future[None] | None = None
    """Set while the firing has held back all that it may."""
    _counts: dict[str, int] | None = None

    def __init__(self, step: Step, number: int, arrived: dict[Slot, Any], tags: Tags) -> None:
        self.step = step
        self.number = number
        self.arrived = arrived
        self.tags = tags
        self.held: list[tuple[str, Any]] | None = None
        """Outputs kept back until the firings that started earlier have ended."""

    def tag_inner_item(self, pin: str) -> Tags:
        """Each firing counts afresh, so that the nth values of two pins meet whatever earlier firings left out."""
        counts = self._counts = self._counts or {}
        count = counts[pin] = counts.get(pin, 0) + 1
        return {(self.step.id, pin): (self.number, count), OUTER: self.tags}


class Unit:
    """The nodes that finish together: a whole loop, or one node."""

    __slots__ = ("failed_node", "steps", "unfinished")

    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps  # not the nodes: with no cycle, a replaced table is freed at once
        self.unfinished = 0
        """Open inbound links plus firings that are ready or running; -1 once the unit has finished."""
        self.failed_node: str | None = None


class ActiveNode:
    __slots__ = (
        *(
            "_attempt",
            "_concurrency",
            "_executor",
            "_is_queued",
            "_is_spent",
            "_must_wait",
            "_nodes",
            "_order",
            "_pool",
        ),
        *("_reviews", "_run", "_tap", "_waiters", "inbox", "ready", "record", "running", "step", "unit"),
    )

    def __init__(
        self,
        run: RunState,
        pool: TaskPool,
        nodes: Mapping[str, ActiveNode],
        record: NodeRecord,
        unit: Unit,
        tap: Tap | None,
    ) -> None:
        """`nodes` are all those of the run, by id."""
        step = self.step = record.step
        self._run, self._pool, self._nodes = run, pool, nodes
        self.record, self.unit = record, unit
        self.inbox = Inbox(step) if step.needs_inbox else None
        self.ready: deque[Row] = deque()
        tap = self._tap = None if step.output_name is None else tap
        self._must_wait = False
        """A consumer or a firing's own buffer may be full."""
        self.running = self._reviews = 0
        self._is_queued = False
        self._is_spent = step.is_note
        block, options, cluster = step.block, step.data.options, run.cluster
        self._concurrency = 1 if tap else options.concurrency or block.concurrency
        self._executor = cluster if cluster and step.may_leave_kernel else block.firing_executor
        if run.cache or options.cache or block.keeps_results:
            self._executor = with_cache(self._executor, step, run)
        self._attempt = attempt_to_restore if run.restores else attempt
        is_concurrent = self._concurrency > 1 or (cluster is not None and self._spreads)
        self._order: deque[Firing] | None = deque() if is_concurrent else None
        self._waiters: list[asyncio.Future[None]] | None = None

    # Arrivals

    def receive(self, route: Route, value: Any, tags: Tags) -> None:
        slot = route.slot
        assert slot is not None
        if route.selector:
            value = select(loaded(value), route.selector)
            if value is None:
                if not route.source.once:
                    self.record.add_loss("", str(route.link.source))
                return
        if slot.gathers and self.inbox is not None:
            self.inbox.gather(route, loaded(value))
            return
        if slot.retags and tags and (OUTER in tags or len(tags) != len(slot.lineage.streams)):
            numbers = all_tags(tags)
            tags = {stream: numbers[stream] for stream in slot.lineage.streams}
        if self.inbox is None:
            self.add_row(({slot: value}, tags))
        else:
            self.inbox.receive(slot, value, tags)
            self._take_from_inbox()

    def close(self, route: Route, failed_above: str | None) -> None:
        """Nothing more will come along `route`."""
        unit = self.unit
        unit.failed_node = unit.failed_node or failed_above
        unit.unfinished -= 1
        if self.inbox is not None:
            self.inbox.close(route, failed_above)
            self._take_from_inbox()

    def _take_from_inbox(self) -> None:
        for row in self.inbox.ready_rows() if self.inbox else ():
            self.add_row(row)

    def add_row(self, row: Row) -> None:
        if self._is_spent:
            return
        self.ready.append(row)
        self.unit.unfinished += 1
        if not self._is_queued:
            self._offer()

    def _offer(self) -> None:
        if self._is_queued or not self.ready or self.running >= self._concurrency:
            return
        if self._order is None or len(self._order) < self._concurrency + BACKLOG:
            self._is_queued = True
            self._pool.queue.append(self)

    @property
    def _spreads(self) -> bool:
        """Whether the size of the cluster decides how many firings run at once."""
        options = self.step.data.options
        is_remote = not self._executor.runs_here or (
            self.step.block.block_type is BlockType.AGENT and not options.local
        )
        return is_remote and options.concurrency is None

    def widen(self, concurrency: int) -> None:
        """Let as many firings run at once as a cluster has room for. A sub-flow with no `local` node follows suit."""
        if self._spreads and concurrency > self._concurrency:
            self._concurrency = concurrency
            self._offer()
            self._pool.share_work()
            parent, steps = self._run.parent, self._run.plan.steps.values()
            if isinstance(parent, Reporter) and not any(step.data.options.local for step in steps):
                parent.node.widen(concurrency)

    # Firing

    def take_firing(self) -> Firing:
        record, step = self.record, self.step
        arrived, tags = self.ready.popleft()
        if step.numbers_firings:
            tags = {**(tags or {}), (step.id, ""): record.fired}
        firing = Firing(step, record.fired + 1, arrived, tags)
        if record.started is None:
            record.started, record.status = perf_counter(), "running"
        self._is_queued = False
        self.running += 1
        if self._order is not None:
            firing.held = [] if self._order else None
            self._order.append(firing)
            self._offer()
        if self._waiters and len(self.ready) <= BACKLOG // 2:
            self._wake_waiters()
        return firing

    async def fire(self, firing: Firing) -> None:
        run, step, record = self._run, self.step, self.record
        if step.in_loop and record.fired >= run.loop_limit:
            self._stop_looping(firing)
        else:
            record.fired += 1
            record.firings.append(firing)
            if record.fired > MOST_FIRINGS_KEPT:
                del record.firings[0]
            retried = 0
            while True:
                reporter = Reporter(run, self, firing)
                try:
                    await self._attempt(reporter, self._executor)
                    break
                except GeneratorExit as raised:
                    if not self._pool.is_at_work:
                        raise
                    if run.is_stopping:
                        return
                    # If it came from a future, Python is closing this coroutine, which may then not wait again.
                    self._fail(firing, as_execution_error(raised))
                    self._end_firing(firing)
                    return
                except BaseException as raised:  # even a block's own CancelledError or KeyboardInterrupt fails only it
                    if run.is_stopping:
                        return
                    error = raised if isinstance(raised, BlockExecutionError) else as_execution_error(raised)
                if reporter.has_yielded or retried >= step.data.options.retries or isinstance(error, BlockInputError):
                    if reporter.inner_run is not None:
                        record.keep_inner_run(reporter.inner_run, has_failed=True)
                    self._fail(firing, error)
                    break
                await asyncio.sleep(min(FIRST_RETRY_SECONDS * 2 ** min(retried, 10), LONGEST_RETRY_SECONDS))
                retried += 1
            if run.is_stopping:
                return
            if self._must_wait:
                await self.wait_for_room(firing)
        self._end_firing(firing)

    def _end_firing(self, firing: Firing) -> None:
        self.running -= 1
        self.unit.unfinished -= 1
        if self._order is not None:
            self._release_in_order(firing, self._order)
        if self.ready:
            self._offer()
        elif not self.unit.unfinished:
            settle(self.unit, self._nodes)

    def _fail(self, firing: Firing, error: BlockExecutionError) -> None:
        failure = Failure(self.step.id, str(error), error.__cause__ or error, firing)
        if firing.held is None:
            self.record.add_failure(failure)
        else:
            firing.failure = failure
        if not self.step.handles_errors:
            self.unit.failed_node = self.unit.failed_node or self.step.id
        self.emit(firing, ERROR_PIN, str(error))

    def _stop_looping(self, firing: Firing) -> None:
        if not self._is_spent:
            self._is_spent = True
            message = tr(
                "The loop was stopped after {limit} firings. If it should go on, raise jb.settings.loop_limit.",
                limit=f"{self._run.loop_limit:,}",
            )
            self._fail(firing, BlockExecutionError(message))

    @contextlib.contextmanager
    def in_review(self) -> Iterator[None]:
        self._reviews += 1
        self.record.status = "review"
        self._wake_waiters()
        try:
            yield
        finally:
            self._reviews -= 1
            if not self._reviews and not self._run.is_stopping:
                self.record.status = "running"

    def place_of(self, firing: Firing) -> Place:
        """Views ask this from their own thread."""
        ready = len(self.ready)
        is_final = not self.step.in_loop and self.unit.unfinished <= self.running + ready
        return Place(firing.number, self.record.fired + ready, is_final)

    # Outputs

    def emit(self, firing: Firing, pin: str, value: Any) -> None:
        if firing.held is not None:
            firing.held.append((pin, value))
            self._must_wait = self._must_wait or len(firing.held) >= BACKLOG
            return
        step = self.step
        kept = self.record.kept.get(pin)
        tags = firing.tags
        if step.block.streams:
            tags = firing.tag_inner_item(pin) if tags else {(step.id, pin): 0 if kept is None else kept.count}
        if kept is None:
            self.record.kept[pin] = Kept((value, tags), firing)
        else:
            if kept.count == 1:
                kept.make_room(self._values_to_keep(pin), self._run.kept_values)
            kept.entries.append((value, tags))
            kept.numbers.append(firing.number)
            kept.makers.append((kept.count + 1, firing))
            kept.count += 1
        for route in step.routes_by_pin.get(pin, ()):
            consumer = self._nodes.get(route.target.id)
            if consumer is not None:
                consumer.receive(route, value, tags)
                if len(consumer.ready) >= BACKLOG and not route.within_loop:
                    self._must_wait = True
        if self._tap is not None and pin == "output":
            self._tap.put(step.output_name or "", value)
            self._must_wait = self._must_wait or self._tap.is_full

    def _values_to_keep(self, pin: str) -> int | None:
        if self._run.parent:
            return min(self._run.kept_values, MOST_FIRINGS_KEPT)  # only to be looked at: nothing runs from them again
        keeps_all = not self.step.block.auto_run or (self.step.output_name is not None and pin == "output")
        is_wanted = self.step.id == self._run.output_node or self.step.id in self._run.kept_whole
        return None if keeps_all or is_wanted else self._run.kept_values

    def _release_in_order(self, firing: Firing, order: deque[Firing]) -> None:
        firing.has_ended = True
        while order and order[0].has_ended:
            order.popleft()
            if order:
                first = order[0]
                held, first.held = first.held or [], None
                if first.failure is not None:
                    self.record.add_failure(first.failure)
                for pin, value in held:
                    self.emit(first, pin, value)
                if first.turn is not None and not first.turn.done():
                    first.turn.set_result(None)

    def is_due_to_wait(self) -> bool:
        """Asked between the items of a stream, which may hold on to its task for long."""
        self._pool.share_work()
        return self._must_wait or perf_counter() > self._pool.slice_ends

    async def wait_for_room(self, firing: Firing) -> None:
        """Wait until the consumers have caught up. Also gives other work a turn when one is due."""
        self._must_wait = False
        loop = asyncio.get_running_loop()
        self._pool.share_work()
        if firing.held is not None and len(firing.held) >= BACKLOG:
            firing.turn = loop.create_future()
            await firing.turn
        for route in self.step.outbound:
            consumer = self._nodes.get(route.target.id)
            is_full = consumer is not None and len(consumer.ready) >= BACKLOG and not consumer._reviews
            if consumer and is_full and route.slot and not route.within_loop:
                # One wait only: with many sources, checking again would wake them all for each free place.
                consumer._waiters = consumer._waiters or []
                waiter = loop.create_future()
                consumer._waiters.append(waiter)
                await waiter
        if self._tap is not None:
            await self._tap.wait_for_room()
        await self._pool.take_turns()
        if self._run.is_stopping:
            raise asyncio.CancelledError

    def _wake_waiters(self) -> None:
        waiters, self._waiters = self._waiters or (), None
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)


def settle(unit: Unit, nodes: Mapping[str, ActiveNode]) -> None:
    """Finish `unit` if nothing more can happen in it, and then whatever that finishes in turn."""
    pending = [unit]
    while pending:
        unit = pending.pop()
        if unit.unfinished:
            continue
        unit.unfinished = -1
        for step in unit.steps:
            node = nodes[step.id]
            write_ending(node.record, node.inbox, unit.failed_node)
            for route in step.outbound:
                consumer = nodes.get(route.target.id)
                if consumer is not None and not route.within_loop:
                    consumer.close(route, unit.failed_node)
                    if not consumer.unit.unfinished:
                        pending.append(consumer.unit)
