"""A block that sums up groups of rows."""

from __future__ import annotations

from typing import Any

import pandas as pd

from ..._authoring import (
    Block,
    BlockCategory,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
)
from .._shared.aggregates import Aggregate, aggregate_field, aggregated
from .._shared.columns import labels_of


class GroupRowsBlock(Block):
    """Sums up a column for each group of rows, such as the mean weight of each species."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sum up")
        by: list[str] = SchemaField(
            title="Group by", description="Rows that agree in these columns form a group", format="column"
        )
        column: str = SchemaField(description="The column to sum up", format="column")
        aggregate: Aggregate = aggregate_field("mean")
        match_case: bool = SchemaField(default=False, description="Tell capitals from small letters")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="One row for each group")

    def __init__(self) -> None:
        table = pd.DataFrame({"kind": ["a", "b", "a"], "kg": [1, 5, 2]})
        super().__init__(
            id="aa730484-bca9-4e1c-9d5d-1626757cf571",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            test_input={"table": table, "by": ["kind"], "column": "kg", "aggregate": "sum"},
            test_output=[("table", pd.DataFrame({"kind": ["a", "b"], "kg": [3, 5]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        by = labels_of(input_data.table, input_data.by)
        result = aggregated(
            input_data.table, by, input_data.column, input_data.aggregate, input_data.match_case, kwargs["context"]
        )
        name = f"{result.name} {input_data.aggregate}" if result.name in by else result.name
        yield "table", result.to_frame(name).reset_index(drop=not by)
