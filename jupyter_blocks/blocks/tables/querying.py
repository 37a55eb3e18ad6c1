"""A block that queries tables with SQL."""

from __future__ import annotations

import asyncio
import re
from typing import Any

import pandas as pd
import pyarrow as pa

from ...core.errors import suggest
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    in_thread,
    tr,
)
from .._shared.memory import NEVER_REFUSED, free_memory
from .._shared.rows import flat, require_distinct
from ._shared.records import from_arrow

_SEALED: dict[str, Any] = {
    "enable_external_access": False,
    "python_enable_replacements": False,  # or a query could name the kernel's variables
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "temp_directory": "",
    "lock_configuration": True,
}
_ROWS_AT_ONCE = 1_000_000
MOST_RESULT_BYTES = 4 * 10**9


class QueryTablesBlock(Block):
    """Runs a SQL query over the wired tables. It cannot reach files or the network."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame | None = SchemaField(
            default=None, description="A table, which the query calls data", advanced=False
        )
        query: str = SchemaField(
            description="One SELECT, in DuckDB's SQL",
            placeholder="SELECT *, price * count AS total FROM data",
            format="code",
        )
        tables: dict[str, pd.DataFrame] = SchemaField(default_factory=dict, description="More tables, by name")
        parameters: dict[str, Any] = SchemaField(
            default_factory=dict, description="Values that the query calls $name; they are never read as SQL"
        )

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The query's result")

    def __init__(self) -> None:
        super().__init__(
            id="1b7f3a59-d6c0-4e28-9f41-b5a82e6d07c3",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={
                "table": pd.DataFrame({"kg": [3, 5]}),
                "query": "SELECT sum(kg) AS kg FROM data WHERE kg > $least",
                "parameters": {"least": 4},
            },
            test_output=[("table", pd.DataFrame({"kg": [5]}))],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        connection = await in_thread(_connect)
        answer = asyncio.ensure_future(in_thread(_query, connection, input_data))
        try:
            table = await asyncio.shield(answer)
        finally:
            while not answer.done():  # stopped; an interrupt counts only while a query is under way
                connection.interrupt()
                await asyncio.wait([answer], timeout=0.02)
            answer.exception()  # or asyncio logs that it was never retrieved
            connection.close()
        yield "table", table


def _connect() -> Any:
    import duckdb

    # DuckDB's own limit is most of the machine's memory, however much of that is in use.
    return duckdb.connect(config={"memory_limit": f"{int(free_memory() * 0.8)}B", **_SEALED})


def _query(connection: Any, options: QueryTablesBlock.Input) -> pd.DataFrame:
    import duckdb

    tables = ({} if options.table is None else {"data": options.table}) | options.tables
    try:
        statements = connection.extract_statements(options.query)
        if [each.type.name for each in statements] not in (["SELECT"], ["MULTI"]):  # a PIVOT is several inside
            raise BlockExecutionError(tr("The query must be one SELECT statement."))
        for name, table in tables.items():
            connection.register(name, flat(table))
        for name in statements[0].named_parameters - options.parameters.keys():
            raise BlockExecutionError(tr("The query uses ${name}: add it to 'Parameters' under Advanced.", name=name))
        used = {name: options.parameters[name] for name in statements[0].named_parameters}
        return _frame(connection.sql(options.query, params=used).to_arrow_reader(_ROWS_AT_ONCE))
    except duckdb.PermissionException:
        message = tr("A query cannot reach files or the network: read the table with a block, and wire it here.")
    except (duckdb.Error, OSError) as error:  # Arrow passes on a late failure as an OSError
        reason = " ".join(str(error).split("\n\nLINE")[0].split())
        missing = re.search(r"Table with name (.+?) does not exist", reason)
        if missing:
            reason = f"{tr('There is no table {name}.', name=missing[1])} {suggest(missing[1], tables)}"
        line = re.search(r"^LINE (\d+)", str(error), re.MULTILINE)
        message = (
            tr("The query failed on line {line}: {reason}", line=line[1], reason=reason)
            if line
            else tr("The query failed: {reason}", reason=reason)
        )
    raise BlockExecutionError(message)


def _frame(reader: Any) -> pd.DataFrame:
    batches, size = [], 0
    for batch in reader:
        size = size + batch.nbytes
        if size > MOST_RESULT_BYTES:
            raise BlockExecutionError(tr("The result is over {most} GB: add a LIMIT.", most=MOST_RESULT_BYTES // 10**9))
        if size > NEVER_REFUSED and size + batch.nbytes > free_memory():  # for the copy in pandas, and the next batch
            raise BlockExecutionError(tr("The result does not fit in the free memory: add a LIMIT."))
        batches.append(batch)
    result = pa.Table.from_batches(batches, reader.schema)
    require_distinct(result.column_names)
    return from_arrow(pa.table([_without_decimals(column) for column in result.columns], result.column_names))


def _without_decimals(column: Any) -> Any:
    """DuckDB gives sums of whole numbers, and literals such as 1.5, as decimals, which pandas keeps as objects."""
    if not pa.types.is_decimal(column.type):
        return column
    if column.type.scale:
        return column.cast(pa.string()).cast(pa.float64())  # a direct cast makes 0.3 into 0.30000000000000004
    try:
        return column.cast(pa.int64())
    except pa.ArrowInvalid:
        return column.cast(pa.string())
