"""What surrounds a firing: the `Context` that its block sees, and the `Host` that provides it."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Callable, Generator, Mapping
from pathlib import PurePath
from types import MappingProxyType
from typing import Any

from ..errors import BlockInputError
from ..language import tr
from ..settings import settings
from .model_use import ModelUse
from .workers import Worker

Approver = bool | Callable[[Any], Any] | None
_END = object()


class Host:
    """Where a firing executes. This one serves a block that is called outside a flow; the engine has its own."""

    run_id: str | None = None
    node_id: str | None = None
    run_inputs: Mapping[str, Any] = MappingProxyType({})
    secrets: Mapping[str, Any] = MappingProxyType({})
    """Stand-ins for credentials, by field name."""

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

    def log(self, text: str) -> None:
        print(text, end="")

    def progress(self, fraction: float | None, message: str) -> None:
        pass

    def is_lost(self, pin: str) -> bool:
        """Whether a value on this output would go nowhere."""
        return False

    def abandoned(self) -> None:
        """Told when stopped code goes on running in its thread."""

    def watch(self, data: Any) -> None:
        """Shown the validated inputs before the block runs."""

    def watch_path(self, path: PurePath) -> None:
        """Told of a file that the results depend on."""

    def watch_tool(self, block: Any) -> None:
        """Told of another block that the results depend on."""

    async def review(self, block: Any, values: Mapping[str, Any], node_id: str | None = None) -> Mapping[str, Any]:
        """Wait for approval, and return the reviewer's changes. `node_id` is given for a node in a sub-flow."""
        raise BlockInputError(needs_approval(block.name))

    def worker(self) -> Worker:
        return Worker(self.abandoned)

    async def call(self, function: Callable[[], Any]) -> Any:
        """Call synchronous code without holding up the loop."""
        worker = self.worker()
        try:
            return await worker.call(function)
        finally:
            await worker.release()

    async def iterate(self, generator: Generator[Any, None, Any]) -> AsyncGenerator[Any, None]:
        """Step through a synchronous generator, always on the same thread, and close it there."""
        worker, item = self.worker(), None
        try:
            while (item := await worker.call(lambda: next(generator, _END))) is not _END:
                yield item
        finally:
            await worker.release(None if item is _END else generator.close)


def needs_approval(name: str) -> str:
    return tr(
        "{name} needs approval, and a waiting call cannot receive a click. "
        "Pass approve=True or a function, or start the flow with flow.start() or its Run button.",
        name=name,
    )


class Context:
    """A firing's view of its run.

    @jb.block
    def train(epochs: int, context: jb.Context) -> float:
        context.progress(1, epochs, "First epoch")
    """

    __slots__ = ("_host",)

    def __init__(self, host: Host) -> None:
        self._host = host

    @property
    def run_id(self) -> str | None:
        """None outside a flow."""
        return self._host.run_id

    @property
    def node_id(self) -> str | None:
        """None outside a flow."""
        return self._host.node_id

    @property
    def language(self) -> str:
        return settings.language

    @property
    def inputs(self) -> Mapping[str, Any]:
        """The values of the flow's input nodes, by name."""
        return self._host.run_inputs

    def log(self, *parts: object) -> None:
        """Add a line to the node's log."""
        self._host.log(" ".join(map(str, parts)) + "\n")

    def progress(self, done: float, total: float | str = 1, message: str = "") -> None:
        """Report `progress(0.5)`, `progress(0.5, "Halfway")` or `progress(3, 10, "Third file")`.

        In a firing that was stopped this raises, which ends code that could not be interrupted otherwise.
        """
        whole, message = (1, total) if isinstance(total, str) else (total, message)
        self._host.progress(min(max(done / whole, 0.0), 1.0) if whole else None, message)
