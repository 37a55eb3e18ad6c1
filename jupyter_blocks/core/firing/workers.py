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
from typing import Any, TypeAlias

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
        return self._ended.acquire(timeout=QUICK_SECONDS)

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


class Worker:
    """One thread, borrowed for a series of calls. Call `release` when done."""

    _is_busy = False

    def __init__(self, on_abandon: Callable[[], None]) -> None:
        try:
            self._jobs = _idle.pop()
        except IndexError:
            self._jobs = SimpleQueue()
            threading.Thread(target=_serve, args=(self._jobs,), name="jupyter_blocks worker", daemon=True).start()
        self._on_abandon = on_abandon
        self._context = contextvars.copy_context()

    async def call(self, function: Callable[[], Any]) -> Any:
        call = _Call(function, self._context)
        self._jobs.put(call)
        if not call.ends_quickly():
            self._is_busy = True
            await call.end()
            self._is_busy = False
        assert call.outcome is not None
        result, error = call.outcome
        if error is not None:
            raise error
        return result

    async def release(self, cleanup: Callable[[], Any] | None = None) -> None:
        """Give the thread back, after `cleanup` has run on it. A call that will not end is abandoned."""
        if not self._is_busy and cleanup is None:
            self._give_back()
            return
        call = _Call(cleanup or (lambda: None), self._context)
        self._jobs.put(call)
        self._jobs.put(self._give_back)
        await asyncio.wait([call.end()], timeout=GRACE_SECONDS)
        if call.outcome is None:
            self._on_abandon()

    def _give_back(self) -> None:
        if len(_idle) < MOST_IDLE_THREADS:
            _idle.append(self._jobs)
        else:
            self._jobs.put(None)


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
