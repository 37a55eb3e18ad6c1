"""The host of a firing in a flow. It passes on what the block gives and says: to its node, or to the flow around."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from pathlib import PurePath
from typing import Any, Protocol

from ...core.errors import BlockExecutionError
from ...core.firing.displays.bundles import Display, Displays
from ...core.firing.host import Host
from ...core.firing.model_use import ModelUse
from ...core.firing.review import Place, Review
from ...core.firing.workers import Worker
from ...core.kernel import shell
from ...core.language import tr
from ...graph.graph import Graph
from ..planning.reach import with_all_above
from ..results.file_watch import paths_in
from ..results.records import FiringRecord, InnerRun, NodeRecord
from .deadline import Deadline
from .isolation import ArrayCopies
from .run_state import RunState


class FiringNode(Protocol):
    """What a firing needs of the scheduler's node."""

    record: NodeRecord

    def emit(self, firing: Any, pin: str, value: Any) -> None: ...

    def is_due_to_wait(self) -> bool: ...

    async def wait_for_room(self, firing: Any) -> None: ...

    def in_review(self) -> AbstractContextManager[None]: ...

    def place_of(self, firing: Any) -> Place: ...

    def widen(self, concurrency: int) -> None: ...


class Recording(Protocol):
    """What the cache needs to hear of a firing that it is going to keep."""

    is_whole: bool

    displays: Displays

    def takes(self, pin: str, value: Any) -> bool:
        """Whether it holds the output back, to send it later."""

    def add_path(self, path: PurePath) -> None: ...


class Reporter(Host):
    """Serves one attempt."""

    def __init__(self, run: RunState, node: FiringNode, firing: FiringRecord) -> None:
        self.run = run
        self.node = node
        self.firing = firing
        self.has_yielded = False
        self.deadline: Deadline | None = None
        self.inner_run: InnerRun | None = None
        self.array_copies: ArrayCopies | None = None
        self.recording: Recording | None = None

    # Where the firing is

    @property
    def run_id(self) -> str:  # type: ignore[override]
        return self.run.id

    @property
    def node_id(self) -> str:  # type: ignore[override]
        return self.firing.step.id

    @property
    def run_inputs(self) -> Mapping[str, Any]:  # type: ignore[override]
        return self.run.visible_inputs

    @property
    def path(self) -> str:
        """The node's id, after those of the sub-flow nodes around it."""
        parent = self.run.parent
        return f"{parent.path}/{self.node_id}" if isinstance(parent, Reporter) else self.node_id

    @property
    def flow_key(self) -> str:
        return self.run.plan.flow_key

    @property
    def tool_depth(self) -> int:
        return self.run.parent.tool_depth if self.run.parent else 0

    @property
    def concurrency(self) -> int | None:
        return self.firing.step.data.options.concurrency

    # Outputs

    def send(self, pin: str, value: Any) -> None:
        if self.run.is_stopping:
            raise asyncio.CancelledError
        if self.deadline is not None:
            self._raise_if_stopped()
            if self.deadline.time_left < 0:  # the block held up the loop
                raise self.timed_out()
        if self.recording is not None and self.recording.takes(pin, value):
            return
        if self.array_copies is not None:
            value = self.array_copies.taken_out_of(value)
        self.has_yielded = True
        if self.approved_outputs is not None:
            self.approved_outputs.append((pin, value))
        self.node.emit(self.firing, pin, value)

    async def drain(self) -> None:
        if self.node.is_due_to_wait():
            with self.paused():
                await self.node.wait_for_room(self.firing)

    def note_cached(self, made: float) -> None:
        """The firing is answered from the cache, by one that began at that time."""
        record = self.node.record
        record.cached += 1
        record.kept_since = min(made, record.kept_since or made)

    def fall_short(self, text: str) -> None:
        self.node.record.add_shortfall(text)
        if self.recording is not None:
            self.recording.is_whole = False

    def is_lost(self, pin: str) -> bool:
        return pin not in self.firing.step.routes_by_pin

    # Time

    def paused(self) -> AbstractContextManager[None]:
        return self.deadline.paused() if self.deadline else super().paused()

    def timed_out(self) -> BlockExecutionError:
        message = tr("Timed out after {seconds} s.", seconds=f"{self.firing.step.data.options.timeout:g}")
        return BlockExecutionError(f"{message} {self.node.record.note}".strip())

    def _is_stopped(self) -> bool:
        return self.run.is_stopping or (self.deadline is not None and self.deadline.is_over)

    def _raise_if_stopped(self) -> None:
        if self._is_stopped():
            raise asyncio.CancelledError

    def worker(self, is_capped: bool = True) -> Worker:
        # Code on a thread may be waiting for the next one, as when a block calls a block. A clean-up cannot wait.
        may_wait = is_capped and not self.threads_held and not self._is_stopped()
        return Worker(self, self.run.thread_limit if may_wait else None)

    # What the block says

    def log(self, text: str) -> None:
        if self.run.parent:
            self.run.parent.log(text)
        self.node.record.write(text)
        self.firing.write(text)

    def display(self, display: Display) -> None:
        record = self.node.record
        displays = record.displays or vars(record).setdefault("displays", Displays())  # firings may share a record
        displays.add(display)
        if self.recording is not None:
            self.recording.displays.add(display)
        if self.run.parent:
            self.run.parent.display(display._replace(origin=f"{self.node_id}/{display.origin}".rstrip("/")))
        elif shell() is None and display.content:  # there is no notebook to see it in
            record.write(display.text + "\n")

    def note_inner_run(self, records: Mapping[str, NodeRecord]) -> None:
        """The block is a sub-flow, whose nodes are about to write these records."""
        self.inner_run = InnerRun(self.firing.number, records)
        self.node.record.keep_inner_run(self.inner_run)

    def progress(self, fraction: float | None, message: str) -> None:
        self._raise_if_stopped()
        self.node.record.progress = (fraction, message)
        if self.run.parent:
            self.run.parent.progress(fraction, message)

    def abandoned(self) -> None:
        self.node.record.note = abandoned_note()
        if self.run.parent:
            self.run.parent.abandoned()

    @property
    def model_use(self) -> ModelUse:
        if self.run.parent:
            return self.run.parent.model_use
        use = self.node.record.model_use = self.node.record.model_use or ModelUse()
        return use

    # Reviews

    async def review(self, review: Review) -> Mapping[str, Any]:
        is_own = review.node_id is None
        review.node_id = review.node_id or self.path
        review.places.insert(0, lambda: self.node.place_of(self.firing))
        if self.node.record.calls is not None:
            review.recall(self.node.record.calls)
        with self.paused(), self.node.in_review(), _DeletionWatch(self.run.plan.graph(), self.node_id, review):
            if self.run.parent:
                changes = await self.run.parent.review(review)
            else:
                changes = await self.run.review(review, self)
        if is_own:
            self.firing.overrides = changes
        return changes

    # Files

    def claim_path(self, path: PurePath) -> bool:
        """Of two nodes that no wire puts in order, chance would pick whose content stays."""
        with self.run.writers_lock:
            earlier = self.run.writers.get(path)
            if earlier not in (None, self.node_id) and earlier not in with_all_above([self.firing.step]):
                message = tr(
                    "{node} also writes {path}, and one would replace the other: give each a file of its own. "
                    "For several sheets in one file, use 'Write workbook'.",
                    node=earlier,
                    path=repr(str(path)),
                )
                raise BlockExecutionError(message)
            self.run.writers[path] = self.node_id
            record, number = self.node.record, self.firing.number
            written = record.written = record.written or {}
            if record.carried is not None and written.get(path, 0) > number:
                message = tr("A later item wrote {path}, which this one alone would replace.", path=repr(str(path)))
                raise BlockExecutionError(message)
            written[path] = number
        return self.run.parent.claim_path(path) if self.run.parent else earlier is not None

    # What the results depend on

    def admit(self, block: Any, data: Any, steps: tuple[Any, ...] = ()) -> Mapping[str, Any]:
        steps, fence = (*steps, self.firing.step), self.run.services.fence
        if self.run.parent:
            return self.run.parent.admit(block, data, steps)
        return fence.admit(block, data, steps) if fence else {}

    def watch(self, data: Any) -> None:
        block = self.firing.step.block
        for spec in block.path_pins if block.follows_files else ():
            for path in paths_in(getattr(data, spec.attribute)):
                self.watch_path(path)

    def watch_path(self, path: PurePath) -> None:
        if self.recording is not None:
            self.recording.add_path(path)
        if self.run.parent:
            self.run.parent.watch_path(path)
        elif self.node.record.files is not None:
            self.node.record.files.add(path)

    def watch_text(self, values: Collection[Any]) -> None:
        if isinstance(self.run.parent, Reporter):
            self.run.parent.watch_text(values)
        elif self.node.record.code is not None:
            self.node.record.code.add_inputs(values)

    def watch_kept(self, key: tuple[str, str], *, is_write: bool) -> None:
        if self.run.parent:
            self.run.parent.watch_kept(key, is_write=is_write)
        elif is_write:
            self.node.record.keys_written = self.node.record.keys_written or set()
            self.node.record.keys_written.add(key)
        else:
            self.node.record.keys_read = self.node.record.keys_read or set()
            self.node.record.keys_read.add(key)

    def watch_tool(self, block: Any) -> None:
        if self.run.parent:
            self.run.parent.watch_tool(block)
        elif self.node.record.tools is not None:
            self.node.record.tools.add(block)


class _DeletionWatch:
    """Withdraws a review whose node is gone, since no view would show it and the run would wait for ever."""

    def __init__(self, graph: Graph | None, node_id: str, review: Review) -> None:
        self._graph, self._node_id, self._review = graph, node_id, review

    def __enter__(self) -> None:
        if self._graph is not None:
            self._graph.on_change.add(self._check)
            self._check()

    def __exit__(self, *_: object) -> None:
        if self._graph is not None:
            self._graph.on_change.remove(self._check)

    def _check(self, _: object = None) -> None:
        if self._graph is not None and self._node_id not in self._graph.nodes:
            self._review.withdraw(tr("Not run: {node} was deleted before it was reviewed.", node=self._node_id))


def abandoned_note() -> str:
    return tr("Its code could not be stopped and was abandoned: it may still be running, and its result is dropped.")
