"""Blocks that reshape a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from ._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField
from ._columns import column_of, kind_of, plain, require_numbers
from ._conditions import rows_where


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

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The rows that meet the condition")

    def __init__(self) -> None:
        super().__init__(
            id="7734566f-bb56-421e-8d34-8a7c8cfd6a1d",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": pd.DataFrame({"kg": [5, 3, 4]}), "column": "kg", "operator": ">", "value": "3"},
            test_output=[("table", lambda table: table["kg"].tolist() == [5, 4])],
        )

    def run(self, input_data: Input, **kwargs: Any) -> Iterator[tuple[str, Any]]:
        table = input_data.table
        yield "table", table[rows_where(column_of(table, input_data.column), input_data.operator, input_data.value)]


_METHODS = {"count rows": "size", "count distinct": "nunique"}


class GroupRowsBlock(Block):
    """Sums up a column for each group of rows, such as the mean weight of each species."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sum up")
        by: list[str] = SchemaField(
            title="Group by", description="Rows that agree in these columns form a group", format="column"
        )
        column: str = SchemaField(description="The column to sum up", format="column")
        aggregate: Literal["mean", "sum", "count", "min", "max", "median", "count rows", "count distinct"] = (
            SchemaField(
                default="mean",
                description="What to work out; all but 'count rows' skip empty cells",
                advanced=False,
            )
        )

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="One row for each group")

    def __init__(self) -> None:
        table = pd.DataFrame({"kind": ["a", "b", "a"], "kg": [1, 5, 2]})
        super().__init__(
            id="aa730484-bca9-4e1c-9d5d-1626757cf571",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": table, "by": ["kind"], "column": "kg", "aggregate": "sum"},
            test_output=[("table", pd.DataFrame({"kind": ["a", "b"], "kg": [3, 5]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> Iterator[tuple[str, Any]]:
        table, aggregate = input_data.table, input_data.aggregate
        keys = [column_of(table, name) for name in dict.fromkeys(input_data.by)]
        values = _ready_for(aggregate, column_of(table, input_data.column))
        groups = values.groupby(keys or np.zeros(len(table)), dropna=False, observed=True)
        # The sum of nothing but missing values is unknown, not 0.
        result = groups.sum(min_count=1) if aggregate == "sum" else groups.agg(_METHODS.get(aggregate, aggregate))
        name = f"{input_data.column} {aggregate}" if input_data.column in input_data.by else values.name
        yield "table", result.to_frame(name).reset_index(drop=not keys)


def _ready_for(aggregate: str, values: pd.Series[Any]) -> pd.Series[Any]:
    if aggregate.startswith("count"):
        return values
    if aggregate in ("min", "max"):
        return values if getattr(values.dtype, "ordered", False) else plain(values)
    kind = kind_of(values)
    if kind == "duration" or (kind == "date" and aggregate != "sum"):
        return plain(values)
    require_numbers(values)
    return plain(values) if kind in ("number", "boolean") else pd.Series(np.nan, values.index, name=values.name)
