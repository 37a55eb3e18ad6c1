"""Copying, comparing and briefly showing the values that travel between blocks."""

from __future__ import annotations

import datetime
import decimal
import enum
import reprlib
import uuid
from collections import Counter, OrderedDict, defaultdict
from pathlib import PurePath
from typing import Any

from pydantic import AnyUrl, BaseModel

from ..language import tr
from ..secrets.redaction import SECRET_TYPES, redact
from .annotations import is_instance

DEEPEST = 200  # walking a value takes up to three of Python's 1,000 frames for each level
CHART_CLASS = "jupyter_blocks.blocks.tables.charts.chart", "Chart"
_CONTAINERS = (list, tuple, dict)
SCALARS = frozenset({int, float, str, bool, bytes, complex, type(None)})
COMPARED_BY_VALUE: tuple[Any, ...] = (
    *SCALARS,
    *SECRET_TYPES,
    *(datetime.date, datetime.time, datetime.timedelta, decimal.Decimal, enum.Enum, uuid.UUID, PurePath, AnyUrl),
    *(set, frozenset, range),
)


def is_table(value: object) -> bool:
    return is_instance(value, "pandas", "DataFrame") or is_instance(value, "pandas", "Series")


def is_chart(value: object) -> bool:
    return is_instance(value, *CHART_CLASS)


def nesting_fault(value: Any) -> str | None:
    """Why `value` cannot be walked by `snapshot` and its like, if it cannot."""
    within: set[int] = set()

    def visit(container: Any) -> str | None:
        if id(container) in within:
            return tr("The value contains itself.")
        if len(within) >= DEEPEST:
            return tr("The value is nested over {limit} deep.", limit=DEEPEST)
        within.add(id(container))
        for item in container.values() if isinstance(container, dict) else container:
            fault = visit(item) if isinstance(item, _CONTAINERS) else None
            if fault:
                return fault
        within.remove(id(container))
        return None

    return visit(value) if isinstance(value, _CONTAINERS) else None


def snapshot(value: Any) -> Any:
    """`value` with its plain lists, dicts and sets copied, so that editing the original later does not reach it."""
    if type(value) is list:
        return [item if type(item) in SCALARS else snapshot(item) for item in value]
    if type(value) in (dict, OrderedDict, defaultdict, Counter):
        entries = value.copy()
        for key, item in value.items():  # not `update`, with which a Counter adds
            entries[key] = snapshot(item)
        return entries
    return value.copy() if type(value) is set else value


def same(one: Any, other: Any) -> bool:
    """Whether nothing tells two values apart. Unlike `==`, 1 is not True, and a table is only itself."""
    try:
        return _same(one, other)
    except RecursionError:  # records that lead back to themselves, such as a tree whose nodes know their parents
        return False


def _same(one: Any, other: Any) -> bool:
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, defaultdict) and one.default_factory is not other.default_factory:
        return False
    if isinstance(one, dict):
        return list(one) == list(other) and all(_same(item, other[key]) for key, item in one.items())
    if isinstance(one, BaseModel) or hasattr(one, "__dataclass_fields__"):
        return hasattr(one, "__dict__") and _same(vars(one), vars(other))
    if isinstance(one, datetime.datetime | datetime.time) and one.tzinfo != other.tzinfo:
        return False
    if isinstance(one, decimal.Decimal | float):
        return str(one) == str(other)
    return isinstance(one, COMPARED_BY_VALUE) and bool(one == other)


def is_plain(value: Any) -> bool:
    """Whether `same` would notice every change to a snapshot of `value`."""
    if isinstance(value, list | tuple | dict):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, COMPARED_BY_VALUE)


def equal(one: Any, other: Any) -> bool:
    """`==`, as one answer for tables and arrays too."""
    if is_table(one) or is_table(other):
        return is_table(one) and bool(one.equals(other))
    if is_instance(one, "numpy", "ndarray"):
        return bool(one.shape == getattr(other, "shape", one.shape) and (one == other).all())
    return bool(one == other)


class _Brief(reprlib.Repr):
    def repr_str(self, x: str, level: int) -> str:
        return super().repr_str(redact(x), level)

    def repr_instance(self, x: Any, level: int) -> str:
        if is_instance(x, "matplotlib.figure", "Figure"):
            return "Figure"
        shape = getattr(x, "shape", None)
        if isinstance(shape, tuple):
            return f"{type(x).__name__} ({' × '.join(f'{size:,}' for size in shape)})"
        try:
            text = redact(repr(x))
        except Exception:
            return type(x).__name__
        return text if len(text) <= self.maxother else text[: self.maxother] + "…"


_brief = _Brief()
_brief.maxstring = _brief.maxother = _brief.maxlong = 80
_brief.maxlevel = 2


def brief(value: Any) -> str:
    """A line about `value` for a message or a glimpse, with secrets masked."""
    return redact(_brief.repr(value))
