"""Splitting delimited text into columns of text, with no row lost or shifted."""

from __future__ import annotations

import contextlib
import csv
import io
import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ..._authoring import BlockExecutionError, tr
from ._layout import Layout, offset_of_line

_PIECE = 1 << 18  # bytes to look through at once, few enough to stay in the processor's cache
_TOTAL = re.compile(
    r'[\s,;|"]*((grand )?totals?|sum|summe|gesamt|totale|totaal|итого|合计|总计|合計) *:? *"?[,;\t|]', re.IGNORECASE
)


def as_utf8(text: str, source: bytes = b"") -> bytes:
    """The text as Arrow takes it, with one spelling of line ends, spaces and accents. `source` may spare a copy."""
    nul = text.find("\0")
    if nul >= 0:
        message = tr(
            "Line {line} holds a NUL character, so this is not plain text: save the file as CSV UTF-8.",
            line=text.count("\n", 0, nul) + 1,
        )
        raise BlockExecutionError(message)
    is_as_read = text.isascii() and len(text) == len(source)
    data = source if is_as_read else unicodedata.normalize("NFC", text.replace("\xa0", " ")).encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def split(data: bytes, layout: Layout, footer_lines: int | None, fill_short_rows: bool) -> list[pa.ChunkedArray]:
    """The cells below the header, a column at a time."""
    start = offset_of_line(data, layout.lines_before_rows)
    body = memoryview(data)[start : end_of_rows(data, start, footer_lines)]
    has_quotes = data.find(b'"', start) >= 0
    # Arrow cannot take a run of spaces as one, lets an unclosed quote swallow the rows below it, and does not say on
    # which line a row is uneven.
    if layout.separator != " " and (not has_quotes or quotes_wrap_cells(body, layout.separator)):
        with contextlib.suppress(pa.ArrowInvalid):
            return _split_regular(body, layout, has_quotes)
    return _split_by_line(str(body, "utf-8"), layout, fill_short_rows)


def end_of_rows(data: bytes, start: int, footer_lines: int | None) -> int:
    end, to_drop = len(data), footer_lines or 0
    while end > start:
        line_start = data.rfind(b"\n", 0, end - 1) + 1
        line = data[line_start:end].decode()
        if line.strip(' \t\n,;|"'):
            total = _TOTAL.match(line) if footer_lines is None else None
            if total and data.find(total[1].encode(), start, line_start) < 0:
                message = tr(
                    "Line {line} starts with {value}, so it may add up the rows above it: under Advanced, set "
                    "'Footer lines' to 1 to leave it out, or to 0 to keep it.",
                    line=data.count(b"\n", 0, line_start) + 1,
                    value=repr(total[1]),
                )
                raise BlockExecutionError(message)
            if not to_drop:
                break
            to_drop -= 1
        end = line_start
    # A line that only looks empty may be the end of a quoted cell.
    return len(data) if not footer_lines and b'"' in data[end:] else end


def quotes_wrap_cells(body: memoryview, separator: str) -> bool:
    """Whether each quotation mark starts a cell, ends one, or is doubled inside one."""
    codes = np.frombuffer(body, np.uint8)
    is_edge = np.isin(np.arange(256), list(f'"\r\n{separator}'.encode()))
    is_open = 0
    for start in range(0, len(codes), _PIECE):
        quotes = np.flatnonzero(codes[start : start + _PIECE] == ord('"')) + start
        for outside in (quotes[is_open::2] - 1, quotes[1 - is_open :: 2] + 1):
            if not is_edge.take(codes.take(outside, mode="clip")).all():
                return False
        is_open = (is_open + len(quotes)) % 2
    return not is_open


def _split_regular(body: memoryview, layout: Layout, has_quotes: bool) -> list[pa.ChunkedArray]:
    names = [str(position) for position in range(len(layout.names))]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 22),
        pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=has_quotes),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return list(table.columns)


def _split_by_line(body: str, layout: Layout, fill_short_rows: bool) -> list[pa.ChunkedArray]:
    width, ends = len(layout.names), re.escape(layout.separator) + r"\n"
    if '" ' in body and layout.separator != " ":  # the csv module refuses a space after a closing quote
        body = re.sub(rf'(?<![^{ends}]) *("(?:[^"]|"")*+") *(?![^{ends}])', r"\1", body)
    reader = csv.reader(io.StringIO(body), delimiter=layout.separator, skipinitialspace=True, strict=True)
    named = max((position + 1 for position, name in enumerate(layout.names) if name), default=width)
    columns: list[list[str]] = [[] for _ in range(width)]
    line = layout.lines_before_rows + 1
    usual = None
    try:
        for cells in reader:
            if "".join(cells).strip():
                usual = usual or len(cells)
                # An empty cell too many is a separator that ends the line only if the first row has it as well.
                too_long = len(cells) > max(width, usual) or "".join(cells[width:]).strip()
                if too_long or (len(cells) < named and not fill_short_rows):
                    raise BlockExecutionError(_uneven(line, cells, width if too_long else named, layout.separator))
                for column, cell in zip(columns, cells + [""] * (width - len(cells)), strict=False):
                    column.append(cell)
            line = layout.lines_before_rows + reader.line_num + 1
    except csv.Error:
        message = tr(
            "Line {line} has a quotation mark that is not closed at the end of its cell, or a cell of over {most} "
            "characters: close the mark, or write it twice inside a quoted cell.",
            line=line,
            most=f"{csv.field_size_limit():,}",
        )
        raise BlockExecutionError(message) from None
    return [pa.chunked_array([column], pa.string()) for column in columns]


def _uneven(line: int, cells: list[str], width: int, separator: str) -> str:
    about = {"line": line, "text": repr(separator.join(cells)[:60]), "count": len(cells), "width": width}
    if len(cells) > width:
        return tr(
            "Line {line} ({text}) has {count} cells, not {width}: put quotation marks around a cell that "
            "holds {separator}, or set 'Separator' or 'Header line' under Advanced.",
            separator=repr(separator),
            **about,
        )
    return tr(
        "Line {line} ({text}) has only {count} of {width} cells: mend the line, or use 'Fill short rows' or "
        "'Footer lines' under Advanced.",
        **about,
    )
