"""The time that one attempt has."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from time import perf_counter

from ...core.firing.workers import GRACE_SECONDS

LOOK_SECONDS = 0.05  # between looks at a clock that is stopped


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.is_over = False
        """The attempt was cut off: whatever its block still yields or reports is dropped."""
        self._started = perf_counter()
        self._paused_since = self._paused_for = 0.0
        self._pauses = 0

    @property
    def time_left(self) -> float:
        now = self._paused_since if self._pauses else perf_counter()
        return self.seconds - (now - self._started - self._paused_for)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock while the firing waits for something other than its block."""
        if not self._pauses:
            self._paused_since = perf_counter()
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._paused_for += perf_counter() - self._paused_since

    async def run(self, work: Callable[[], Awaitable[None]], on_abandon: Callable[[], None]) -> None:
        """Run `work` until it ends or `is_over`. It has a task of its own, to be left behind if it will not stop."""
        task = asyncio.create_task(_outcome_of(work))
        try:
            while not task.done() and self.time_left > 0:
                await asyncio.wait([task], timeout=max(self.time_left, LOOK_SECONDS if self._pauses else 0))
        finally:
            if not task.done():
                self.is_over = True
                task.cancel()
                await asyncio.wait([task], timeout=2 * GRACE_SECONDS)
                if not task.done():
                    on_abandon()
        error = None if self.is_over else task.result()
        if error is not None:
            raise error


async def _outcome_of(work: Callable[[], Awaitable[None]]) -> BaseException | None:
    try:
        await work()
    except BaseException as error:  # raised in a task, KeyboardInterrupt would stop the loop itself
        return error
    return None
