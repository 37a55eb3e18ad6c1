"""Giving a block values that it may edit, and finding the objects in them that it shares all the same."""

from __future__ import annotations

import copy
import fractions
import itertools
from collections.abc import Callable
from typing import Any

from .annotations import is_instance
from .values import COMPARED_BY_VALUE, SCALARS, is_table

SHARES = 0  # no object has this id
_MAY_HOLD_CONTAINERS = ("mixed", "mixed-integer", "unknown-array")  # as pandas calls such cells


def own_array(array: Any) -> Any:
    """A copy, unless that could take far more memory than the array does: then a read-only view."""
    span = array.itemsize + sum(abs(step) * (size - 1) for step, size in zip(array.strides, array.shape, strict=True))
    if is_instance(array, "numpy", "memmap") or (array.size and span < array.nbytes):  # on disk, or broadcast
        view = array.view()
        view.flags.writeable = False
        return view
    return array.copy(order="K")


def shared_array(array: Any) -> Any:
    """For `isolate`, where only lists, dicts and sets need to be copies. It shares the cells of tables too."""
    return array


def own_table(table: Any) -> Any:
    """A copy whose cells can be set. It takes no memory until then where pandas copies on write, as pandas 3 does."""
    import pandas

    return table.copy(deep=pandas.__version__.startswith("2.") and pandas.get_option("mode.copy_on_write") is not True)


def isolate(value: Any, copies: dict[int, Any] | None = None, copy_array: Callable[[Any], Any] = own_array) -> Any:
    """A version of `value` that can be edited without changing the original.

    Lists, dicts, sets, arrays and tables are copied at every depth, and other objects are shared.
    `copies` gets the key `SHARES` if anything may be.
    """
    kind = type(value)
    if kind in SCALARS:
        return value
    copies = {} if copies is None else copies
    if id(value) in copies:  # a list that holds itself, or is held twice
        return copies[id(value)]
    if kind is list:
        items: list[Any] = []
        copies[id(value)] = items
        items.extend([item if type(item) in SCALARS else isolate(item, copies, copy_array) for item in value])
        return items
    if isinstance(value, dict):
        entries = copies[id(value)] = value.copy() if kind is dict else _copy_of_subclass(value)
        if entries is value:
            copies[SHARES] = True
            return value
        for key, item in value.items():
            if type(item) not in SCALARS:
                entries[key] = isolate(item, copies, copy_array)
        return entries
    if kind is tuple:
        return tuple([isolate(item, copies, copy_array) for item in value])
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make([isolate(item, copies, copy_array) for item in value])
    if kind is set or kind is bytearray:
        if kind is set and not SCALARS.issuperset(map(type, value)):
            copies[SHARES] = True
        return value.copy()
    if is_table(value):
        return _isolate_table(value, copies, copy_array)
    if is_instance(value, "numpy", "ndarray"):
        array = copies[id(value)] = copy_array(value)
        if array is not value and array.dtype == object and array.flags.writeable:
            _isolate_cells(array, copies, copy_array)
        elif array.dtype == object:
            copies[SHARES] = True
        return array
    if is_instance(value, "polars", "DataFrame") or is_instance(value, "polars", "Series"):
        return value.clone()  # which is copied on write
    copies[SHARES] = True
    return value


def _copy_of_subclass(entries: dict[Any, Any]) -> dict[Any, Any]:
    """`copy()` would give a plain dict. One that refuses to be copied or written to is shared."""
    try:
        duplicate = copy.copy(entries)
        for key in itertools.islice(entries, 1):
            duplicate[key] = entries[key]
    except Exception:
        return entries
    return duplicate


def _isolate_cells(cells: Any, copies: dict[int, Any], copy_array: Callable[[Any], Any]) -> None:
    flat = cells.ravel(order="K")  # a view, as the array is a fresh copy
    for index, cell in enumerate(flat):
        if type(cell) not in SCALARS:
            flat[index] = isolate(cell, copies, copy_array)


def _object_columns(table: Any) -> dict[int, Any]:
    """By position, the cells of those columns that may hold lists or other objects."""
    from pandas.api.types import infer_dtype

    if table.ndim == 1:
        columns = {0: table} if table.dtype == object else {}
    else:
        columns = {index: table.iloc[:, index] for index, dtype in enumerate(table.dtypes) if dtype == "object"}
    return {index: each.to_numpy() for index, each in columns.items() if infer_dtype(each) in _MAY_HOLD_CONTAINERS}


def _isolate_table(table: Any, copies: dict[int, Any], copy_array: Callable[[Any], Any]) -> Any:
    from pandas import Series

    own = table.copy(deep=False) if copy_array is shared_array and table.ndim == 2 else own_table(table)
    for index, shared in _object_columns(table).items():
        cells = shared.copy()
        _isolate_cells(cells, copies, copy_array)
        if table.ndim == 1:
            own.iloc[:] = cells
        else:
            own.isetitem(index, Series(cells, index=table.index, dtype=object, copy=False))
    return own


def shared_objects(values: list[Any]) -> list[Any]:
    """The objects in `values` that `isolate` would share, and that are not known to be immutable."""
    found, pending, seen = [], values.copy(), set()
    for value in pending:
        kind = type(value)
        if kind in SCALARS or id(value) in seen:
            continue
        seen.add(id(value))
        if kind in (list, tuple, set, frozenset) or (isinstance(value, tuple) and hasattr(value, "_make")):
            parts = value
        elif isinstance(value, dict):
            parts = value.values()
        elif is_table(value):
            parts = [cell for cells in _object_columns(value).values() for cell in cells]
        elif is_instance(value, "numpy", "ndarray"):
            parts = value.ravel() if value.dtype == object else ()
        else:
            is_polars = is_instance(value, "polars", "DataFrame") or is_instance(value, "polars", "Series")
            is_number = isinstance(value, fractions.Fraction) or is_instance(value, "numpy", "generic")
            if not (is_polars or is_number or isinstance(value, (bytearray, *COMPARED_BY_VALUE))):
                found.append(value)
            continue
        if not SCALARS.issuperset(map(type, parts)):
            pending.extend(parts)
    return found
