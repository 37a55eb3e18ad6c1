"""Blocks that turn a table into a stream of rows, and back."""

from __future__ import annotations

import operator
from typing import Annotated, Any

import pandas as pd

from ..._authoring import (
    Block,
    BlockCategory,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
)
from ..._shared.rows import rows_of
from .._shared.records import table_of


class TableToRowsBlock(Block):
    """Sends each row of a table in turn, as a dictionary by column name."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to step through")

    class Output(BlockSchemaOutput):
        row: dict[str, Any] = SchemaField(description="Each row in turn; an empty cell is null")

    def __init__(self) -> None:
        super().__init__(
            id="a84c2f60-39e5-4b17-85da-7d0e9b3c1f46",
            categories={BlockCategory.DATA},
            test_input={"table": pd.DataFrame({"id": [1, 2], "kg": [3.5, None]})},
            test_output=[("row", {"id": 1, "kg": 3.5}), ("row", {"id": 2, "kg": None})],
        )

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        for row in rows_of(input_data.table):
            yield "row", row


class RowsToTableBlock(Block):
    """Gathers dictionaries, or lists of them, into a table with a column for each key."""

    class Input(BlockSchemaInput):
        rows: Annotated[list[dict[str, Any]], operator.add] = SchemaField(
            description="Wire a stream of rows here, or lists of rows"
        )

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The rows as a table")

    def __init__(self) -> None:
        super().__init__(
            id="c59d1e87-04b3-4a6f-b7c2-36e8f0a4d925",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"rows": [{"id": 1, "size": {"kg": 3.5}}, {"id": 2}]},
            test_output=[("table", pd.DataFrame({"id": [1, 2], "size.kg": [3.5, None]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        yield "table", table_of(input_data.rows)
