"""One file's cells, whatever its format."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

import pandas as pd
import pyarrow as pa

from ..._authoring import BlockExecutionError, tr
from ..._shared.memory import require_memory
from ..._shared.sources import decode_pieces
from .._shared.limits import CELL_BYTES, check_width
from .._shared.records import from_arrow, table_of
from ._delimited import read_delimited
from ._files import OLD_WORKBOOK, ZIP, File
from ._json import JSON_LINES, json_rows
from ._options import ReadOptions

_JSON = re.compile(r'\s*(\[?\s*\{\s*["}]|\[\s*[\[\]])')
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml)", re.IGNORECASE)


class Part(NamedTuple):
    """A file's share of the table. In delimited text and sheets, the index holds each row's line."""

    file_name: str
    table: pd.DataFrame
    format: Literal["delimited", "sheet", "data"]
    separator: str = ","


def read_part(file: File, options: ReadOptions, log: Callable[[str], None]) -> Part:
    """The content decides the format, since downloads and exports are often named wrongly."""
    suffix = PurePath(file.name).suffix.lower()
    if file.start.startswith((ZIP, OLD_WORKBOOK)):
        from .sheets import read_sheet

        return Part(file.name, read_sheet(b"".join(file.pieces), options, log), "sheet")
    if file.start.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in file.start):
        return Part(file.name, _parquet(b"".join(file.pieces)), "data")
    pieces = decode_pieces(file.pieces, options.encoding.strip() or file.charset or "utf-8")
    start = next(pieces, "")
    if _MARKUP.match(start):
        raise BlockExecutionError(tr("{path} is a web page or XML, not a table.", path=repr(file.name)))
    if (suffix in (".json", *JSON_LINES) and start.strip()) or _JSON.match(start):
        return Part(file.name, table_of(json_rows(start + "".join(pieces), suffix, log), dates=False), "data")
    table, separator = read_delimited(itertools.chain([start], pieces), options, log)
    return Part(file.name, table, "delimited", separator)


def _parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        _check_unpacked_size(file)
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise BlockExecutionError(tr("The Parquet file is damaged or cut short.")) from error
    return from_arrow(table)


def _check_unpacked_size(file: Any) -> None:
    """A few kilobytes of Parquet can hold billions of equal cells. Arrow and pandas each keep a copy of them."""
    check_width(len(file.schema_arrow))
    rows = file.metadata.num_rows
    row_bytes = sum(
        kind.bit_width / 8 if pa.types.is_primitive(kind) else CELL_BYTES for kind in file.schema_arrow.types
    )
    encoded = sum(file.metadata.row_group(number).total_byte_size for number in range(file.num_row_groups))
    require_memory(2 * max(rows * row_bytes, encoded), rows)
