"""A table as the bytes of a file."""

from __future__ import annotations

import datetime
import io
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ....core.firing.context import Context
from ....core.formulas import CSV_LINE_END, escape_formula, escape_formulas
from ..._authoring import BlockExecutionError, tr
from ..._shared.plain import to_json
from ..._shared.text_columns import TEXT
from .._shared.arrow_cells import NO_ARROW_TYPE, exact_for_arrow
from .._shared.columns import kind_of
from ._cells import broken_text, cell_text, is_nested, python_cells

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")

_ROWS_AT_ONCE = 10_000


def write_table(file: BinaryIO, table: pd.DataFrame, suffix: str, byte_order_mark: bool, context: Context) -> None:
    """Any format but a workbook."""
    try:
        match suffix:
            case ".json":
                file.write(b"[\n")
                file.writelines(b",\n" + row if at else row for at, row in enumerate(_json_rows(table, context)))
                file.write(b"\n]\n")
            case ".jsonl":
                file.writelines(row + b"\n" for row in _json_rows(table, context))
            case ".parquet":
                _write_parquet(file, table)
            case _:
                _write_delimited(file, table, "\t" if suffix == ".tsv" else ",", byte_order_mark, context)
    except UnicodeEncodeError:
        for name, column in table.items():
            for row, cell in enumerate([name, *column], 1):
                if re.search("[\ud800-\udfff]", cell_text(cell)):
                    raise BlockExecutionError(broken_text(row, str(name))) from None
        raise


def _json_rows(table: pd.DataFrame, context: Context) -> Iterator[bytes]:
    names = list(table.columns)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        context.progress(start, len(table))
        columns = [_for_json(column) for _, column in table.iloc[start : start + _ROWS_AT_ONCE].items()]
        for number, cells in enumerate(zip(*columns, strict=True), start + 1):
            try:
                yield to_json(dict(zip(names, cells, strict=True))).encode()
            except BlockExecutionError as error:
                name = next(name for name, cell in zip(names, cells, strict=True) if not _fits_json(cell))
                message = tr("Row {row} of column {name}: {reason}", row=number, name=repr(name), reason=error)
                raise BlockExecutionError(message) from None


def _fits_json(cell: Any) -> bool:
    try:
        to_json(cell)
    except BlockExecutionError:
        return False
    return True


def _for_json(column: pd.Series[Any]) -> list[Any]:
    cells = python_cells(column)
    return cells if column.dtype.kind in "biuf" else list(map(_json_cell, cells))


def _json_cell(cell: Any) -> Any:
    if isinstance(cell, datetime.datetime):
        return cell.isoformat()  # with its nanoseconds
    has_nanoseconds = isinstance(cell, pd.Timedelta) and cell.nanoseconds
    return str(cell) if has_nanoseconds or isinstance(cell, pd.Period | pd.Interval | complex) else cell


def _write_parquet(file: BinaryIO, table: pd.DataFrame) -> None:
    table = table.copy(deep=False)
    try:
        for name, column in table.items():
            table[name] = _for_parquet(column)
        pq.write_table(_readable_by_pandas(pa.Table.from_pandas(table, preserve_index=False)), file)
    except NO_ARROW_TYPE:
        for name, column in table.items():
            try:
                _for_parquet(column).to_frame().to_parquet(io.BytesIO(), index=False)
            except NO_ARROW_TYPE:
                message = tr("Parquet has no one type for the values of column {name}: make them text.", name=name)
                raise BlockExecutionError(message) from None
        raise


def _readable_by_pandas(table: pa.Table) -> pa.Table:
    """pandas notes each column's type by name, and fails on the whole file over a name like list<int64>[pyarrow]."""
    notes = table.schema.pandas_metadata
    for note in notes["columns"]:
        if note["numpy_type"].endswith("[pyarrow]") and re.search("[<(]", note["numpy_type"]):
            note["numpy_type"] = "object"
    return table.replace_schema_metadata({"pandas": json.dumps(notes)})


def _for_parquet(column: pd.Series[Any]) -> pd.Series[Any]:
    if isinstance(column.dtype, pd.SparseDtype):
        return pd.Series(np.asarray(column), name=column.name)
    if isinstance(column.dtype, pd.CategoricalDtype) and isinstance(column.cat.categories, pd.IntervalIndex):
        return column.cat.rename_categories(str)  # as `pd.cut` makes them
    return exact_for_arrow(column)


def _write_delimited(file: BinaryIO, table: pd.DataFrame, separator: str, has_mark: bool, context: Context) -> None:
    cells = pd.DataFrame({name: _for_csv(column, context) for name, column in table.items()})
    cells.to_csv(
        file,
        sep=separator,
        header=[escape_formula(name) for name in table.columns],
        index=False,
        encoding="utf-8-sig" if has_mark else "utf-8",
        lineterminator=CSV_LINE_END,
    )


def _for_csv(column: pd.Series[Any], context: Context) -> pd.Series[Any]:
    if column.dtype == "float64":  # whole numbers are floats only because of an empty cell, and were not read as 3750.0
        present = column.dropna()
        is_whole = len(present) < len(column) and ((present % 1 == 0) & (present.abs() < 2**53)).all()
        return column.astype("Int64") if is_whole else column
    if kind_of(column) != "text":
        return column
    if column.dtype == object or isinstance(column.dtype, pd.ArrowDtype):
        cells = [
            cell_text(cell) if is_nested(cell) or isinstance(cell, bytes) else cell for cell in python_cells(column)
        ]
        column = pd.Series(cells, dtype=object, name=column.name)
    texts = column.astype(TEXT)
    escaped = escape_formulas(texts)
    if escaped is texts:
        return texts
    message = tr(
        "In column {name}, text that a spreadsheet would run as a formula got an apostrophe in front. "
        "An .xlsx file needs none.",
        name=repr(column.name),
    )
    context.log(message)
    return escaped
