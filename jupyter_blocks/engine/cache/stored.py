"""A large kept value that stays on disk until it is looked at or needed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from typing import Any

from ...core.schemas.fields import UNSET
from ...core.services import CacheError
from ..planning.lineage import Tags
from ..results.file_watch import FileWatch
from ..results.records import Kept, NodeRecord
from .digests import Digested

LEFT_ON_DISK = 4_000_000  # bytes; a smaller value is loaded at once, so that its card can show it


class Stored(Digested):
    """Takes its place on the wires while a flow's results are restored. The nodes below need only its digest."""

    def __init__(self, digest: bytes, glimpse: str, code: Mapping[str, Any], load: Callable[[], Any]) -> None:
        self.digest, self.code, self.glimpse = digest, code, glimpse
        self._load: Callable[[], Any] | None = load
        self._value: Any = UNSET
        self._lock = threading.Lock()

    def value(self) -> Any:
        """Raises `CacheError`."""
        with self._lock:
            if self._load is not None:
                self._value, self._load = self._load(), None  # which closes the file
            return self._value

    def __repr__(self) -> str:
        return self.glimpse


def loaded(value: Any) -> Any:
    return value.value() if type(value) is Stored else value


class StoredKept(Kept):
    """A pin's values, of which some are on disk."""

    __slots__ = ("_entries", "_files", "_record", "on_disk")

    def __init__(self, kept: Kept, record: NodeRecord) -> None:
        self._entries, self.count, self.seal = list(kept.entries), kept.count, None
        self.makers, self.numbers = kept.makers, kept.numbers
        self._record = record
        self._files = record.files = record.files or FileWatch()
        self.on_disk = repr(self._entries[-1][0]) if type(self._entries[-1][0]) is Stored else "…"

    @property
    def entries(self) -> list[tuple[Any, Tags]]:  # type: ignore[override]
        """Empty if they turn out to be damaged. The node is then stale."""
        if self.on_disk:
            try:
                self._entries = [(loaded(value), tags) for value, tags in self._entries]
            except CacheError as error:
                self._entries = []
                self._record.cache_note = str(error)
                self._files.is_spoilt = True
            self.on_disk = ""
        return self._entries


def leave_on_disk(record: NodeRecord) -> None:
    """Let no `Stored` be seen in a finished record."""
    for pin, kept in record.kept.items():
        if any(type(value) is Stored for value, _ in kept.entries):
            record.kept[pin] = StoredKept(kept, record)
    for inner in record.inner_run.records.values() if record.inner_run else ():
        leave_on_disk(inner)
