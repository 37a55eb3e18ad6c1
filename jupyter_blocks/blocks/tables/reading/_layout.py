"""Where the table is in delimited text: its separator, and the line that names its columns."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter
from typing import NamedTuple

from ..._authoring import BlockExecutionError, tr
from .._shared.limits import check_width

SAMPLE_BYTES = 120_000  # under the csv module's limit for one cell, which an unclosed quote would reach
SAMPLE_ROWS = 200
_SEPARATORS = "\t;|,"  # in a tie the comma loses, since text and numbers hold commas too
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t ]*\n', re.IGNORECASE)
_SHAPES = {
    "year": re.compile(r"(19|20)\d\d"),
    "date": re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([T ].*)?"),
    "number": re.compile(r"[-+]?[\d.,]*\d"),
}


class Layout(NamedTuple):
    separator: str
    names: list[str]
    """The header's cells; all empty if there is no header."""
    header_line: int
    lines_before_rows: int


class _Row(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def find_layout(data: bytes, separator: str | None, header_line: int | None) -> Layout:
    """Work out whichever of `separator` and `header_line` is None."""
    skipped = max((header_line or 1) - 1, 0)
    declared = _SEPARATOR_LINE.match(data)
    if declared is not None:
        separator, skipped = separator or declared[1].decode(), max(skipped, 1)
    start = offset_of_line(data, skipped)
    sample = data[start : start + SAMPLE_BYTES].decode(errors="ignore")  # the cut may fall inside a character
    is_cut = len(data) > start + SAMPLE_BYTES
    separator = separator or _find_separator(sample)
    rows = _rows(sample, separator, skipped)
    if is_cut and len(rows) < 2:
        message = tr(
            "No row ends within {most} bytes of line {line}: look there for a quotation mark that is not closed, or "
            "set 'Header line' under Advanced.",
            most=f"{SAMPLE_BYTES:,}",
            line=skipped + 1,
        )
        raise BlockExecutionError(message)
    if not rows:
        if header_line:
            raise BlockExecutionError(tr("The file has nothing on line {line} or below it.", line=header_line))
        raise BlockExecutionError(tr("The file is empty."))
    check_width(max(len(row.cells) for row in rows[:2]))
    if is_cut and len(rows) > 2:
        rows.pop()
    if header_line == 0:
        return Layout(separator, [""] * len(rows[0].cells), 0, skipped)
    header = rows[0] if header_line else _find_header(rows)
    if any("\n" in cell for cell in header.cells) and header is rows[-1] and sample.count('"') % 2:
        message = tr("Line {line} has a quotation mark that is not closed.", line=header.first_line)
        raise BlockExecutionError(message)
    return Layout(separator, header.cells, header.first_line, header.last_line)


def offset_of_line(data: bytes, lines_above: int) -> int:
    offset = 0
    for _ in range(lines_above):
        offset = data.find(b"\n", offset) + 1
        if not offset:
            return len(data)
    return offset


def _rows(sample: str, separator: str, skipped: int = 0) -> list[_Row]:
    reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    rows: list[_Row] = []
    last_line = skipped
    for cells in reader:
        row = _Row(last_line + 1, skipped + reader.line_num, [cell.strip() for cell in cells])
        last_line = row.last_line
        if row.filled:
            rows.append(row)
        if len(rows) == SAMPLE_ROWS:
            break
    return rows


def _usual_width(rows: list[_Row]) -> tuple[int, int]:
    """The commonest number of cells in a row, other than one, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def _find_separator(sample: str) -> str:
    lines = sample.split(maxsplit=SAMPLE_ROWS)[1:SAMPLE_ROWS]
    if not re.match(r".*[,;\t|]", sample.lstrip()) and all(re.fullmatch(r"-?[\d.]+(,\d+)?", each) for each in lines):
        return ";"  # one column, whose commas are inside its numbers

    def fit(separator: str) -> tuple[float, bool]:
        rows = _rows(sample, separator)
        count = _usual_width(rows)[1]
        is_stray = not count or (count * 2 < len(rows) - 3 and len(rows[0].cells) == 1)
        return (0, separator == ",") if is_stray else (count / len(rows), False)

    return max(_SEPARATORS, key=fit)


def _find_header(rows: list[_Row]) -> _Row:
    width, count = _usual_width(rows)
    is_one_column = count * 2 < len(rows) - 3 and len(rows[-1].cells) == 1
    full = 1 if is_one_column else max((row.filled for row in rows if len(row.cells) == width), default=1)
    # Narrow rows that an empty line sets apart from the table, such as "Exported,2026-01-31".
    narrow = len(list(itertools.takewhile(lambda row: row.filled < full, rows)))
    is_set_apart = 0 < narrow < len(rows) and rows[narrow].first_line > rows[narrow - 1].last_line + 1
    position = narrow if is_set_apart and not _is_data(rows[narrow:]) else 0
    while position < len(rows) - 1 and _is_title(rows[position], width, full):
        position += 1
    if _is_data(rows[position:]):
        raise BlockExecutionError(
            tr(
                "Line {line} holds values such as {value}, not column names: under Advanced, set 'Header line' "
                "to the line with the names, or to 0 if there is none.",
                line=rows[position].first_line,
                value=repr(next(cell for cell in rows[position].cells if _shape(cell) != "text")),
            )
        )
    return rows[position]


def _is_title(row: _Row, width: int, full: int) -> bool:
    if row.cells[0].startswith("#") and len(row.cells) != width:
        return True
    if row.filled == 1 and not row.cells[0] and len(row.cells) == 2:
        return False  # an unnamed index beside one column
    return row.filled * 2 <= full


def _shape(cell: str) -> str:
    return next((shape for shape, pattern in _SHAPES.items() if pattern.fullmatch(cell)), "text")


def _is_data(rows: list[_Row]) -> bool:
    """Whether the first row has numbers or dates just where the rows below it do."""
    first, below = rows[0].cells, rows[1:]
    values = [cell for cell in first if _shape(cell) != "text"]
    if not values or not below:
        return False
    if len(values) > 1 and any(values == [str(start + step) for step in range(len(values))] for start in (0, 1)):
        return False  # numbered columns
    return all(
        any(_shape(row.cells[position]) == _shape(cell) for row in below if position < len(row.cells))
        for position, cell in enumerate(first)
        if cell
    )
