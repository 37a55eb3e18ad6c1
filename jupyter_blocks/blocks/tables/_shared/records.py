"""Tables to and from rows that are dictionaries."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from ..._shared.rows import flat, require_distinct
from ..._shared.text_columns import TEXT, as_usual
from .columns import to_moments
from .limits import check_size

_EXACT_IN_A_FLOAT = 2**53
_ISO_DATE = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?"


def from_arrow(table: pa.Table) -> pd.DataFrame:
    for position, field in enumerate(table.schema):  # pyarrow 18 cannot hand pandas DuckDB's unsigned categories
        if pa.types.is_dictionary(field.type) and pa.types.is_unsigned_integer(field.type.index_type):
            signed = pa.dictionary(pa.int64(), field.type.value_type, field.type.ordered)
            table = table.set_column(position, field.name, table.column(position).cast(signed))
    frame = flat(table.to_pandas(date_as_object=False))
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not column.null_count or name not in frame.columns:
            continue
        if column.type == pa.bool_():
            frame[name] = frame[name].astype("boolean")
        elif column.type in (pa.int64(), pa.uint64()) and (frame[name].abs() >= _EXACT_IN_A_FLOAT).any():
            frame[name] = pd.array(column.to_pylist(), dtype="Int64" if column.type == pa.int64() else "UInt64")
    return frame


def table_of(rows: Iterable[Mapping[Any, Any]], *, dates: bool = True) -> pd.DataFrame:
    """A column for each key, and `address.city` for a key of an inner dictionary."""
    flattened = [_flattened(row) for row in rows]
    names = dict.fromkeys(name for row in flattened for name in row)
    check_size(len(flattened), len(names))
    parents = {name[:at] for name in names for at, letter in enumerate(name) if letter == "."}
    columns = {name: pd.Series([row.get(name) for row in flattened], dtype=object) for name in names}
    return pd.DataFrame(
        {name: _typed(cells, dates) for name, cells in columns.items() if name not in parents or cells.notna().any()}
    )


def _flattened(row: Mapping[Any, Any]) -> dict[str, Any]:
    entries = list(_entries(row, ""))
    flattened = dict(entries)
    if len(flattened) < len(entries):  # the key "a.b" beside an "a" that holds a "b"
        require_distinct([name for name, _ in entries])
    return flattened


def _entries(row: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, dict) and value:
            yield from _entries(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _typed(cells: pd.Series[Any], dates: bool) -> pd.Series[Any]:
    """The types that the same cells get in a CSV file. pandas' own choice would round long ids beside a gap."""
    present = cells.dropna()
    match infer_dtype(present):
        case "integer" | "mixed-integer-float" if present.abs().max() >= _EXACT_IN_A_FLOAT:
            return as_usual(cells.map(str, na_action="ignore").astype(TEXT))
        case "integer" if len(present) == len(cells):
            return cells.astype("int64")
        case "integer" | "floating" | "mixed-integer-float" | "empty":
            return cells.where(cells.notna(), None).astype("float64")
        case "boolean":
            return cells.astype("bool" if len(present) == len(cells) else "boolean")
        case "string":
            texts = cells.astype(TEXT)
            if dates and texts.dropna().str.fullmatch(_ISO_DATE).all():
                is_zoned = texts.dropna().str.contains(r":\d\d.*(?:Z|[-+]\d\d:?\d\d)$").all()
                with contextlib.suppress(ValueError):
                    return to_moments(texts, utc=bool(is_zoned))
            return as_usual(texts)
    return cells.infer_objects()
