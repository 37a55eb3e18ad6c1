"""What the engine needs from the layers above it. `flow.py` makes one `Services` value, which is passed down."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from .block.base import Block
from .firing.host import Host
from .schemas.complaints import Complaint


class Filler(Protocol):
    def __call__(
        self,
        block: Block,
        names: Collection[str],
        known: Mapping[str, Any],
        secrets: Collection[str],
        check: Callable[[Mapping[str, Any]], list[Complaint]],
        host: Host,
    ) -> Awaitable[dict[str, Any]]:
        """Have a language model supply those of the inputs `names` that follow from what is `known`."""


class Recorder(Protocol):
    def record(self, run: Any, file: Path) -> None:
        """Add a `Run` that is about to start to the history of a flow file, once it has ended."""

    def flush(self) -> None:
        """Return once the runs that have ended are recorded."""


class Fence(Protocol):
    def admit(self, block: Block, data: Any, steps: tuple[Any, ...]) -> Mapping[str, Any]:
        """The values for a block's path pins in place of those in `data`. It raises to refuse the firing.

        `steps` are the node that fires, and then each sub-flow node around it.
        """


class CacheError(Exception):
    """Its text is a note for the node. It never fails a run."""


class CacheEntry(Protocol):
    size: int
    summary: bytes

    @property
    def made(self) -> float:
        """When its firing began, as from `time.time()`."""

    def part(self, number: int) -> Any:
        """A buffer that the caller may write to. Raises `CacheError`."""


class Shelf(Protocol):
    """The cache as one run uses it. Times are as from `time.time_ns()`."""

    def forgotten_at(self, flow: str, node: str) -> int: ...

    def read(self, key: str, after: int) -> CacheEntry | None:
        """Unless its firing began before that time. Raises `CacheError`."""

    def write(self, key: str, owner: tuple[str, str], began: int, summary: bytes, parts: Sequence[memoryview]) -> None:
        """`owner` is a flow's key and a node's id. Raises `CacheError`."""


class Cache(Protocol):
    def shelf(self) -> Shelf: ...

    def is_empty(self) -> bool: ...

    def forget(self, flow: str, node: str | None = None) -> None:
        """Nothing that was kept until now answers this node, or else any node of the flow."""


class Services(NamedTuple):
    fill: Filler
    recorder: Recorder
    fence: Fence | None = None
    """Keeps the runs of a served page to the visitor's own files."""
    cache: Cache | None = None
    """None for a served page, so that nothing of a visitor's stays on disk."""
