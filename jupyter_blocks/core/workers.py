"""Threads for synchronous code, so that it cannot stall the loop that runs flows.

Not a `ThreadPoolExecutor`: its threads hold up the interpreter's exit when one is abandoned, a generator
would move between them, and a call costs about twice as much.
"""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeAlias

MOST_IDLE_THREADS = 32
GRACE_SECONDS = 0.25  # how long stopped code gets to reach its next `yield` or its end

_Job: TypeAlias = Callable[[], None]
_idle: list[SimpleQueue[_Job | None]] = []


def _serve(jobs: SimpleQueue[_Job | None]) -> None:
    while job := jobs.get():
        job()
        del job  # it holds the firing's inputs


class Worker:
    """One thread, borrowed for a series of calls. Call `release` when done."""

    def __init__(self, on_abandon: Callable[[], None]) -> None:
        try:
            self._jobs = _idle.pop()
        except IndexError:
            self._jobs = SimpleQueue()
            threading.Thread(target=_serve, args=(self._jobs,), name="jupyter_blocks worker", daemon=True).start()
        self._on_abandon = on_abandon
        self._context = contextvars.copy_context()
        self._busy = False

    async def call(self, function: Callable[[], Any]) -> Any:
        self._busy = True
        result, error = await self._submit(function)
        self._busy = False
        if error is not None:
            raise error
        return result

    async def release(self, cleanup: Callable[[], Any] | None = None) -> None:
        """Give the thread back, after `cleanup` has run on it. A call that will not end is abandoned."""
        if not self._busy and cleanup is None:
            self._give_back()
            return
        ended = self._submit(cleanup or (lambda: None))
        self._jobs.put(self._give_back)
        await asyncio.wait([ended], timeout=GRACE_SECONDS)
        if not ended.done():
            self._on_abandon()

    def _submit(self, function: Callable[[], Any]) -> asyncio.Future[tuple[Any, BaseException | None]]:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()

        def job() -> None:
            outcome: tuple[Any, BaseException | None]
            try:
                outcome = self._context.run(function), None
            except BaseException as error:
                outcome = None, error
            with contextlib.suppress(RuntimeError):  # the caller's loop has closed
                loop.call_soon_threadsafe(_resolve, future, outcome)

        self._jobs.put(job)
        return future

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


def _resolve(future: asyncio.Future[Any], outcome: object) -> None:
    if not future.done():
        future.set_result(outcome)
