"""Where the table is among the lines of a text or a sheet: below titles, and above totals and notes."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from ....core.secrets.redaction import clip
from ..._authoring import BlockExecutionError, tr
from .._shared.limits import check_width
from ._options import ReadOptions
from ._spellings import MISSING_UNLESS_TEXT

SAMPLE_ROWS = 200
MOST_NOTES = 20  # rows above or below a table
_SHAPES = {
    "year": re.compile(r"(19|20)\d\d"),
    "date": re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([T ].*)?"),
    "number": re.compile(r"[-+]?[\d.,]*\d"),
}
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|totale|totaal|итого|合计|总计|合計) *:?")
_NOTE = re.compile(r"(?i)((data )?sources?|notes?|quelle|fuente|(数据|资料)?来源|注) *[:：]|[*©#] ")


class Row(NamedTuple):
    first_line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class Header(NamedTuple):
    first_line: int
    last_line: int
    names: list[str]
    """All empty if there is no header."""


def find_header(rows: list[Row], header_line: int | None, log: Callable[[str], None]) -> Header:
    """`rows` are the first that are not empty, from `header_line` on."""
    if not rows:
        if header_line:
            raise BlockExecutionError(tr("The file has nothing on line {line} or below it.", line=header_line))
        raise BlockExecutionError(tr("The file is empty."))
    header = rows[0] if header_line is not None else _likely_header(rows)
    check_width(len(header.cells))
    if header_line == 0:
        return Header(0, header.first_line - 1, [""] * len(header.cells))
    if header is not rows[0]:
        log(tr("The column names are on line {line}; the lines above are left out.", line=header.first_line))
    return Header(*header)


def usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells in a row, other than one, and how many rows have it."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def _likely_header(rows: list[Row]) -> Row:
    width, count = usual_width(rows)
    is_one_column = len(rows[0].cells) == 1 and (count == 1 or (count * 2 < len(rows) - 3 and len(rows[-1].cells) == 1))
    full = max((row.filled for row in rows if len(row.cells) == width), default=1)
    after_gaps = [at for at, row in enumerate(rows[:MOST_NOTES]) if at and row.first_line > rows[at - 1].last_line + 1]
    position = 0
    for at in after_gaps:  # notes that an empty line sets apart from the table, such as "Exported,2026-01-31"
        if all(row.filled < full or row.cells[0].endswith(":") for row in rows[:at]) and not _is_data(rows[at:]):
            position = at
    while not is_one_column and position < len(rows) - 1 and _is_title(rows[position], width, full):
        position += 1
    header = rows[position]
    rival = next((rows[at] for at in after_gaps if at > position and _heads_values(rows[at:])), None)
    if rival is None and position > len(rows) - position and not after_gaps and not _heads_values(rows[position:]):
        rival = rows[0]  # more title than table: it may be one column, with a separator in a few of its texts
    if rival:
        message = tr(
            "The column names may be on line {line} or on line {other}: under Advanced, set 'Header line', "
            "or 'Separator' if there is just one column.",
            line=header.first_line,
            other=rival.first_line,
        )
        raise BlockExecutionError(message)
    if _is_data(rows[position:]):
        message = tr(
            "Line {line} holds values such as {value}, not column names: under Advanced, set 'Header line' "
            "to the line with the names, or to 0 if there is none.",
            line=header.first_line,
            value=repr(next(cell for cell in header.cells if _shape(cell) != "text")),
        )
        raise BlockExecutionError(message)
    return header


def _is_title(row: Row, width: int, full: int) -> bool:
    if row.cells[0].startswith("#") and len(row.cells) != width:
        return True
    if row.filled == 1 and not row.cells[0] and len(row.cells) == 2:
        return False  # an unnamed index beside one column
    return row.filled * 2 <= full


def _shape(cell: str) -> str:
    return next((shape for shape, pattern in _SHAPES.items() if pattern.fullmatch(cell)), "text")


def _shapes_below(rows: list[Row], position: int) -> set[str]:
    cells = (row.cells[position] for row in rows[1:] if position < len(row.cells))
    return {_shape(cell) for cell in cells if cell and cell not in MISSING_UNLESS_TEXT}


def _is_data(rows: list[Row]) -> bool:
    """Whether the first row has numbers or dates just where the rows below it do."""
    values = [cell for cell in rows[0].cells if _shape(cell) != "text"]
    if len(values) > 1 and any(values == [str(start + step) for step in range(len(values))] for start in (0, 1)):
        return False  # numbered columns
    return bool(values) and all(
        _shape(cell) in _shapes_below(rows, at) for at, cell in enumerate(rows[0].cells) if cell
    )


def _heads_values(rows: list[Row]) -> bool:
    """Whether the first row is all words, and one of them stands above nothing but numbers or dates."""
    words = {at: cell for at, cell in enumerate(rows[0].cells) if cell}
    if len(words) < 2 or any(_shape(cell) != "text" or cell in MISSING_UNLESS_TEXT for cell in words.values()):
        return False
    return any(shapes and "text" not in shapes for shapes in (_shapes_below(rows, at) for at in words))


def finished(table: pd.DataFrame, header: list[str], options: ReadOptions) -> pd.DataFrame:
    """The rows below the header, with their lines as the index, named and without a footer."""
    if options.footer_lines is None:
        _refuse_footer(table)
    table = table.iloc[: max(len(table) - (options.footer_lines or 0), 0)].set_axis(_unique(header), axis="columns")
    # A separator at the end of each line makes a column with no name and no values.
    return table[[name for given, name in zip(header, table, strict=True) if given or table[name].notna().any()]]


def _refuse_footer(table: pd.DataFrame) -> None:
    tail = table.tail(MOST_NOTES)
    rows = [
        [str(cell) for cell in row[is_filled]]
        for row, is_filled in zip(tail.to_numpy(), tail.notna().to_numpy(), strict=True)
    ]
    lines = list(tail.index)
    # Notes are single cells at the end, which an empty line or their first word sets apart.
    singles = len(list(itertools.takewhile(lambda cells: len(cells) == 1, reversed(rows))))
    candidates = range(len(rows) - singles, len(rows)) if singles < len(rows) else ()
    steps = [below - above for above, below in itertools.pairwise(lines)]
    usual = min(steps) if len(steps) > 1 else 1  # some files have an empty line after every row
    end = next((at for at in candidates if steps[at - 1] > usual or _NOTE.match(rows[at][0])), len(rows))
    if end and len(rows[end - 1]) > 1 and _TOTAL.fullmatch(rows[end - 1][0]):
        labels = table.loc[:, tail.iloc[end - 1].notna()].iloc[:, 0]
        end -= (labels == rows[end - 1][0]).sum() == 1  # a label that recurs is a category
    if end < len(rows):
        message = tr(
            "Line {line} starts with {value}, so it may be a total or a note: under Advanced, set 'Footer lines' to "
            "{count} to end the table above it, or to 0 to keep it.",
            line=lines[end],
            value=repr(clip(rows[end][0], 40)),
            count=len(rows) - end,
        )
        raise BlockExecutionError(message)


def _unique(header: list[str]) -> list[str]:
    """Flows refer to these names, so they are the same in every language."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = base = " ".join(cell.split()) or f"Column {position}"
        copy = 1
        while name in names or (copy > 1 and name in header):
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)
