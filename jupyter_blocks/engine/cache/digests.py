"""A digest of a value that is the same in every process.

A pickle would not do: it tells apart equal values by which of their parts are one object, by the order of a set, and by
how a table lies in memory.
"""

from __future__ import annotations

import copyreg
import io
import marshal
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

from xxhash import xxh3_128

from ...core.types.annotations import is_instance
from ...core.types.values import SCALARS, is_table
from ..results.readings import attributes_of
from .tables import parts_of_array, parts_of_table

LARGE = 65_536  # bytes; a value from this size on is hashed once a run, and loaded only when it is needed
CODE = (FunctionType, type, ModuleType)

_NO_REFERENCES = 2  # marshal's last format that writes equal values alike
_PLUMBING = frozenset({"_thread", "threading", "_abc", "ssl", "logging", "_contextvars", "asyncio.locks", "weakref"})
_LOOKUPS: tuple[type, ...] = (MappingProxyType, type({}.keys()), type({}.values()), type({}.items()))


class NoDigestError(Exception):
    """Its argument is the name of the type whose content cannot be read."""


class Digested:
    """Stands for a value whose digest is known."""

    digest: bytes
    code: Mapping[str, Any]
    """The author's classes and functions that may be in it."""


def digest_of_scalars(value: Any) -> bytes:
    """For one of `SCALARS`, or containers of nothing else."""
    return xxh3_128(marshal.dumps(value, _NO_REFERENCES)).digest()


class Digester:
    """Serves one value, and notes what it met inside."""

    def __init__(self, digest_code: Callable[[Any], bytes]) -> None:
        self._digest_code = digest_code
        self.size = 0
        """About how many bytes were read."""
        self.paths: list[Path] = []
        self.has_objects = False
        """Whether a block could edit a part of it for everyone."""
        self._within: dict[int, int] = {}
        self._objects: dict[int, tuple[int, Any]] = {}

    def digest(self, value: Any) -> bytes:
        try:
            return self._digest(value)
        except NoDigestError:
            raise
        except Exception:  # it cannot be pickled, is nested too deep, or another thread is editing it
            raise NoDigestError(type(value).__name__) from None

    def _digest(self, value: Any) -> bytes:
        kind = type(value)  # not isinstance(), which asks a proxy for its class
        if kind in SCALARS:
            self.size += len(value) if kind in (str, bytes) else 8
            return digest_of_scalars(value)
        if issubclass(kind, Digested):
            return bytes(value.digest)
        if issubclass(kind, CODE):
            return self._digest_code(value)
        if id(value) in self._within:  # it holds itself
            return digest_of_scalars(("above", len(self._within) - self._within[id(value)]))
        self._within[id(value)] = len(self._within)
        try:
            hasher = xxh3_128(kind.__qualname__.encode())
            for chunk in self._chunks(value):
                hasher.update(chunk)
            return hasher.digest()
        finally:
            del self._within[id(value)]

    def _chunks(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        if kind is list or kind is tuple:
            return [self._items(value)]
        if kind is dict:
            return [self._items(tuple(value)), self._items(tuple(value.values()))]
        if kind is set or kind is frozenset:
            return sorted(map(self._digest, value))
        if kind is memoryview or kind is bytearray:
            self.size += memoryview(value).nbytes
            return [value]
        return map(self._digest, self._parts(value))

    def _items(self, items: list[Any] | tuple[Any, ...]) -> bytes:
        if SCALARS.issuperset(map(type, items)):
            written = marshal.dumps(items, _NO_REFERENCES)
            self.size += len(written)
            return xxh3_128(written).digest()
        return xxh3_128(b"".join([b"parts", *map(self._digest, items)])).digest()

    def _parts(self, value: Any) -> Iterable[Any]:
        kind = type(value)
        if is_table(value):
            return parts_of_table(value)
        if is_instance(value, "numpy", "ndarray") and kind.__name__ in ("ndarray", "memmap"):
            return parts_of_array(value)
        if issubclass(kind, Path):
            self.paths.append(value)
            return [str(value)]
        if issubclass(kind, set | frozenset):
            return [kind, set(value), attributes_of(value)]
        if kind in _LOOKUPS:
            return [dict(value) if kind is MappingProxyType else list(value)]
        if kind.__module__ in _PLUMBING or _is_standard_stream(value):
            return []
        self.has_objects = True
        if id(value) in self._objects:  # or a web of objects, such as a figure, would be walked without end
            return [("again", self._objects[id(value)][0])]
        if kind.__dictoffset__:
            self._objects[id(value)] = len(self._objects), value
        try:
            return _reduced(value)
        except Exception:
            raise NoDigestError(kind.__name__) from None


def _is_standard_stream(value: Any) -> bool:
    return isinstance(value, io.TextIOBase) and value in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)


def _reduced(value: Any) -> list[Any]:
    """What pickle would write of an object."""
    kind = type(value)
    if kind is property:
        return [value.fget, value.fset]
    if kind is classmethod or kind is staticmethod:
        return [value.__func__]
    if any("base_url" in vars(cls) for cls in kind.__mro__) and isinstance(kind.base_url, property):
        return [kind, str(value.base_url)]  # a client of a web service, which is full of sockets and pools
    reduce: Any = copyreg.dispatch_table.get(kind)
    reduced = reduce(value) if reduce else value.__reduce_ex__(4)
    if isinstance(reduced, str):  # a global, such as a built-in function, or one inside `functools.cache`
        return [reduced, sys.modules.get(getattr(value, "__module__", "")), getattr(value, "__wrapped__", None)]
    return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]
