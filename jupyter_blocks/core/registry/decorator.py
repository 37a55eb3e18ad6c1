"""`@jb.block`: make a block of a function, and register it."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any, overload

from ..block.base import Block
from ..block.function import FunctionBlock
from ..errors import BlockDefinitionError, suggest
from .registry import registry


def _options() -> Iterator[str]:
    return (name for name in inspect.signature(Block.__init__).parameters if not name.endswith(("self", "_schema")))


@overload
def block(function: Callable[..., Any], /, **options: Any) -> FunctionBlock: ...


@overload
def block(**options: Any) -> Callable[[Callable[..., Any]], FunctionBlock]: ...


def block(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a block of a plain, async, generator or async generator function.

        @jb.block
        def repeat(text: str, times: int = 2) -> str:
            return text * times

    Parameters are the inputs and the output is `result`; a NamedTuple, TypedDict or dataclass return type gives
    a pin per field. The docstring gives the descriptions. `options` are those of `Block`.
    """
    for name in options.keys() - _options():
        raise BlockDefinitionError(f"@jb.block has no option {name!r}. {suggest(name, _options())}")
    local_names = sys._getframe(1).f_locals  # string annotations may name the caller's local classes

    def decorate(function: Callable[..., Any]) -> FunctionBlock:
        if inspect.isclass(function) or not callable(function) or not hasattr(function, "__name__"):
            raise BlockDefinitionError(f"@jb.block takes a function, not {function!r}.")
        made = FunctionBlock(function, local_names, options)
        registry.define(made)
        return made

    return decorate if function is None else decorate(function)
