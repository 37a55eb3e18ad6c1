"""`@jb.block`: make a block of a callable, and register it."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, overload

from ..block.base import Block
from ..block.callables import is_library_callable, is_same
from ..block.function import FunctionBlock
from ..block.instances import as_block
from ..errors import BlockDefinitionError, suggest
from ..types.values import same
from .registry import registry


def _options() -> Iterator[str]:
    yield "name"
    yield from (name for name in inspect.signature(Block.__init__).parameters if not name.endswith(("self", "_schema")))


@overload
def block(function: Callable[..., Any], /, **options: Any) -> FunctionBlock: ...


@overload
def block(**options: Any) -> Callable[[Callable[..., Any]], FunctionBlock]: ...


def block(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a block of a function of any kind, a class, a method, a partial, a ufunc or a builtin.

        @jb.block
        def repeat(text: str, times: int = 2) -> str:
            return text * times

    Parameters are the inputs and the output is `result`; a NamedTuple, TypedDict or dataclass return type gives
    a pin per field. The docstring gives the descriptions. `options` are `name` and those of `Block`.
    """
    for name in options.keys() - _options():
        raise BlockDefinitionError(f"@jb.block has no option {name!r}. {suggest(name, _options())}")
    if "name" in options and not (isinstance(options["name"], str) and options["name"].strip()):
        raise BlockDefinitionError(f"A block's name is some text, not {options['name']!r}.")
    local_names = sys._getframe(1).f_locals  # string annotations may name the caller's local classes

    def decorate(function: Callable[..., Any]) -> FunctionBlock:
        if not callable(function) or (_is_block(function) and not isinstance(function, FunctionBlock)):
            raise BlockDefinitionError(f"@jb.block takes a function or another callable, not {function!r}.")
        return _made(function, local_names, options)

    return decorate if function is None else decorate(function)


def block_for(given: Any, local_names: Mapping[str, Any] | None = None) -> Block:
    """The block that stands for a block class, a block or any other callable."""
    if _is_block(given):
        return as_block(given)
    if not callable(given):
        raise BlockDefinitionError(f"Expected a block, a function or a class, not {type(given).__name__}.")
    return _made_before(given, {}) or _made(given, local_names or {}, {})


def _is_block(given: Any) -> bool:
    return issubclass(given if isinstance(given, type) else type(given), Block)


def _made(function: Callable[..., Any], local_names: Mapping[str, Any], options: dict[str, Any]) -> FunctionBlock:
    made = _made_before(function, options) if is_library_callable(function) else None
    if made is None:
        made = FunctionBlock(function, local_names, options)
        registry.define(made)
    return made


def _made_before(function: Any, options: dict[str, Any]) -> FunctionBlock | None:
    """One block serves all the nodes of a callable, so that a cell which is run again changes nothing."""
    for known in registry.defined().values():
        if isinstance(known, FunctionBlock) and is_same(known.defined_by, function) and same(known.options, options):
            return known
    return None
