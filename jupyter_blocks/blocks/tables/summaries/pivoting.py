"""A block that sums up a table in a grid."""

from __future__ import annotations

from typing import Any

import pandas as pd

from ..._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from ..._shared.rows import require_distinct
from .._shared.aggregates import Aggregate, aggregate_field, aggregated
from .._shared.columns import labels_of, texts_of
from .._shared.limits import check_size


class PivotTableBlock(Block):
    """Sums up a column in a grid, with one column's values down the side and another's across the top."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sum up")
        rows: list[str] = SchemaField(min_length=1, description="The columns to go down the side", format="column")
        columns: str = SchemaField(description="Each value of this column becomes a column", format="column")
        column: str = SchemaField(title="Values", description="The column to sum up", format="column")
        aggregate: Aggregate = aggregate_field("sum")
        match_case: bool = SchemaField(default=False, description="Tell capitals from small letters")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The grid")

    def __init__(self) -> None:
        table = pd.DataFrame({"shop": ["a", "a", "a"], "year": [2025, 2026, 2026], "kg": [1, 5, 2]})
        super().__init__(
            id="6a3f8d15-e9b2-4c70-b1a6-52d4e7c90f83",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": table, "rows": ["shop"], "columns": "year", "column": "kg"},
            test_output=[("table", pd.DataFrame({"shop": ["a"], "2025": [1], "2026": [7]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        down, [across] = labels_of(input_data.table, input_data.rows), labels_of(input_data.table, [input_data.columns])
        if across in down:
            raise BlockExecutionError(tr("Column {name} cannot go both down and across.", name=repr(str(across))))
        cells = aggregated(
            input_data.table,
            [*down, across],
            input_data.column,
            input_data.aggregate,
            input_data.match_case,
            kwargs["context"],
        )
        check_size(cells.droplevel(-1).index.nunique(), cells.index.get_level_values(-1).nunique())
        grid = cells.unstack(fill_value=0 if input_data.aggregate.startswith("count") else None)
        names = texts_of(grid.columns.to_series()).fillna("(missing)").tolist()  # flows refer to it, so not translated
        require_distinct([*down, *names])
        yield "table", grid.set_axis(names, axis="columns").reset_index()
