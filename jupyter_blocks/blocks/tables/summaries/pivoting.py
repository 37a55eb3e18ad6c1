"""A block that sums up a table in a grid."""

from __future__ import annotations

from typing import Any

import numpy as np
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
from .._shared.aggregates import Aggregate, aggregate_field, summary_of
from .._shared.columns import cells_at, labels_of, texts_of, with_index_columns
from .._shared.fields import ColumnNames, match_case_field
from .._shared.groups import Groups, Key
from .._shared.limits import check_size


class PivotTableBlock(Block):
    """Sums up a column in a grid, with one column's values down the side and another's across the top."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sum up")
        rows: ColumnNames = SchemaField(min_length=1, description="The columns to go down the side", format="column")
        columns: str = SchemaField(description="Each value of this column becomes a column", format="column")
        column: str = SchemaField(
            default="",
            title="Values",
            description="The column to sum up; counting rows needs none",
            format="column",
            advanced=False,
        )
        aggregate: Aggregate = aggregate_field("sum")
        match_case: bool = match_case_field()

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
        table = with_index_columns(input_data.table, *input_data.rows, input_data.columns, input_data.column)
        match_case, log = input_data.match_case, kwargs["context"].log
        down, [across] = labels_of(table, input_data.rows), labels_of(table, [input_data.columns])
        if across in down:
            raise BlockExecutionError(tr("Column {name} cannot go both down and across.", name=repr(str(across))))
        *side, top = keys = [Key.of(table[label], match_case, log) for label in (*down, across)]
        rows, cells = Groups(side, len(table)), Groups(keys, len(table))
        check_size(rows.count, len(top.cells))
        names = [*down, *texts_of(top.cells).fillna("(missing)")]  # flows refer to it, so not translated
        require_distinct(names)
        values = summary_of(table, input_data.column, input_data.aggregate, cells, match_case, log)
        places = np.full((len(top.cells), rows.count), -1)
        places[top.codes[cells.first_rows], rows.codes[cells.first_rows]] = np.arange(cells.count)
        if input_data.aggregate.startswith("count"):
            values, places = pd.concat([pd.Series([0]), values]), places + 1
        grid = cells_at(values, places.ravel())  # at once, so that all its columns have one type
        columns = [grid.iloc[each * rows.count : (each + 1) * rows.count] for each in range(len(top.cells))]
        columns = [*rows.keys(), *(column.reset_index(drop=True) for column in columns)]
        yield "table", pd.concat(columns, axis="columns").set_axis(names, axis="columns")
