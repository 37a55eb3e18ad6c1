"""Calling a block's `setup()` and `after_run()`, which may be async or not."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
from collections.abc import Callable, Iterator
from typing import Any

from ..schemas.fields import UNSET
from .host import Host
from .runnable import Runnable


async def set_up(block: Runnable, host: Host) -> None:
    def set_up_once() -> None:
        with block.setup_lock:
            if not block.is_set_up:
                with _setting_up(block):
                    block.setup()

    if not inspect.iscoroutinefunction(block.setup):
        await host.call(set_up_once)
        return
    while not block.setup_lock.acquire(blocking=False):  # the holder may be on another loop
        await asyncio.sleep(0.01)
    try:
        if not block.is_set_up:
            with _setting_up(block):
                await block.setup()
    finally:
        block.setup_lock.release()


@contextlib.contextmanager
def _setting_up(block: Runnable) -> Iterator[None]:
    """Note what `setup()` replaces, which a Dask worker must get as it was before."""
    before = vars(block).copy()
    yield
    replaced = (name for name, value in vars(block).items() if before.get(name, UNSET) is not value)
    block.replaced_by_setup = {name: before.get(name, UNSET) for name in replaced}
    block.is_set_up = True


async def call_hook(hook: Callable[[], Any], host: Host) -> None:
    await (hook() if inspect.iscoroutinefunction(hook) else host.call(hook))
