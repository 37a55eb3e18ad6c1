"""Whether some value of one type could ever be converted to another, judged when a wire is made."""

from __future__ import annotations

import collections.abc as abc
import enum
import numbers
import uuid
from decimal import Decimal
from pathlib import PurePath
from typing import Any, get_args

from pydantic import AnyUrl

from ..secrets.redaction import SECRET_TYPES
from ..types.annotations import NoneType, bare, class_of, is_literal, is_record, members
from ..types.conversion import MAPPINGS, MOMENTS, SEQUENCES
from .fields import specs_of

_READ_FROM_TEXT = (bool, bytes, PurePath, uuid.UUID, AnyUrl, enum.Enum, *MOMENTS, *SECRET_TYPES)


def can_fit(source: Any, target: Any, depth: int = 6) -> bool:
    if source is target or depth == 0:  # the depth ends a type that contains itself
        return True
    sources, targets = _options(source), _options(target)
    if len(sources) > 1:  # that both allow None is not reason enough for a wire
        sources = [each for each in sources if each is not NoneType]
    return any(_fits(one, other, depth - 1) for one in sources for other in targets)


def _options(annotation: Any) -> list[Any]:
    options = [bare(option) for option in members(annotation)]
    return [each for option in options for each in (map(type, get_args(option)) if is_literal(option) else [option])]


def _is_number(cls: type) -> bool:
    numpy_number = cls.__module__ == "numpy" and cls.__name__.startswith(("int", "uint", "float"))
    return cls is not bool and (issubclass(cls, numbers.Real | Decimal) or numpy_number)


def _fits(source: Any, target: Any, depth: int) -> bool:
    given, wanted = class_of(source), class_of(target)
    if given is object or wanted is object:
        return True
    if wanted in SEQUENCES:
        items = [each for each in get_args(target) if each is not ...] or [Any]
        candidates = [source, item_type(source)] if issubclass(given, (*SEQUENCES[:-1], range)) else [source]
        return given is str or any(can_fit(each, item, depth) for each in candidates for item in items)
    if wanted in MAPPINGS:
        return given is str or (issubclass(given, MAPPINGS) and can_fit(item_type(source), item_type(target), depth))
    if _is_number(wanted):
        return issubclass(given, str) or _is_number(given)
    if wanted is str:
        return _is_number(given) or issubclass(given, (str, bool, list, tuple, abc.Sequence, *MAPPINGS))
    if is_record(wanted) and (given is str or issubclass(given, MAPPINGS) or issubclass(wanted, tuple)):
        return True
    if issubclass(wanted, enum.Enum) and _is_number(given):
        return True
    if given is str:
        return issubclass(wanted, _READ_FROM_TEXT) or hasattr(wanted, "__get_pydantic_core_schema__")
    try:
        return issubclass(given, wanted) or issubclass(wanted, given)
    except TypeError:  # a protocol or TypedDict, which only the value can be checked against
        return True


def item_type(annotation: Any, key: str | int = "") -> Any:
    """The type of `value[key]`, or Any where the annotation does not say."""
    options = [option for option in members(annotation) if bare(option) is not NoneType]
    if len(options) != 1:
        return Any
    cls, arguments = class_of(options[0]), get_args(bare(options[0]))
    if is_record(cls):
        fields = getattr(cls, "_fields", ())
        spec = specs_of(cls).get(fields[key] if isinstance(key, int) and 0 <= key < len(fields) else str(key))
        return spec.annotation if spec else Any
    if cls in MAPPINGS and len(arguments) == 2:
        return arguments[1]
    if cls is tuple and ... not in arguments and isinstance(key, int) and 0 <= key < len(arguments):
        return arguments[key]
    if cls in SEQUENCES and arguments and (cls is not tuple or ... in arguments):
        return arguments[0]
    return Any
