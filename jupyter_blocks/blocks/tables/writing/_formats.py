"""A table as the bytes of a file."""

from __future__ import annotations

from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa

from ....core.firing.context import Context
from ....core.formulas import CSV_LINE_END, escape_formula, escape_formulas
from ..._authoring import BlockExecutionError, tr
from ..._shared.plain import as_text, to_json
from ..._shared.rows import flat, rows_of
from .._shared.columns import kind_of

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")


def write_table(
    file: BinaryIO, table: pd.DataFrame, suffix: str, sheet: str, byte_order_mark: bool, context: Context
) -> None:
    table = flat(table)
    match suffix:
        case ".xlsx":
            from ._sheets import write_sheet

            write_sheet(table, file, sheet)
        case ".json":
            file.write(("[\n" + ",\n".join(map(to_json, rows_of(table))) + "\n]\n").encode())
        case ".jsonl":
            file.writelines(f"{to_json(row)}\n".encode() for row in rows_of(table))
        case ".parquet":
            try:
                table.to_parquet(file, index=False)
            except (pa.ArrowException, OverflowError) as error:
                message = tr("Parquet needs one type of value in each column: {reason}", reason=error.args[-1])
                raise BlockExecutionError(message) from None
        case _:
            names = [escape_formula(name) for name in table.columns]
            cells = pd.DataFrame({name: _for_csv(column, context) for name, column in table.items()})
            cells.to_csv(
                file,
                sep="\t" if suffix == ".tsv" else ",",
                header=names,
                index=False,
                encoding="utf-8-sig" if byte_order_mark else "utf-8",
                lineterminator=CSV_LINE_END,
            )


def _for_csv(column: pd.Series[Any], context: Context) -> pd.Series[Any]:
    if column.dtype == "float64":  # whole numbers are floats only because of an empty cell, and were not read as 3750.0
        present = column.dropna()
        is_whole = len(present) < len(column) and ((present % 1 == 0) & (present.abs() < 2**53)).all()
        return column.astype("Int64") if is_whole else column
    if kind_of(column) != "text":
        return column
    if column.dtype == object:
        column = column.map(lambda cell: as_text(cell) if isinstance(cell, list | dict) else cell)
    texts = column.astype("str")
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
