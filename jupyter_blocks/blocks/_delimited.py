"""Splitting delimited text into columns of text, with no row lost or shifted."""

from __future__ import annotations

import contextlib
import csv
import io
import re
import unicodedata

import chardet
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ._authoring import BlockExecutionError, tr
from ._layout import Layout, offset_of_line

# What spreadsheets save. Each further Latin code page makes a short Western file likelier to be misread.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "gb18030", "big5", "cp932", "cp949"),
)
_TOTAL = re.compile(
    r'[\s,;|"]*((grand )?totals?|sum|summe|gesamt|totale|totaal|итого|合计|总计|合計) *:? *"?[,;\t|]', re.IGNORECASE
)


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with one spelling of line ends, spaces and accents; and the encoding that it was read in."""
    encoding = encoding or chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise BlockExecutionError(tr("The file is not text, so it cannot be read as CSV."))
    try:
        text = data.decode(encoding)
    except LookupError:
        message = tr("There is no encoding called {name}: try utf-8 or windows-1252.", name=repr(encoding))
        raise BlockExecutionError(message) from None
    except UnicodeError:
        message = tr("The file is not {name} text. Under Advanced, enter another 'Encoding'.", name=encoding)
        raise BlockExecutionError(message) from None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\xa0", " ")), encoding


def split(text: str, layout: Layout, footer_lines: int | None, fill_short_rows: bool) -> list[pa.ChunkedArray]:
    """The cells below the header, a column at a time."""
    start = offset_of_line(text, layout.lines_before_rows)
    body = text[start : _end_of_rows(text, start, footer_lines)]
    if layout.separator != " ":  # runs of spaces count as one, which Arrow cannot do
        with contextlib.suppress(pa.ArrowInvalid):
            return _split_regular(body, layout)
    return _split_by_line(body, layout, fill_short_rows)


def _end_of_rows(text: str, start: int, footer_lines: int | None) -> int:
    end, to_drop = len(text), footer_lines or 0
    while end > start:
        line_start = text.rfind("\n", 0, end - 1) + 1
        line = text[line_start:end]
        if line.strip(' \t\n,;|"'):
            if footer_lines is None and (total := _TOTAL.match(line)) and total[1] not in text[start:line_start]:
                message = tr(
                    "Line {line} starts with {value}, so it may add up the rows above it. Under Advanced, set "
                    "'Footer lines' to 1 to leave it out, or to 0 to keep it.",
                    line=text.count("\n", 0, line_start) + 1,
                    value=repr(total[1]),
                )
                raise BlockExecutionError(message)
            if not to_drop:
                break
            to_drop -= 1
        end = line_start
    # A line that only looks empty may be the end of a quoted cell.
    return len(text) if not footer_lines and '"' in text[end:] else end


def _split_regular(body: str, layout: Layout) -> list[pa.ChunkedArray]:
    """The fast way. It raises ArrowInvalid for anything irregular, as Arrow cannot say on which line that is."""
    has_quotes, data = '"' in body, body.encode()
    if has_quotes:  # Arrow lets an unclosed quote swallow the rows below it
        ends = rf"\x{ord(layout.separator):02x}\n"
        cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {ends}][^{ends}]*)?)'
        if not pc.match_substring_regex(pa.scalar(data, pa.large_binary()), rf"^{cell}(?:[{ends}]{cell})*$").as_py():
            raise pa.ArrowInvalid("irregular quotes")
    names = [str(position) for position in range(len(layout.names))]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 23),
        pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=has_quotes),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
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
            "Line {line} has a quotation mark that is not closed at the end of its cell. Close it, or write it twice "
            "inside a quoted cell.",
            line=line,
        )
        raise BlockExecutionError(message) from None
    return [pa.chunked_array([column], pa.large_string()) for column in columns]


def _uneven(line: int, cells: list[str], width: int, separator: str) -> str:
    about = {"line": line, "text": repr(separator.join(cells)[:60]), "count": len(cells), "width": width}
    if len(cells) > width:
        return tr(
            "Line {line} ({text}) has too many cells: {count}, not {width}. Put quotation marks around a cell that "
            "holds {separator}, or set 'Separator' or 'Header line' under Advanced.",
            separator=repr(separator),
            **about,
        )
    return tr(
        "Line {line} ({text}) has too few cells: {count}, not {width}. Mend the line, or use 'Fill short rows' or "
        "'Footer lines' under Advanced.",
        **about,
    )
