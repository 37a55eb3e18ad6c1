"""Small blocks and helpers that the engine's tests share."""

import asyncio
import operator
import threading
import time
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

import jupyter_blocks as jb

DEADLINE = 30.0  # seconds; only a failing test waits this long


def until(condition: Callable[[], Any]) -> Any:
    """Wait for the condition to hold, and return what it gave."""
    deadline = time.monotonic() + DEADLINE
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition never came to hold."
        time.sleep(0.001)
    return result


async def eventually(condition: Callable[[], Any]) -> None:
    """`until`, for use inside an async block."""
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline, "The condition never came to hold."
        await asyncio.sleep(0.001)


class Gate:
    """Holds a block until the test opens it."""

    def __init__(self) -> None:
        self.arrivals = 0
        self._is_open = threading.Event()

    def open(self) -> None:
        self._is_open.set()

    def block(self) -> None:
        self.arrivals += 1
        assert self._is_open.wait(DEADLINE)

    async def wait(self) -> None:
        self.arrivals += 1
        await eventually(self._is_open.is_set)

    def reached(self, times: int = 1) -> None:
        until(lambda: self.arrivals >= times)


def add(flow: jb.Flow, block: Any, id: str | None = None, /, **inputs: Any) -> Any:
    """Add a node and return its `result` pin."""
    return flow.add(block, id, **inputs).outputs.result


def messages(run: jb.Run) -> list[str]:
    return [str(failure) for failure in run.errors]


@jb.block
async def each(items: list[Any]) -> AsyncIterator[Any]:
    for item in items:
        yield item


@jb.block
async def count(n: int) -> AsyncIterator[int]:
    for i in range(n):
        yield i


@jb.block
async def same(x: Any = "default") -> Any:
    return x


@jb.block
def plus(x: int, y: int = 1) -> int:
    return x + y


@jb.block
async def pair(a: Any, b: Any) -> tuple[Any, Any]:
    return a, b


@jb.block
async def gather(items: Annotated[list[Any], operator.add]) -> list[Any]:
    return items


@jb.block
async def refuse(x: Any, bad: Any) -> Any:
    if x == bad:
        raise ValueError(f"no {x}")
    return x


@jb.block
async def held(x: Any, gate: Gate) -> Any:
    await gate.wait()
    return x


@jb.block
def blocked(x: Any, gate: Gate) -> Any:
    gate.block()
    return x


@jb.block(is_sensitive_action=True)
async def send(x: int) -> int:
    return x


@jb.block(auto_run=False)
async def costly(x: Any) -> Any:
    return x


class BelowBlock(jb.Block):
    """Sends a number one way or the other."""

    class Input(jb.BlockSchemaInput):
        x: int = jb.SchemaField()
        limit: int = jb.SchemaField()

    class Output(jb.BlockSchemaOutput):
        yes: int = jb.SchemaField()
        no: int = jb.SchemaField()

    def __init__(self) -> None:
        super().__init__(streams=False)

    async def run(self, input_data: Input, **kwargs: Any) -> jb.BlockOutput:
        yield "yes" if input_data.x < input_data.limit else "no", input_data.x
