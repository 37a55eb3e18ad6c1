"""What a node did in a run. The engine writes a record; widgets read it from other threads."""

from __future__ import annotations

import copy
import threading
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, Literal, NamedTuple, TypeAlias

from ...core.firing.calls import NodeCalls
from ...core.firing.displays.bundles import Displays
from ...core.firing.failures import traceback_of
from ...core.firing.model_use import ModelUse
from ...core.language import tr
from ...core.secrets.redaction import redact
from ..planning.inputs import as_arrived
from ..planning.lineage import Tags
from ..planning.plan import Slot, Step
from .file_watch import FileWatch
from .seals import Seal
from .watches import CodeWatch, ToolWatch

NodeStatus: TypeAlias = Literal["idle", "stale", "running", "review", "completed", "failed", "skipped", "cancelled"]

LONGEST_LOG = 100_000  # characters; the start of a longer log is dropped
LONGEST_FIRING_LOG = 10_000
MOST_FAILURES_KEPT = 1_000
MOST_FIRINGS_KEPT = 20
_log_lock = threading.RLock()


@dataclass(frozen=True)
class Failure:
    """A firing that failed."""

    node_id: str
    message: str
    exception: BaseException
    """What the block raised; or a `BlockExecutionError`, if it raised nothing or something that held a secret."""
    firing: FiringRecord | None = field(default=None, compare=False)

    @property
    def position(self) -> int | None:
        """Which item of its stream it was, counted from 1; None outside a stream."""
        return self.firing.position if self.firing else None

    @property
    def inputs(self) -> dict[str, Any]:
        """What the firing was given, by pin. Its repr masks secrets."""
        return self.firing.inputs if self.firing else {}

    @property
    def traceback(self) -> str:
        """The traceback from the block's own code on; empty if no code of the block raised."""
        text = traceback_of(self.exception)
        return text if "Traceback (most recent call last)" in text else ""

    @property
    def with_position(self) -> str:
        return str(self) if self.position is None else f"{self} ({tr('item {number}', number=self.position)})"

    def __str__(self) -> str:
        return f"{self.node_id}: {self.message}"

    def __repr__(self) -> str:
        return f"<Failure of {self.with_position}>"


class Kept:
    """A pin's latest values, how many there were, and which firings made them."""

    __slots__ = ("count", "entries", "makers", "numbers", "seal")
    on_disk = ""
    """What the last value is, in a few words, for as long as reading `entries` would load it from the cache."""

    def __init__(self, first: tuple[Any, Tags], firing: FiringRecord | None = None) -> None:
        self.entries: list[tuple[Any, Tags]] | deque[tuple[Any, Tags]] = [first]
        """A deque from the second value on. Most pins have one, and a deque takes 600 bytes."""
        self.count = 1
        self.seal: Seal | None = None
        self.makers: Any = ((1, firing),) if firing else ()
        """The latest values, counted from 1, each with its firing. These hold inputs, so there is always a limit."""
        self.numbers: Any = (firing.number,) if firing else ()
        """The number of each entry's firing."""

    def make_room(self, most_values: int | None, most_firings: int) -> None:
        """Before the second value."""
        self.entries, self.numbers = deque(self.entries, most_values), deque(self.numbers, most_values)
        self.makers = deque(self.makers, min(most_firings, most_values or most_firings))

    def numbered(self) -> list[tuple[int, tuple[Any, Tags]]]:
        return list(zip(self.numbers, self.entries, strict=True))

    def firings(self) -> dict[int, FiringRecord]:
        """By the value that each made, counted from 1."""
        return dict(copy.copy(self.makers))  # copied in one step, as the engine may be adding

    @property
    def is_whole(self) -> bool:
        return self.count == len(self.entries)

    def seal_new_values(self) -> bool:
        """Note the state of the objects in the values so far. Returns whether there may be any."""
        if not self.is_whole:  # it is never reused
            self.seal = None
            return True
        seal = self.seal = self.seal or Seal()
        if seal.count < self.count:
            seal.add([self.entries[index][0] for index in range(seal.count - self.count, 0)])
        return seal.holds_objects

    def values(self) -> list[Any]:
        return [value for value, _ in self.entries.copy()]  # copied in one step, as the engine may be adding


class _Logged:
    """Keeps the end of what was printed or logged."""

    longest_log = LONGEST_LOG
    logged = 0
    """How many characters were printed or logged."""
    _log: list[str] | None = None

    def write(self, text: str) -> None:
        with _log_lock:
            if self._log is None:
                self._log = []
            self._log.append(text)
            before, self.logged = self.logged, self.logged + len(text)
            if before // self.longest_log != self.logged // self.longest_log:
                self._log = [self.log]

    @property
    def log(self) -> str:
        text = redact("".join(self._log or ()))
        return text if len(text) <= self.longest_log else "…" + text[-self.longest_log :]


class FiringRecord(_Logged):
    """One firing, over all its attempts. It refers to the values that arrived, and copies none."""

    longest_log = LONGEST_FIRING_LOG
    number: int
    """Counted from 1."""
    step: Step
    arrived: dict[Slot, Any]
    tags: Tags
    overrides: Mapping[str, Any] | None = None
    """A run's value for an input node, or the changes made in a review."""
    filled: Mapping[str, Any] | None = None
    """What a model supplied."""

    @property
    def position(self) -> int | None:
        """As the stream's source counts, whatever dropped out on the way; in nested or merged streams, `number`."""
        if all(slot.once for slot in self.step.slots):
            return None
        items = {item for (_, pin), item in (self.tags or {}).items() if pin}
        only = items.pop() if len(items) == 1 else None
        return only + 1 if isinstance(only, int) else self.number

    @property
    def inputs(self) -> dict[str, Any]:
        """The stored and arrived values by pin, before conversion and without defaults. Its repr masks secrets."""
        added = {**(self.filled or {}), **(self.overrides or {})}
        return self.step.block.shown_values({**as_arrived(self.step, self.arrived), **added})


class InnerRun(NamedTuple):
    """What the nodes of a sub-flow did in one of its firings."""

    number: int
    records: Mapping[str, NodeRecord]


class Blame(NamedTuple):
    """The failed node that a note is about, and that note for any name of the node."""

    node_id: str
    note: Callable[[str], str]


class NodeRecord(_Logged):
    # Class attributes are defaults: most nodes never set these, and Python is slower to read them.
    cached = 0
    carried: int | None = None
    """In a run of one item: how many firings, besides the cached ones, were those of an earlier run."""
    written: dict[PurePath, int] | None = None
    """The number of the last firing that set out to write each file."""
    kept_since: float | None = None
    """When the oldest of the cache's answers was made, as from `time.time()`."""
    cache_note = ""
    """Why a result was not kept, or a kept one not used."""
    has_missed = False
    """While results are brought back: its results are of a kind that is kept, but none were found."""
    note = ""
    """Why it was skipped, what was left waiting, or that its code could not be stopped."""
    blame: Blame | None = None
    inner_run: InnerRun | None = None
    """Of a sub-flow's first firing that failed, or else its latest. Keeping one bounds the memory at any depth."""
    inner_run_failed = False
    suggests_static = False
    waiting: list[Any] | tuple[()] = ()
    failures: tuple[Failure, ...] = ()
    lost: dict[tuple[str, str], int] | None = None
    """Other items that dropped out, by their path in a sub-flow and the part that they lacked ("" if they failed)."""
    shortfalls: tuple[str, ...] = ()
    """What its firings said was missing from their outputs."""
    tools: ToolWatch | None = None
    keys_read: set[tuple[str, str]] | None = None
    keys_written: set[tuple[str, str]] | None = None
    """Of the values that are kept between runs."""
    model_use: ModelUse | None = None
    displays: Displays | None = None
    calls: NodeCalls | None = None
    """For a node that may need review, unless it is inside a sub-flow."""
    run_input: Any = ...
    """For a node that a model fills, all the inputs that it is told."""

    def __init__(self, step: Step, stamp: int = 0) -> None:
        self.step = step
        self.stamp = stamp
        """Higher for newer results. Running again only to recover dropped values keeps it."""
        self.status: NodeStatus = "stale"
        self.fired = 0
        """With those that the cache answered."""
        self.failed = 0
        """How many firings failed, handled or not."""
        self.started: float | None = None
        self.ended: float | None = None
        self.is_finished = False
        """Ended with nothing missing: not stopped, and with no unhandled failure in it or above it."""
        self.has_seen_all = False
        """No stop kept an item from it."""
        self.progress: tuple[float | None, str] | None = None
        self.files: FileWatch | None = None
        self.code: CodeWatch | None = None
        self.kept: dict[str, Kept] = {}
        self.firings: list[FiringRecord] = []

    @property
    def recent_firings(self) -> list[FiringRecord]:
        """The last 20 firings that started, oldest first."""
        return self.firings[-MOST_FIRINGS_KEPT:]

    @property
    def all_notes(self) -> str:
        remarks = self.model_use.remarks if self.model_use else ()
        notes = [self.note, self.calls.note if self.calls else "", *self.shortfalls[:1], *remarks, self.cache_note]
        return " ".join(filter(None, notes))

    @property
    def fired_now(self) -> int:
        """How often the block's code ran in this record's run."""
        return self.fired - self.cached - (self.carried or 0)

    def keep_inner_run(self, inner_run: InnerRun, *, has_failed: bool = False) -> None:
        kept = self.inner_run if self.inner_run_failed else None
        if kept is None or (has_failed and inner_run.number < kept.number):  # concurrent firings fail in any order
            self.inner_run, self.inner_run_failed = inner_run, has_failed

    def add_loss(self, path: str, part: str, count: int = 1) -> None:
        lost = self.lost = self.lost or {}
        lost[path, part] = lost.get((path, part), 0) + count

    def add_shortfall(self, text: str) -> None:
        if len(self.shortfalls) < MOST_FAILURES_KEPT:
            self.shortfalls = (*self.shortfalls, text)

    def add_failure(self, failure: Failure) -> None:
        self.failed += 1
        if len(self.failures) < MOST_FAILURES_KEPT:
            self.failures = (*self.failures, failure)
