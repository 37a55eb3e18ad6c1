"""Noticing that a block edited an object in another node's results, which an update then must not reuse."""

from __future__ import annotations

import hashlib
import pickle
import threading
from types import FunctionType, ModuleType
from typing import Any

from ...core.types.annotations import is_instance
from ...core.types.isolation import shared_objects

LARGEST_SEALED = 1_000_000_000  # bytes; a larger object is made again rather than read twice
_KNOWN_BY_IDENTITY = (type, FunctionType, ModuleType, type(threading.Lock()), type(threading.RLock()))


class _Hasher:
    """A file for a pickler."""

    def __init__(self) -> None:
        self.hash, self._size = hashlib.sha256(), 0

    def write(self, data: Any) -> None:
        view = pickle.PickleBuffer(data).raw()
        self._size += view.nbytes
        if self._size > LARGEST_SEALED:
            raise OverflowError
        self.hash.update(view)


class _StatePickler(pickle.Pickler):
    """Its pickles are never loaded, so what has no name to be imported by may go by its address."""

    def reducer_override(self, obj: Any) -> Any:
        if obj is not int and isinstance(obj, _KNOWN_BY_IDENTITY):
            return int, (id(obj),)
        return NotImplemented


def _digest(objects: list[Any]) -> bytes | None:
    """None where the state cannot be read, as of a generator or a connection."""
    hasher = _Hasher()
    try:
        _StatePickler(hasher, protocol=5).dump(objects)
    except Exception:
        return None
    return hasher.hash.digest()


class Seal:
    """The state of the objects in a pin's values, from before any block that may edit them got them."""

    __slots__ = ("_states", "count")

    def __init__(self) -> None:
        self.count = 0
        """How many values it covers."""
        self._states: list[tuple[list[Any], bytes | None]] = []

    @property
    def holds_objects(self) -> bool:
        return bool(self._states)

    def add(self, values: list[Any]) -> None:
        self.count += len(values)
        objects = [each for each in shared_objects(values) if not _is_constant(each)]
        if objects:
            self._states.append((objects, _digest(objects)))

    def carried_on(self) -> Seal:
        """For these values with others among them. It covers none yet, and still notices the edits made so far."""
        seal = Seal()
        seal._states = self._states.copy()
        return seal

    def is_broken(self) -> bool:
        return any(digest is None or digest != _digest(objects) for objects, digest in self._states.copy())


def _is_constant(value: Any) -> bool:
    is_arrow = is_instance(value, "pyarrow", "Table") or is_instance(value, "pyarrow", "Array")
    return is_arrow or isinstance(value, _KNOWN_BY_IDENTITY)
