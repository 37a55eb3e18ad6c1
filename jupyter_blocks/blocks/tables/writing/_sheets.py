"""Tables as the sheets of an Excel workbook."""

from __future__ import annotations

import contextlib
import datetime
import math
import re
import tempfile
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pandas as pd
import xlsxwriter

from ....core.firing.context import Context
from ....core.secrets.redaction import clip
from ..._authoring import BlockExecutionError, tr
from .._shared.limits import MOST_DIGITS
from ._cells import broken_text, cell_text, python_cells

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL, LONGEST_NAME = 1_048_575, 16_384, 32_767, 31  # Excel's own limits

_ROWS_AT_ONCE = 5_000
_NARROWEST, _WIDEST = 9, 60
_FIRST_DAY = datetime.date(1900, 3, 1)  # Excel counts a 29 February 1900, and has no earlier year
_DAY = datetime.timedelta(days=1)
# A workbook spells a control character as _x0001_. Readers disagree on how text that looks so is escaped, but all join
# the pieces of a cell, so such text is stored in pieces.
_INSIDE_AN_ESCAPE = re.compile(r"(?<=_)(?=x[0-9a-fA-F]{4})")
_UNFIT_IN_A_NAME = re.compile(r"[\\/*?:\[\]\x00-\x1f\ud800-\udfff\ufffe\uffff]|^'|'$|_x[0-9a-fA-F]{4}_")


class _Number(NamedTuple):
    value: float
    pattern: str = ""
    """Excel's number format; empty for General."""


class _AllDigits(float):
    """XlsxWriter formats a number to 16 digits, and some floats need 17."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self)


def write_sheets(tables: Mapping[str, pd.DataFrame], file: BinaryIO, context: Context) -> None:
    _check(tables)
    total, done = sum(map(len, tables.values())), 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            for name, table in tables.items():
                for rows in _Sheet(book, name, table, context.log).write():
                    done += rows
                    context.progress(done, total)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as of a full disk
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()  # XlsxWriter has no way to give up a workbook


def sheet_names(path: Path) -> list[str]:
    """None if the file is no workbook."""
    import python_calamine

    with contextlib.suppress(python_calamine.CalamineError), python_calamine.load_workbook(path) as book:
        return book.sheet_names
    return []


def _check(tables: Mapping[str, pd.DataFrame]) -> None:
    seen: dict[str, str] = {}
    for name, table in tables.items():
        if not name.strip() or _length(name) > LONGEST_NAME or _UNFIT_IN_A_NAME.search(name):
            message = tr(
                "A sheet cannot be called {name}: use up to 31 characters, none of \\ / * ? : [ ], "
                "and no apostrophe at either end.",
                name=repr(name),
            )
            raise BlockExecutionError(message)
        other = seen.setdefault(name.lower(), name)
        if other != name:
            raise BlockExecutionError(
                tr("Excel takes the sheets {one} and {other} for one: rename one.", one=repr(other), other=repr(name))
            )
        if len(table) > MOST_ROWS or table.shape[1] > MOST_COLUMNS:
            message = tr(
                "A sheet holds {rows} rows and {columns} columns at most: write CSV or Parquet instead.",
                rows=f"{MOST_ROWS:,}",
                columns=f"{MOST_COLUMNS:,}",
            )
            raise _in_sheet(name, message)


def _in_sheet(name: str, message: str) -> BlockExecutionError:
    return BlockExecutionError(tr("Sheet {name}: {message}", name=repr(name), message=message))


def _length(text: str) -> int:
    """Excel counts an emoji twice."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class _Sheet:
    def __init__(self, book: Any, name: str, table: pd.DataFrame, log: Callable[[str], object]) -> None:
        self._book, self._name, self._table, self._log = book, name, table, log
        self._sheet = book.add_worksheet(name)
        self._styles: dict[tuple[str, bool, bool], Any] = {}
        self._widths = [_NARROWEST] * table.shape[1]
        self._time_patterns = [self._time_pattern(column) for _, column in table.items()]

    def write(self) -> Iterator[int]:
        """Gives the number of rows after each batch."""
        self._sheet.freeze_panes(1, 0)
        for position, name in enumerate(self._table.columns):
            self._write_text(0, position, name)
        for start in range(0, len(self._table), _ROWS_AT_ONCE):
            batch = self._table.iloc[start : start + _ROWS_AT_ONCE]
            for row, cells in enumerate(
                zip(*(python_cells(each) for _, each in batch.items()), strict=True), start + 1
            ):
                for position, cell in enumerate(cells):
                    if cell is not None:
                        self._write(row, position, _stored(cell, self._time_patterns[position]))
            yield len(batch)
        for position, width in enumerate(self._widths):
            self._sheet.set_column(position, position, min(width + 2, _WIDEST))

    def _time_pattern(self, column: pd.Series[Any]) -> str:
        """How the column's times of day are shown: not at all if each is midnight."""
        if column.dtype.kind in "biuf" or isinstance(column.dtype, pd.StringDtype):
            return ""
        pattern, kinds = "", (datetime.datetime, datetime.time, datetime.timedelta)
        for cell in python_cells(column):
            if not isinstance(cell, kinds) or getattr(cell, "tzinfo", None):
                continue
            nanoseconds = _fraction_in_nanoseconds(cell)
            if nanoseconds % 10**6:
                self._log(tr("Excel shows the times of column {name} only to the millisecond.", name=repr(column.name)))
                return "hh:mm:ss.000"
            if nanoseconds:
                pattern = "hh:mm:ss.000"
            elif not isinstance(cell, datetime.datetime) or cell.time() != datetime.time():
                pattern = pattern or "hh:mm:ss"
        return pattern

    def _write(self, row: int, position: int, cell: str | bool | _Number) -> None:
        if isinstance(cell, str):
            self._write_text(row, position, cell)
        elif isinstance(cell, bool):
            self._sheet.write_boolean(row, position, cell)
        else:
            value, pattern = cell
            number = value if isinstance(value, int) else _AllDigits(value)
            self._sheet.write_number(row, position, number, self._style(pattern) if pattern else None)
            # Too narrow a column shows ####. General shows 11 characters at most.
            is_plain = not pattern or pattern[0] == "0"
            width = len(f"{value:.0f}") + len(pattern[1:]) if is_plain else len(pattern)
            self._fit(position, max(width, 11) if not pattern and value % 1 else width)

    def _write_text(self, row: int, position: int, text: str) -> None:
        column = self._table.columns[position]
        if not text.isascii() and re.search("[\ud800-\udfff]", text):
            raise _in_sheet(self._name, broken_text(row + 1, column))
        if len(text) > LONGEST_CELL // 2 and _length(text) > LONGEST_CELL:
            message = tr(
                "Row {row} of column {name} has over {most} characters, which a sheet cannot hold: "
                "write CSV or Parquet instead.",
                row=row + 1,
                name=repr(clip(column, 40)),
                most=f"{LONGEST_CELL:,}",
            )
            raise _in_sheet(self._name, message)
        # Without the quote, Excel would take such text for a formula once the cell is edited.
        style = self._style(is_header=row == 0, is_quoted=text.startswith(("=", "+", "-", "@")))
        pieces = _INSIDE_AN_ESCAPE.split(text) if "_x" in text else [text]
        if len(pieces) == 1:
            self._sheet.write_string(row, position, text, style)
        else:
            font = self._style(is_header=row == 0)
            self._sheet.write_rich_string(row, position, *(part for each in pieces for part in (font, each)), style)
        if self._widths[position] < _WIDEST:
            self._fit(position, _shown_width(text[:_WIDEST]) + (row == 0))  # bold is wider

    def _fit(self, position: int, width: int) -> None:
        if width > self._widths[position]:
            self._widths[position] = width

    def _style(self, pattern: str = "", *, is_header: bool = False, is_quoted: bool = False) -> Any:
        key = pattern, is_header, is_quoted
        if key not in self._styles:
            options = {"num_format": pattern, "bold": is_header, "bottom": int(is_header), "quote_prefix": is_quoted}
            self._styles[key] = self._book.add_format({name: value for name, value in options.items() if value})
        return self._styles[key]


def _shown_width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def _fraction_in_nanoseconds(cell: Any) -> int:
    if isinstance(cell, datetime.timedelta):
        return cell.microseconds * 1000 + int(getattr(cell, "nanoseconds", 0))
    return int(cell.microsecond * 1000 + getattr(cell, "nanosecond", 0))


def _stored(cell: Any, time_pattern: str) -> str | bool | _Number:
    """The cell as Excel keeps it, or its text if Excel would round or refuse it."""
    if isinstance(cell, str | bool):
        return cell
    if isinstance(cell, float):
        return _Number(cell) if math.isfinite(cell) else str(cell)
    if isinstance(cell, int):  # General would show 12 digits as 1.2E+11
        return _Number(cell, "0" if abs(cell) >= 10**11 else "") if abs(cell) < 10**MOST_DIGITS else str(cell)
    if isinstance(cell, Decimal):
        return _stored_decimal(cell)
    if isinstance(cell, datetime.datetime | datetime.time) and cell.tzinfo:
        return cell.isoformat()
    if isinstance(cell, datetime.date):
        if not _FIRST_DAY.timetuple()[:3] <= (cell.year, cell.month, cell.day) <= (9999, 12, 31):
            return cell.isoformat()
        day = cell.toordinal() - _FIRST_DAY.toordinal() + 61
        if not isinstance(cell, datetime.datetime) or not time_pattern:
            return _Number(day, "yyyy-mm-dd")
        return _Number(day + _part_of_day(cell.time()), f"yyyy-mm-dd {time_pattern}")
    if isinstance(cell, datetime.time):
        return _Number(_part_of_day(cell), time_pattern)
    if isinstance(cell, datetime.timedelta):  # Excel shows a negative one as ####
        return _Number(cell / _DAY, f"[h]{time_pattern[2:]}") if cell.days >= 0 else f"-{-cell}"
    return cell_text(cell)


def _part_of_day(time: datetime.time) -> float:
    return (time.hour * 3600 + time.minute * 60 + time.second + time.microsecond / 1e6) / 86_400


def _stored_decimal(cell: Decimal) -> str | _Number:
    _, digits, exponent = cell.as_tuple()
    if isinstance(exponent, str) or len("".join(map(str, digits)).rstrip("0")) > MOST_DIGITS:
        return str(cell)
    if abs(cell.adjusted()) >= MOST_DIGITS and cell:
        return str(cell)
    return _Number(float(cell), f"0.{'0' * min(-exponent, MOST_DIGITS)}" if exponent < 0 else "0")
