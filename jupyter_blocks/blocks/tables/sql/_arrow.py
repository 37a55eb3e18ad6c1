"""Columns to and from Arrow, in which DuckDB takes and gives them without rounding."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..._authoring import BlockExecutionError, tr
from ..._shared.memory import NEVER_REFUSED, free_memory
from ..._shared.plain import as_text
from ..._shared.rows import require_distinct
from .._shared.arrow_cells import NO_ARROW_TYPE, arrow_cells
from .._shared.records import from_arrow

Log: TypeAlias = Callable[[str], object]

MOST_RESULT_BYTES = 4 * 10**9
_MOST_DECIMAL_DIGITS = 38
_FLOAT_DIGITS = 15
_DAY_NANOSECONDS = 86_400 * 10**9


def to_arrow(column: pd.Series[Any], log: Log) -> Any:
    """The column's values in a type that databases have, or else as text."""
    try:
        cells = _in_sql_type(arrow_cells(column))
    except NO_ARROW_TYPE:
        log(tr("SQL has no type for the values of column {name}, so it takes them as text.", name=repr(column.name)))
        return pa.array(column.astype(object).map(_text_of, na_action="ignore"), pa.large_string(), from_pandas=True)
    if cells.type not in (pa.duration("ns"), pa.time64("ns")) and not _is_zoned_in_nanoseconds(cells.type):
        return cells
    # Microseconds are SQL's usual unit, and few functions take any other.
    if pa.types.is_timestamp(cells.type):
        try:
            return cells.cast(pa.timestamp("us", cells.type.tz))
        except pa.ArrowInvalid:
            return cells
    rounded = cells.cast(pa.duration("us") if pa.types.is_duration(cells.type) else pa.time64("us"), safe=False)
    if not rounded.cast(cells.type).equals(cells):
        log(tr("SQL counts in microseconds, so column {name} loses its nanoseconds.", name=repr(column.name)))
    return rounded


def _is_zoned_in_nanoseconds(kind: Any) -> bool:
    return bool(pa.types.is_timestamp(kind) and kind.tz and kind.unit == "ns")


def _text_of(cell: Any) -> str:
    return as_text(cell) if isinstance(cell, list | dict) else str(cell)


def as_texts(cells: Any) -> Any:
    return pa.array([None if cell is None else _text_of(cell) for cell in cells.to_pylist()], pa.large_string())


def _in_sql_type(cells: Any) -> Any:
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return _in_sql_type(cells.cast(kind.value_type))
    if pa.types.is_float16(kind):
        return cells.cast(pa.float32())
    if pa.types.is_decimal(kind):
        scale = max(kind.scale, 0)
        return cells.cast(pa.decimal128(min(kind.precision + scale - kind.scale, _MOST_DECIMAL_DIGITS), scale))
    if isinstance(kind, pa.ExtensionType):  # pandas' periods and intervals, which would show as their inner numbers
        raise TypeError(kind)
    return cells


def gather(reader: Any) -> pa.Table:
    """All the batches of a result, unless they outgrow the memory."""
    batches, size = [], 0
    for batch in reader:
        size = size + batch.nbytes
        require_room(size, batch.nbytes)
        batches.append(batch)
    return pa.Table.from_batches(batches, reader.schema)


def require_room(size: int, batch_size: int) -> None:
    if size > MOST_RESULT_BYTES:
        raise BlockExecutionError(tr("The result is over {most} GB: add a LIMIT.", most=MOST_RESULT_BYTES // 10**9))
    if size > NEVER_REFUSED and size + batch_size > free_memory():  # for the copy in pandas, and the next batch
        raise BlockExecutionError(tr("The result does not fit in the free memory: add a LIMIT."))


def to_frame(result: pa.Table) -> pd.DataFrame:
    require_distinct(result.column_names)
    columns = [_durations(each) if pa.types.is_interval(each.type) else each for each in result.columns]
    return from_arrow(pa.table(columns, result.column_names))


def _durations(intervals: Any) -> Any:
    """Intervals as durations, unless one counts months, whose length varies."""
    cells = intervals.combine_chunks()
    if not len(cells):
        return pa.array([], pa.duration("us"))
    layout = np.dtype([("months", "i4"), ("days", "i4"), ("nanoseconds", "i8")])
    parts = np.frombuffer(cells.buffers()[1], layout, cells.offset + len(cells))[cells.offset :]
    is_empty = cells.is_null().to_numpy(zero_copy_only=False)
    if parts["months"][~is_empty].any():
        return intervals
    microseconds = parts["days"].astype("i8") * (_DAY_NANOSECONDS // 1000) + parts["nanoseconds"] // 1000
    return pa.array(microseconds, pa.duration("us"), mask=is_empty)


def as_plain_numbers(decimals: Any) -> Any:
    """Decimals as integers or floats, which pandas computes with, unless that would round one."""
    if not decimals.type.scale:
        try:
            return decimals.cast(pa.int64())
        except pa.ArrowInvalid:
            return decimals
    texts = decimals.cast(pa.string())
    if decimals.type.precision > _FLOAT_DIGITS:
        digits = pc.utf8_trim(pc.replace_substring_regex(texts, r"E.*|[-.]", ""), "0")
        if (pc.max(pc.utf8_length(digits)).as_py() or 0) > _FLOAT_DIGITS:
            return decimals
    return texts.cast(pa.float64())  # a direct cast makes 0.3 into 0.30000000000000004
