"""Threads for synchronous code, so that it cannot stall the loop that runs flows.

Not a `ThreadPoolExecutor`: its threads hold up the interpreter's exit when one is abandoned, a generator
would move between them, and a call costs about twice as much.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, Protocol, TypeAlias

MOST_IDLE_THREADS = 32
GRACE_SECONDS = 0.25  # how long stopped code gets to reach its next `yield` or its end
QUICK_SECONDS = 0.0005  # how long the loop itself waits for a call; waking it costs more than most calls do


class _Call:
    """A function on its way to a thread, and its outcome on the way back."""

    __slots__ = ("_context", "_ended", "_function", "_waiter", "outcome")

    def __init__(self, function: Callable[[], Any], context: contextvars.Context) -> None:
        self._function, self._context = function, context
        self.outcome: tuple[Any, BaseException | None] | None = None
        self._waiter: asyncio.Future[None] | None = None
        self._ended = threading.Lock()
        self._ended.acquire()

    def __call__(self) -> None:
        try:
            self.outcome = self._context.run(self._function), None
        except BaseException as error:
            self.outcome = None, error
        self._ended.release()
        waiter = self._waiter
        if waiter is not None:
            with contextlib.suppress(RuntimeError):  # the caller's loop has closed
                waiter.get_loop().call_soon_threadsafe(_resolve, waiter)

    def ends_quickly(self) -> bool:
        return self._ended.acquire(True, QUICK_SECONDS)

    def end(self) -> asyncio.Future[None]:
        # Each thread writes its own field before it reads the other's, so one of them resolves the future.
        waiter = self._waiter = asyncio.get_running_loop().create_future()
        if self.outcome is not None:
            _resolve(waiter)
        return waiter


_Job: TypeAlias = Callable[[], None]
_idle: list[SimpleQueue[_Job | None]] = []

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # a child has the queues but not their threads


def _serve(jobs: SimpleQueue[_Job | None]) -> None:
    while job := jobs.get():
        job()
        del job  # it holds the firing's inputs


def _borrow_thread() -> SimpleQueue[_Job | None]:
    try:
        return _idle.pop()
    except IndexError:
        jobs: SimpleQueue[_Job | None] = SimpleQueue()
        threading.Thread(target=_serve, args=(jobs,), name="jupyter_blocks worker", daemon=True).start()
        return jobs


class ThreadLimit:
    """A firing gets a thread only while fewer than `most` are at work. Use it from one event loop.

    Only a call that the run is waiting for counts. A generator that waits for its consumer does not, since the
    consumer may need a thread, and neither does abandoned code, which may never end.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._at_work = self._waiting = 0
        self._first_in_line = asyncio.Lock()
        self._call_ended = asyncio.Event()

    @property
    def is_reached(self) -> bool:
        return self._waiting > 0 or self._at_work >= self._most

    async def wait_for_room(self) -> None:
        self._waiting += 1
        try:
            async with self._first_in_line:
                while self._at_work >= self._most:
                    self._call_ended.clear()
                    await self._call_ended.wait()
        finally:
            self._waiting -= 1

    async def count_until(self, end: asyncio.Future[None]) -> None:
        self._at_work += 1
        try:
            await end
        finally:
            self._at_work -= 1
            self._call_ended.set()


class Borrower(Protocol):
    """What a worker needs of its firing's host."""

    threads_held: int

    def paused(self) -> contextlib.AbstractContextManager[None]: ...

    def abandoned(self) -> None: ...


class Worker:
    """One thread, borrowed at the first of a series of calls. Call `release` when done."""

    __slots__ = ("_context", "_host", "_is_busy", "_jobs", "_limit")

    def __init__(self, host: Borrower, limit: ThreadLimit | None = None) -> None:
        self._host, self._limit = host, limit
        self._jobs: SimpleQueue[_Job | None] | None = None
        self._is_busy = False
        self._context = contextvars.copy_context()

    async def call(self, function: Callable[[], Any]) -> Any:
        jobs, limit = self._jobs, self._limit
        if jobs is None:
            if limit is not None and limit.is_reached:
                with self._host.paused():
                    await limit.wait_for_room()
            jobs = self._jobs = _borrow_thread()
            self._host.threads_held += 1
        call = _Call(function, self._context)
        jobs.put(call)
        if not call.ends_quickly():  # until now no other firing could start, so there was nothing to count
            self._is_busy = True
            await (call.end() if limit is None else limit.count_until(call.end()))
            self._is_busy = False
        assert call.outcome is not None
        result, error = call.outcome
        if error is not None:
            raise error
        return result

    async def release(self, cleanup: Callable[[], Any] | None = None) -> None:
        """Give the thread back, after `cleanup` has run on it. A call that will not end is abandoned."""
        jobs = self._jobs
        if jobs is None:  # stopped while it waited for one
            return
        if not self._is_busy and cleanup is None:
            self._give_back(jobs)
            return
        call = _Call(cleanup or (lambda: None), self._context)
        jobs.put(call)
        jobs.put(lambda: self._give_back(jobs))
        await asyncio.wait([call.end()], timeout=GRACE_SECONDS)
        if call.outcome is None:
            self._host.abandoned()

    def _give_back(self, jobs: SimpleQueue[_Job | None]) -> None:
        self._host.threads_held -= 1
        if len(_idle) < MOST_IDLE_THREADS:
            _idle.append(jobs)
        else:
            jobs.put(None)


class InlineWorker(Worker):
    """Makes its calls on the caller's own thread."""

    def __init__(self) -> None:
        pass

    async def call(self, function: Callable[[], Any]) -> Any:
        return function()

    async def release(self, cleanup: Callable[[], Any] | None = None) -> None:
        if cleanup is not None:
            cleanup()


def _resolve(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)
