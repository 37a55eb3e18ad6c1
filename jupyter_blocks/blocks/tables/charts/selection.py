"""A selection: for each column an inclusive range of numbers or dates, or a list of anything else.

Numbers and dates also take a list of ranges, for bars that are no neighbours. None in a list stands for empty cells,
and as the end of a range leaves it open.
"""

from __future__ import annotations

import datetime
import functools
import math
import operator
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ....core.errors import suggest
from ....core.types.values import brief
from ..._authoring import BlockExecutionError, tr
from .._shared.columns import Kind, column_of, is_empty, kind_of, local_times, plain
from .._shared.conditions import Truths, rows_where
from .._shared.typed_values import in_type_of, read_as

Selection: TypeAlias = dict[str, list[Any]]
RANGED: tuple[Kind, ...] = ("number", "date", "duration")


def rows_in(table: pd.DataFrame, selection: Mapping[str, list[Any]]) -> Truths:
    """A truth for each row. The selection names a column at least."""
    truths = (cells_in(_column(table, name), chosen) for name, chosen in selection.items())
    return functools.reduce(np.logical_and, truths)


def _column(table: pd.DataFrame, name: str) -> pd.Series[Any]:
    try:
        return column_of(table, name)
    except BlockExecutionError:
        if name in map(str, table.columns):  # more than once
            raise
        message = tr(
            "The selection names column {name}, which the table does not have. Take it out of Selection.",
            name=repr(name),
        )
        raise BlockExecutionError(f"{message} {suggest(name, table.columns)}") from None


def cells_in(column: pd.Series[Any], chosen: list[Any]) -> Truths:
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = cells_in(column.cat.categories.to_series(name=column.name), chosen)
        takes_empty = None in (ranges_of(column, chosen) if kind_of(column) in RANGED else chosen)
        return np.append(categories, takes_empty)[column.cat.codes.to_numpy()]
    kind = kind_of(column)
    try:
        if kind not in RANGED:
            return _listed(column, kind, chosen)
        parts = [is_empty(column) if ends is None else _within(column, *ends) for ends in ranges_of(column, chosen)]
        return functools.reduce(np.logical_or, parts) if parts else np.zeros(len(column), bool)
    except BlockExecutionError:
        if column.notna().any():
            raise
        return np.full(len(column), chosen == [None])  # an empty column's type says nothing


def ranges_of(column: pd.Series[Any], chosen: list[Any]) -> list[list[Any] | None]:
    """The ranges of a column of numbers or dates, their ends read as its cells."""
    is_several = chosen != [None, None] and all(each is None or isinstance(each, list | tuple) for each in chosen)
    ranges = chosen if is_several else [chosen]
    kind = kind_of(column)
    read = [ends if ends is None else [_end(column, kind, end, chosen) for end in ends] for ends in ranges]
    if any(ends is not None and len(ends) != 2 for ends in read):
        raise _misfit(column, chosen)
    return read


def _end(column: pd.Series[Any], kind: Kind, end: Any, chosen: list[Any]) -> Any:
    # ["1", "3"] was picked from text, and must not become a range unseen when the column turns into numbers.
    was_text = kind == "number" and isinstance(end, str) and column.dtype.kind != "O"
    value = read_as(kind, end)
    if end is not None and (value is None or was_text):
        raise _misfit(column, chosen)
    return value


def _listed(column: pd.Series[Any], kind: Kind, chosen: list[Any]) -> Truths:
    present = [each for each in chosen if each is not None]
    if not all(isinstance(each, str if kind == "text" else bool | np.bool_) for each in present):
        raise _misfit(column, chosen)
    if kind == "boolean":
        return rows_where(column, "is one of", chosen, match_case=True)
    cells = column if pd.api.types.is_string_dtype(column) else plain(column)
    truths: Truths = cells.isin(present).to_numpy(dtype=bool)
    return truths | is_empty(column) if None in chosen else truths


def _within(column: pd.Series[Any], low: Any, high: Any) -> Truths:
    """The ends are brought to the column's type and not the other way, which would copy every cell."""
    cells, is_below = plain(column), operator.le
    if cells.dtype.kind == "M":
        if type(high) is datetime.date:  # it stands for its whole day
            high, is_below = pd.Timestamp(np.datetime64(high) + 1), operator.lt
        low, high = (None if end is None else pd.Timestamp(end) for end in (low, high))
        has_zone = {end.tz is not None for end in (low, high) if end is not None}
        if has_zone == {False} and cells.dt.tz is not None:
            cells, low, high = _by_one_clock(column, low, high)
        elif has_zone - {cells.dt.tz is not None}:
            raise _misfit(column, [str(low), str(high)])
    if low is not None and high is not None and low > high:
        message = tr("The selection of column {name} must start with its lower end.", name=repr(str(column.name)))
        raise BlockExecutionError(message)
    if cells.dtype.kind in "iuf":
        low, high = _fitted(cells, low, math.ceil), _fitted(cells, high, math.floor)
    holds = cells.notna() if low is None else cells >= low
    if high is not None:
        holds &= is_below(cells, high)
    return np.asarray(holds.to_numpy(dtype=bool, na_value=False))


def _by_one_clock(column: pd.Series[Any], *ends: pd.Timestamp | None) -> tuple[pd.Series[Any], Any, Any]:
    """Ends without a zone mean the column's own clock. Only an hour that it skips or repeats needs the cells moved."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        low, high = (end and end.tz_localize(column.dtype.tz, ambiguous="NaT", nonexistent="NaT") for end in ends)
        if not any(end is not None and pd.isna(end) for end in (low, high)):
            return column, low, high
    return local_times(column), ends[0], ends[1]


def _fitted(cells: pd.Series[Any], end: Any, inwards: Any) -> Any:
    if end is None:
        return None
    if cells.dtype.kind != "f" and end.is_finite():
        return inwards(end)
    fitted = in_type_of(cells, end) if cells.dtype.kind == "f" else None
    return np.float64(end) if fitted is None else fitted


def _misfit(column: pd.Series[Any], chosen: list[Any]) -> BlockExecutionError:
    examples = {
        "number": "[4, 8]",
        "date": '["2026-01-01", "2026-01-31"]',
        "duration": '["5 min", "2 h"]',
        "boolean": "[true]",
        "text": '["fog", "sun"]',
    }
    message = tr(
        "The selection {value} does not fit column {name}, which takes one such as {example}. "
        "Change it, or take it out of Selection.",
        value=brief(chosen),
        name=repr(str(column.name)),
        example=examples[kind_of(column)],
    )
    return BlockExecutionError(message)
