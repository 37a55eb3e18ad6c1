"""`Host`: what surrounds a firing, and takes its outputs."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncGenerator, Callable, Generator, Mapping
from pathlib import PurePath
from types import MappingProxyType
from typing import Any, Protocol

from ..errors import BlockInputError
from ..language import tr
from .displays.bundles import Display
from .displays.figures import OpenFigures
from .model_use import ModelUse
from .workers import Worker

Approver = bool | Callable[[Any], Any] | None


_END = object()


class Pieces(Protocol):
    """Where a long firing keeps each piece of its work. Keys and values are JSON data, and nothing here raises."""

    def read(self, key: Any) -> Any:
        """None if there is no such piece."""

    def write(self, key: Any, value: Any) -> None: ...

    def note(self, text: str, /) -> None:
        """Tell the node's reader how the cache was used."""


class Host:
    """Where a firing executes. Each way of starting a block has a subclass: a flow, a call, a tool, a Dask worker."""

    run_id: str | None = None
    node_id: str | None = None
    run_inputs: Mapping[str, Any] = MappingProxyType({})
    secrets: Mapping[str, Any] = MappingProxyType({})
    """Stand-ins for credentials, by field name."""
    approved_outputs: list[tuple[str, Any]] | None = None
    """During an approved call that is remembered, `send` also adds each output here."""
    threads_held = 0
    pieces: Pieces | None = None
    """For a block that `keeps_pieces`, if its node is cached."""
    is_firing = False
    firing_values: Mapping[str, Any] = MappingProxyType({})
    figures: OpenFigures | None = None
    """Set once the block's code uses pyplot."""

    @property
    def flow_key(self) -> str:
        """What tells the flow from others, also after a restart."""
        return ""

    @property
    def model_use(self) -> ModelUse:
        """Where a language model's tokens and arriving text are noted."""
        use: ModelUse = vars(self).setdefault("_model_use", ModelUse())
        return use

    @property
    def tool_depth(self) -> int:
        """How many tool calls the firing is inside of."""
        return 0

    @property
    def concurrency(self) -> int | None:
        """The node's option, if it is set."""
        return None

    def send(self, pin: str, value: Any) -> None:
        """Take a checked output."""

    async def drain(self) -> None:
        """Wait until there is room for more outputs. A stream calls it after each of its items."""

    def log(self, text: str) -> None:
        print(text, end="")

    def display(self, display: Display) -> None:
        """Take what the block's code shows."""

    def progress(self, fraction: float | None, message: str) -> None:
        pass

    def fall_short(self, text: str) -> None:
        """Told that the outputs will lack a part, which `text` names. They are not kept, and the run warns."""
        self.log(text + "\n")

    def is_lost(self, pin: str) -> bool:
        """Whether a value on this output would go nowhere."""
        return False

    def paused(self) -> contextlib.AbstractContextManager[None]:
        """Inside it, the time does not count against a timeout."""
        return contextlib.nullcontext()

    def abandoned(self) -> None:
        """Told when stopped code goes on running in its thread."""

    def admit(self, block: Any, data: Any, steps: tuple[Any, ...] = ()) -> Mapping[str, Any]:
        """Other values for the block's path pins, if the run has a `Fence`."""
        return {}

    def watch(self, data: Any) -> None:
        """Shown the validated inputs before the block runs."""

    def watch_path(self, path: PurePath) -> None:
        """Told of a file that the results depend on."""

    def claim_path(self, path: PurePath) -> bool:
        """Told of a file that is about to be written. Gives whether the run has written it before."""
        return False

    def watch_kept(self, key: tuple[str, str], *, is_write: bool) -> None:
        """Told of a value, kept between runs, that the block reads or replaces."""

    def watch_tool(self, block: Any) -> None:
        """Told of another block that the results depend on."""

    async def review(self, review: Any) -> Mapping[str, Any]:
        """Wait for the decision on a `Review`, and return the reviewer's changes. Each host on its way places it."""
        raise BlockInputError(needs_approval(review.block.name))

    def worker(self, is_capped: bool = True) -> Worker:
        return Worker(self)

    async def call(self, function: Callable[[], Any], *, is_capped: bool = True) -> Any:
        """Call synchronous code without holding up the loop. What may wait for a person is not `is_capped`."""
        worker = self.worker(is_capped)
        try:
            return await worker.call(function)
        finally:
            await worker.release()

    async def iterate(self, generator: Generator[Any, None, Any]) -> AsyncGenerator[Any, None]:
        """Step through a synchronous generator, always on the same thread, and close it there."""
        worker, item = self.worker(), None
        try:
            while True:
                item = await worker.call(lambda: next(generator, _END))
                if item is _END:
                    return
                yield item
        finally:
            await worker.release(None if item is _END else generator.close)


def needs_approval(name: str) -> str:
    return tr(
        "{name} needs approval, and a waiting call cannot receive a click. "
        "Pass approve=True or a function, or start the flow with flow.start() or its Run button.",
        name=name,
    )
