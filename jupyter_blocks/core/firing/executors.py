"""Executors: where and how a block's own code runs. Those here run it in this process; the engine adds Dask's."""

from __future__ import annotations

import inspect
from collections.abc import AsyncGenerator, Awaitable, Generator, Mapping
from functools import partial
from typing import Any, Protocol

from ..errors import BlockExecutionError
from ..language import tr
from .displays.figures import OpenFigures
from .hooks import call_hook, set_up
from .host import Host
from .runnable import Runnable
from .validation import validated_output


class Executor(Protocol):
    runs_here: bool
    """False if the code runs in another process, which gets copies of the values and validates them itself."""

    def execute(
        self, block: Runnable, values: Mapping[str, Any], data: Any, secrets: Mapping[str, Any], host: Host
    ) -> Awaitable[None]:
        """Run the code, and send each validated output to `host`. `data` is what validation made of `values`."""


class FunctionExecutor:
    """For a function that returns its outputs. With no generator to step through, it is the fastest."""

    runs_here = True

    def __init__(self, *, on_thread: bool) -> None:
        self._on_thread = on_thread

    async def execute(
        self, block: Runnable, values: Mapping[str, Any], data: Any, secrets: Mapping[str, Any], host: Host
    ) -> None:
        if self._on_thread:
            result = await host.call(partial(block.start_firing, data, secrets, host))
        else:
            result = await block.start_firing(data, secrets, host)
        for pin, value in block.entries_of(result, host):
            if host.figures is not None:
                host.figures.note_output(value)
            host.send(pin, validated_output(block, pin, value))
        if host.figures is not None:
            await _show_figures_left_open(host.figures, host)


class GeneratorExecutor:
    """For code that yields: an async generator runs on the loop, and a plain one on a thread."""

    runs_here = True

    async def execute(
        self, block: Runnable, values: Mapping[str, Any], data: Any, secrets: Mapping[str, Any], host: Host
    ) -> None:
        if not block.is_set_up:
            await set_up(block, host)
        sent: set[str] | None = None if block.streams else set()
        items = _as_async(block.start_firing(data, secrets, host), block, host)
        try:
            async for item in items:
                for pin, value in block.entries_of(item, host):
                    if host.figures is not None:
                        host.figures.note_output(value)
                    host.send(pin, validated_output(block, pin, value, sent))
                await host.drain()
            if host.figures is not None:
                await _show_figures_left_open(host.figures, host)
        finally:
            await items.aclose()
            if block.has_after_run:
                await call_hook(block.after_run, host)


async def _show_figures_left_open(figures: OpenFigures, host: Host) -> None:
    try:
        await host.call(lambda: figures.show(host.display, with_outputs=False))
    except Exception as error:  # the block did not ask for them, so it has not failed
        host.log(tr("This {type} cannot be shown: {reason}", type="Figure", reason=error) + "\n")


def _as_async(started: Any, block: Runnable, host: Host) -> AsyncGenerator[Any, None]:
    if isinstance(started, AsyncGenerator):
        return started
    if isinstance(started, Generator):
        return host.iterate(started)
    if inspect.iscoroutine(started):
        started.close()
    raise BlockExecutionError(f'{block.name}.run() must yield its outputs, as in `yield "pin", value`.')
