"""The way out of a sub-flow's run for the values of its output nodes."""

from __future__ import annotations

import asyncio
from typing import Any


class Tap:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._entries: asyncio.Queue[tuple[str, Any] | None] = asyncio.Queue()
        self._taken = asyncio.Event()

    @property
    def is_full(self) -> bool:
        return self._entries.qsize() >= self._capacity

    def put(self, name: str, value: Any) -> None:
        self._entries.put_nowait((name, value))

    def close(self) -> None:
        self._entries.put_nowait(None)

    async def wait_for_room(self) -> None:
        while self.is_full:
            self._taken.clear()
            await self._taken.wait()

    def __aiter__(self) -> Tap:
        return self

    async def __anext__(self) -> tuple[str, Any]:
        entry = await self._entries.get()
        self._taken.set()
        if entry is None:
            raise StopAsyncIteration
        return entry
