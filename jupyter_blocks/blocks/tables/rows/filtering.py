"""A block that keeps some rows of a table."""

from __future__ import annotations

from typing import Any, Literal

import pandas as pd

from ..._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField, ThreadedOutput
from .._shared.columns import column_of
from .._shared.conditions import rows_where


class FilterRowsBlock(Block):
    """Keeps the rows of a table that meet a condition."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to filter")
        column: str = SchemaField(description="The column to look at", format="column")
        operator: Literal[
            "==",
            "!=",
            ">",
            ">=",
            "<",
            "<=",
            "contains",
            "does not contain",
            "starts with",
            "ends with",
            "is missing",
            "is not missing",
        ] = SchemaField(default="==", description="How to compare: == is equal, != is not equal", advanced=False)
        value: Any = SchemaField(
            default=None, description="A number, some text, or a date such as 2026-01-31", advanced=False
        )
        match_case: bool = SchemaField(default=False, description="Tell capitals from small letters")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The rows that meet the condition")

    def __init__(self) -> None:
        super().__init__(
            id="7734566f-bb56-421e-8d34-8a7c8cfd6a1d",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            test_input={"table": pd.DataFrame({"kg": [5, 3, 4]}), "column": "kg", "operator": ">", "value": "3"},
            test_output=[("table", lambda table: table["kg"].tolist() == [5, 4])],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table, column = input_data.table, column_of(input_data.table, input_data.column)
        yield "table", table[rows_where(column, input_data.operator, input_data.value, input_data.match_case)]
