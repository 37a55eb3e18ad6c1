"""`@jb.block`: make a block of a callable, and register it."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any, overload

from ..block.base import Block
from ..block.function import FunctionBlock
from ..errors import BlockDefinitionError, suggest
from .callables import is_block, make_block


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
        if not callable(function) or (is_block(function) and not isinstance(function, FunctionBlock)):
            raise BlockDefinitionError(f"@jb.block takes a function or another callable, not {function!r}.")
        return make_block(function, local_names, options)

    return decorate if function is None else decorate(function)
