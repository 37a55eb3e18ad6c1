"""A file's bytes as a table, whatever its format."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ....core.firing.context import Context
from ..._authoring import BlockExecutionError, tr
from ..._shared.memory import require_memory
from ..._shared.plain import from_json
from ..._shared.sources import Content, decode
from .._shared.columns import labels_of
from .._shared.limits import CELL_BYTES, check_width
from .._shared.records import from_arrow, table_of
from ._cells import typed_table
from ._delimited import as_utf8, split
from ._large_files import LEAST_BYTES, read_large
from ._layout import Layout, find_layout
from ._options import ReadOptions
from ._parsing import Conventions

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
_DECIMAL_MARKS = {"point": ".", "comma": ","}
_DAY_FIRST = {"day first": True, "month first": False}
_LINES = (".jsonl", ".ndjson")
_JSON = re.compile(r'\s*(\[?\s*\{\s*["}]|\[\s*[\[\]])')
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml)", re.IGNORECASE)


def read_if_large(path: Path, most_bytes: int, options: ReadOptions, context: Context) -> pd.DataFrame | None:
    """The table, if the file is one that the short cut for large ones can read."""
    if not os.path.isfile(path) or not LEAST_BYTES <= path.stat().st_size <= most_bytes:  # noqa: PTH113 - never raises
        return None
    found = read_large(path, _SEPARATORS.get(options.separator), _conventions(options), options)
    if found is None:
        return None
    _mention_title(found[1], options, context)
    return found[0]


def read_table(content: Content, options: ReadOptions, context: Context) -> pd.DataFrame:
    """The content decides the format, since downloads and exports are often named wrongly."""
    data, name = content.data, repr(content.name)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or content.name.endswith(".parquet")):
        return _with_options(_parquet(data), options)
    if data.startswith(b"\xd0\xcf\x11\xe0") or (data.startswith(b"PK") and b"opendocument" in data[:100]):
        message = tr("{path} is an .xls or .ods workbook, or has a password: save it as plain .xlsx.", path=name)
        raise BlockExecutionError(message)
    if data.startswith(b"\x1f\x8b") or (data.startswith(b"PK\x03\x04") and content.name.endswith(".zip")):
        raise BlockExecutionError(tr("{path} is an archive: unpack it first.", path=name))
    if data.startswith(b"PK\x03\x04"):
        return _sheet(data, options, context)
    text = decode(data, options.encoding.strip() or content.charset or "utf-8")
    if not text or text.isspace():
        raise BlockExecutionError(tr("The file is empty."))
    if _MARKUP.match(text):
        raise BlockExecutionError(tr("{path} is a web page or XML, not a table.", path=name))
    suffix = PurePath(content.name).suffix.lower()
    if suffix in (".json", *_LINES) or _JSON.match(text):
        return _from_json(_json_rows(text, suffix, context), options)
    data = as_utf8(text, data)
    del text  # as large as the file
    names, columns, separator = _cells(data, _SEPARATORS.get(options.separator), options, context)
    return _typed(names, columns, options, plain=separator == ",")


def _cells(
    data: bytes, separator: str | None, options: ReadOptions, context: Context
) -> tuple[list[str], list[pa.ChunkedArray], str]:
    layout = find_layout(data, separator, options.header_line)
    _mention_title(layout, options, context)
    return layout.names, split(data, layout, options.footer_lines, options.fill_short_rows), layout.separator


def _mention_title(layout: Layout, options: ReadOptions, context: Context) -> None:
    if options.header_line is None and layout.header_line > 1:
        context.log(tr("The column names are on line {line}; the lines above are left out.", line=layout.header_line))


def _conventions(options: ReadOptions, *, plain: bool = False) -> Conventions:
    return Conventions(_DECIMAL_MARKS.get(options.decimal_mark), _DAY_FIRST.get(options.date_order), plain)


def _typed(names: list[str], columns: list[Any], options: ReadOptions, *, plain: bool) -> pd.DataFrame:
    return typed_table(names, columns, _conventions(options, plain=plain), options.text_columns, options.missing_values)


def _from_json(rows: list[dict[Any, Any]], options: ReadOptions) -> pd.DataFrame:
    """Programs put numbers and dates into JSON as text, too, and that is read as it is in a CSV file."""
    table = _with_options(table_of(rows, dates=False), options)
    kept = labels_of(table, options.text_columns)
    names = [name for name, column in table.items() if name not in kept and _is_written(column)]
    cells = [pa.chunked_array([pa.array(table[name].astype("str").fillna("").tolist(), pa.string())]) for name in names]
    typed = typed_table(list(map(str, names)), cells, _conventions(options, plain=True), (), (), keep_empty_rows=True)
    for name, (_, column) in zip(names, typed.items(), strict=True):
        table[name] = column
    return table


def _is_written(column: pd.Series[Any]) -> bool:
    return column.dtype == "str" or (column.dtype == object and not {list, dict} & set(map(type, column)))


def _sheet(data: bytes, options: ReadOptions, context: Context) -> pd.DataFrame:
    from ._sheets import LINE_BREAK, read_sheet

    sheet = read_sheet(data, options.sheet.strip(), _DECIMAL_MARKS.get(options.decimal_mark), context)
    names, columns, _ = _cells(as_utf8(sheet.text), ",", options, context)
    columns = [pc.replace_substring(column, LINE_BREAK, "\n") for column in columns]
    return _typed(names, columns, options, plain=sheet.decimal_mark == ".")


def _json_rows(text: str, suffix: str, context: Context) -> list[dict[Any, Any]]:
    if re.match(r"\s*\{" if suffix in _LINES else r"\s*\{.*\}[ \t]*[\r\n]\s*\{", text):
        lines = enumerate(re.split(r"\r\n?|\n", text), 1)
        found = [from_json(line, first_line=number, allow_nan=True) for number, line in lines if line.strip()]
    else:
        found = from_json(text, allow_nan=True)
    if isinstance(found, dict):
        is_split = found.keys() - {"index"} == {"columns", "data"} and all(
            type(each) is list for each in found.values()
        )
        found = [found["columns"], *found["data"]] if is_split else _rows_in(found, context)
    if isinstance(found, list) and all(isinstance(row, dict) for row in found):
        return found
    if isinstance(found, list) and all(isinstance(row, list) and len(row) == len(found[0]) for row in found):
        header, *rows = found
        if all(isinstance(name, str) for name in header) and len(set(header)) == len(header):
            return [dict(zip(header, row, strict=True)) for row in rows]
    raise BlockExecutionError(tr("The JSON holds no table: it should be a list with a dictionary for each row."))


def _rows_in(whole: dict[str, Any], context: Context) -> list[Any]:
    """The rows of a dictionary of columns, of an answer such as `{"count": 2, "results": [...]}`, or of one record."""
    values = list(whole.values())
    found = dict(_lists_in(whole, ""))
    lists = [key for key, rows in found.items() if (isinstance(rows[0], dict) if rows else len(found) == 1)]
    if len(lists) > 1:
        message = tr(
            "The JSON holds several tables ({names}): read it as a file, decode it and pick one.",
            names=", ".join(lists),
        )
        raise BlockExecutionError(message)
    if lists:
        context.log(tr("The rows are those under {name}.", name=repr(lists[0])))
        return found[lists[0]]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(whole, cells, strict=True)) for cells in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) and value.keys() == values[0].keys() for value in values):
        if all(map(str.isdecimal, values[0])):  # as pandas writes it, by column and then by row number
            return [{name: column[row] for name, column in whole.items()} for row in values[0]]
        return [{"key": key} | row for key, row in whole.items()]
    return [whole]


def _lists_in(whole: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for key, value in whole.items():
        if isinstance(value, list):
            yield prefix + key, value
        elif isinstance(value, dict):
            yield from _lists_in(value, f"{prefix}{key}.")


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


def _with_options(table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """For formats that state their own types."""
    marks = options.missing_values
    if marks:
        table = table.mask(table.astype("str").isin([*marks, *(f"{mark}.0" for mark in marks)])).infer_objects()
    for name in labels_of(table, options.text_columns):
        table[name] = table[name].convert_dtypes().astype("str")
    return table
