"""A block that is called by itself, outside a flow. Its caller asks for the outputs one at a time."""

from __future__ import annotations

import contextlib
import types
from collections import deque
from collections.abc import Coroutine, Generator, Mapping
from typing import Any

from ..errors import BlockExecutionError
from ..schemas.schema import BlockOutput, BlockOutputEntry
from .executors import Executor
from .host import Approver, Host
from .lifecycle import fire
from .review import Review, decision_on
from .runnable import Runnable

_PAUSE = object()


class _CallerLeft(BaseException):
    """Ends a paused firing. Unlike GeneratorExit, it lets the clean-up await."""


class DirectHost(Host):
    """Serves a block that is called by itself, where `approve=` is the only way to pass a review."""

    def __init__(self, approver: Approver = None) -> None:
        self._approver = approver
        self._unread: deque[BlockOutputEntry] = deque()

    async def outputs(self, block: Runnable, values: Mapping[str, Any], executor: Executor) -> BlockOutput:
        """Fire the block, and let it go on only as its outputs are asked for."""
        # Stepped by hand and not in a task, since a plain function is called where there may be no loop.
        firing = fire(block, values, self, executor)
        is_paused, failure = True, None
        while is_paused:
            try:
                is_paused = await _advance(firing)
            except BlockExecutionError as error:
                is_paused, failure = False, error
            try:
                while self._unread:
                    yield self._unread.popleft()
            except BaseException:
                if is_paused:
                    with contextlib.suppress(_CallerLeft):
                        await _advance(firing, _CallerLeft())
                raise
        if failure is not None:
            raise failure

    def send(self, pin: str, value: Any) -> None:
        self._unread.append((pin, value))

    async def drain(self) -> None:
        await _pause()

    async def review(self, review: Review) -> Mapping[str, Any]:
        if self._approver is None:
            return await super().review(review)
        return await decision_on(review, self._approver, self)


@types.coroutine
def _pause() -> Generator[object, None, None]:
    yield _PAUSE


@types.coroutine
def _advance(firing: Coroutine[Any, Any, None], error: BaseException | None = None) -> Generator[Any, None, bool]:
    """As `await firing`, but only up to its next pause. False if it ended instead."""
    while True:
        try:
            awaited = firing.send(None) if error is None else firing.throw(error)
        except StopIteration:
            return False
        if awaited is _PAUSE:
            return True
        try:
            yield awaited
        except BaseException as thrown:  # such as a cancellation, which is the firing's to handle
            error = thrown
        else:
            error = None
