"""How large a table, and a whole number in it, may be."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute

from ..._authoring import BlockExecutionError, tr
from ..._shared.memory import require_memory

MOST_COLUMNS = 2000
MOST_DIGITS = 15  # a float, which a missing value or a mean makes of a whole number, holds no more
CELL_BYTES = 8  # a number, a pointer to an object, or where a text starts


def check_width(width: int) -> None:
    if width > MOST_COLUMNS:
        message = tr("The table has {count} columns, and the limit is {most}.", count=width, most=MOST_COLUMNS)
        raise BlockExecutionError(message)


def check_size(rows: int, width: int) -> None:
    """For a table that can be far larger than what it is made from, and exists twice while it is made."""
    check_width(width)
    require_memory(2 * rows * width * CELL_BYTES, rows)


def content_bytes(column: pd.Series[Any], repeats: np.ndarray[Any, Any]) -> float:
    """What the cells need beyond `CELL_BYTES`, when each is repeated so often. Arrow copies a text for each row."""
    if not len(column) or not isinstance(column.array, pd.arrays.ArrowExtensionArray):
        return 0
    cells = pa.array(column)
    try:
        lengths = pa.compute.binary_length(cells).fill_null(0).to_numpy()
    except pa.ArrowNotImplementedError:  # not text
        lengths = max(0, cells.nbytes / len(cells) - CELL_BYTES)
    return float((lengths * repeats.astype(float)).sum())
