"""A block that queries tables with SQL."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ....core.errors import suggest
from ..._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    tr,
)
from ..._shared.rows import flat
from ..._shared.sources import LocalPath
from ._arrow import Log
from ._files import add_files
from ._sandbox import SqlFault, alike, folded, open_sandbox
from ._stopping import Interrupter, interruptibly
from ._volatile import is_volatile


class QueryTablesBlock(Block):
    """Runs a SQL query over the wired tables and the listed files. It can reach nothing else."""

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
        files: dict[str, LocalPath] = SchemaField(
            default_factory=dict,
            description="Parquet or CSV files of any size, by name: a file, a folder or a pattern",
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

    def gives_live_results(self, values: Mapping[str, Any]) -> bool:
        return is_volatile(values.get("query"))

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        log = kwargs["context"].log
        yield "table", await interruptibly(lambda interrupter: _query(input_data, interrupter, log))


def _query(options: QueryTablesBlock.Input, interrupter: Interrupter, log: Log) -> pd.DataFrame:
    tables = ({} if options.table is None else {"data": options.table}) | options.tables
    names = [*tables, *options.files]
    for name in names:
        same = [other for other in names if folded(other) == folded(name)]
        if len(same) > 1:
            raise alike(same)
    try:
        with open_sandbox(interrupter, log) as sandbox:
            for name, table in tables.items():
                sandbox.add_table(name, flat(table))
            for name, source in options.files.items():
                add_files(sandbox, name, source)
            return sandbox.run(options.query, options.parameters)
    except SqlFault as fault:
        raise BlockExecutionError(_explained(fault, options.query, names)) from None


def _explained(fault: SqlFault, query: str, tables: list[str]) -> str:
    if fault.kind == "Permission":
        return tr("A query cannot reach files or the network by itself: wire the table here, or list it in 'Files'.")
    reason = fault.reason
    if reason.startswith("Table with name"):
        reason = f"{tr('There is no table {name}.', name=fault.name)} {suggest(fault.name, tables)}"
    if fault.span is None:
        return tr("The query failed: {reason}", reason=reason)
    return tr("The query failed on line {line}: {reason}", line=query.count("\n", 0, fault.span[0]) + 1, reason=reason)
