"""A firing on a Dask worker.

The block runs as it does in a kernel, on the process's background loop and its threads. The task's own thread only
reports and watches for a stop, so it can do both whatever the block does.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import pickle
import threading
import uuid
from collections import OrderedDict, deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import distributed
from tblib import pickling_support

from ...core.block.base import Block
from ...core.errors import BlockExecutionError, BlockInputError
from ...core.firing import loop as background
from ...core.firing.capture import current_host, route_prints
from ...core.firing.displays.bundles import Display
from ...core.firing.displays.routing import open_no_windows, route_displays
from ...core.firing.failures import as_execution_error, traceback_of
from ...core.firing.host import Host
from ...core.firing.lifecycle import fire
from ...core.firing.review import Review
from ...core.firing.workers import GRACE_SECONDS
from ...core.language import tr
from ...core.settings import settings
from ...core.types.isolation import isolate
from ...graph.paths import anchored
from .messages import Abandoned, Entry, Failed, Order, Output, Printed, Progress, Report
from .parcels import Parcel, for_kernel
from .refusals import cannot_arrive, cannot_send

REPORT_SECONDS = 0.02  # how often the task's thread passes on what is new, and looks for a stop
MOST_VALUES_UNSENT, MOST_BYTES_UNSENT = 64, 8_000_000
MOST_BLOCKS_KEPT = 64

_blocks: OrderedDict[str, Block] = OrderedDict()
_blocks_lock = threading.Lock()


def run_firing(order: Order, *parcels: Parcel) -> Report:
    """The Dask task."""
    return _WorkerHost(order).run(parcels)


def _instance(key: str, parcel: Parcel) -> Block:
    """The one instance that serves all of this process's firings, so that `setup()` runs once."""
    with _blocks_lock:
        _blocks[key] = block = _blocks.pop(key, None) or _opened(parcel, tr("The block"))
        if len(_blocks) > MOST_BLOCKS_KEPT:
            _blocks.popitem(last=False)
        return block


def _opened(parcel: Parcel, what: str) -> Any:
    try:
        return parcel.open()
    except Exception as error:
        raise cannot_arrive(what, error) from None


class _RunInputs(Mapping[str, Any]):
    """`context.inputs`. One that could not be pickled is an error only for a block that reads it."""

    def __init__(self, parcels: Mapping[str, Parcel]) -> None:
        self._parcels = parcels

    def __getitem__(self, name: str) -> Any:
        value = _opened(self._parcels[name], tr("The input {pin}", pin=name))
        if isinstance(value, BlockInputError):
            raise value
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._parcels)

    def __len__(self) -> int:
        return len(self._parcels)


class _WorkerHost(Host):
    def __init__(self, order: Order) -> None:
        self.run_id, self.node_id, self.secrets = order.run_id, order.node_id, order.secrets
        self._order, self._id = order, uuid.uuid4().hex
        self._dask_worker = distributed.get_worker()
        self._context = contextvars.copy_context()  # so that the block can call get_worker() too
        self._loop = background.engine_loop()
        self._unsent: deque[Entry] = deque()
        self._latest_progress: deque[Entry] = deque(maxlen=1)
        self._values_unsent = self._bytes_unsent = 0
        self._room = asyncio.Event()
        self._has_news, self._has_ended = threading.Event(), threading.Event()
        self._is_stopped = self._saw_stop = self._has_seceded = False
        self._queue: distributed.Queue | None = None

    # On the task's thread

    def run(self, parcels: tuple[Parcel, ...]) -> Report:
        try:
            self._is_stopped = self._order.asks_to_start and not self._exchange([])
            if not self._is_stopped:
                background.call_soon(self._loop, lambda: self._start(parcels))
                self._report_until_the_end()
            last = Report(self._order.key, self._id, self._take(), None, self._is_stopped)
            if self._is_stopped:  # nobody asks for a cancelled task's result
                self._post(last)
            return last
        finally:
            if self._queue is not None:
                self._queue.close()

    def _report_until_the_end(self) -> None:
        try:
            while not (self._is_stopped or self._is_cancelled()):
                self._has_news.wait(REPORT_SECONDS)
                self._has_news.clear()
                if self._has_ended.is_set():
                    return
                if self._unsent or self._latest_progress:
                    self._is_stopped = not self._exchange(self._take())
            self._is_stopped = True
        finally:
            if not self._has_ended.is_set():
                self._stop()

    def _is_cancelled(self) -> bool:
        """Also true once the kernel has died, since Dask then cancels its tasks."""
        task = self._dask_worker.state.tasks.get(self._order.key)
        return task is None or task.state == "cancelled" or self._dask_worker.status.name in ("closing", "closed")

    def _take(self) -> list[Entry]:
        entries = [each.popleft() for each in (self._latest_progress, self._unsent) for _ in range(len(each))]
        if any(isinstance(entry, Output) for entry in entries):
            background.call_soon(self._loop, self._make_room)
        return entries

    def _exchange(self, entries: list[Entry]) -> bool:
        """Send a report and wait for its receipt. False if the firing was stopped meanwhile."""
        if not self._has_seceded and any(isinstance(entry, Output) for entry in entries):
            self._has_seceded = True
            distributed.secede()  # the receipt may wait for consumers, which may need this thread's place
        receipt = distributed.Event(client=distributed.get_client())
        self._post(Report(self._order.key, self._id, entries, receipt.name))
        while not receipt.wait(4 * REPORT_SECONDS):
            if self._is_cancelled():
                return False
        receipt.clear()
        return True

    def _post(self, report: Report) -> None:
        self._queue = self._queue or distributed.Queue(self._order.queue, distributed.get_client())
        self._queue.put(pickle.dumps(report))

    def _stop(self) -> None:
        self._is_stopped = True
        background.call_soon(self._loop, self._cancel)
        if not self._has_ended.wait(GRACE_SECONDS):
            self.abandoned()
            if not self._saw_stop:
                background.retire(self._loop)

    # On the loop

    def _start(self, parcels: tuple[Parcel, ...]) -> None:
        self._task = self._loop.create_task(self._fire(parcels), context=self._context)
        self._task.add_done_callback(self._ended)

    def _ended(self, _: object) -> None:
        self._has_ended.set()
        self._has_news.set()

    def _cancel(self) -> None:
        self._saw_stop = True
        self._task.cancel()

    def _make_room(self) -> None:
        self._values_unsent = self._bytes_unsent = 0
        self._room.set()

    async def _fire(self, parcels: tuple[Parcel, ...]) -> None:
        route_prints()
        route_displays()
        if not self._dask_worker.address.startswith("inproc:"):  # else this is the user's own process
            open_no_windows()
        current_host.set(self)
        try:
            settings.language = self._order.language
            block, values = self._unpack(parcels)
            await fire(block, values, self, block.firing_executor)
        except BaseException as error:  # as in a kernel, even a block's own CancelledError fails only it
            if not self._is_stopped:
                self._unsent.append(_failed(as_execution_error(error)))

    def _unpack(self, parcels: tuple[Parcel, ...]) -> tuple[Block, dict[str, Any]]:
        order, rest = self._order, iter(parcels[1:])
        block = _instance(order.block_key, parcels[0])
        values = {pin: isolate(_opened(next(rest), tr("The input {pin}", pin=pin))) for pin in order.pins}
        self.run_inputs = _RunInputs(dict(zip(order.run_inputs, rest, strict=True)))
        folder = Path(order.folder)
        return block, anchored(block, values, folder) if block.path_pins and folder != Path.cwd() else values

    def send(self, pin: str, value: Any) -> None:
        if self._is_stopped:
            raise asyncio.CancelledError
        try:
            pickled = for_kernel(value)
        except Exception as error:
            raise cannot_send(tr("The output {pin}", pin=pin), error) from None
        self._values_unsent += 1
        self._bytes_unsent += len(pickled)
        self._unsent.append(Output(pin, pickled))

    async def drain(self) -> None:
        if self._values_unsent >= MOST_VALUES_UNSENT or self._bytes_unsent >= MOST_BYTES_UNSENT:
            self._room.clear()
            self._has_news.set()
            await self._room.wait()

    # What the block sees, from any thread

    def log(self, text: str) -> None:
        self._unsent.append(Printed(text))

    def display(self, display: Display) -> None:
        self._unsent.append(display)

    def progress(self, fraction: float | None, message: str) -> None:
        if self._is_stopped:
            raise asyncio.CancelledError
        self._latest_progress.append(Progress(fraction, message))

    def abandoned(self) -> None:
        self._unsent.append(Abandoned())

    async def review(self, review: Review) -> Mapping[str, Any]:
        """The kernel has had the firing reviewed, but not the tools that it may call."""
        return {} if review.block is _blocks.get(self._order.block_key) else await super().review(review)


def _failed(error: BlockExecutionError) -> Failed:
    pickled = b""
    with contextlib.suppress(Exception):  # then its traceback goes as text
        pickling_support.install(error)
        pickled = for_kernel(error)
    return Failed(str(error), isinstance(error, BlockInputError), pickled, traceback_of(error.__cause__ or error))
