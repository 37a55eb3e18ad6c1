"""A DuckDB file, inside the sandbox that all of DuckDB's SQL runs in."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ...._authoring import BlockExecutionError, tr
from .._arrow import Log
from .._sandbox import ATTACHED, Sandbox, SqlFault, open_sandbox, quoted
from .._stopping import Interrupter
from ._database import Table, failed
from ._queries import bound


@contextlib.contextmanager
def open_duckdb(path: Path, is_writing: bool, interrupter: Interrupter, log: Log) -> Iterator[DuckDbFile]:
    try:
        with open_sandbox(interrupter, log) as sandbox:
            sandbox.attach(path, is_writing=is_writing)
            if is_writing:
                sandbox.execute("BEGIN")
            yield DuckDbFile(sandbox)
            if is_writing:
                interrupter.check()
                sandbox.execute("COMMIT")
    except SqlFault as fault:
        if re.search("file handle conflict|set lock on file|used by another process|already open in", fault.reason):
            message = tr("{path} is open elsewhere: close that connection, and run again.", path=repr(path.name))
            raise BlockExecutionError(message) from None
        raise failed(fault.reason) from None


class DuckDbFile:
    ignores_case = True

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    def schemas(self) -> list[str]:
        query = "SELECT schema_name FROM information_schema.schemata WHERE catalog_name = ? AND schema_name <> 'main'"
        return [name for [name] in self._sandbox.execute(query, ATTACHED)]

    def tables(self) -> list[Table]:
        query = "SELECT nullif(table_schema, 'main'), table_name FROM information_schema.tables WHERE table_catalog = ?"
        return [Table(*row) for row in self._sandbox.execute(query, ATTACHED)]

    def column_types(self, table: Table) -> dict[str, str]:
        return {name: kind for name, kind, *_ in self._sandbox.execute(f"DESCRIBE {_in_full(table)}")}

    def read(self, table: Table) -> pd.DataFrame:
        return self._sandbox.run(f"FROM {_in_full(table)}", {})

    def query(self, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
        return self._sandbox.run(bound(query, parameters, lambda name: f"${name}")[0], parameters)

    def drop(self, table: Table) -> None:
        self._sandbox.execute(f"DROP TABLE {_in_full(table)}")

    def write(self, table: Table, rows: pa.Table, *, is_new: bool) -> None:
        action = f"CREATE TABLE {_in_full(table)} AS" if is_new else f"INSERT INTO {_in_full(table)} BY NAME"
        self._sandbox.execute(f"{action} SELECT * FROM {self._sandbox.register(rows)}")


def _in_full(table: Table) -> str:
    return ".".join(map(quoted, (ATTACHED, table.schema or "main", table.name)))
