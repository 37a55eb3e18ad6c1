"""A sheet of an `.xlsx`, `.xls` or `.ods` workbook as cells with their own types. Calamine reads them all."""

from __future__ import annotations

import contextlib
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import pandas as pd
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ....core.errors import BlocksError, suggest
from ....core.types.file_patterns import files_matching
from ..._authoring import BlockExecutionError, tr
from ._columns import spelled
from ._layout import SAMPLE_ROWS, Row, find_header, finished
from ._options import ReadOptions
from ._workbook_xml import check_cells, prepared, xlsx_sheets

_DURATION = re.compile(r"PT\d+H\d\dM[\d.]+S")  # Calamine leaves those of an .ods file as text from 24 hours on


def sheet_names(path: Path | str) -> list[str]:
    """Those of a workbook, or of the first file of a folder or a pattern. None for anything else."""
    with contextlib.suppress(OSError, ValueError, BlockExecutionError):
        file = next(iter(files_matching(Path(path))), Path(path))
        if file.is_file():
            with file.open("rb") as stream, _naming_damage():
                return list(_sheets(stream))
    return []


def read_sheet(data: bytes, options: ReadOptions, log: Callable[[str], None]) -> pd.DataFrame:
    with _naming_damage():
        titles = _sheets(io.BytesIO(data))
        title = _choose(titles, options.sheet.strip(), log)
        with CalamineWorkbook.from_filelike(io.BytesIO(prepared(data, title, log))) as book:
            sheet, merged = _with_merged_ranges(book, title)
            check_cells(*(last + 1 for last in sheet.end or (0, 0)))
            rows = [[_value(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    if not options.sheet.strip() and len(titles) > 1 and sheet.width < 2:  # a cover sheet, or one of notes
        message = tr("The first sheet holds no table: under Advanced, enter one of {names}.", names=", ".join(titles))
        raise BlockExecutionError(message)
    lines = [
        line for line, row in enumerate(rows, 1) if line >= (options.header_line or 0) and row.count(None) < len(row)
    ]
    sample = [Row(line, line, _texts(rows[line - 1])) for line in lines[:SAMPLE_ROWS]]
    header = find_header(sample, options.header_line, log)
    _fill_merged(rows, merged, header.first_line, log)
    names = _texts(rows[header.first_line - 1]) if header.first_line else header.names
    lines = [line for line in lines if line > header.last_line]
    return finished(pd.DataFrame([rows[line - 1] for line in lines], lines, range(len(names)), object), names, options)


def _with_merged_ranges(book: CalamineWorkbook, title: str) -> tuple[CalamineSheet, list[Any]]:
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:  # an .ods file
        return book.get_sheet_by_name(title, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


@contextlib.contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise BlockExecutionError(tr("The workbook has a password: save it without one.")) from None
    except BaseException as error:
        # Whatever zipfile and the XML parsers raise. A panic in Calamine is no Exception, and cannot be imported.
        is_damage = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if not is_damage or isinstance(error, BlocksError | MemoryError):
            raise
        raise BlockExecutionError(tr("The file is damaged, or is no workbook: save it again as .xlsx.")) from error


def _sheets(stream: IO[bytes]) -> dict[str, bool]:
    """Whether each sheet is visible, by its name. To open an .xlsx file, Calamine would load all its texts."""
    if stream.read(2) == b"PK":
        with zipfile.ZipFile(stream) as archive:
            sheets = xlsx_sheets(archive)
        if sheets is not None:
            return {title: is_visible for title, (_, is_visible) in sheets.items()}
    stream.seek(0)
    with CalamineWorkbook.from_filelike(stream) as book:
        found = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        return {each.name: each.visible == SheetVisibleEnum.Visible for each in found}


def _choose(titles: dict[str, bool], name: str, log: Callable[[str], None]) -> str:
    if not name:
        first = max(titles, key=titles.__getitem__)
        if len(titles) > 1:
            log(tr("The sheet {name} is read, of: {names}.", name=repr(first), names=", ".join(titles)))
        return first
    for title in titles:
        if title.strip().casefold() == name.casefold():
            return title
    raise BlockExecutionError(f"{tr('The workbook has no sheet {name}.', name=repr(name))} {suggest(name, titles)}")


def _value(cell: Any) -> Any:
    if type(cell) is not str:
        return float(cell) if type(cell) is int else cell
    return (
        pd.Timedelta(cell).to_pytimedelta() if _DURATION.fullmatch(cell) else cell.strip().replace("\r\n", "\n") or None
    )


def _texts(row: list[Any]) -> list[str]:
    return ["" if cell is None else spelled(cell) for cell in row]


def _fill_merged(rows: list[list[Any]], merged: list[Any], header_line: int, log: Callable[[str], None]) -> None:
    """A merged cell belongs to each of its rows."""
    filled = [
        (row, left, rows[top][left])
        for (top, left), (bottom, _) in merged
        if top < len(rows) and left < len(rows[top])
        for row in range(top + 1, min(bottom + 1, len(rows)))
    ]
    for row, column, value in filled:
        rows[row][column] = value
    if any(row >= header_line for row, _, _ in filled):
        log(tr("The value of a merged cell is repeated in each of its rows."))
