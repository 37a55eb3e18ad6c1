"""A block that puts the rows of a table in order."""

from __future__ import annotations

from typing import Any

import pandas as pd

from ..._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField, ThreadedOutput
from .._shared.columns import labels_of, with_index_columns
from .._shared.fields import ColumnNames, columns_field
from .._shared.groups import Groups, in_order, places_in_runs, sort_key


class SortRowsBlock(Block):
    """Puts the rows of a table in order, and can keep the top rows of each group. Empty cells come last."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sort")
        by: ColumnNames = SchemaField(
            title="Sort by", min_length=1, description="Each further column settles ties", format="column"
        )
        descending: bool = SchemaField(default=False, description="Put the largest first", advanced=False)
        limit: int | None = SchemaField(
            default=None, ge=0, description="Keep only this many of the first rows", advanced=False
        )
        within: ColumnNames = columns_field("Sort and limit each group of rows that agree in these columns")
        match_case: bool = SchemaField(default=False, description="Tell capitals from small letters in the groups")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The rows in order")

    def __init__(self) -> None:
        super().__init__(
            id="b6e21a93-7c50-4d8f-8e47-19f3c0a5d6b2",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            test_input={"table": pd.DataFrame({"kg": [3, 5, 4]}), "by": ["kg"], "descending": True, "limit": 2},
            test_output=[("table", pd.DataFrame({"kg": [5, 4]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table, limit = input_data.table, input_data.limit
        compared = with_index_columns(table, *input_data.by, *input_data.within)
        groups = Groups.of(
            compared, labels_of(compared, input_data.within), input_data.match_case, kwargs["context"].log
        )
        keys = [sort_key(compared[label], input_data.descending) for label in labels_of(compared, input_data.by)]
        rows = in_order([groups.codes, *keys])
        if limit is not None:
            rows = rows[places_in_runs(groups.codes[rows]) < min(limit, len(rows))]
        is_numbered = table.index.name is None and pd.api.types.is_integer_dtype(table.index.dtype)
        yield "table", table.take(rows).reset_index(drop=True) if is_numbered else table.take(rows)
