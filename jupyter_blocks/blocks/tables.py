"""Blocks that reshape a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..core.context import Context
from ._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField, tr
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
        match_case: bool = SchemaField(default=False, description="Tell capitals from small letters")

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
        table, column = input_data.table, column_of(input_data.table, input_data.column)
        yield "table", table[rows_where(column, input_data.operator, input_data.value, input_data.match_case)]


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
        match_case: bool = SchemaField(default=False, description="Tell capitals from small letters")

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
        keys = list({key.name: key for key in (column_of(table, name) for name in input_data.by)}.values())
        values = _ready_for(aggregate, column_of(table, input_data.column))
        if not input_data.match_case:
            keys = [_in_one_case(key, kwargs["context"]) for key in keys]
            values = _in_one_case(values, kwargs["context"]) if aggregate == "count distinct" else values
        groups = values.groupby(keys or np.zeros(len(table)), dropna=False, observed=True)
        # The sum of nothing but missing values is unknown, not 0.
        result = groups.sum(min_count=1) if aggregate == "sum" else groups.agg(_METHODS.get(aggregate, aggregate))
        name = f"{values.name} {aggregate}" if any(key.name == values.name for key in keys) else values.name
        yield "table", result.to_frame(name).reset_index(drop=not keys)


def _in_one_case(column: pd.Series[Any], context: Context) -> pd.Series[Any]:
    """The column with texts that differ only in letter case spelled as the commonest of them."""
    if not pd.api.types.is_string_dtype(column.dropna() if column.dtype == object else column.dtype):
        return column
    counts = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    texts = counts.index.to_series()
    if not (folded := texts.str.lower()).duplicated().any():
        return column
    usual = texts.groupby(folded).transform("first")
    rare = texts[texts != usual].iloc[0]
    about = {"name": repr(str(column.name)), "rare": repr(rare), "usual": repr(usual[rare])}
    context.log(tr("In column {name}, {rare} counts as {usual}; 'Match case' keeps such values apart.", **about))
    return column.map(usual)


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
