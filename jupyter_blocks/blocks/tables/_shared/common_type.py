"""Putting columns under one another, in a type that holds every value as it was."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..._authoring import tr
from .columns import cells_at, is_empty, kind_of, plain, texts_of
from .exact_numbers import as_decimal, fits_a_float, narrowest


def are_alike(columns: Sequence[pd.Series[Any]]) -> bool:
    """Whether their cells can be compared. An empty column's type says nothing."""
    return len({_nature(column) for column in columns if not is_empty(column).all()}) <= 1


def _nature(column: pd.Series[Any]) -> tuple[str, bool]:
    kind = kind_of(column)
    if kind in ("date", "text"):
        cell = column.iloc[int(is_empty(column).argmin())]
        return kind, isinstance(cell, str) if kind == "text" else getattr(cell, "tzinfo", None) is None
    return kind, True


def concatenated(columns: Sequence[pd.Series[Any]], name: object, log: Callable[[str], object]) -> pd.Series[Any]:
    """All the cells, numbered afresh. Columns that are not alike become text, which is logged."""
    first = columns[0]
    if first.dtype != object and all(_have_one_type(column, first) for column in columns):
        return pd.concat(columns, ignore_index=True)
    if not are_alike(columns):  # such as ids, of which only some start with 0
        log(tr("Column {name} has different types, and becomes text.", name=repr(name)))
        return pd.concat(map(texts_of, columns), ignore_index=True)
    is_filled = [not is_empty(column).all() for column in columns]
    filled = [column for column, has_cells in zip(columns, is_filled, strict=True) if has_cells]
    cells = _in_one_type(filled or [first])
    return spread(cells, np.repeat(is_filled, list(map(len, columns))))


def spread(cells: pd.Series[Any], where: np.ndarray[Any, Any]) -> pd.Series[Any]:
    """A cell for each truth: the next of `cells` where it is true, and else an empty one."""
    return cells_at(cells, np.where(where, where.cumsum() - 1, -1))


def _have_one_type(one: pd.Series[Any], other: pd.Series[Any]) -> bool:
    if isinstance(one.dtype, pd.CategoricalDtype) and isinstance(other.dtype, pd.CategoricalDtype):
        return one.dtype == other.dtype and one.dtype.categories.dtype == other.dtype.categories.dtype
    return bool(one.dtype == other.dtype)


def _in_one_type(columns: list[pd.Series[Any]]) -> pd.Series[Any]:
    if all(_have_one_type(column, columns[0]) for column in columns):
        return pd.concat(columns, ignore_index=True)
    kind, is_usual = _nature(columns[0])
    if kind == "number":
        return _numbers_in_one_type([plain(column) for column in columns])
    # Times in several zones stay objects, since any one zone would move some of them to another day.
    if is_usual or (kind == "date" and all(column.dtype.kind == "M" for column in columns)):
        with contextlib.suppress(pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta):
            return pd.concat(map(plain, columns), ignore_index=True)
    return pd.concat([column.astype(object) for column in columns], ignore_index=True)


def _numbers_in_one_type(columns: list[pd.Series[Any]]) -> pd.Series[Any]:
    codes = {column.dtype.kind for column in columns}
    if codes in ({"i"}, {"u"}):
        return pd.concat(columns, ignore_index=True)
    if "f" in codes and all(map(fits_a_float, columns)):
        return pd.concat([column.astype("float64") for column in columns], ignore_index=True)
    cells = pd.concat([column.astype(object) for column in columns], ignore_index=True)
    return narrowest(cells if codes == {"i", "u"} else cells.map(as_decimal, na_action="ignore"))
