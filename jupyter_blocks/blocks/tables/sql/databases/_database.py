"""What the three kinds of database have in common."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...._authoring import BlockExecutionError, tr
from ...._shared.rows import require_distinct
from ...._shared.text_columns import TEXT
from ..._shared.arrow_cells import NO_ARROW_TYPE, arrow_cells
from ..._shared.records import from_arrow
from .._arrow import as_plain_numbers, require_room

ROWS_AT_ONCE = 20_000

_WHOLE = re.compile(r"U?(TINY|SMALL|MEDIUM|BIG|HUGE)?INT(EGER|\d+)?\b")
_FIXED = re.compile(r"(?:DECIMAL|NUMERIC|NUMBER)\s*\(\s*\d+\s*(?:,\s*(\d+))?")
_NUMBER = re.compile("DECIMAL|NUMERIC|NUMBER|REAL|FLOAT|DOUBLE")


class Table(NamedTuple):
    schema: str | None
    """None for the one that the database takes by default."""
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name


class Database(Protocol):
    """An open database. All that is done to one that was opened for writing is one transaction."""

    ignores_case: bool

    def schemas(self) -> list[str]:
        """All but the default and the system's."""

    def tables(self) -> list[Table]:
        """Views too."""

    def column_types(self, table: Table) -> dict[str, str]: ...

    def read(self, table: Table) -> pd.DataFrame: ...

    def query(self, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame: ...

    def drop(self, table: Table) -> None: ...

    def write(self, table: Table, rows: pa.Table, *, is_new: bool) -> None: ...


def failed(reason: object) -> BlockExecutionError:
    return BlockExecutionError(tr("The database says: {reason}", reason=reason))


def frame_of(names: list[str], batches: Iterable[Sequence[Sequence[Any]]]) -> pd.DataFrame:
    """A driver's rows as a table. A column whose values have no one type keeps them as they are."""
    require_distinct(names)
    columns: list[list[Any]] = [[] for _ in names]
    for batch in batches:
        for column, cells in zip(columns, zip(*batch, strict=True), strict=True):
            column += cells
        bytes_a_row = 50 * len(names)  # about, as Python's objects
        require_room(bytes_a_row * len(columns[0]), bytes_a_row * len(batch))
    return pd.DataFrame({name: _typed(cells) for name, cells in zip(names, columns, strict=True)})


def _typed(cells: list[Any]) -> pd.Series[Any]:
    column = pd.Series(cells, dtype=object)
    if isinstance(next((cell for cell in cells if cell is not None), None), list | dict):
        return column  # Arrow would give each JSON object the keys of all
    try:
        typed = arrow_cells(column)
    except NO_ARROW_TYPE:
        return column
    if isinstance(typed.type, pa.BaseExtensionType):  # UUIDs, which pandas would show as bytes
        return column.map(str, na_action="ignore").astype(TEXT)
    if pa.types.is_decimal(typed.type) and not typed.type.scale:  # such as a sum of integers
        typed = as_plain_numbers(typed)
    if pa.types.is_timestamp(typed.type) and typed.type.tz:
        typed = typed.cast(pa.timestamp(typed.type.unit, "UTC"))
    return from_arrow(pa.table({"cells": typed}))["cells"]


def require_fit(name: str, cells: Any, declared: str) -> None:
    """A database rounds a value to its column's type without a word, and takes the text 007 for 7."""
    changed = _changed_by(declared.upper(), cells.drop_null())
    if changed:
        message = tr(
            "Column {name} is of type {type} in the database, which would change the value {value}.",
            name=repr(name),
            type=declared,
            value=repr(changed[0]) if isinstance(changed[0], str) else changed[0],
        )
        raise BlockExecutionError(message)


def _changed_by(declared: str, cells: Any) -> list[Any]:
    kind, fixed = cells.type, _FIXED.match(declared)
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    if is_text and (_WHOLE.match(declared) or _NUMBER.match(declared)):
        return list(cells[:1].to_pylist())
    if (fixed or _WHOLE.match(declared)) and (pa.types.is_floating(kind) or pa.types.is_decimal(kind)):
        places = int(fixed[1] or 0) if fixed else 0
        return [cell for cell in cells.to_pylist() if round(cell, places) != cell]
    if declared.startswith(("REAL", "FLOAT", "DOUBLE")) and pa.types.is_integer(kind):
        return [cell for cell in cells.to_pylist() if float(cell) != cell]
    if declared == "DATE" and pa.types.is_timestamp(kind):
        return list(cells.filter(pc.not_equal(pc.floor_temporal(cells, unit="day"), cells))[:1].to_pylist())
    return []
