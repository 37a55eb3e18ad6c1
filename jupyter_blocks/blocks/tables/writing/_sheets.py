"""A table as an Excel workbook."""

from __future__ import annotations

import datetime
import math
import re
from decimal import Decimal
from typing import Any, BinaryIO

import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter

from ..._authoring import BlockExecutionError, tr
from ..._shared.plain import as_text
from ..._shared.rows import rows_of
from .._shared.limits import MOST_DIGITS

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_575, 16_384, 32_767  # Excel's own limits


def write_sheet(table: pd.DataFrame, file: BinaryIO, name: str) -> None:
    if len(table) > MOST_ROWS or table.shape[1] > MOST_COLUMNS:
        message = tr(
            "A sheet holds {rows} rows and {columns} columns at most: write CSV or Parquet instead.",
            rows=f"{MOST_ROWS:,}",
            columns=f"{MOST_COLUMNS:,}",
        )
        raise BlockExecutionError(message)
    if re.search(r"[\\/*?:\[\]]|.{32}", name):
        raise BlockExecutionError(tr("A sheet's name has up to 31 characters, and none of \\ / * ? : [ ]"))
    rows = [list(table.columns), *([_storable(value) for value in row.values()] for row in rows_of(table))]
    for number, row in enumerate(rows, 1):
        for column, value in zip(table.columns, row, strict=True):
            if isinstance(value, str) and (len(value) > LONGEST_CELL or ILLEGAL_CHARACTERS_RE.search(value)):
                message = tr(
                    "Row {row} of column {name} has a control character or over {most} characters, which a sheet "
                    "cannot hold: write CSV or Parquet instead.",
                    row=number,
                    name=repr(column),
                    most=f"{LONGEST_CELL:,}",
                )
                raise BlockExecutionError(message)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet(name or "Sheet1")
    sheet.freeze_panes = "A2"
    for position, cells in enumerate(zip(*rows[:100], strict=True), 1):  # too narrow a column shows a date as ####
        width = max(len(str(cell)) for cell in cells)
        sheet.column_dimensions[get_column_letter(position)].width = min(max(width + 2, 9), 50)
    for row in rows:
        sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in row])
    book.save(file)


def _storable(value: Any) -> Any:
    """`value`, or its text if Excel would round or refuse it."""
    if isinstance(value, datetime.datetime | datetime.time) and value.tzinfo:
        return value.isoformat()
    if isinstance(value, datetime.date) and value.year < 1900:
        return value.isoformat()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    if isinstance(value, int | Decimal):
        return value if len(Decimal(value).as_tuple().digits) <= MOST_DIGITS else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if value is None or isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return value
    return as_text(value) if isinstance(value, list | dict) else str(value)


def _text_cell(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # openpyxl takes text that starts with = for a formula
    cell.quotePrefix = text.startswith(("=", "+", "-", "@"))  # and Excel would, once the cell is edited
    return cell
