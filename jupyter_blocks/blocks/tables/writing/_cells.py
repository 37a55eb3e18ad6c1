"""Single cells, for the formats that are written one by one."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ....core.types.plain import cells_of
from ..._authoring import BlockExecutionError, tr
from ..._shared.plain import as_text


def python_cells(column: pd.Series[Any]) -> list[Any]:
    """Python's own values, and None for an empty cell."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = pd.Series(np.asarray(column))
    cells = cells_of(column)
    if getattr(column.dtype, "numpy_dtype", column.dtype) == np.float32:  # or 0.1 would be 0.10000000149011612
        return [None if cell is None else float(str(np.float32(cell))) for cell in cells]
    if column.dtype == object:
        return [_from_numpy(cell) if isinstance(cell, np.generic) else cell for cell in cells]
    return cells


def _from_numpy(cell: np.generic) -> Any:
    if isinstance(cell, np.datetime64):
        return pd.Timestamp(cell)
    return pd.Timedelta(cell) if isinstance(cell, np.timedelta64) else cell.item()


def is_nested(cell: Any) -> bool:
    return isinstance(cell, list | tuple | set | frozenset | Mapping | np.ndarray)


def cell_text(cell: Any) -> str:
    """JSON for what holds other values: `str` of an array leaves out all but a few of them."""
    if is_nested(cell):
        with contextlib.suppress(BlockExecutionError):
            return as_text(cell)
    return str(cell.tolist() if isinstance(cell, np.ndarray) else cell)


def broken_text(row: int, column: str) -> str:
    return tr(
        "Row {row} of column {name} holds half of a character, which no file can store: clean the text first.",
        row=row,
        name=repr(column),
    )
