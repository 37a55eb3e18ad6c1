"""Cutting delimited text where rows end. Arrow would let a misplaced quotation mark swallow the rows below it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

import numpy as np

from ..._authoring import BlockExecutionError, tr
from ..._shared.sources import count_lines

MOST_ROW_BYTES = 8_000_000
_QUOTED = rb'"(?:[^"]++|"")*+"'


def whole_rows(
    texts: Iterator[str], separator: str, line: int, log: Callable[[str], None]
) -> Iterator[tuple[bytes, range]]:
    """Pieces of whole rows, each with its lines, in which quotation marks wrap their cells tightly."""
    rest = b""
    for text in texts:
        data = rest + text.encode()
        if b"\0" in data:
            raise not_plain_text(line + data.count(b"\n", 0, data.index(b"\0")))
        end = _end_of_tidy_rows(data, separator)
        rows, rest = _tidied(data, separator, log) if end is None else (data[:end], data[end:])
        # Arrow takes no empty text, and a table with no rows needs a piece as well.
        lines = range(line, line + count_lines(rows))
        yield rows or b"\n", lines
        line = lines.stop
        if len(rest) > MOST_ROW_BYTES:
            break
    if rest:
        message = tr(
            "Line {line} has a quotation mark that is not closed at the end of its cell, or is over {most} MB long: "
            "close the mark, or write it twice inside a quoted cell.",
            line=line,
            most=MOST_ROW_BYTES // 10**6,
        )
        raise BlockExecutionError(message)


def not_plain_text(line: int) -> BlockExecutionError:
    return BlockExecutionError(
        tr("Line {line} holds a NUL character, so this is not plain text: save the file as CSV UTF-8.", line=line)
    )


def _end_of_tidy_rows(data: bytes, separator: str) -> int | None:
    """None unless each quotation mark starts a cell, ends one, or is doubled inside one."""
    if separator == " ":
        return None
    if b'"' not in data:
        return data.rfind(b"\n") + 1
    codes = np.frombuffer(data, np.uint8)
    quotes, breaks = np.flatnonzero(codes == ord('"')), np.flatnonzero(codes == ord("\n"))
    is_edge = np.isin(np.arange(256), list(f'"\n{separator}'.encode()))
    if b'\\"' in data or not all(
        is_edge[codes.take(at, mode="clip")].all() for at in (quotes[::2] - 1, quotes[1::2] + 1)
    ):
        return None
    return int(breaks[np.searchsorted(quotes, breaks) % 2 == 0].max(initial=-1)) + 1


def _tidied(data: bytes, separator: str, log: Callable[[str], None]) -> tuple[bytes, bytes]:
    """The rows up to the first that is unfinished or wrongly quoted, and the rest."""
    mark = re.escape(separator).encode()
    padding = b"" if separator == " " else b" *+"
    cell = rb'(?:%b|(?!%b")[^%b\n]*+)' % (padding + _QUOTED + padding, padding, mark)
    well_quoted = re.compile(rb"(?:%b(?:%b%b)*+\n)*+" % (cell, mark, cell))
    # R and databases write \" where others write "". That is taken to be meant only if more rows make sense with it.
    spellings = [data, data.replace(b'\\"', b'""')] if b'\\"' in data else [data]
    ends = [next(well_quoted.finditer(spelling)).end() for spelling in spellings]
    end = max(ends)
    if ends[0] < end:
        log(tr("A backslash before a quotation mark is taken for an escape, and left out."))
    rows = spellings[ends.index(end)][:end]
    if separator == " ":  # a run of spaces is one separator
        return re.sub(rb"(?m)(?<![^ \n])(%b)|^ +| ++$|( ) +" % _QUOTED, rb"\1\2", rows), data[end:]
    return re.sub(rb"(?<![^%b\n]) *+(%b) *" % (mark, _QUOTED), rb"\1", rows), data[end:]
