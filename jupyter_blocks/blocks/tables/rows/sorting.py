"""A block that puts the rows of a table in order."""

from __future__ import annotations

from typing import Any

import pandas as pd

from ..._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField, ThreadedOutput
from .._shared.columns import kind_of, labels_of, plain


class SortRowsBlock(Block):
    """Puts the rows of a table in order. Empty cells come last."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sort")
        by: list[str] = SchemaField(
            title="Sort by", min_length=1, description="Each further column settles ties", format="column"
        )
        descending: bool = SchemaField(default=False, description="Put the largest first", advanced=False)
        limit: int | None = SchemaField(default=None, ge=0, description="Keep only this many of the first rows")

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
        table, by = input_data.table, labels_of(input_data.table, input_data.by)
        is_numbered = table.index.name is None and pd.api.types.is_integer_dtype(table.index.dtype)
        ordered = table.sort_values(
            by, ascending=not input_data.descending, kind="stable", key=_sort_key, ignore_index=is_numbered
        )
        yield "table", ordered.iloc[: input_data.limit]


def _sort_key(column: pd.Series[Any]) -> pd.Series[Any]:
    if getattr(column.dtype, "ordered", False):
        return column
    return plain(column).str.lower() if kind_of(column) == "text" else plain(column)
