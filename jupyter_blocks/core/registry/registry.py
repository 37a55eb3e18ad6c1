"""The known blocks, and what happens when one is defined again."""

from __future__ import annotations

import inspect
import os
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from ..block.base import Block, fresh_id, is_from_cell, is_loose
from ..block.callables import code_of, is_function, is_same, name_of
from ..block.function import FunctionBlock
from ..block.instances import as_block, is_concrete, needs_arguments, shared_instance
from ..block.origins import module_of, without_partials
from ..block.subclasses import discovering, is_discovering, new_classes
from ..errors import BlockDefinitionError, NotFoundError, suggest
from ..listeners import Listeners
from .discovery import blocks_in, modules_at, modules_in_package

ENTRY_POINT_GROUP = "jupyter_blocks"
BUILT_IN = "builtin"


@cache
def packages() -> list[EntryPoint]:
    """The entry points of the installed packages of blocks, the built-in one first."""
    return sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name != BUILT_IN)


class Registry:
    """Built-in blocks, packages' blocks, and those defined in this process. Iterating gives the enabled ones."""

    def __init__(self) -> None:
        self._installed: dict[str, Block] = {}
        self._by_package: dict[EntryPoint, list[Block] | None] = {}
        self._defined: dict[str, Block] = {}
        self._made_by_factory: set[str] = set()
        self._lock = threading.RLock()
        self.on_define: Listeners[[Block | type[Block], bool]] = Listeners()
        """Told of each definition (a block, or a class that takes arguments), and whether it replaces its like."""

    def get(self, id_or_name: str) -> Block:
        """The block with this id or name. Of two with one name, the one defined last."""
        found = self.at_hand().get(id_or_name)
        if found:
            return found
        known = self.everything()
        by_name = {block.name: block for block in known.values()}
        found = known.get(id_or_name) or by_name.get(id_or_name)
        if found:
            return found
        raise NotFoundError(f"No block has the id or name {id_or_name!r}. {suggest(id_or_name, by_name)}")

    def name_of(self, given: Any) -> str | None:
        """What `get` takes to give this block, or its newest version; None if there is nothing."""
        if isinstance(given, type) and issubclass(given, Block) and not needs_arguments(given):
            given = shared_instance(given)
        if not isinstance(given, Block) or (isinstance(given.defined_by, type) and any(given.constructor_arguments)):
            return None
        known = self.at_hand()
        if given.id not in known or given.id in self._made_by_factory:
            return None
        return given.name if sum(each.name == given.name for each in known.values()) == 1 else given.id

    def __iter__(self) -> Iterator[Block]:
        return iter([block for block in self.everything().values() if not block.disabled])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, wanted: object) -> bool:
        return any(wanted in (block, block.id, block.name) for block in self.everything().values())

    def discover(self, path: str | os.PathLike[str]) -> list[Block]:
        """Add the blocks of a Python file, or of a folder of them. If one breaks a rule, none is added."""
        with self._lock:
            in_files = {id: block for id, block in self.everything().items() if not is_from_cell(block.defined_by)}
            found = self._scan(modules_at(Path(path)), in_files)
        for block in found:
            self._add(block)
        return found

    def define(self, block: Block) -> None:
        """Note a block made outside discovery, such as in a cell."""
        if is_discovering.get() or block.is_built_in or block.name == "<lambda>":
            return
        earlier = self._defined.get(block.id)
        is_repeat = earlier is not None and is_same(earlier.defined_by, block.defined_by)
        if earlier is not None and not is_repeat and _code_of(earlier) is _code_of(block):
            self._made_by_factory.add(block.id)  # siblings from one piece of code, of which none replaces another
        if block.has_own_id and is_from_cell(block.defined_by):
            shadowed = earlier or self._load_installed().get(block.id)
            if shadowed is not None and (earlier is None or earlier.name != block.name):
                message = f"{block.name} has the id of {shadowed.name}, and shadows it. {fresh_id()}"
                warnings.warn(message, stacklevel=4)
        self._add(block)

    def settle(self) -> None:
        """Register the classes defined since the last call.

        That waits until now because `__init__`, which holds the id, may use the class's own global name.
        """
        while new_classes:
            cls = new_classes.popleft()
            if not is_concrete(cls):
                continue
            try:
                if needs_arguments(cls):
                    self.on_define.notify(cls, "<locals>" not in cls.__qualname__)
                    continue
                block = shared_instance(cls)
            except Exception as error:
                if is_from_cell(cls):  # elsewhere the same error is raised when the block is used or discovered
                    warnings.warn(f"{cls.__name__} cannot be used: {error}", stacklevel=2)
            else:
                self.define(block)

    def _add(self, block: Block) -> None:
        with self._lock:
            self._defined.pop(block.id, None)
            self._defined[block.id] = block
        self.on_define.notify(block, block.id not in self._made_by_factory)

    def defined(self) -> dict[str, Block]:
        """By id, the blocks from cells, files and imported modules. They shadow the installed ones."""
        self.settle()
        return dict(self._defined)

    def at_hand(self) -> dict[str, Block]:
        """By id, the blocks that are known without importing another package, disabled ones too."""
        self.settle()
        with self._lock:
            return self._load_installed(only=BUILT_IN) | self._defined

    def everything(self) -> dict[str, Block]:
        """As `at_hand`, once every package is imported."""
        self._load_installed()
        return self.at_hand()

    def blocks_of(self, point: EntryPoint) -> list[Block] | None:
        """A package's blocks, imported on first use; None, with a warning, if it is broken."""
        with self._lock:
            if point.name != BUILT_IN:
                self._load_installed(only=BUILT_IN)  # so that of two blocks with one id, the package's is at fault
            if point not in self._by_package:
                self._by_package[point] = None
                try:
                    found = self._by_package[point] = self._scan(_modules_of(point), self._installed)
                except (Exception, SystemExit) as error:
                    warnings.warn(f"The blocks of {point.value} were left out: {error}", stacklevel=2)
                else:
                    self._installed |= {block.id: block for block in found}
            return self._by_package[point]

    def _load_installed(self, only: str | None = None) -> dict[str, Block]:
        for point in packages():
            if only in (None, point.name):
                self.blocks_of(point)
        return self._installed

    def _scan(self, modules: Iterable[ModuleType], known: dict[str, Block]) -> list[Block]:
        found: dict[str, Block] = {}
        with discovering():
            for module in modules:
                for block in blocks_in(module):
                    other = found.get(block.id) or known.get(block.id)
                    if other is not None and (block.id in found or not _same_place(other, block)):
                        raise BlockDefinitionError(
                            f"{module.__file__}: the id of {block.name} must be unique, "
                            f"but {other.name} in {_file_of(other)} has it too. {fresh_id()}"
                        )
                    found[block.id] = block
        return list(found.values())


def _modules_of(point: Any) -> Iterator[ModuleType]:
    yield from modules_in_package(point.load())


def _file_of(block: Block) -> str:
    return str(getattr(sys.modules.get(module_of(block.defined_by)), "__file__", None) or "a cell")


def _same_place(one: Block, other: Block) -> bool:
    """Whether `other` is `one` read again: from the same file, or a loose one that is known by name alone."""
    by_name = not one.has_own_id and is_loose(one.defined_by)
    return by_name or Path(_file_of(one)).resolve() == Path(_file_of(other)).resolve()


def _code_of(block: Block) -> object:
    """What two blocks have in common if neither is a new version of the other, as two instances' methods do."""
    origin = without_partials(block.defined_by)
    if not isinstance(block, FunctionBlock):
        return getattr(vars(origin).get("run"), "__code__", block)
    return origin if isinstance(origin, type) else getattr(inspect.unwrap(code_of(origin)), "__code__", None)


def _place_of(definition: Block | type[Block]) -> tuple[str, str] | None:
    """Where it is written. None for a block that is one of several which could be made of that code."""
    origin = definition if isinstance(definition, type) else definition.defined_by
    is_renamed = isinstance(definition, FunctionBlock) and definition.options.get("name")
    is_written = isinstance(origin, type) or (is_function(origin) and not inspect.ismethod(origin))
    return (module_of(origin), getattr(origin, "__qualname__", "")) if is_written and not is_renamed else None


def redefined(block: Block, definition: Block | type[Block]) -> Block | None:
    """What takes the place of `block` now that `definition` was made, if that is a new version of it."""
    origin = definition if isinstance(definition, type) else definition.defined_by
    if origin is block.defined_by or name_of(origin) != name_of(block.defined_by):
        return None
    same_place = _place_of(block) is not None and _place_of(block) == _place_of(definition)
    if not (same_place or (isinstance(definition, Block) and definition.id == block.id)):
        return None
    args, keywords = block.constructor_arguments
    if isinstance(origin, type) and isinstance(block.defined_by, type) and (args or keywords):
        try:
            return as_block(origin(*args, **keywords))
        except Exception as error:
            warnings.warn(f"A node keeps the earlier {block.name}, as the new one failed: {error}", stacklevel=2)
            return None
    return definition if isinstance(definition, Block) else None


registry = Registry()


def load_all_blocks() -> dict[str, Block]:
    """Every enabled block, by id."""
    return {block.id: block for block in registry}
