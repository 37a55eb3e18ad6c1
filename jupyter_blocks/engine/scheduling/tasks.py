"""The asyncio tasks that carry out a run's firings: as few as keep every ready node busy."""

from __future__ import annotations

import asyncio
import contextvars
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import Any, Protocol

from ...core.firing.loop import TIME_SLICE, give_way
from ..firing.run_state import RunState


class ReadyNode(Protocol):
    def take_firing(self) -> Any: ...

    async def fire(self, firing: Any) -> None: ...


class TaskPool:
    def __init__(self, run: RunState) -> None:
        self.queue: deque[ReadyNode] = deque()
        """The nodes that can start a firing."""
        self.slice_ends = 0.0
        self.tasks: set[asyncio.Task[None]] = set()
        self._run = run
        self._has_spare = False
        self._context = contextvars.Context()
        self._on_task_end: Callable[[asyncio.Task[None]], None] | None = None

    def start(self, on_task_end: Callable[[asyncio.Task[None]], None]) -> None:
        self._loop, self._on_task_end = asyncio.get_running_loop(), on_task_end
        self.slice_ends = perf_counter() + TIME_SLICE
        self._spawn()

    def close(self) -> None:
        """Let go of the nodes and the scheduler, so that a run's values are freed with no garbage collection."""
        self.queue.clear()
        self._on_task_end = None

    @property
    def is_at_work(self) -> bool:
        """Whether the caller runs as one of the tasks, and is not being closed by the garbage collector."""
        return asyncio.current_task(self._loop) in self.tasks

    def share_work(self) -> None:
        """Call it before a task may wait with nodes in the queue."""
        if self.queue and not self._has_spare:
            self._spawn()

    def _spawn(self) -> None:
        """Start a spare task. It gets to work only if the busy ones wait, so a chain needs no task per node."""
        self._has_spare = True
        task = self._loop.create_task(self._work(), context=self._context.copy())
        self.tasks.add(task)
        task.add_done_callback(self._task_ended, context=self._context)

    def _task_ended(self, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        if self._on_task_end is not None:
            self._on_task_end(task)

    async def _work(self) -> None:
        self._has_spare = False
        queue, run = self.queue, self._run
        while queue and not run.is_stopping:
            node = queue.popleft()
            firing = node.take_firing()
            if queue and not self._has_spare:
                self._spawn()
            try:
                await node.fire(firing)
            except GeneratorExit:  # from a future that the block awaited; its node has failed already
                if not self.is_at_work:
                    raise
            if perf_counter() > self.slice_ends:
                await self.take_turns()

    async def take_turns(self) -> None:
        if perf_counter() > self.slice_ends:
            await give_way()
            self.slice_ends = perf_counter() + TIME_SLICE
