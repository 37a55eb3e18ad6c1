"""A SQLite file. It has only integers, floats, text and bytes, so a column's declared type tells what they mean."""

from __future__ import annotations

import contextlib
import datetime
import itertools
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path, PurePath
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...._authoring import tr
from ...._shared.text_columns import is_text
from ..._shared.columns import to_moments
from .._arrow import Log, as_plain_numbers, as_texts
from .._sandbox import quoted
from .._stopping import Interrupter
from ._database import ROWS_AT_ONCE, Table, failed, frame_of
from ._queries import bound, is_list, not_one_select, one_select

_MOMENT = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*)?"


def is_sqlite(path: Path) -> bool:
    try:
        with contextlib.closing(sqlite3.connect(f"{_uri_of(path)}?mode=ro", uri=True, timeout=0)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB
    return True


@contextlib.contextmanager
def open_sqlite(path: Path, is_writing: bool, interrupter: Interrupter, log: Log) -> Iterator[SqliteFile]:
    uri = f"{_uri_of(path)}?mode={'rwc' if is_writing else 'ro'}"
    try:
        connection = sqlite3.connect(uri, uri=True, isolation_level=None)
        with contextlib.closing(connection), interrupter.cancelling_by(connection.interrupt):
            connection.execute("PRAGMA trusted_schema = off")  # the file's views may call only harmless functions
            connection.execute("BEGIN IMMEDIATE" if is_writing else "BEGIN")
            yield SqliteFile(connection, interrupter, log)
            interrupter.check()
            connection.execute("COMMIT")
    except (sqlite3.Error, OverflowError) as error:
        raise (not_one_select() if "readonly database" in str(error) and not is_writing else failed(error)) from None


class SqliteFile:
    ignores_case = True

    def __init__(self, connection: sqlite3.Connection, interrupter: Interrupter, log: Log) -> None:
        self._connection, self._interrupter, self._log = connection, interrupter, log

    def schemas(self) -> list[str]:
        return []

    def tables(self) -> list[Table]:
        query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"
        return [Table(None, name) for [name] in self._connection.execute(query)]

    def column_types(self, table: Table) -> dict[str, str]:
        return dict(self._connection.execute("SELECT name, type FROM pragma_table_info(?)", [table.name]))

    def read(self, table: Table) -> pd.DataFrame:
        return self._select(f"SELECT * FROM {quoted(table.name)}", {})

    def query(self, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
        values = {}

        def spell(name: str) -> str:
            value = parameters[name]
            items = {f"{name}__{at}": each for at, each in enumerate(value)} if is_list(value) else {name: value}
            values.update({key: _as_stored(each) for key, each in items.items()})
            marks = ", ".join(f":{key}" for key in items)
            return f"({marks})" if is_list(value) else marks

        return self._select(bound(one_select(query), parameters, spell)[0], values)

    def _select(self, query: str, values: dict[str, Any]) -> pd.DataFrame:
        sources = set()

        def note_source(action: int, table: str | None, column: str | None, *_: object) -> int:
            if action == sqlite3.SQLITE_READ and table and column:
                sources.add((table, column))
            return sqlite3.SQLITE_OK

        # Python does not pass on the declared types of a result, but SQLite tells an authorizer what it reads.
        self._connection.set_authorizer(note_source)
        cursor = self._connection.execute(query, values)
        self._connection.set_authorizer(None)
        result = frame_of([each[0] for each in cursor.description], iter(lambda: cursor.fetchmany(ROWS_AT_ONCE), []))
        types = {table: self.column_types(Table(None, table)) for table, _ in sources}
        declared = defaultdict(set)
        for table, column in sources:
            declared[column].add(types[table].get(column, "").upper())
        for name in result.columns:
            result[name] = _as_declared(result[name], declared[name])
        return result

    def drop(self, table: Table) -> None:
        self._connection.execute(f"DROP TABLE {quoted(table.name)}")

    def write(self, table: Table, rows: pa.Table, *, is_new: bool) -> None:
        names = list(map(quoted, rows.column_names))
        types, columns = zip(*map(self._stored, rows.column_names, rows.columns), strict=True)
        if is_new:
            definitions = ", ".join(f"{name} {kind}" for name, kind in zip(names, types, strict=True))
            self._connection.execute(f"CREATE TABLE {quoted(table.name)} ({definitions})")
        marks = ", ".join(itertools.repeat("?", len(names)))
        insert = f"INSERT OR ABORT INTO {quoted(table.name)} ({', '.join(names)}) VALUES ({marks})"
        for start in range(0, len(rows), ROWS_AT_ONCE):
            self._interrupter.check()
            batch = (cells.slice(start, ROWS_AT_ONCE).to_pylist() for cells in columns)
            self._connection.executemany(insert, zip(*batch, strict=True))

    def _stored(self, name: str, cells: Any) -> tuple[str, Any]:
        """The column's declared type, and its values in one of SQLite's own."""
        if pa.types.is_decimal(cells.type):
            cells = as_plain_numbers(cells)
        kind = cells.type
        if pa.types.is_timestamp(kind):
            return "TIMESTAMP", _moments_as_text(cells)
        if pa.types.is_date(kind):
            return "DATE", cells.cast(pa.date32()).cast(pa.string())
        if pa.types.is_integer(kind) and (pc.max(cells).as_py() or 0) < 2**63:
            return "INTEGER", cells
        if pa.types.is_floating(kind):
            return "REAL", cells
        if pa.types.is_boolean(kind):
            return "BOOLEAN", cells
        if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
            return "BLOB", cells
        if not (pa.types.is_string(kind) or pa.types.is_large_string(kind)):
            self._log(tr("SQL has no type for the values of column {name}, so it takes them as text.", name=repr(name)))
            cells = as_texts(cells)
        return "TEXT", cells


def _moments_as_text(cells: Any) -> Any:
    """As SQLite's own functions write them, so that they compare: a zoned one in UTC, and no empty fraction."""
    texts = cells.cast(pa.timestamp(cells.type.unit)).cast(pa.string())
    texts = pc.replace_substring_regex(texts, r"\.0+$|(\.\d{6})000$", r"\1")
    texts = pc.replace_substring_regex(texts, r"(\.\d{3})$", r"\1" + "000") if cells.type.unit == "ms" else texts
    return pc.binary_join_element_wise(texts, "+00:00", "") if cells.type.tz else texts


def _as_stored(value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return (value.astimezone(datetime.UTC) if value.tzinfo else value).isoformat(" ")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else str(value)
    return value


def _uri_of(path: PurePath) -> str:
    """SQLite takes no server in a URI, so that of a Windows share goes into the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri())


def _as_declared(column: pd.Series[Any], declared: set[str]) -> pd.Series[Any]:
    """Dates and truth values, if the column is declared so and every value is one."""
    present = column.dropna()
    if declared and declared <= {"BOOLEAN", "BOOL"} and present.isin([0, 1]).all():
        return column.astype("boolean" if column.hasnans else "bool")
    if not declared or not declared <= {"DATE", "DATETIME", "TIMESTAMP"} or not is_text(column):
        return column
    is_zoned = bool(present.str.fullmatch(rf"{_MOMENT}(?:Z|[-+]\d\d:\d\d)").all())
    if is_zoned or present.str.fullmatch(_MOMENT).all():
        with contextlib.suppress(ValueError):
            return to_moments(column, utc=is_zoned)
    return column
