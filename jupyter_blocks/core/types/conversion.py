"""Conversion of values on a link. It loses nothing, or it refuses."""

from __future__ import annotations

import collections.abc as abc
import datetime
import enum
import json
import math
import numbers
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import Any, get_args

from .annotations import NoneType, adapter_for, bare, class_of, is_instance, is_literal, is_record, members

Converter = Callable[[Any], Any]
SEQUENCES = (list, tuple, set, frozenset, abc.Sequence, abc.MutableSequence, abc.Set, abc.MutableSet, abc.Collection)
MAPPINGS = (dict, abc.Mapping, abc.MutableMapping)
_ITEM_HOLDERS = (list, tuple, set, frozenset, range)
MOMENTS = (datetime.date, datetime.time, datetime.timedelta)


class Misfit(Exception):
    """The value cannot become the wanted type without loss."""


def converter_to(annotation: Any) -> Converter:
    """A function that gives a value as `annotation`, or raises `Misfit`. Constraints are left to validation."""
    return _Target(annotation).convert


class _Target:
    def __init__(self, annotation: Any) -> None:
        self.annotation = bare(annotation)
        self.cls = class_of(annotation)
        self.arguments = get_args(self.annotation)
        self.convert = self._choose()

    def _choose(self) -> Converter:
        if self.annotation is Any:
            return lambda value: value
        if len(members(self.annotation)) > 1:
            return self._to_union
        if is_literal(self.annotation):
            return self._to_literal
        if self.cls in _SCALARS:
            cls, convert = self.cls, _SCALARS[self.cls]
            return lambda value: value if type(value) is cls else convert(_native(value))
        if self.cls in SEQUENCES:
            return self._to_sequence
        return self._to_mapping if self.cls in MAPPINGS else self._to_other

    @cached_property  # on first use, since a type may contain itself
    def _inner(self) -> list[_Target]:
        options = members(self.annotation)
        return [_Target(each) for each in (options if len(options) > 1 else self.arguments) if each is not ...]

    @cached_property
    def _scalar_options(self) -> set[Any]:
        return {each.annotation for each in self._inner if each.cls in _SCALARS and each.annotation is each.cls}

    @cached_property
    def _validate(self) -> Converter:
        return adapter_for(self.annotation).validate_python

    def _to_union(self, value: Any) -> Any:
        if type(value) in self._scalar_options:
            return value
        # The value's own type first, and text last: anything could be made into JSON text.
        for option in sorted(self._inner, key=lambda each: (each.cls is not type(value), each.cls is str)):
            try:
                converted = option.convert(value)
            except Misfit:
                continue
            return converted
        raise Misfit

    def _to_literal(self, value: Any) -> Any:
        for kind in sorted({type(each) for each in self.arguments}, key=lambda each: each is not type(value)):
            try:
                converted = converter_to(kind)(value)
            except Misfit:
                continue
            if converted in self.arguments:
                return converted
        raise Misfit

    def _to_sequence(self, value: Any) -> Any:
        items = _from_json(value) if isinstance(value, str) else value
        if isinstance(items, _ITEM_HOLDERS):
            try:
                return self._items(items)
            except Misfit:
                pass
        if self.cls is tuple and self.arguments and ... not in self.arguments:
            raise Misfit
        return self._items([value])

    def _items(self, items: Any) -> Any:
        if self.cls is tuple and self.arguments and ... not in self.arguments:
            if len(items) != len(self._inner):
                raise Misfit
            return tuple(target.convert(item) for target, item in zip(self._inner, items, strict=True))
        converted = list(map(self._inner[0].convert, items) if self._inner else items)
        if self.cls is list or not issubclass(self.cls, abc.Set):
            return tuple(converted) if self.cls is tuple else converted
        try:
            distinct = frozenset(converted) if self.cls is frozenset else set(converted)
        except TypeError:
            raise Misfit from None
        if len(distinct) != len(converted):
            raise Misfit
        return distinct

    def _to_mapping(self, value: Any) -> Any:
        entries = _from_json(value) if isinstance(value, str) else value
        if not isinstance(entries, abc.Mapping):
            raise Misfit
        if len(self._inner) != 2:
            return entries
        to_key, to_item = (target.convert for target in self._inner)
        converted = {to_key(key): to_item(item) for key, item in entries.items()}
        if len(converted) != len(entries):
            raise Misfit
        return converted

    def _to_other(self, value: Any) -> Any:
        if type(value) is self.cls:
            return value
        if is_record(self.cls) and isinstance(value, str):
            value = _from_json(value)
        is_number = isinstance(value, numbers.Number)
        if (is_number and issubclass(self.cls, MOMENTS)) or (
            isinstance(value, bool) and issubclass(self.cls, enum.Enum)
        ):
            raise Misfit  # pydantic would take a timestamp, or True for 1
        try:
            return self._validate(value)
        except Exception:
            if is_record(self.cls) and isinstance(value, abc.Mapping):
                return value  # validating the pin says which field is wrong
            raise Misfit from None


def _native(value: Any) -> Any:
    return value.item() if is_instance(value, "numpy", "generic") else value


def _from_json(text: str) -> Any:
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _exact_number(value: Any) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        raise Misfit
    try:
        number = Decimal(value)
    except InvalidOperation:
        raise Misfit from None
    if not number.is_finite() or number.adjusted() > 4000:  # "1e999999999" would take minutes to become an int
        raise Misfit
    return number


def _to_int(value: Any) -> int:
    number = _exact_number(value)
    if number != number.to_integral_value():
        raise Misfit
    return int(number)


def _to_float(value: Any) -> float:
    if isinstance(value, float):
        return value
    number = _exact_number(value)
    converted = float(number)
    exact = Decimal(converted) == number or (not isinstance(value, int) and Decimal(repr(converted)) == number)
    if not exact or math.isinf(converted):
        raise Misfit
    return converted


def _to_decimal(value: Any) -> Decimal:
    return _exact_number(repr(value) if isinstance(value, float) else value)


def _to_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Decimal):
        return str(value)
    if not isinstance(value, int | float | list | tuple | dict):
        raise Misfit
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_refuse_unless_numpy)
        if "{" in text:
            json.loads(text, object_pairs_hook=_refuse_twin_keys)
    except (TypeError, ValueError, RecursionError):
        raise Misfit from None
    return text


def _refuse_twin_keys(entries: list[tuple[str, Any]]) -> None:
    if len(dict(entries)) < len(entries):  # such as 1 and "1"
        raise Misfit


def _refuse_unless_numpy(value: Any) -> Any:
    native = _native(value)
    if native is value:
        raise Misfit
    return native


def _to_bool(value: Any) -> bool:
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and value in ("true", "false"):
        return value == "true"
    raise Misfit


def _to_none(value: Any) -> None:
    raise Misfit


_SCALARS: dict[type, Converter] = {
    int: _to_int,
    float: _to_float,
    Decimal: _to_decimal,
    str: _to_text,
    bool: _to_bool,
    NoneType: _to_none,
}
