"""Reading type annotations."""

from __future__ import annotations

import dataclasses
import enum
import sys
import types
import typing
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import typing_extensions
from pydantic import BaseModel, ConfigDict, TypeAdapter

NoneType = type(None)
_WRAPPERS = (Annotated, typing.Required, typing.NotRequired)


def unwrap(annotation: Any) -> tuple[Any, tuple[Any, ...]]:
    """The type under aliases, `NewType` and `Annotated`, and the metadata found on the way."""
    if type(annotation) is type and annotation is not object:  # the usual case, asked a dozen times for each field
        return annotation, ()
    metadata: tuple[Any, ...] = ()
    while True:
        if get_origin(annotation) in _WRAPPERS:
            annotation, *extras = get_args(annotation)
            metadata += tuple(extras)
        elif isinstance(annotation, typing.NewType):
            annotation = annotation.__supertype__
        elif type(annotation).__name__ == "TypeAliasType":
            annotation = annotation.__value__
        elif annotation is object or isinstance(annotation, TypeVar | str | typing.ForwardRef):
            return Any, metadata
        else:
            return (NoneType if annotation is None else annotation), metadata


def bare(annotation: Any) -> Any:
    return unwrap(annotation)[0]


def members(annotation: Any) -> tuple[Any, ...]:
    """The alternatives of a union, or the type alone."""
    inner = bare(annotation)
    if get_origin(inner) in (Union, types.UnionType):
        return tuple(each for argument in get_args(inner) for each in members(argument))
    return (annotation,)


def class_of(annotation: Any) -> type:
    """`list` for `list[int]`; `object` for what is no class, such as `Any` or a union."""
    inner = bare(annotation)
    found = get_origin(inner) or inner
    return found if isinstance(found, type) and found not in (Any, types.UnionType) else object


def is_literal(annotation: Any) -> bool:
    return get_origin(bare(annotation)) is Literal


def is_record(cls: type) -> bool:
    """Whether instances have named, typed fields: a model, dataclass, TypedDict or NamedTuple."""
    return (
        issubclass(cls, BaseModel)
        or dataclasses.is_dataclass(cls)
        or typing_extensions.is_typeddict(cls)
        or (issubclass(cls, tuple) and hasattr(cls, "_fields"))
    )


def mentions(annotation: Any, wanted: Callable[[type], bool], depth: int = 8) -> bool:
    """Whether a class that is `wanted` appears in the annotation. `depth` ends recursive aliases."""
    if wanted(class_of(annotation)):
        return True
    if depth == 0 or is_literal(annotation):
        return False
    return any(mentions(argument, wanted, depth - 1) for argument in get_args(bare(annotation)))


def type_name(annotation: Any, depth: int = 3) -> str:
    """A short name for people, such as `list[str]` or `DataFrame`."""
    inner = bare(annotation)
    options = members(inner)
    if len(options) > 1:
        return " | ".join(dict.fromkeys(type_name(option, depth) for option in options))
    if is_literal(inner):
        return " | ".join(dict.fromkeys(type(value).__name__ for value in get_args(inner)))
    if inner is NoneType or inner is Ellipsis:
        return "None" if inner is NoneType else "..."
    name = str(getattr(get_origin(inner) or inner, "__name__", inner))
    arguments = get_args(inner)
    if depth and arguments:
        return f"{name}[{', '.join(type_name(argument, depth - 1) for argument in arguments)}]"
    return name


def adapter_for(annotation: Any) -> TypeAdapter[Any]:
    """A validator for any type; classes that pydantic does not know are checked with `isinstance`."""
    # A bare model or dataclass refuses a config; under an alias it takes this one for its fields.
    alias: Any = typing_extensions.TypeAliasType
    return TypeAdapter(alias("Value", annotation), config=ConfigDict(arbitrary_types_allowed=True))


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` against a class of a heavy library, without importing the library."""
    cls = getattr(sys.modules.get(module), name, None)
    return cls is not None and isinstance(value, cls)


def choices_in(annotations: Iterable[Any]) -> list[Any] | None:
    """Every value that these types allow, or None if they allow others too."""
    choices: list[Any] = []
    for annotation in annotations:
        kind = class_of(annotation)
        if is_literal(annotation):
            choices += get_args(bare(annotation))
        elif issubclass(kind, enum.Enum) and not issubclass(kind, enum.Flag):
            choices += list(kind)
        elif kind is bool:
            choices += [True, False]
        else:
            return None
    return choices
