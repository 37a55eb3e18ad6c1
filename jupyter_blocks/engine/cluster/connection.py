"""One run's connection to a cluster: its tasks, and the queue that their reports come through."""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import pickle
import uuid
import weakref
from collections.abc import Awaitable, Callable, Iterator, Sequence, Set
from typing import Any, TypeAlias, TypeVar

import distributed

from ...core.errors import BlockExecutionError
from ...core.firing import loop as background
from ...core.language import tr
from .messages import Order, Report
from .on_worker import run_firing
from .parcels import Parcel

T = TypeVar("T")
Mailbox: TypeAlias = asyncio.Queue[Report | BaseException]

LOOK_SECONDS = 0.5  # between looks at the cluster's size, and at whether the client is still open


class Connection:
    """Used on the engine's loop. What it asks of Dask runs on the client's own."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.queue_name = f"jupyter_blocks-{uuid.uuid4().hex}"
        self._threads_by_worker: dict[str, int] = {}
        self._mailboxes: dict[str, Mailbox] = {}
        self._scattered: weakref.WeakSet[distributed.Future[Parcel]] = weakref.WeakSet()
        self._serving: concurrent.futures.Future[None] | None = None
        self._is_open = asyncio.Event()
        self._is_closed = False
        self._fault: BaseException | None = None

    @property
    def threads(self) -> int:
        return sum(self._threads_by_worker.values())

    @property
    def is_same_process(self) -> bool:
        return bool(self._client.scheduler.address.startswith("inproc:"))

    async def open(self) -> None:
        """Wait until the size of the cluster is known. Raises if the cluster is gone."""
        self._check()
        if self._serving is None:
            self._loop = asyncio.get_running_loop()
            self._serving = self._start(self._serve)
        await self.patiently(self._is_open.wait())
        self._check()

    def close(self) -> None:
        """May be called from any thread."""
        self._is_closed = True

    def _check(self) -> None:
        if self._client.status != "running" or self._fault is not None:
            raise BlockExecutionError(tr("The Dask client is closed, or has lost its cluster.")) from self._fault

    async def patiently(self, awaited: Awaitable[T], workers: Set[str] = frozenset()) -> T:
        """Wait for something of the cluster's, but no longer than the client and these workers last."""
        waiting = asyncio.ensure_future(awaited)
        try:
            while not (await asyncio.wait([waiting], timeout=LOOK_SECONDS))[0]:
                self._check()
                if not workers <= self._threads_by_worker.keys():
                    raise ConnectionError("A worker has died.")
            return waiting.result()
        finally:
            waiting.cancel()

    def _start(self, make: Callable[[], Awaitable[T]]) -> concurrent.futures.Future[T]:
        async def run() -> T:
            return await make()

        return asyncio.run_coroutine_threadsafe(run(), self._client.loop.asyncio_loop)

    async def scatter(self, parcel: Parcel) -> Any:
        """The parcel's place on the cluster; or else the parcel, to go with each task, as when there is no worker."""
        for _ in range(2 if self.threads else 0):
            # No broadcast, which hangs if a worker dies meanwhile. The others fetch the parcel as they need it.
            # Shielded, since the scheduler would keep for ever a parcel whose sending was cancelled halfway.
            sending = asyncio.shield(asyncio.wrap_future(self._start(lambda: self._scatter(parcel))))
            with contextlib.suppress(ConnectionError, BlockExecutionError):
                place = await self.patiently(sending, self._threads_by_worker.keys())
                if place is not None:
                    return place
        return parcel

    @contextlib.contextmanager
    def mailbox(self, key: str) -> Iterator[Mailbox]:
        """Where the reports of the task `key` arrive, or the error that ended it."""
        try:
            yield self._mailboxes.setdefault(key, asyncio.Queue())
        finally:
            del self._mailboxes[key]

    def submit(self, order: Order, parcels: Sequence[Any]) -> concurrent.futures.Future[None]:
        """Cancel the result to stop the task."""

        async def run_task() -> None:
            try:
                task = self._client.submit(run_firing, order, *parcels, key=order.key, pure=False)
                try:
                    outcome = await self._client.gather(task)
                finally:
                    task.release()
            except Exception as error:
                outcome = error
            self._deliver(order.key, outcome)

        return self._start(run_task)

    def give_receipt(self, name: str) -> None:
        self._start(lambda: distributed.Event(name, self._client).set())

    # On the client's loop

    async def _scatter(self, parcel: Parcel) -> Any:
        try:
            place = await self._client.scatter(parcel, hash=False)
        except Exception:  # Dask has many kinds of error for a dead worker
            return None
        self._scattered.add(place)
        return place

    def _deliver(self, key: str, news: Report | BaseException) -> None:
        mailbox = self._mailboxes.get(key)
        if mailbox is not None:
            background.call_soon(self._loop, lambda: mailbox.put_nowait(news))

    async def _serve(self) -> None:
        try:
            # Made on the loop and awaited, a queue is counted twice by the scheduler, and never released.
            queue = await asyncio.to_thread(distributed.Queue, self.queue_name, self._client)
            async with asyncio.TaskGroup() as group:
                group.create_task(self._watch_size(queue))
                while (pickled := await queue.get()) is not None:
                    report = pickle.loads(pickled)
                    self._deliver(report.key, report)
            queue.close()
            for place in list(self._scattered):  # a traceback may hold one until the next garbage collection
                place.release()
        except Exception as error:
            self._fault = error

    async def _watch_size(self, queue: distributed.Queue) -> None:
        while not self._is_closed:
            self._threads_by_worker = await self._client.nthreads()
            background.call_soon(self._loop, self._is_open.set)
            await asyncio.sleep(LOOK_SECONDS)
        await queue.put(None)
