"""The blocks that are made of callables: one for each, which follows the callable when its cell runs again."""

from __future__ import annotations

import inspect
import sys
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from ..block.base import Block
from ..block.callables import is_function, is_library_callable, is_same
from ..block.function import FunctionBlock
from ..block.import_paths import import_object
from ..block.instances import as_block
from ..errors import BlockDefinitionError, EditWarning
from ..kernel import after_cell
from ..language import tr
from ..types.values import same
from .registry import registry


def is_block(given: Any) -> bool:
    return issubclass(given if isinstance(given, type) else type(given), Block)


def block_for(given: Any, local_names: Mapping[str, Any] | None = None) -> Block:
    """The block that stands for a block class, a block or any other callable."""
    if is_block(given):
        return as_block(given)
    if not callable(given):
        raise BlockDefinitionError(f"Expected a block, a function or a class, not {type(given).__name__}.")
    return _made_before(given, {}) or make_block(given, local_names or {}, {})


def block_at(path: str) -> Block:
    """The block for what an import path names. Its module is imported, so call it only when a person asks."""
    found = import_object(path)
    if inspect.ismodule(found):
        raise BlockDefinitionError(
            tr("{path} is a module. Add the name of one of its functions or classes.", path=path)
        )
    if not callable(found):
        raise BlockDefinitionError(tr("{path} is a value, not a function or a class.", path=path))
    return block_for(found)


def make_block(function: Callable[..., Any], local_names: Mapping[str, Any], options: dict[str, Any]) -> FunctionBlock:
    made = _made_before(function, options) if is_library_callable(function) else None
    if made is None:
        made = FunctionBlock(function, local_names, options)
        registry.define(made)
        _follower.follow(made)
    return made


def _made_before(function: Any, options: dict[str, Any]) -> FunctionBlock | None:
    """One block serves all the nodes of a callable, so that a cell which is run again changes nothing."""
    for known in registry.defined().values():
        if isinstance(known, FunctionBlock) and is_same(known.defined_by, function) and same(known.options, options):
            return known
    return None


class _CellFollower:
    """A function with no decorator tells nobody that it was defined again, so its name is looked up after each cell."""

    def __init__(self) -> None:
        self._blocks: dict[str, FunctionBlock] = {}

    def follow(self, block: FunctionBlock) -> None:
        if _now_named_so(block.defined_by) is block.defined_by:
            self._blocks[block.id] = block
            after_cell.add(self._cell_ended)
        else:
            self._blocks.pop(block.id, None)

    def _cell_ended(self) -> None:
        for block in list(self._blocks.values()):
            newest = _now_named_so(block.defined_by)
            if newest is not None and newest is not block.defined_by:
                try:
                    make_block(newest, {}, block.options)
                except Exception as error:
                    del self._blocks[block.id]
                    message = f"A node keeps the earlier {block.name}, as the new one failed: {error}"
                    warnings.warn(message, EditWarning, stacklevel=1)


def _now_named_so(defined: Any) -> Any:
    """The function or class that a cell last defined under the name of this one, if any."""
    name = getattr(defined, "__qualname__", None)
    found: Any = vars(sys.modules["__main__"]).get(name) if isinstance(name, str) else None
    if is_block(found) or not (isinstance(found, type) or (callable(found) and is_function(found))):
        return None
    places = {(getattr(each, "__module__", None), getattr(each, "__qualname__", None)) for each in (found, defined)}
    return found if places == {("__main__", name)} else None


_follower = _CellFollower()
