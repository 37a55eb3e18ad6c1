"""Blocks that pick and order the rows and columns of a table."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import Field

from .._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField, ThreadedOutput
from ._columns import column_of, kind_of, labels_of, plain, require_distinct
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
            is_common=True,
            test_input={"table": pd.DataFrame({"kg": [5, 3, 4]}), "column": "kg", "operator": ">", "value": "3"},
            test_output=[("table", lambda table: table["kg"].tolist() == [5, 4])],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table, column = input_data.table, column_of(input_data.table, input_data.column)
        yield "table", table[rows_where(column, input_data.operator, input_data.value, input_data.match_case)]


class SelectColumnsBlock(Block):
    """Keeps, orders, drops and renames the columns of a table."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        columns: list[str] = SchemaField(
            default_factory=list,
            description="The columns to keep, in order; all if empty",
            format="column",
            advanced=False,
        )
        rename: dict[Annotated[str, Field(json_schema_extra={"format": "column"})], str] = SchemaField(
            default_factory=dict, description="A new name for each old one", advanced=False
        )
        drop: list[str] = SchemaField(default_factory=list, description="The columns to leave out", format="column")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The changed table")

    def __init__(self) -> None:
        super().__init__(
            id="0f4b9c68-2d7a-4e15-93c0-a85e6d1b7f24",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            test_input={
                "table": pd.DataFrame({"a": [1], "b": [2], "c": [3]}),
                "columns": ["c", "a"],
                "rename": {"a": "z"},
            },
            test_output=[("table", pd.DataFrame({"c": [3], "z": [1]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table = input_data.table
        dropped = labels_of(table, input_data.drop)
        kept = [label for label in labels_of(table, input_data.columns) or table.columns if label not in dropped]
        new_names = {labels_of(table, [old])[0]: new.strip() for old, new in input_data.rename.items() if new.strip()}
        names = [new_names.get(label, label) for label in kept]
        require_distinct(names)
        yield "table", table[kept].set_axis(names, axis="columns")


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
