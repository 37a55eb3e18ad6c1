"""Excel workbooks. A sheet is read by way of CSV, so that title rows, totals and spellings are dealt with once."""

from __future__ import annotations

import contextlib
import csv
import datetime
import io
import math
import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, BinaryIO, NamedTuple

import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter

from ..core.context import Context
from ..core.errors import BlocksError, suggest
from ._authoring import BlockExecutionError, tr
from ._layout import check_size
from ._plain import as_text
from ._records import rows_of
from ._spellings import MOST_DIGITS

LINE_BREAK = "\u2028"  # stands in for one inside a cell, so that a line's number is its row's
MOST_CELLS = 10_000_000
MOST_UNPACKED_BYTES = 500_000_000
MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_575, 16_384, 32_767  # Excel's own limits

_COMMA_DECIMAL = re.compile(r"\W*\d[\d. ]*,(\d\d?|\d{4,})\W*")
_MAYBE_NO_RESULT = re.compile(rb"(</f>|<f [^<>]*/>)(<v ?/>|<v></v>)?</c>")


class SheetText(NamedTuple):
    text: str
    decimal_mark: str


def read_sheet(data: bytes, name: str, decimal_mark: str | None, context: Context) -> SheetText:
    try:
        rows = _values(data, name, context)
    except (BlocksError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever zipfile and the XML parser raise
        raise BlockExecutionError(
            tr("The file is damaged, or is no Excel workbook: save it again as .xlsx.")
        ) from error
    texts = (cell for row in rows for cell in row if isinstance(cell, str))
    # Numbers are spelled like those that the sheet holds as text, or a column of both would be misread.
    mark = decimal_mark or ("," if any(map(_COMMA_DECIMAL.fullmatch, texts)) else ".")
    width, out = max(map(len, rows), default=0), io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        [_spelled(cell, mark) for cell in row] + [""] * (width - len(row)) for row in rows
    )
    return SheetText(out.getvalue(), mark)


def _values(data: bytes, name: str, context: Context) -> list[list[Any]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise _too_large()
        sheets = (part for part in archive.namelist() if "worksheets/" in part)
        may_lack_results = any(_MAYBE_NO_RESULT.search(archive.read(part)) for part in sheets)
    rows: list[list[Any]] = []
    blanks, width = set(), 0
    with _opened(data, data_only=True) as book:
        sheet = _chosen(book.worksheets, name, context)
        for number, cells in enumerate(_rows(sheet)):
            row = [_value(cell) for cell in cells]
            while row and row[-1] is None:
                row.pop()
            rows.append(row)
            check_size(0, width := max(width, len(row)))
            if (row and len(rows) * width > MOST_CELLS) or number > MOST_ROWS:
                raise _too_large()
            if may_lack_results:  # a formula whose result is empty text has the type "str"
                blanks |= {c.coordinate for c in cells if c.value is None and c.data_type == "n" and hasattr(c, "row")}
            if number % 1000 == 999:
                context.progress(0, 0, tr("{count} rows", count=f"{number + 1:,}"))
        if not name and width < 2 and len(book.worksheets) > 1:  # a cover sheet, or one of notes
            names = ", ".join(each.title for each in book.worksheets)
            raise BlockExecutionError(
                tr("The first sheet holds no table: under Advanced, enter one of {names}.", names=names)
            )
    if blanks:
        _refuse_formulas(data, sheet.title, blanks)
    while rows and not rows[-1]:
        rows.pop()
    return rows


def _opened(data: bytes, *, data_only: bool) -> contextlib.closing[Any]:
    return contextlib.closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only))


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # programs often state them wrongly, and rows beyond them would be lost
    yield from sheet.iter_rows()


def _too_large() -> BlockExecutionError:
    message = tr(
        "The workbook is over the limit of {cells} cells in a sheet or {most} MB unpacked: save the sheet as CSV.",
        cells=f"{MOST_CELLS:,}",
        most=MOST_UNPACKED_BYTES // 10**6,
    )
    return BlockExecutionError(message)


def _chosen(sheets: list[Any], name: str, context: Context) -> Any:
    titles = [sheet.title for sheet in sheets]
    if not name:
        first = next((sheet for sheet in sheets if sheet.sheet_state == "visible"), sheets[0])
        if len(sheets) > 1:
            context.log(tr("The sheet {name} is read, of: {names}.", name=repr(first.title), names=", ".join(titles)))
        return first
    for sheet in sheets:
        if sheet.title.strip().casefold() == name.casefold():
            return sheet
    raise BlockExecutionError(f"{tr('The workbook has no sheet {name}.', name=repr(name))} {suggest(name, titles)}")


def _refuse_formulas(data: bytes, title: str, blanks: set[str]) -> None:
    with _opened(data, data_only=False) as book:
        for cell in (cell for row in _rows(book[title]) for cell in row):
            if cell.data_type == "f" and cell.coordinate in blanks:
                message = tr(
                    "Cell {cell} has a formula that was never worked out: open the file in a spreadsheet program and "
                    "save it.",
                    cell=cell.coordinate,
                )
                raise BlockExecutionError(message)


def _value(cell: Any) -> Any:
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):  # a postcode shown as 00501
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value


def _spelled(value: Any, decimal_mark: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal_mark)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else re.sub(r"\r\n?|\n", LINE_BREAK, str(value))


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
