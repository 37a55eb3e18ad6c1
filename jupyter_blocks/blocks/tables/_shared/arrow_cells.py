"""A column as an Arrow array, where that changes no value."""

from __future__ import annotations

import datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

NO_ARROW_TYPE = (pa.ArrowException, OverflowError, TypeError)
"""What `arrow_cells` raises for values that no one type holds."""


def arrow_cells(column: pd.Series[Any]) -> Any:
    """Categories and sparse columns come as their plain values."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(np.asarray(column))
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return arrow_cells(pd.Series(column.cat.categories)).take(pa.array(codes, mask=codes < 0))
    return pa.array(exact_for_arrow(column), from_pandas=True)


def exact_for_arrow(column: pd.Series[Any]) -> pd.Series[Any]:
    """Among Python objects, Arrow goes by the first: it would cut a time off to fit a date, or take True for 1."""
    if column.dtype != object or infer_dtype(column) == "string":
        return column
    present = column.dropna()
    kinds = set(map(_kind_of, present))
    if kinds == {int} and min(present) >= 0 and 2**63 <= max(present) < 2**64:
        return column.astype("UInt64")
    if kinds == {int, Decimal} or (kinds == {int} and not -(2**63) <= min(present) <= max(present) < 2**63):
        return column.map(lambda cell: cell if isinstance(cell, Decimal) else Decimal(int(cell)), na_action="ignore")
    if (len(kinds) > 1 and kinds != {int, float}) or kinds == {"zoned time"}:
        raise TypeError(kinds)
    if any(getattr(cell, "nanosecond", 0) or getattr(cell, "nanoseconds", 0) for cell in present):
        return column.infer_objects()  # Arrow takes an object to have microseconds at most
    return column


def _kind_of(cell: Any) -> object:
    if isinstance(cell, datetime.datetime):
        return "zoned moment" if cell.tzinfo else datetime.datetime
    if isinstance(cell, datetime.time) and cell.tzinfo:
        return "zoned time"
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, list | tuple | np.ndarray):
        return list
    return next((kind for kind in (bool, int, float, str, datetime.timedelta) if isinstance(cell, kind)), type(cell))
