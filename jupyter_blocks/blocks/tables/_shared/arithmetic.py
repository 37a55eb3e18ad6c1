"""Computing with a column of numbers, durations or dates. The last two count as whole numbers of their unit."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ..._authoring import BlockExecutionError, tr
from .columns import kind_of, plain, require_numbers
from .exact_numbers import magnitude, narrowest

_NOT_A_TIME = np.iinfo("int64").min


def operands(column: pd.Series[Any], *, dates: bool) -> pd.Series[Any]:
    """The plain column, if it can be computed with. Dates have a mean and a difference, but no sum."""
    kind = kind_of(column)
    if kind == "duration" or (kind == "date" and dates):
        return plain(column)
    require_numbers(column)
    return plain(column) if kind in ("number", "boolean") else pd.Series(np.nan, column.index, name=column.name)


def is_time(column: pd.Series[Any]) -> bool:
    return column.dtype.kind in "mM"


def as_numbers(column: pd.Series[Any]) -> pd.Series[Any]:
    """The numbers of `operands`."""
    if not is_time(column):
        return column
    ticks = column.to_numpy(dtype=f"{column.dtype.kind}8[{column.dt.unit}]").view("int64")
    return pd.Series(pd.arrays.IntegerArray(ticks, ticks == _NOT_A_TIME), column.index, name=column.name)


def as_result(numbers: pd.Series[Any], column: pd.Series[Any], *, is_difference: bool = False) -> pd.Series[Any]:
    """What was worked out from `as_numbers(column)`, in the column's terms."""
    if not is_time(column):
        return narrowest(numbers) if numbers.dtype == object else numbers
    unit, is_date = column.dt.unit, column.dtype.kind == "M" and not is_difference
    if magnitude(numbers.dropna()) >= 2**63:  # 292 years of nanoseconds
        if unit != "ns" or (numbers.dropna() % 1000).any() or magnitude(numbers.dropna()) >= 2**63 * 1000:
            message = tr("The result for column {name} is too long for a duration.", name=repr(str(column.name)))
            raise BlockExecutionError(message)
        numbers, unit = numbers // 1000, "us"
    ticks = numbers.to_numpy(dtype="int64", na_value=_NOT_A_TIME)
    times = pd.Series(ticks.view(f"{'M' if is_date else 'm'}8[{unit}]"), numbers.index)
    return times.dt.tz_localize("UTC").dt.tz_convert(column.dt.tz) if is_date and column.dt.tz else times
