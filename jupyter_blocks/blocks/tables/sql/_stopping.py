"""Letting Stop and a timeout reach a query, which waits in a library's own code."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

from ..._authoring import BlockExecutionError, in_thread, tr

T = TypeVar("T")

_REPEAT_SECONDS = 0.05


class Interrupter:
    """Links the thread that queries to whoever wants it to stop."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cancel: Callable[[], object] | None = None
        self._is_wanted = False
        self._left = threading.Event()

    def interrupt(self) -> None:
        """Ask the work to end. It returns at once, and may be called from any thread."""
        if not self._is_wanted:
            self._is_wanted = True
            threading.Thread(target=self._keep_cancelling, name="jupyter_blocks interrupt", daemon=True).start()

    def _keep_cancelling(self) -> None:
        """A database forgets an interrupt that comes between two statements."""
        while True:
            with self._lock, contextlib.suppress(Exception):  # each driver has its own error for a lost connection
                if self._cancel is None:
                    return
                self._cancel()
            self._left.wait(_REPEAT_SECONDS)

    def check(self) -> None:
        if self._is_wanted:
            raise BlockExecutionError(tr("The query was stopped."))

    @contextlib.contextmanager
    def cancelling_by(self, cancel: Callable[[], object]) -> Iterator[None]:
        """While the body runs, an interrupt calls `cancel`."""
        self._cancel = cancel
        try:
            self.check()
            yield
        finally:
            with self._lock:
                self._cancel = None
            self._left.set()


async def interruptibly(work: Callable[[Interrupter], T]) -> T:
    """Do `work` on a thread. If the firing is stopped, interrupt it and give it a moment to tidy up."""
    interrupter = Interrupter()
    answer = asyncio.ensure_future(in_thread(work, interrupter))
    try:
        return await asyncio.shield(answer)
    finally:
        if not answer.done():
            interrupter.interrupt()
            await asyncio.wait([answer], timeout=5)
            answer.cancel()
        if answer.done() and not answer.cancelled():
            answer.exception()  # or asyncio logs that it was never retrieved
