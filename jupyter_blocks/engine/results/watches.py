"""What a node's results depend on outside the flow: files, and the globals that its code names."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path, PurePath
from types import CodeType
from typing import Any

from ...core.block.base import Block
from ...core.registry.registry import registry
from ...core.schemas.fields import UNSET
from ...core.types.annotations import is_record
from ...core.types.values import SCALARS


def paths_in(value: Any) -> Iterator[PurePath]:
    if isinstance(value, PurePath):
        yield value
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from paths_in(item)
    elif isinstance(value, Mapping):
        yield from paths_in(list(value.values()))
    elif is_record(type(value)):
        yield from paths_in(getattr(value, "__dict__", {}))


def _state_of(path: PurePath) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


class FileWatch:
    def __init__(self) -> None:
        self._states: dict[PurePath, tuple[int, int] | None] = {}

    def add(self, path: PurePath) -> None:
        self._states.setdefault(path, _state_of(path))

    def accept_changes(self) -> None:
        """Take the files as they are now, for a block that writes them."""
        self._states = {path: _state_of(path) for path in self._states}

    def changed(self) -> bool:
        return any(_state_of(path) != state for path, state in self._states.copy().items())


@lru_cache(maxsize=4096)
def _globals_read(code: CodeType) -> frozenset[str]:
    """The globals that code reads and does not itself assign: a counter must not keep its node stale."""
    read, assigned = set(), set()
    codes = [code]
    for each in codes:
        codes += [constant for constant in each.co_consts if isinstance(constant, CodeType)]
        for instruction in dis.get_instructions(each):
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                read.add(instruction.argval)
            elif instruction.opname == "STORE_GLOBAL":
                assigned.add(instruction.argval)
    return frozenset(read - assigned)


class GlobalsWatch:
    """The bindings of the globals that a block names, and that the helpers beside it name."""

    def __init__(self, block: Block) -> None:
        self._bindings: list[tuple[dict[str, Any], str, Any]] = []
        functions = list(block.author_functions())
        seen: set[int] = set()
        for candidate in functions:
            function = inspect.unwrap(candidate) if callable(candidate) else None
            if not inspect.isfunction(function) or id(function) in seen:
                continue
            seen.add(id(function))
            namespace = function.__globals__
            for name in _globals_read(function.__code__):
                value = namespace.get(name, UNSET)
                self._bindings.append((namespace, name, value))
                if isinstance(value, Block):
                    functions += value.author_functions()
                elif callable(value) and getattr(value, "__module__", None) == function.__module__:
                    functions += vars(value).values() if isinstance(value, type) else [value]

    def values(self) -> list[tuple[str, Any]]:
        return [(name, value) for _, name, value in self._bindings]

    def __bool__(self) -> bool:
        return bool(self._bindings)

    def changed(self) -> bool:
        for namespace, name, before in self._bindings:
            now = namespace.get(name, UNSET)
            if now is not before and not (type(now) is type(before) and type(now) in SCALARS and now == before):
                return True
        return False


class ToolWatch:
    """The blocks and flows that a node could call: their definitions, and the globals that they name."""

    def __init__(self) -> None:
        self._tools: dict[Block, tuple[object, GlobalsWatch]] = {}

    def add(self, block: Block) -> None:
        if block not in self._tools:
            self._tools[block] = _version_of(block), GlobalsWatch(block)

    def changed(self) -> bool:
        watched = self._tools.copy().items()
        return any(_version_of(block) != version or names.changed() for block, (version, names) in watched)


def _version_of(block: Block) -> object:
    """Read without catching up, since the caller may hold a flow's lock."""
    graph = getattr(block, "graph", None)
    if graph is not None:
        return graph.version, [_version_of(inner) for inner in list(graph.sub_flows)]
    return registry._defined.get(block.id)
