"""A place that a block's code reads, with what it held: a variable, or the entries or attributes of an object."""

from __future__ import annotations

import operator
import stat
import zlib
from collections import deque
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from ...core.schemas.fields import UNSET
from ...core.types.annotations import is_instance
from ...core.types.isolation import own_table
from ...core.types.values import SCALARS, is_table, same

MOST_ENTRIES = 100_000  # of a longer list, dict or set, only the length is read
LARGEST_ARRAY = 50_000_000  # bytes
LONG_TABLE = 10_000  # rows; it pays to compare a longer one column by column
WHOLE = "(whole)"
_EDITED_IN_PLACE = (dict, list, set, deque, bytearray)

Entries: TypeAlias = Mapping[Any, Any]


class Reading:
    __slots__ = ("_look", "entries", "holder", "is_variable")

    def __init__(self, holder: Any, look: Callable[[Any], Entries], *, is_variable: bool = False) -> None:
        """`look` gives the holder's entries as they are at that moment."""
        self.holder, self._look, self.entries = holder, look, look(holder)
        self.is_variable = is_variable
        """A global or a closure's variable, where the others are edited in place."""

    def changed_keys(self) -> Collection[Any]:
        before = self.entries
        try:
            now = self._look(self.holder)
            if len(now) == len(before) and _are_identical(now.values(), before.values()) and [*now] == [*before]:
                return ()
            keys = [key for key in {*before, *now} if not _is_as(before.get(key, UNSET), now.get(key, UNSET))]
            return keys or ([] if [*now] == [*before] else [WHOLE])  # only the order changed
        except Exception:  # another thread is editing it, or its cells cannot be compared
            return [WHOLE]


class Look(dict[Reading, Collection[Any]]):
    """The changed keys of readings at one moment. Many blocks may read one large table, and it is compared once."""

    def __missing__(self, reading: Reading) -> Collection[Any]:
        keys = self[reading] = reading.changed_keys()
        return keys


class _Content:
    """A copy of what a sequence, table or array holds."""

    def __init__(self, copy: Any) -> None:
        self.copy = copy

    def is_as(self, other: _Content) -> bool:
        before, now = self.copy, other.copy
        if is_table(before):
            return _are_equal_tables(before, now)
        return len(before) == len(now) and (_are_identical(before, now) or all(map(_is_as, before, now)))


def _are_equal_tables(before: Any, now: Any) -> bool:
    if before.ndim == 1 or len(before) < LONG_TABLE:
        return _share_memory(before, now) or bool(before.equals(now))
    columns = zip(before.items(), now.items(), strict=True)
    return before.columns.equals(now.columns) and all(_are_equal_tables(one[1], other[1]) for one, other in columns)


def _share_memory(before: Any, now: Any) -> bool:
    """A column that was written to has been copied first, so one that still lies in the same place is unchanged."""
    if before.ndim != 1 or not all(is_instance(each.dtype, "numpy", "dtype") for each in (before, now)):
        return False
    is_in_place = before.to_numpy().__array_interface__ == now.to_numpy().__array_interface__
    return bool(is_in_place and before.index.equals(now.index))


def _are_identical(one: Collection[Any], other: Collection[Any]) -> bool:
    return all(map(operator.is_, one, other))


def _is_as(before: Any, now: Any) -> bool:
    if type(before) is not type(now):
        return False
    if type(before) is _Content:
        return before.is_as(now)
    return before is now or (type(now) in SCALARS and same(before, now))


def has_content(value: Any) -> bool:
    """Whether `content_of` can read it."""
    return isinstance(value, _EDITED_IN_PLACE) or is_table(value) or is_instance(value, "numpy", "ndarray")


def content_of(value: Any) -> Entries:
    if is_table(value):
        return {WHOLE: _Content(own_table(value))}
    if is_instance(value, "numpy", "ndarray"):
        is_plain = value.flags.c_contiguous and value.dtype.kind in "biufc" and not hasattr(value, "mask")
        checksum = zlib.crc32(value if is_plain else value.tobytes()) if value.nbytes <= LARGEST_ARRAY else None
        return {WHOLE: _Content((*value.shape, checksum))}
    if len(value) > MOST_ENTRIES:
        return {WHOLE: len(value)}
    return dict(dict.items(value)) if isinstance(value, dict) else {WHOLE: _Content(tuple(value))}


def file_at(path: Path) -> Entries:
    """Nothing for a folder: a global may name one as large and as busy as the home folder."""
    try:
        found = path.stat()
    except OSError:
        return {}
    return {"size": found.st_size, "modified": found.st_mtime_ns} if stat.S_ISREG(found.st_mode) else {}


def attributes_of(value: Any) -> Entries:
    """Those in its `__dict__` and its slots. No code of its class runs."""
    found = dict(namespace_of(value))
    for cls in type(value).__mro__:
        for name, member in vars(cls).items() if "__slots__" in vars(cls) else ():
            if type(member).__name__ == "member_descriptor":
                try:
                    found[name] = member.__get__(value)
                except AttributeError:  # not set yet
                    continue
    return found


def namespace_of(value: Any) -> Entries:
    try:
        namespace = object.__getattribute__(value, "__dict__")
    except Exception:
        return {}
    return namespace if isinstance(namespace, Mapping) else {}


def members_of(cls: type) -> Entries:
    """Without Python's and pydantic's own bookkeeping, which appears when a class is first pickled or used."""
    return {name: member for name, member in vars(cls).items() if not name.startswith("__") or callable(member)}


def variable_of(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not assigned yet
        return UNSET
