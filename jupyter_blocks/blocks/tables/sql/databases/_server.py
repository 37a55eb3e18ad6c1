"""A database server, through SQLAlchemy and the user's own driver."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from ...._authoring import BlockExecutionError, tr
from .._arrow import Log, as_texts
from .._stopping import Interrupter
from ._address import with_password
from ._database import ROWS_AT_ONCE, Table, failed, frame_of
from ._queries import bound, is_list, one_select, require_plain_semicolons

_PACKAGES = {"psycopg": "psycopg[binary]", "psycopg2": "psycopg2-binary", "MySQLdb": "mysqlclient"}
_HAVE_READ_ONLY = {"postgresql", "mysql", "mariadb", "oracle"}
_CAN_UNDO_A_DROP = {"postgresql", "mssql"}
_SYSTEM_SCHEMAS = {"information_schema", "performance_schema", "mysql", "sys"}
_CONNECT_SECONDS = 15


@contextlib.contextmanager
def open_server(
    address: str, credential: tuple[str, str] | None, is_writing: bool, interrupter: Interrupter, log: Log
) -> Iterator[Server]:
    """`credential` is a name and its secret."""
    engine = _engine_for(address, credential)
    try:
        with engine.connect() as connection:  # which rolls back what was not committed
            # DB-API has no way to stop a query, but the drivers of PostgreSQL and Oracle have this one.
            driver: Any = connection.connection.driver_connection
            with interrupter.cancelling_by(lambda: driver.cancel()):
                if not is_writing and engine.dialect.name in _HAVE_READ_ONLY:
                    connection.exec_driver_sql("SET TRANSACTION READ ONLY")
                if engine.dialect.name == "postgresql":
                    connection.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")
                yield Server(connection, interrupter, log)
                interrupter.check()
                if is_writing:
                    connection.commit()
    except sa.exc.SQLAlchemyError as error:
        reason = str(getattr(error, "orig", None) or error).partition("\nLINE ")[0]
        raise failed(" ".join(reason.split())) from None


def _engine_for(address: str, credential: tuple[str, str] | None) -> sa.Engine:
    try:
        url = sa.make_url(address.replace("postgres://", "postgresql://", 1))  # as hosting services spell it
    except (sa.exc.ArgumentError, ValueError):
        raise BlockExecutionError(
            tr("Enter a file's name, or an address such as postgresql://user@host/shop.")
        ) from None
    if credential:
        url = with_password(url, *credential)
    try:
        if url.get_driver_name() in ("psycopg", "psycopg2", "pymysql", "mysqldb"):  # psycopg2 would wait for ever
            url = url.update_query_dict({"connect_timeout": str(_CONNECT_SECONDS), **url.query})
        return sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
    except sa.exc.NoSuchModuleError:
        message = tr(
            "SQLAlchemy knows no database {name}: check the spelling, or install its dialect.", name=url.drivername
        )
    except ImportError as error:
        module = (error.name or url.get_driver_name()).partition(".")[0]
        message = tr('This database needs a driver: pip install "{package}"', package=_PACKAGES.get(module, module))
    raise BlockExecutionError(message)


class Server:
    ignores_case = False

    def __init__(self, connection: sa.Connection, interrupter: Interrupter, log: Log) -> None:
        self._connection, self._interrupter, self._log = connection, interrupter, log
        self._inspector = sa.inspect(connection)
        self._dialect = connection.dialect

    def schemas(self) -> list[str]:
        left_out = {*_SYSTEM_SCHEMAS, self._inspector.default_schema_name}
        return [name for name in self._inspector.get_schema_names() if name not in left_out]

    def tables(self) -> list[Table]:
        listings = [self._inspector.get_table_names, self._inspector.get_view_names]
        if self._dialect.name == "postgresql":
            listings.append(self._inspector.get_materialized_view_names)
        return [Table(schema, name) for schema in (None, *self.schemas()) for each in listings for name in each(schema)]

    def column_types(self, table: Table) -> dict[str, str]:
        return {each["name"]: str(each["type"]) for each in self._inspector.get_columns(table.name, table.schema)}

    def read(self, table: Table) -> pd.DataFrame:
        return self._select(sa.select(sa.text("*")).select_from(_defined(table)))

    def query(self, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
        query = one_select(query)
        require_plain_semicolons(query)
        text, used = bound(query, parameters, lambda name: f":{name}", colon=r"\:")
        values: list[sa.BindParameter[Any]] = []
        values += [sa.bindparam(name, list(value), expanding=True) for name, value in used.items() if is_list(value)]
        values += [sa.bindparam(name, value, sa.types.NullType()) for name, value in used.items() if not is_list(value)]
        return self._select(sa.text(text).bindparams(*values))

    def _select(self, statement: sa.Executable) -> pd.DataFrame:
        with self._connection.execute(statement, execution_options={"stream_results": True}) as result:
            return frame_of(list(result.keys()), self._batches(result))

    def _batches(self, result: Any) -> Iterator[Any]:
        for batch in result.partitions(ROWS_AT_ONCE):
            self._interrupter.check()
            yield batch

    def drop(self, table: Table) -> None:
        if self._dialect.name not in _CAN_UNDO_A_DROP:
            raise BlockExecutionError(tr("This server would lose the old table if the write failed: use a new name."))
        _defined(table).drop(self._connection)

    def write(self, table: Table, rows: pa.Table, *, is_new: bool) -> None:
        for name in (table.name, *rows.column_names):
            if len(name.encode()) > self._dialect.max_identifier_length:  # PostgreSQL would cut it short
                raise BlockExecutionError(tr("The name {name} is too long for this database.", name=repr(name)))
        types, columns = zip(*map(self._stored, rows.column_names, rows.columns), strict=True)
        if is_new:
            _defined(table, dict(zip(rows.column_names, types, strict=True))).create(self._connection)
        # Without types, so that the server reads a text as whatever its column is, such as an ENUM.
        target = _defined(table, dict.fromkeys(rows.column_names, sa.types.NullType()))
        for batch in pa.table(columns, target.columns.keys()).to_batches(ROWS_AT_ONCE):
            self._interrupter.check()
            if len(batch):  # no rows would insert one of defaults
                self._connection.execute(target.insert(), batch.to_pylist())

    def _stored(self, name: str, cells: Any) -> tuple[Any, Any]:
        kind = cells.type
        if pa.types.is_timestamp(kind) and kind.unit == "ns":
            rounded = cells.cast(pa.timestamp("us", kind.tz), safe=False)
            if not rounded.cast(kind).equals(cells):
                self._log(tr("SQL counts in microseconds, so column {name} loses its nanoseconds.", name=repr(name)))
            cells = rounded
        sql_type = _sql_type(kind)
        if sql_type is None:
            self._log(tr("SQL has no type for the values of column {name}, so it takes them as text.", name=repr(name)))
            return sa.Text(), as_texts(cells)
        return sql_type, cells


def _defined(table: Table, types: Mapping[str, Any] | None = None) -> sa.Table:
    columns = [sa.Column(name, kind, key=f"c{at}") for at, (name, kind) in enumerate((types or {}).items())]
    return sa.Table(table.name, sa.MetaData(), *columns, schema=table.schema)


def _sql_type(kind: Any) -> Any:
    if pa.types.is_decimal(kind):
        return sa.Numeric(38, kind.scale)  # with room for what is appended later
    if pa.types.is_timestamp(kind):
        return sa.DateTime(timezone=bool(kind.tz))
    types = [
        (pa.types.is_uint64, sa.Numeric(20, 0)),
        (pa.types.is_integer, sa.BigInteger()),
        (pa.types.is_floating, sa.Double()),
        (pa.types.is_boolean, sa.Boolean()),
        (pa.types.is_date, sa.Date()),
        (pa.types.is_time, sa.Time()),
        (pa.types.is_duration, sa.Interval()),
        (pa.types.is_string, sa.UnicodeText()),
        (pa.types.is_large_string, sa.UnicodeText()),
        (pa.types.is_binary, sa.LargeBinary()),
        (pa.types.is_large_binary, sa.LargeBinary()),
    ]
    return next((sql_type for fits, sql_type in types if fits(kind)), None)
