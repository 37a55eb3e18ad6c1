"""From a block class to the instance that stands for it."""

from __future__ import annotations

import inspect
from typing import Any

from ..errors import BlockDefinitionError
from .base import Block


def shared_instance(cls: type[Block]) -> Block:
    """The instance that stands for a class wherever the class itself is given, so `setup()` runs once."""
    if "_shared_instance" not in vars(cls):
        if needs_arguments(cls):
            raise BlockDefinitionError(f"{cls.__name__} takes arguments: give an instance of it, not the class.")
        cls._shared_instance = as_block(cls())  # type: ignore[attr-defined]
    shared: Block = vars(cls)["_shared_instance"]
    return shared


def as_block(given: Any) -> Block:
    if isinstance(given, type) and issubclass(given, Block):
        return shared_instance(given)
    if not isinstance(given, Block):
        hint = " Decorate the function with @jb.block." if inspect.isfunction(given) else ""
        raise BlockDefinitionError(f"Expected a block, not {type(given).__name__}.{hint}")
    if "input_pins" not in vars(given):
        raise BlockDefinitionError(f"{type(given).__name__}.__init__ must call super().__init__().")
    return given


def needs_arguments(cls: type[Block]) -> bool:
    try:
        inspect.signature(cls.__init__).bind(None)
    except TypeError:
        return True
    return False


def is_concrete(cls: type[Block]) -> bool:
    """False for a base class that others build on."""
    return cls.run is not Block.run and not cls.__name__.startswith("_") and not cls.__name__.endswith("Base")
