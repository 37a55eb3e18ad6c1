"""Reading an Excel sheet, by way of CSV, so that title rows, totals and spellings are dealt with once.

Calamine, which is far faster, reads it unless it would lose something. Then openpyxl does.
"""

from __future__ import annotations

import contextlib
import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple

import openpyxl
from openpyxl.utils import column_index_from_string
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ....core.errors import BlocksError, suggest
from ....core.firing.context import Context
from ..._authoring import BlockExecutionError, tr
from .._shared.limits import check_width

LINE_BREAK = "\u2028"  # stands in for one inside a cell, so that a line's number is its row's
MOST_CELLS = 10_000_000
MOST_UNPACKED_BYTES = 500_000_000
MOST_ROWS = 2**20

_COMMA_DECIMAL = re.compile(r"\W*\d[\d. ]*,(\d\d?|\d{4,})\W*")
_MAYBE_NO_RESULT = re.compile(rb"(</f>|<f [^<>]*/>)(<v ?/>|<v></v>)?</c>")
_ERROR_OR_LONG_ID = re.compile(rb""" t=["']e["']|<v>-?\d{16,}<""")
_LEADING_ZEROS = re.compile(rb"""formatCode=["']00+["']""")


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
        [_cell_text(cell, mark) for cell in row] + [""] * (width - len(row)) for row in rows
    )
    return SheetText(out.getvalue(), mark)


def _values(data: bytes, name: str, context: Context) -> list[list[Any]]:
    is_plain, may_lack_results = True, False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise _too_large()
        for xml in (archive.read(part) for part in archive.namelist() if part.endswith(".xml")):
            if xml.count(b"</c>") > MOST_CELLS:  # parsing that many would take minutes
                raise _too_large()
            may_lack_results |= b"<f" in xml and bool(_MAYBE_NO_RESULT.search(xml))
            is_plain = is_plain and not may_lack_results and _is_plain(xml)
    rows = (
        _read_with_calamine(data, name, context)
        if is_plain
        else _read_with_openpyxl(data, name, may_lack_results, context)
    )
    while rows and not rows[-1]:
        rows.pop()
    return rows


def _is_plain(xml: bytes) -> bool:
    if b"<!DOCTYPE" in xml or _ERROR_OR_LONG_ID.search(xml) or _LEADING_ZEROS.search(xml):
        return False
    # Calamine makes room for the whole rectangle at once, however few cells are in it.
    columns = set(re.findall(rb"""\sr=["']([A-Za-z]+)""", xml))
    height = max(map(int, set(re.findall(rb"""\sr=["'][A-Za-z]*(\d+)""", xml))), default=0)
    return height * max((column_index_from_string(each.decode()) for each in columns), default=1) <= MOST_CELLS


def _read_with_calamine(data: bytes, name: str, context: Context) -> list[list[Any]]:
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        titles = {each.name: each.visible == SheetVisibleEnum.Visible for each in sheets}
        rows = book.get_sheet_by_name(_choose_sheet(titles, name, context)).to_python(skip_empty_area=False)
    return _require_table([_trimmed(row) for row in rows], titles, name)


def _read_with_openpyxl(data: bytes, name: str, may_lack_results: bool, context: Context) -> list[list[Any]]:
    rows: list[list[Any]] = []
    blanks, width = set(), 0
    with _open_workbook(data, data_only=True) as book:
        titles = {each.title: each.sheet_state == "visible" for each in book.worksheets}
        title = _choose_sheet(titles, name, context)
        for number, cells in enumerate(_rows(book[title]), 1):
            row = _trimmed([_value(cell) for cell in cells])
            rows.append(row)
            width = max(width, len(row))
            check_width(width)
            if (row and number * width > MOST_CELLS) or number > MOST_ROWS:
                raise _too_large()
            if may_lack_results:  # a formula whose result is empty text has the type "str"
                blanks |= {c.coordinate for c in cells if c.value is None and c.data_type == "n" and hasattr(c, "row")}
            if number % 1000 == 0:
                context.progress(0, 0, tr("{count} rows", count=f"{number:,}"))
    if blanks:
        _refuse_formulas(data, title, blanks)
    return _require_table(rows, titles, name)


def _trimmed(row: list[Any]) -> list[Any]:
    while row and row[-1] in (None, ""):
        row.pop()
    return row


def _require_table(rows: list[list[Any]], titles: dict[str, bool], name: str) -> list[list[Any]]:
    if not name and len(titles) > 1 and max(map(len, rows), default=0) < 2:  # a cover sheet, or one of notes
        message = tr("The first sheet holds no table: under Advanced, enter one of {names}.", names=", ".join(titles))
        raise BlockExecutionError(message)
    return rows


def _open_workbook(data: bytes, *, data_only: bool) -> contextlib.closing[Any]:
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


def _choose_sheet(titles: dict[str, bool], name: str, context: Context) -> str:
    """`titles` tell whether each sheet is visible."""
    if not name:
        first = max(titles, key=titles.__getitem__)
        if len(titles) > 1:
            context.log(tr("The sheet {name} is read, of: {names}.", name=repr(first), names=", ".join(titles)))
        return first
    for title in titles:
        if title.strip().casefold() == name.casefold():
            return title
    raise BlockExecutionError(f"{tr('The workbook has no sheet {name}.', name=repr(name))} {suggest(name, titles)}")


def _refuse_formulas(data: bytes, title: str, blanks: set[str]) -> None:
    with _open_workbook(data, data_only=False) as book:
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


def _cell_text(value: Any, decimal_mark: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal_mark)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else re.sub(r"\r\n?|\n", LINE_BREAK, str(value))
