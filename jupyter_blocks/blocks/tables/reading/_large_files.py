"""A short cut for a large, regular CSV file.

Reading every cell as text first takes three times as long as pandas does. Here pandas parses the columns that start
with plain numbers, and a scan of the bytes shows that it hid nothing: no short row, leading zero or stray quote.
At any doubt the file is left to the careful reader, which also words the errors.
"""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..._authoring import BlockExecutionError
from ..._shared.sources import decode
from .._shared.columns import position_of
from .._shared.limits import MOST_DIGITS
from ._cells import MISSING, MISSING_UNLESS_TEXT, typed_table, unique_names
from ._delimited import as_utf8, end_of_rows, quotes_wrap_cells, split
from ._layout import Layout, find_layout, offset_of_line
from ._options import ReadOptions
from ._parsing import Conventions, matches

LEAST_BYTES = 4_000_000
PIECE_BYTES = 1 << 18  # few enough to stay in the processor's cache
_ZERO, _NEWLINE, _QUOTE = b'0\n"'


class _IrregularFileError(Exception):
    """The short cut might give another table than the careful reader."""


class _Sample(NamedTuple):
    """What the careful reader made of the file's start."""

    layout: Layout
    start: int
    """Where the rows start, in bytes."""
    decimal_mark: str
    is_mark_known: bool
    numbers: list[int]
    """The columns of plain numbers or truths. The others are parsed as text, and given their types afterwards."""
    look_alikes: list[int]
    """Those of the others that pandas would not take for text by itself. Telling it so costs time."""
    missing: dict[Any, list[str]]
    """What stands for an empty cell, for the columns that pandas can finish: numbers and plain text."""


def read_large(
    path: Path, separator: str | None, conventions: Conventions, options: ReadOptions
) -> tuple[pd.DataFrame, Layout] | None:
    if options.encoding.strip() or options.footer_lines or options.missing_values:
        return None
    try:
        sample = _read_sample(path, separator, conventions, options)
        with ThreadPoolExecutor(1) as pool:
            scan = pool.submit(_scan, path, sample, options.footer_lines)
            table = _parse(path, sample)
        rows, may_be_padded = scan.result()
        _require(len(table) == rows)
        return _typed(table, sample, conventions, options, may_be_padded), sample.layout
    except (_IrregularFileError, BlockExecutionError, OSError, ValueError, OverflowError):
        return None


def _require(condition: object) -> None:
    if not condition:
        raise _IrregularFileError


def _chunks(path: Path, start: int) -> Iterator[bytes]:
    """The file in pieces that end where a row does."""
    with path.open("rb") as file:
        file.seek(start)
        while piece := file.read(PIECE_BYTES) + file.readline(PIECE_BYTES):
            is_open = b'"' in piece and bool(np.count_nonzero(np.frombuffer(piece, np.uint8) == _QUOTE) % 2)
            while is_open:
                line = file.readline(PIECE_BYTES)
                _require(line and len(piece) < 2 * PIECE_BYTES)
                piece, is_open = piece + line, line.count(b'"') % 2 == 0
            yield piece


def _read_sample(path: Path, separator: str | None, conventions: Conventions, options: ReadOptions) -> _Sample:
    raw = next(_chunks(path, 0), b"")
    _require(b"\0" not in raw and raw.count(b"\r") == raw.count(b"\r\n") and raw.lstrip()[:1] not in b"[{<")
    data = as_utf8(decode(raw, "utf-8"), raw)
    layout = find_layout(data, separator, options.header_line)
    _require(layout.separator != " " and b'"' not in data[: offset_of_line(data, max(layout.header_line - 1, 0))])
    _require(layout.lines_before_rows == layout.header_line)  # pandas counts a name over two lines as one
    conventions.comma_separated = layout.separator == ","
    cells = split(data, layout, 0, fill_short_rows=False)
    names = unique_names(layout.names)
    typed = typed_table(names, cells, conventions, options.text_columns, ())
    known = conventions.decimal_mark or (
        next(iter(conventions.seen_marks)) if len(conventions.seen_marks) == 1 else None
    )
    mark = known or "."
    _require(mark != layout.separator)
    is_known = bool(known) or (conventions.comma_separated and not conventions.seen_marks)
    sample = _Sample(layout, offset_of_line(raw, layout.lines_before_rows), mark, is_known, [], [], {})
    as_text = {position_of(names, name) for name in options.text_columns}
    for position, (name, column) in enumerate(zip(names, cells, strict=True)):
        kind, marks = typed[name].dtype.kind, ["", *MISSING_UNLESS_TEXT]
        present = column.filter(pc.invert(pc.is_in(column, pa.array(marks))))
        plain = "^(True|False|TRUE|FALSE|true|false)$" if kind == "b" else rf"^-?\d+([{mark}]\d+)?([eE][-+]?\d+)?$"
        if kind in "ifb" and pc.all(matches(present, plain)).as_py() and (kind != "b" or len(present) == len(column)):
            sample.numbers.append(position)
            sample.missing[position] = marks
        elif not pc.any(matches(present, r"(?i)[a-df-z]|\d[-/:]\d|[^ -~]")).as_py() or kind == "b":
            sample.look_alikes.append(position)
        elif kind == "O" and position not in as_text and not pc.all(matches(present, "^ *[A-Z]{2} *$")).as_py():
            sample.missing[position] = ["", *MISSING]  # which spares making the column again without them
    return sample


def _scan(path: Path, sample: _Sample, footer_lines: int | None) -> tuple[int, bool]:
    """Require regular rows. Gives their number, and whether a cell may have white space around it."""
    separator, width = sample.layout.separator, len(sample.layout.names)
    rows, last, may_be_padded = 0, b"", False
    for piece in _chunks(path, sample.start):
        _require(last.endswith(b"\n") or not last)
        last = piece
        _require(b"\0" not in piece)
        may_be_padded = may_be_padded or any(sign in piece for sign in b' "\t')
        if not piece.isascii():
            may_be_padded = True
            text = piece.decode()
            _require("\xa0" not in text and unicodedata.is_normalized("NFC", text))
        if len(piece) < PIECE_BYTES:  # the last one
            piece = piece.rstrip(b"\r\n") + b"\n"
        codes = np.frombuffer(piece, np.uint8)
        ends, between = codes == _NEWLINE, codes == ord(separator)
        if b'"' in piece:
            _require(quotes_wrap_cells(memoryview(piece), separator))
            is_outside = ~np.logical_xor.accumulate(codes == _QUOTE)
            ends &= is_outside
            between &= is_outside
        if b"\r" in piece:
            # On truths, `>` is "and not": a CR that no row's end follows.
            _require(not ((codes[:-1] == ord("\r")) > ends[1:]).any())
        # pandas refuses a row that is too long, so none can make up for one that is too short.
        count = int(np.count_nonzero(ends))
        rows += count
        _require(np.count_nonzero(between) == count * (width - 1))
        suspects = _id_starts(piece, codes, sample)
        if len(suspects):
            columns = np.searchsorted(np.flatnonzero(ends | between), suspects) % width
            _require(not np.isin(columns, sample.numbers).any())
    end_of_rows(as_utf8(last.decode()), 0, footer_lines)  # raises for a row of totals
    return rows, may_be_padded


def _id_starts(piece: bytes, codes: np.ndarray[Any, Any], sample: _Sample) -> np.ndarray[Any, Any]:
    """Where a cell may have a leading zero or a plus sign. Each pass over the bytes counts, so a few sift coarsely."""
    may_precede = codes[:-2] < ord(".")  # white space, signs, quotes and the comma
    separator = ord(sample.layout.separator)
    if separator > ord("."):
        may_precede |= codes[:-2] == separator
    may_precede &= codes[1:-1] == _ZERO
    may_precede &= codes[2:] >= _ZERO
    if not (may_precede.any() or b"+" in piece or re.match(rb"0\d", piece)):
        return np.empty(0, int)
    found = np.append(np.flatnonzero(may_precede) + 1, 0)
    # Bytes wrap around below zero, so one comparison finds the digits.
    found = found[(codes[found] == _ZERO) & (codes.take(found + 1, mode="clip") - _ZERO < 10)]
    if b"+" in piece:
        found = np.append(found, np.flatnonzero(codes == ord("+")))
    one, two = (codes.take(found - back, mode="wrap") for back in (1, 2))
    # Setting the bit 0x20 makes an ASCII letter small.
    is_exponent = (np.where((one == ord("-")) | (one == ord("+")), two, one) | 0x20) == ord("e")
    return found.compress(~is_exponent & (one != ord(sample.decimal_mark)))


def _parse(path: Path, sample: _Sample) -> pd.DataFrame:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # such a column is of mixed types, which is seen below
        table = pd.read_csv(
            path.absolute(),
            sep=sample.layout.separator,
            decimal=sample.decimal_mark,
            header=None,
            skiprows=sample.layout.lines_before_rows,
            compression=None,
            dtype=dict.fromkeys(sample.look_alikes, "str") or None,
            keep_default_na=False,
            na_values=dict(sample.missing),
        )
    _require(table.shape[1] == len(sample.layout.names))
    _require(all(kind == "str" for position, kind in enumerate(table.dtypes) if position not in sample.numbers))
    for position in sample.numbers:
        values = table[position].to_numpy()
        _require(values.dtype.kind in ("ibf" if sample.is_mark_known else "ib"))
        _require(np.fmin.reduce(values) > -(10**MOST_DIGITS) and np.fmax.reduce(values) < 10**MOST_DIGITS)
    return table


def _typed(
    table: pd.DataFrame, sample: _Sample, conventions: Conventions, options: ReadOptions, may_be_padded: bool
) -> pd.DataFrame:
    names = unique_names(sample.layout.names)
    as_text = [names[position_of(names, name)] for name in options.text_columns]
    others = [at for at in range(len(names)) if at not in (sample.numbers if may_be_padded else sample.missing)]
    cells = [pa.chunked_array(table[at]) for at in others]
    conventions.all_seen = False
    texts = typed_table([names[at] for at in others], cells, conventions, as_text, (), keep_empty_rows=True)
    columns = {name: texts[name] if at in others else table[at] for at, name in enumerate(names)}
    is_empty = np.ones(len(table), dtype=bool)
    for at in (*sample.numbers, *range(len(names))):
        is_empty = is_empty & columns[names[at]].isna().to_numpy()
        if not is_empty.any():
            break
    _require(not is_empty.any())  # rows of "NA" are kept and empty ones are not, which cannot be told apart here
    for at in others:
        if not sample.layout.names[at] and columns[names[at]].isna().all():
            del columns[names[at]]
    return pd.DataFrame(columns, copy=False)
