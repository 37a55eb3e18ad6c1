"""What every module of built-in blocks imports."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any, ParamSpec, TypeAlias, TypeVar, cast

from ..core.block.built_in import BuiltInBlock as Block
from ..core.block.kinds import BlockCategory, BlockType
from ..core.errors import BlockExecutionError
from ..core.firing.capture import current_host
from ..core.firing.host import Host
from ..core.language import tr
from ..core.schemas.fields import SchemaField
from ..core.schemas.schema import BlockOutput, BlockSchemaInput, BlockSchemaOutput

__all__ = [
    "Block",
    "BlockCategory",
    "BlockExecutionError",
    "BlockOutput",
    "BlockSchemaInput",
    "BlockSchemaOutput",
    "BlockType",
    "SchemaField",
    "ThreadedOutput",
    "in_thread",
    "tr",
]

P = ParamSpec("P")
T = TypeVar("T")

ThreadedOutput: TypeAlias = Iterator[tuple[str, Any]]
"""What a plain `run` gives. It runs on a thread, which suits work that may take long."""


async def in_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Do the slow part of an async block without holding up the other nodes."""
    host = current_host.get() or Host()
    return cast(T, await host.call(functools.partial(function, *args, **kwargs)))
