"""Delimited text as columns of text, with no row lost or shifted. Arrow parses it, in pieces of whole rows."""

from __future__ import annotations

import csv
import io
import itertools
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ....core.secrets.redaction import clip
from ..._authoring import BlockExecutionError, tr
from ..._shared.memory import require_memory
from ..._shared.text_columns import TEXT_BY_ARROW_TYPE
from ._layout import SAMPLE_ROWS, Header, Row, find_header, finished, usual_width
from ._options import ReadOptions
from ._quotes import not_plain_text, whole_rows
from ._spellings import bytes_of

SAMPLE_LETTERS = 120_000  # under the csv module's limit for one cell, which an unclosed quote would reach
_SEPARATORS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}
_SEPARATOR_LINE = re.compile(r'"?sep=([\t !#-~])"?[,;\t ]*\n', re.IGNORECASE)


class _Shape(NamedTuple):
    separator: str
    width: int
    least_cells: int
    most_cells: int
    """More than `width` if the first row ends in spare separators. In other rows alone, one would be a mistake."""


class _Piece(NamedTuple):
    table: pa.Table
    lines: np.ndarray[Any, Any]
    uneven: tuple[int, Any] | None
    """The first row that does not fit, with its line."""


def read_delimited(texts: Iterator[str], options: ReadOptions, log: Callable[[str], None]) -> tuple[pd.DataFrame, str]:
    """The cells, and the separator."""
    texts = _with_plain_line_ends(texts)
    start = next(texts)
    declared = _SEPARATOR_LINE.match(start)
    lines_above = max((options.header_line or 1) - 1, 1 if declared else 0)
    start = _skip(start, texts, lines_above)
    sample = start[:SAMPLE_LETTERS]
    separator = _SEPARATORS.get(options.separator) or (declared[1] if declared else _find_separator(sample))
    header, shape = _find_shape(start, separator, lines_above, options, log)
    start = _skip(start, texts, header.last_line - lines_above)
    rows = whole_rows(itertools.chain([start], texts), separator, header.last_line + 1, log)
    pieces = list(_parse_all(rows, shape))
    cells = pa.concat_tables(piece.table for piece in pieces).to_pandas(types_mapper=TEXT_BY_ARROW_TYPE.get)
    table = finished(cells.set_axis(np.concatenate([piece.lines for piece in pieces])), header.names, options)
    line, row = next((piece.uneven for piece in pieces if piece.uneven), (0, None))
    if row and len(table) and line <= table.index[-1]:  # not among the footer's lines
        raise BlockExecutionError(_uneven(line, row, shape))
    return table, separator


def _with_plain_line_ends(texts: Iterator[str]) -> Iterator[str]:
    """Pieces large enough to judge the layout by, of which the last one ends a line."""
    line_ends, held = io.IncrementalNewlineDecoder(None, translate=True), ""
    for text in texts:
        if len(held) > SAMPLE_LETTERS:
            yield held
            held = ""
        held += line_ends.decode(text)
    yield held + "\n"


def _skip(text: str, texts: Iterator[str], lines: int) -> str:
    """What follows so many lines."""
    while text:
        *skipped, rest = text.split("\n", lines)
        lines -= len(skipped)
        if not lines:
            return rest if len(rest) > SAMPLE_LETTERS else rest + next(texts, "")
        text = next(texts, "")
    return ""


def _sample_rows(sample: str, separator: str, lines_above: int = 0) -> list[Row]:
    """The first rows that are not empty. Unlike Arrow, the csv module takes rows of any width."""
    reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
    rows: list[Row] = []
    last_line = lines_above
    for cells in reader:
        row = Row(last_line + 1, lines_above + reader.line_num, [cell.strip() for cell in cells])
        last_line = row.last_line
        if row.filled:
            rows.append(row)
        if len(rows) == SAMPLE_ROWS:
            break
    return rows


def _find_separator(sample: str) -> str:
    words = sample.split(maxsplit=SAMPLE_ROWS)[1:SAMPLE_ROWS]
    if not re.match(r".*[,;\t|]", sample.lstrip()) and all(re.fullmatch(r"-?[\d.]+(,\d+)?", each) for each in words):
        return ";"  # one column, whose commas are inside its numbers

    def fit(separator: str) -> tuple[float, bool]:
        rows = _sample_rows(sample, separator)
        count = usual_width(rows)[1]
        # Single cells may stand above a table as its title, but not within it.
        within = Counter(len(row.cells) == 1 for row in itertools.dropwhile(lambda row: len(row.cells) == 1, rows))
        is_title_apart = any(below.first_line > above.last_line + 1 for above, below in itertools.pairwise(rows))
        is_rare = count * 2 < len(rows) - 3 or within[True] >= count or (count == 1 and not is_title_apart)
        return (
            (0, separator == ",") if not count or (len(rows[0].cells) == 1 and is_rare) else (count / len(rows), False)
        )

    return max("\t;|,", key=fit)  # in a tie the comma loses, since text and numbers hold commas too


def _find_shape(
    start: str, separator: str, lines_above: int, options: ReadOptions, log: Callable[[str], None]
) -> tuple[Header, _Shape]:
    sample = start[:SAMPLE_LETTERS]
    if "\0" in sample:
        raise not_plain_text(lines_above + 1 + sample.count("\n", 0, sample.index("\0")))
    rows = _sample_rows(re.sub(r"(?m)(?<! ) ++$", "", sample) if separator == " " else sample, separator, lines_above)
    if len(start) > len(sample) and len(rows) == 1:
        message = tr(
            "No row ends within {most} bytes of line {line}: look there for a quotation mark that is not closed, or "
            "set 'Header line' under Advanced.",
            most=f"{SAMPLE_LETTERS:,}",
            line=lines_above + 1,
        )
        raise BlockExecutionError(message)
    if len(start) > len(sample) and len(rows) > 2:
        rows.pop()  # it may be cut off
    header = find_header(rows, options.header_line, log)
    names, below = header.names, [row.cells for row in rows if row.first_line > header.last_line]
    if not below and sample.count('"') % 2 and header.last_line > header.first_line:
        raise BlockExecutionError(tr("Line {line} has a quotation mark that is not closed.", line=header.first_line))
    # R names every column but the first. In other files, a cell too many is most likely a comma in a text or a number.
    is_like_r = separator == "\t" or all(line.startswith('"') for line in sample.splitlines()[:2])
    has_labels = len({cells[0] for cells in below}) == len(below) and any(cells[-1] for cells in below)
    if is_like_r and has_labels and {len(cells) for cells in below} == {len(names) + 1}:
        log(tr("The first column has no name, and is taken for the rows' labels."))
        names = ["", *names]
    named = max((position for position, name in enumerate(names, 1) if name), default=len(names))
    most = max(len(names), len(below[0]) if below else 0)
    return header._replace(names=names), _Shape(separator, len(names), 1 if options.fill_short_rows else named, most)


def _parse_all(pieces: Iterator[tuple[bytes, range]], shape: _Shape) -> Iterator[_Piece]:
    waiting: deque[Future[_Piece]] = deque()
    size = rows = 0
    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow works without the GIL
        for number, (text, lines) in enumerate(pieces, 1):
            waiting.append(pool.submit(_parse, text, lines, shape))
            size, rows = size + len(text) + 8 * len(lines) * shape.width, rows + len(lines)
            if number % 16 == 0 or len(lines) * shape.width > 10**7:
                require_memory(size, rows)  # giving the cells their types takes as much again
            if len(waiting) > 2 * pa.cpu_count():
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _parse(text: bytes, lines: range, shape: _Shape) -> _Piece:
    odd: list[Any] = []
    table, misfits = _split(text, shape, odd), []
    if odd:
        fitted = [_fitted(row, shape) for row in odd]
        misfits = [row for row, (_, fits) in zip(odd, fitted, strict=True) if not fits]
        places = np.array([row.number - 1 for row in odd])
        order = np.append(np.delete(np.arange(len(table) + len(odd)), places), places)
        table = pa.concat_tables([table, _split("".join(row for row, _ in fitted).encode(), shape, [])])
        table = table.take(np.argsort(order)).combine_chunks()
    numbers = np.arange(lines.start, lines.start + len(table))
    if len(table) < len(lines):
        breaks = sum(pc.count_substring(cells, "\n").fill_null(0).to_numpy() for cells in table.columns)
        numbers += np.cumsum(breaks) - breaks
    uneven = (int(numbers[misfits[0].number - 1]), misfits[0]) if misfits else None
    table = pa.table([_trimmed(cells.chunk(0)) for cells in table.columns], table.column_names)
    if all(cells.null_count for cells in table.columns):
        is_filled = np.logical_or.reduce([cells.is_valid().to_numpy() for cells in table.columns])
        table, numbers = table.filter(is_filled), numbers[is_filled]
    return _Piece(table, numbers, uneven)


def _split(text: bytes, shape: _Shape, odd: list[Any]) -> pa.Table:
    """The rows of the right width. The others are added to `odd`."""
    names = [str(position) for position in range(shape.width)]

    def set_aside(row: Any) -> str:
        odd.append(row)
        return "skip"

    return pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=shape.separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            check_utf8=False,
            null_values=[""],
            strings_can_be_null=True,
        ),
    )


def _fitted(row: Any, shape: _Shape) -> tuple[str, bool]:
    """The row in the table's width, and whether it is still the same row. If not, it may be in the footer."""
    text = row.text.rstrip(shape.separator + " \t")
    count = row.actual_columns - row.text.count(shape.separator, len(text))
    fits = not text or (count <= shape.width and shape.least_cells <= row.actual_columns <= shape.most_cells)
    if count > shape.width:
        text, count = '"' + text.replace('"', '""') + '"', 1
    return text + shape.separator * (shape.width - count) + "\n", fits


def _trimmed(cells: pa.Array) -> pa.Array:
    text, bounds = bytes_of(cells)
    # As signed bytes, white space of any kind is at most 32.
    codes = text.view(np.int8)
    if codes.min() > 32 or min(codes.take(at, mode="clip").min() for at in (bounds[:-1], bounds[1:] - 1)) > 32:
        return cells
    cells = pc.utf8_trim_whitespace(cells)
    is_empty = pc.equal(pc.binary_length(cells), 0)
    return pc.if_else(is_empty, None, cells) if is_empty.true_count else cells


def _uneven(line: int, row: Any, shape: _Shape) -> str:
    about = {"line": line, "text": repr(clip(row.text, 60)), "count": row.actual_columns}
    if row.actual_columns > shape.width:
        return tr(
            "Line {line} ({text}) has {count} cells, not {width}: put quotation marks around a cell that "
            "holds {separator}, or set 'Separator' or 'Header line' under Advanced.",
            separator=repr(shape.separator),
            width=shape.width,
            **about,
        )
    return tr(
        "Line {line} ({text}) has only {count} of {width} cells: mend the line, or use 'Fill short rows' or "
        "'Footer lines' under Advanced.",
        width=shape.least_cells,
        **about,
    )
