"""Blocks for the empty cells of a table."""

from __future__ import annotations

from typing import Any, Literal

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
from .._shared.columns import kind_of, labels_of, plain, require_numbers
from .._shared.conditions import as_cell


def _columns_field() -> Any:
    description = "The columns to look at; all if empty"
    return SchemaField(default_factory=list, description=description, format="column", advanced=False)


class DropMissingBlock(Block):
    """Leaves out the rows of a table that have empty cells."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        columns: list[str] = _columns_field()
        how: Literal["any", "all"] = SchemaField(
            default="any", description="Drop a row if any of those cells is empty, or only if all are"
        )

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The changed table")

    def __init__(self) -> None:
        super().__init__(
            id="48d9e0b7-5f26-4a81-8c3b-e1720a6f94d5",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": pd.DataFrame({"kg": [3, None], "note": [None, "lost"]}), "columns": ["kg"]},
            test_output=[("table", lambda table: table["kg"].tolist() == [3])],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table = input_data.table
        kept = table.dropna(how=input_data.how, subset=labels_of(table, input_data.columns) or None)
        kwargs["context"].log(tr("Rows left out: {count} of {total}.", count=len(table) - len(kept), total=len(table)))
        yield "table", kept


class FillMissingBlock(Block):
    """Fills the empty cells of a table."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        columns: list[str] = _columns_field()
        method: Literal["value", "previous", "next", "mean", "median"] = SchemaField(
            default="value",
            description="Fill with the value below, a neighbouring row's, or the column's average",
            advanced=False,
        )
        value: Any = SchemaField(
            default=None, description="A number, some text, or a date such as 2026-01-31", advanced=False
        )

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The changed table")

    def __init__(self) -> None:
        table = pd.DataFrame({"kg": [3, None]})
        super().__init__(
            id="f15a7c32-8b64-4d09-a9e8-03b6d5c2e7f1",
            categories={BlockCategory.DATA},
            streams=False,
            test_input=[{"table": table, "value": "0"}, {"table": table, "method": "previous"}],
            test_output=[("table", pd.DataFrame({"kg": [3.0, 0.0]})), ("table", pd.DataFrame({"kg": [3.0, 3.0]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table = input_data.table.copy(deep=False)
        if input_data.method == "value" and input_data.value is None:
            raise BlockExecutionError(tr("Enter a value to fill the cells with, or choose another method."))
        for label in labels_of(table, input_data.columns) or table.columns:
            is_averaged = input_data.method in ("mean", "median")
            if table[label].hasnans and not (
                is_averaged and not input_data.columns and kind_of(table[label]) != "number"
            ):
                table[label] = _filled(table[label], input_data.method, input_data.value)
        yield "table", table


def _filled(column: pd.Series[Any], method: str, value: Any) -> pd.Series[Any]:
    if method in ("previous", "next"):
        return column.ffill() if method == "previous" else column.bfill()
    if column.isna().all():  # an empty column's type says nothing
        return pd.Series([value] * len(column), column.index) if method == "value" else column
    column = plain(column)
    if method == "value":
        value = as_cell(column, value)
    else:
        require_numbers(column)
        column = column.astype(float)
        value = column.agg(method)
    return (column.astype(float) if isinstance(value, float) and value % 1 else column).fillna(value)
