"""One attempt at one firing: the host that its block runs in."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Iterator, Mapping
from pathlib import PurePath
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ...core.errors import BlockExecutionError
from ...core.firing.capture import current_host
from ...core.firing.context import Host
from ...core.firing.lifecycle import fire, fire_at_once
from ...core.firing.model_use import ModelUse
from ...core.firing.workers import GRACE_SECONDS
from ...core.language import tr
from ...core.schemas.schema import BlockOutput
from ...core.types.values import SCALARS, isolate
from ...graph.paths import anchored
from ..planning.inputs import assemble
from ..results.watches import paths_in
from .filling import filled_inputs

if TYPE_CHECKING:
    from ..cluster.in_kernel import Cluster
    from ..scheduling.active_node import ActiveNode, Firing


class Attempt(Host):
    _timeout: float | None = None
    _started = _paused_since = _paused_for = 0.0
    _pauses = 0

    def __init__(self, node: ActiveNode, firing: Firing) -> None:
        self.node, self._firing = node, firing
        self.node_id = node.step.id
        self.run_id = node.scheduler.run_id
        self.run_inputs = node.scheduler.visible_inputs
        self.has_yielded = self.is_over = False
        """`is_over` once timed out: whatever the block still yields or reports is dropped."""

    def run(self) -> Awaitable[None]:
        node, step, firing = self.node, self.node.step, self._firing
        current_host.set(self)
        values = assemble(step, firing.arrived)
        if step.to_fill:
            if firing.filled is None:  # another attempt at the same firing keeps what was filled
                return self._fill_and_run(values)
            values.update(firing.filled)
        if step.input_name is not None and step.input_name in node.scheduler.inputs:
            firing.overrides = {"value": node.scheduler.inputs[step.input_name]}
            values.update(firing.overrides)
        if step.folder is not None:
            values = anchored(step.block, values, step.folder)
        if node.cluster is not None:
            return self._pass_on(node.cluster.fire(self, firing, values))
        if not step.block.is_built_in:
            for name, value in values.items():
                if type(value) not in SCALARS:
                    values[name] = isolate(value)
        if step.function is not None:
            return fire_at_once(step.function, values, self, self._send)
        return self._pass_on(fire(step.block, values, self))

    async def _fill_and_run(self, values: Mapping[str, Any]) -> None:
        self._firing.filled = filled = await filled_inputs(self, values, self._firing.tags)
        prefix = self.path.partition("/")[2]
        self.model_use.filled = {f"{prefix}.{name}" if prefix else name: value for name, value in filled.items()}
        await self.run()

    async def _pass_on(self, outputs: BlockOutput) -> None:
        node, scheduler = self.node, self.node.scheduler
        try:
            async for pin, value in outputs:
                self._send(pin, value)
                scheduler.share_work()
                if node.must_wait or perf_counter() > scheduler.slice_ends:
                    with self.paused():
                        await node.wait_for_room(self._firing)
                if node.tap is not None and pin == "output":
                    with self.paused():
                        await node.tap(node.step.output_name, value)
        finally:
            await outputs.aclose()

    def _send(self, pin: str, value: Any) -> None:
        if self.node.scheduler.is_stopping or self.is_over:
            raise asyncio.CancelledError
        if self._timeout is not None and self._time_left() < 0:  # the block held up the loop
            raise self._timed_out()
        self.has_yielded = True
        self.node.emit(self._firing, pin, value)

    async def run_within(self, timeout: float) -> None:
        """Run in a task of its own, which can be left behind if it ignores being cancelled."""
        self._timeout, self._started = timeout, perf_counter()
        task = asyncio.create_task(self._run_to_outcome())
        try:
            while not task.done() and (left := self._time_left()) > 0:
                await asyncio.wait([task], timeout=max(left, 0.05) if self._pauses else left)
        finally:
            if not task.done():
                self.is_over = True
                task.cancel()
                await asyncio.wait([task], timeout=2 * GRACE_SECONDS)
                if not task.done():
                    self.abandoned()
        if self.is_over:
            raise self._timed_out()
        error = task.result()
        if error:
            raise error

    async def _run_to_outcome(self) -> BaseException | None:
        try:
            await self.run()
        except BaseException as error:  # raised in a task, KeyboardInterrupt would stop the loop itself
            return error
        return None

    def _timed_out(self) -> BlockExecutionError:
        message = tr("Timed out after {seconds} s.", seconds=f"{self._timeout:g}")
        return BlockExecutionError(f"{message} {self.node.record.note}".strip())

    def _time_left(self) -> float:
        now = self._paused_since if self._pauses else perf_counter()
        return (self._timeout or 0) - (now - self._started - self._paused_for)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the timeout's clock while the firing waits for something other than its block."""
        if not self._pauses:
            self._paused_since = perf_counter()
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._paused_for += perf_counter() - self._paused_since

    def log(self, text: str) -> None:
        parent = self.node.scheduler.parent
        if parent:
            parent.log(text)
        else:
            self.node.record.write(text)
            self._firing.write(text)

    def progress(self, fraction: float | None, message: str) -> None:
        if self.is_over or self.node.scheduler.is_stopping:
            raise asyncio.CancelledError
        self.node.record.progress = (fraction, message)
        parent = self.node.scheduler.parent
        if parent:
            parent.progress(fraction, message)

    def is_lost(self, pin: str) -> bool:
        return pin not in self.node.step.routes_by_pin

    def abandoned(self) -> None:
        self.node.record.note = abandoned_note()
        parent = self.node.scheduler.parent
        if parent:
            parent.abandoned()

    def watch(self, data: Any) -> None:
        for spec in self.node.step.block.path_pins:
            for path in paths_in(getattr(data, spec.attribute)):
                self.watch_path(path)

    def watch_path(self, path: PurePath) -> None:
        parent = self.node.scheduler.parent
        if parent:
            parent.watch_path(path)
        elif self.node.record.files is not None:
            self.node.record.files.add(path)

    def watch_tool(self, block: Any) -> None:
        parent = self.node.scheduler.parent
        if parent:
            parent.watch_tool(block)
        elif self.node.record.tools is not None:
            self.node.record.tools.add(block)

    @property
    def model_use(self) -> ModelUse:
        parent = self.node.scheduler.parent
        if parent:
            return parent.model_use
        use = self.node.record.model_use = self.node.record.model_use or ModelUse()
        return use

    @property
    def tool_depth(self) -> int:
        parent = self.node.scheduler.parent
        return parent.tool_depth if parent else 0

    @property
    def flow_key(self) -> str:
        return self.node.scheduler.plan.flow_key

    @property
    def cluster_for_sub_flows(self) -> Cluster | None:
        return None if self.node.step.data.options.local else self.node.scheduler.cluster

    @property
    def path(self) -> str:
        """The node's id, after those of the sub-flow nodes around it."""
        parent = self.node.scheduler.parent
        return f"{parent.path}/{self.node_id}" if isinstance(parent, Attempt) else self.node.step.id

    async def review(self, block: Any, values: Mapping[str, Any], node_id: str | None = None) -> Mapping[str, Any]:
        scheduler = self.node.scheduler
        with self.paused(), self.node.in_review():
            if scheduler.parent is not None:
                return await scheduler.parent.review(block, values, node_id or self.path)
            changes = await scheduler.review(node_id or self.path, block, values, self)
        if node_id is None:
            self._firing.overrides = changes
        return changes


def abandoned_note() -> str:
    return tr("Its code could not be stopped and was abandoned: it may still be running, and its result is dropped.")
