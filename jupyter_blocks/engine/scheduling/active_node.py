"""A node while a run is on: its queue of firings, their order, retries and failures, and the links out of it."""

from __future__ import annotations

import asyncio
import contextlib
from collections import deque
from collections.abc import Iterator
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ...core.block.kinds import BlockType
from ...core.errors import BlockExecutionError, BlockInputError
from ...core.firing.failures import as_execution_error
from ...core.language import tr
from ...core.schemas.schema import ERROR_PIN
from ...graph.parts import select
from ..executors import may_leave_kernel
from ..firing.attempt import Attempt
from ..planning.plan import Route, Slot, Step, Tags
from ..results.records import MOST_FIRINGS_KEPT, Failure, FiringRecord, Kept, NodeRecord
from .inbox import Inbox
from .pairing import Row

if TYPE_CHECKING:
    from .scheduler import Scheduler, Unit

BACKLOG = 64  # ready firings that a consumer may have before its sources wait
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.05, 2.0


class Firing(FiringRecord):
    has_ended = False
    failure: Failure | None = None
    """Kept back like its outputs."""
    turn: asyncio.Future[None] | None = None
    """Set while the firing has held back all that it may."""

    def __init__(self, step: Step, number: int, arrived: dict[Slot, Any], tags: Tags) -> None:
        self.step, self.number, self.arrived, self.tags = step, number, arrived, tags
        self.held: list[tuple[str, Any]] | None = None
        """Outputs kept back until the firings that started earlier have ended."""


class ActiveNode:
    __slots__ = (
        *("_concurrency", "_is_queued", "_is_spent", "_order", "_reviews", "_waiters"),
        *("cluster", "inbox", "must_wait", "ready", "record", "running", "scheduler", "step", "tap", "unit"),
    )

    def __init__(self, scheduler: Scheduler, step: Step, record: NodeRecord, unit: Unit) -> None:
        self.scheduler, self.step, self.record, self.unit = scheduler, step, record, unit
        self.inbox = Inbox(step) if step.needs_inbox else None
        self.ready: deque[Row] = deque()
        self.tap = None if step.output_name is None else scheduler.tap
        self.must_wait = False
        """A consumer or a firing's own buffer may be full."""
        self.running = self._reviews = 0
        self._is_queued = False
        self._is_spent = step.is_note
        self._concurrency = 1 if self.tap else step.data.options.concurrency or step.block.concurrency
        self.cluster = scheduler.cluster and (scheduler.cluster if may_leave_kernel(step) else None)
        is_concurrent = self._concurrency > 1 or (scheduler.cluster is not None and self._spreads)
        self._order: deque[Firing] | None = deque() if is_concurrent else None
        self._waiters: list[asyncio.Future[None]] | None = None

    # Arrivals

    def receive(self, route: Route, value: Any, tags: Tags) -> None:
        slot = route.slot
        assert slot is not None
        if route.selector and (value := select(value, route.selector)) is None:
            return
        if slot.gathers and self.inbox is not None:
            self.inbox.gather(route, value)
            return
        if tags and len(tags) != len(slot.streams):  # a merge keeps only the numbers that all of its links carry
            tags = {stream: number for stream, number in tags.items() if stream in slot.streams}
        if self.inbox is None:
            self.add_row(({slot: value}, tags))
        else:
            self.inbox.receive(slot, value, tags)
            self.take_from_inbox()

    def take_from_inbox(self) -> None:
        for row in self.inbox.ready_rows() if self.inbox else ():
            self.add_row(row)

    def add_row(self, row: Row) -> None:
        if not self._is_spent:
            self.ready.append(row)
            self.unit.unfinished += 1
            if not self._is_queued:
                self._offer()

    def _offer(self) -> None:
        if self._is_queued or not self.ready or self.running >= self._concurrency:
            return
        if self._order is None or len(self._order) < self._concurrency + BACKLOG:
            self._is_queued = True
            self.scheduler.queue.append(self)

    @property
    def _spreads(self) -> bool:
        """Whether the size of the cluster decides how many firings run at once."""
        options = self.step.data.options
        is_remote = self.cluster is not None or (self.step.block.block_type is BlockType.AGENT and not options.local)
        return is_remote and options.concurrency is None

    def widen(self, concurrency: int) -> None:
        """Let as many firings run at once as a cluster has room for. A sub-flow with no `local` node follows suit."""
        if self._spreads and concurrency > self._concurrency:
            self._concurrency = concurrency
            self._offer()
            self.scheduler.share_work()
            parent, steps = self.scheduler.parent, self.scheduler.plan.steps.values()
            if isinstance(parent, Attempt) and not any(step.data.options.local for step in steps):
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
        scheduler, step, record = self.scheduler, self.step, self.record
        if step.in_loop and record.fired >= scheduler.loop_limit:
            self._stop_looping(firing)
        else:
            record.fired += 1
            record.firings.append(firing)
            if record.fired > MOST_FIRINGS_KEPT:
                del record.firings[0]
            options, retried = step.data.options, 0
            while True:
                attempt = Attempt(self, firing)
                try:
                    await (attempt.run() if options.timeout is None else attempt.run_within(options.timeout))
                    break
                except GeneratorExit:
                    raise
                except BaseException as raised:  # even a block's own CancelledError or KeyboardInterrupt fails only it
                    if scheduler.is_stopping:
                        return
                    error = raised if isinstance(raised, BlockExecutionError) else as_execution_error(raised)
                if attempt.has_yielded or retried >= options.retries or isinstance(error, BlockInputError):
                    self._fail(firing, error)
                    break
                await asyncio.sleep(min(FIRST_RETRY_SECONDS * 2 ** min(retried, 10), LONGEST_RETRY_SECONDS))
                retried += 1
            if scheduler.is_stopping:
                return
            if self.must_wait:
                await self.wait_for_room(firing)
        self.running -= 1
        self.unit.unfinished -= 1
        if self._order is not None:
            self._release_in_order(firing, self._order)
        if self.ready:
            self._offer()
        elif not self.unit.unfinished:
            scheduler.settle(self.unit)

    def _fail(self, firing: Firing, error: BlockExecutionError) -> None:
        failure = Failure(self.step.id, str(error), error.__cause__ or error)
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
                limit=f"{self.scheduler.loop_limit:,}",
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
            if not self._reviews and not self.scheduler.is_stopping:
                self.record.status = "running"

    # Outputs

    def emit(self, firing: Firing, pin: str, value: Any) -> None:
        if firing.held is not None:
            firing.held.append((pin, value))
            self.must_wait = self.must_wait or len(firing.held) >= BACKLOG
            return
        step, scheduler = self.step, self.scheduler
        kept = self.record.kept.get(pin)
        tags = {(step.id, pin): 0 if kept is None else kept.count} if step.block.streams else firing.tags
        if kept is None:
            self.record.kept[pin] = Kept((value, tags))
        else:
            if kept.count == 1:
                kept.entries = deque(kept.entries, self._values_to_keep(pin))
            kept.entries.append((value, tags))
            kept.count += 1
        for route in step.routes_by_pin.get(pin, ()):
            consumer = scheduler.nodes.get(route.target.id)
            if consumer is not None:
                consumer.receive(route, value, tags)
                if len(consumer.ready) >= BACKLOG and not route.within_loop:
                    self.must_wait = True

    def _values_to_keep(self, pin: str) -> int | None:
        if self.scheduler.parent:
            return 1
        keeps_all = not self.step.block.auto_run or (self.step.output_name is not None and pin == "output")
        return None if keeps_all else self.scheduler.kept_values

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

    async def wait_for_room(self, firing: Firing) -> None:
        """Wait until the consumers have caught up. Also gives other work a turn when one is due."""
        self.must_wait = False
        scheduler, loop = self.scheduler, asyncio.get_running_loop()
        scheduler.share_work()
        if firing.held is not None and len(firing.held) >= BACKLOG:
            firing.turn = loop.create_future()
            await firing.turn
        for route in self.step.outbound:
            consumer = scheduler.nodes.get(route.target.id)
            is_full = consumer is not None and len(consumer.ready) >= BACKLOG and not consumer._reviews
            if consumer and is_full and route.slot and not route.within_loop:
                # One wait only: with many sources, checking again would wake them all for each free place.
                consumer._waiters = consumer._waiters or []
                waiter = loop.create_future()
                consumer._waiters.append(waiter)
                await waiter
        await scheduler.take_turns()
        if scheduler.is_stopping:
            raise asyncio.CancelledError

    def _wake_waiters(self) -> None:
        waiters, self._waiters = self._waiters or (), None
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)
