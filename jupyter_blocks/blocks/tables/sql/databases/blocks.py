"""Blocks that read and write databases."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from .....core.block.kinds import Effect
from .....core.credential_reference import CredentialsMetaInput
from .....core.errors import suggest
from .....core.firing.capture import current_host
from .....core.schemas.fields import CredentialsField
from .....core.secrets.credentials import credentials as stored_credentials
from ...._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    tr,
)
from ...._shared.saving import with_row_labels
from .._arrow import Log, to_arrow
from .._sandbox import alike, folded
from .._stopping import Interrupter, interruptibly
from .._volatile import is_volatile
from ._address import FileOrServer, file_or_server, is_server
from ._database import Database, Table, require_fit
from ._opening import open_database
from ._queries import is_list


def _database_field() -> Any:
    return SchemaField(
        description="A SQLite or DuckDB file, or an address such as postgresql://user@host/shop",
        placeholder="shop.sqlite",
    )


def _credentials_field() -> Any:
    return CredentialsField(None, description="A server's password, stored under the name of its host", advanced=True)


class _DatabaseBlock(Block):
    def effects_for(self, values: Mapping[str, Any]) -> frozenset[Effect]:
        database = str(values.get("database", "unknown://"))
        is_remote = is_server(database) or database.startswith(("//", "\\\\"))
        return self.effects | {"network"} if is_remote else self.effects


class ReadDatabaseBlock(_DatabaseBlock):
    """Reads a table, or the result of a query, from a database. It cannot change the database."""

    class Input(BlockSchemaInput):
        database: FileOrServer = _database_field()
        name: str = SchemaField(
            default="", title="Table", description="The table to read whole", format="database-table", advanced=False
        )
        query: str = SchemaField(
            default="",
            description="Or one SELECT, in the database's own SQL",
            placeholder="SELECT * FROM orders WHERE year = :year",
            format="code",
            advanced=False,
        )
        parameters: dict[str, Any] = SchemaField(
            default_factory=dict, description="Values that the query calls :name; they are never read as SQL"
        )
        credentials: CredentialsMetaInput | None = _credentials_field()

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The rows that were read")

    def __init__(self) -> None:
        example = pd.DataFrame({"kg": [3, 5]})
        super().__init__(
            id="8f4c2d71-3a9e-4b06-b5d8-6e1a7c90f243",
            categories={BlockCategory.DATA},
            streams=False,
            needs_kernel=True,
            test_input={"database": "shop.sqlite", "name": "weights"},
            test_output=[("table", example)],
            test_mock={"read": lambda *_: example},
        )

    def gives_live_results(self, values: Mapping[str, Any]) -> bool:
        return super().gives_live_results(values) or is_volatile(values.get("query"))

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        credential, log = _credential(input_data, kwargs), kwargs["context"].log
        table = await interruptibly(lambda interrupter: self.read(input_data, credential, interrupter, log))
        host = current_host.get()
        if host and isinstance(input_data.database, Path):  # the newest rows may lie in a log beside the file
            for ending in ("-wal", ".wal"):
                host.watch_path(Path(f"{input_data.database}{ending}"))
        yield "table", table

    def read(
        self, options: Input, credential: tuple[str, str] | None, interrupter: Interrupter, log: Log
    ) -> pd.DataFrame:
        if options.name and options.query.strip():
            raise BlockExecutionError(tr("Both a table and a query are given: clear one of them."))
        with open_database(options.database, credential, interrupter, log, is_writing=False) as database:
            if options.query.strip():
                return database.query(options.query, {name: _plain(each) for name, each in options.parameters.items()})
            table = _find(database, options.name)
            if table:
                return database.read(table)
            names = sorted(map(str, database.tables()))
            if not names:
                raise BlockExecutionError(tr("The database has no tables."))
            missing = tr("There is no table {name}.", name=repr(options.name))
            problem = missing if options.name else tr("Choose a table, or write a query.")
            raise BlockExecutionError(f"{problem} {suggest(options.name, names)}")


class WriteDatabaseBlock(_DatabaseBlock):
    """Saves a table in a database: all of its rows, or none."""

    follows_files = False  # or a write to another table would have this node append its rows again

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to write")
        database: FileOrServer = _database_field()
        name: str = SchemaField(description="What to call the table in the database", pattern=r"\S")
        if_exists: Literal["fail", "append", "replace"] = SchemaField(
            default="fail", description="What to do if the database has such a table already", advanced=False
        )
        credentials: CredentialsMetaInput | None = _credentials_field()

    class Output(BlockSchemaOutput):
        path: FileOrServer = SchemaField(title="Database", description="The database that was written")

    def __init__(self) -> None:
        super().__init__(
            id="2d9b6e15-f7c3-48a0-9c64-d03e5b8a17f9",
            categories={BlockCategory.DATA},
            streams=False,
            auto_run=False,
            effects={"writes_files"},
            needs_kernel=True,
            test_input={"table": pd.DataFrame({"kg": [3, 5]}), "database": "shop.sqlite", "name": "weights"},
            test_output=[("path", Path("shop.sqlite"))],
            test_mock={"write": lambda *_: None},
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        credential, log = _credential(input_data, kwargs), kwargs["context"].log
        await interruptibly(lambda interrupter: self.write(input_data, credential, interrupter, log))
        yield "path", input_data.database

    def write(self, options: Input, credential: tuple[str, str] | None, interrupter: Interrupter, log: Log) -> None:
        name = options.name.strip()
        rows = _rows_of(with_row_labels(options.table), name, log)
        with open_database(options.database, credential, interrupter, log, is_writing=True) as database:
            _require_usable(rows.column_names, database)
            old = _find(database, name)
            if old is None:
                schema, _, inner = name.partition(".")
                table = Table(schema, inner) if inner and schema in database.schemas() else Table(None, name)
                database.write(table, rows, is_new=True)
            elif options.if_exists == "append":
                _require_same_columns(rows, old, database)
                database.write(old, rows, is_new=False)
            elif options.if_exists == "replace":
                database.drop(old)
                database.write(old, rows, is_new=True)
            else:
                message = tr(
                    "The table {name} exists already: set 'If exists' to append or replace, or choose another name.",
                    name=repr(str(old)),
                )
                raise BlockExecutionError(message)


def database_tables(
    database: Path | str, credentials: CredentialsMetaInput | None = None, *, timeout: float = 5
) -> list[str]:
    """The names of a database's tables and views, for a picker. It connects to a server, so ask only on demand.

    Whatever is wrong raises a `BlocksError`.
    """
    try:
        address = file_or_server(database)
    except ValueError as error:
        raise BlockExecutionError(str(error)) from None
    credential = (credentials.name, str(stored_credentials._reveal(credentials))) if credentials else None
    interrupter = Interrupter()
    timer = threading.Timer(timeout, interrupter.interrupt)
    timer.start()
    try:
        with open_database(address, credential, interrupter, lambda note: None, is_writing=False) as opened:
            return sorted(map(str, opened.tables()), key=str.casefold)
    finally:
        timer.cancel()


def _credential(options: Any, keywords: Mapping[str, Any]) -> tuple[str, str] | None:
    return (options.credentials.name, str(keywords["credentials"])) if options.credentials else None


def _plain(value: Any) -> Any:
    """A value from a table is often NumPy's, which SQLite would bind as its bytes."""
    if is_list(value) or isinstance(value, np.ndarray | pd.Series | pd.Index):
        return [_plain(each) for each in value]
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if value is pd.NA or value is pd.NaT:
        return None
    return value.item() if isinstance(value, np.generic) else value


def _key(name: str, database: Database) -> str | bytes:
    return folded(name) if database.ignores_case else name


def _find(database: Database, name: str) -> Table | None:
    return next((table for table in database.tables() if _key(str(table), database) == _key(name, database)), None)


def _rows_of(table: pd.DataFrame, name: str, log: Log) -> pa.Table:
    if not table.shape[1]:
        raise BlockExecutionError(tr("The table {name} has no columns.", name=repr(name)))
    columns = [to_arrow(column, log) for _, column in table.items()]
    typed = [cells.cast(pa.string()) if pa.types.is_null(cells.type) else cells for cells in columns]
    return pa.table(typed, list(table.columns))


def _require_usable(names: list[str], database: Database) -> None:
    seen: dict[str | bytes, str] = {}
    for name in names:
        if not name or "\0" in name:
            raise BlockExecutionError(tr("A column of a database cannot be called {name}.", name=repr(name)))
        other = seen.setdefault(_key(name, database), name)
        if other != name:
            raise alike([other, name])


def _require_same_columns(rows: pa.Table, table: Table, database: Database) -> None:
    """Those that `rows` lacks get the database's defaults."""
    types = database.column_types(table)
    declared = {_key(name, database): kind for name, kind in types.items()}
    for name, cells in zip(rows.column_names, rows.columns, strict=True):
        if _key(name, database) not in declared:
            missing = tr(
                "The table {table} in the database has no column {name}.", table=repr(str(table)), name=repr(name)
            )
            raise BlockExecutionError(f"{missing} {suggest(name, list(types))}")
        require_fit(name, cells, declared[_key(name, database)])
