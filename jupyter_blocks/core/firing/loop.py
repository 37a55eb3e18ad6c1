"""The background event loop. Flows run here, so that the kernel stays free to receive clicks."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import sys
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from ..errors import WaitError

T = TypeVar("T")

TIME_SLICE = 0.005  # seconds that blocks which never await may keep the loop from other work


class _LoopThread(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="jupyter_blocks loop", daemon=True)
        if sys.platform == "win32":  # the kind that a kernel chooses there starts no process, and has 512 sockets
            self.loop = asyncio.ProactorEventLoop()
        else:
            self.loop = asyncio.new_event_loop()

    def run(self) -> None:
        while True:
            # asyncio lists every async generator in order to close them at shutdown, which this loop never has.
            self.loop.call_soon(lambda: sys.set_asyncgen_hooks(firstiter=None))
            # A task that raises one of these ends the loop, and all who wait on it would hang. Its waiter gets it too.
            with contextlib.suppress(KeyboardInterrupt, SystemExit):
                self.loop.run_forever()


_lock = threading.Lock()
_thread: _LoopThread | None = None
_last_rest = 0.0


def engine_loop() -> asyncio.AbstractEventLoop:
    global _thread
    with _lock:
        if _thread is None or not _thread.is_alive():  # not alive in a forked child
            _thread = _LoopThread()
            _thread.start()
        return _thread.loop


def call_soon(loop: asyncio.AbstractEventLoop, callback: Callable[[], object]) -> None:
    """Call back on `loop`, free of the caller's context variables, such as the cell that it prints to."""
    loop.call_soon_threadsafe(callback, context=contextvars.Context())


async def give_way() -> None:
    """Let other tasks run, and other threads."""
    global _last_rest
    if time.perf_counter() - _last_rest >= TIME_SLICE:
        # A busy loop drops the GIL at each turn and takes it straight back. That restarts the clock of a thread
        # that waits for it, so without a real pause a click on Stop can go unheard for seconds.
        time.sleep(0.00005)
        _last_rest = time.perf_counter()
    await asyncio.sleep(0)


def retire(loop: asyncio.AbstractEventLoop) -> None:
    """Leave a loop that a block is holding up to the runs already on it; later runs get a new one."""
    global _thread
    with _lock:
        if _thread is not None and _thread.loop is loop:
            _thread = None


def refuse_to_wait_on_the_loop() -> None:
    if isinstance(threading.current_thread(), _LoopThread):
        raise WaitError(
            "This call would wait for the engine while on the engine's own thread, and never return. In an async "
            "block use `await flow.arun()` or `async for pin, value in block.execute(...)`."
        )


def wait_for(make: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Run a coroutine on the background loop and return its result. An interrupt cancels it."""
    refuse_to_wait_on_the_loop()
    future: Future[T] = asyncio.run_coroutine_threadsafe(make(), engine_loop())
    try:
        while not wait([future], timeout=0.1).done:  # short waits, since Windows delivers no interrupt during one
            pass
        return future.result()
    finally:
        future.cancel()
