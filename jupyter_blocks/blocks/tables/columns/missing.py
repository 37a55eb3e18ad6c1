"""Blocks for the empty cells of a table."""

from __future__ import annotations

import contextlib
import datetime
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd

from ....core.types.isolation import own_table
from ....core.types.plain import cells_of
from ....core.types.values import brief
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
from .._shared.aggregates import STATISTICS
from .._shared.columns import (
    cells_at,
    is_empty,
    kind_of,
    labels_of,
    plain,
    positions_of,
    require_numbers,
    texts_of,
    with_index_columns,
)
from .._shared.common_type import concatenated
from .._shared.exact_numbers import as_decimal
from .._shared.fields import ColumnNames, columns_field
from .._shared.groups import Groups
from .._shared.typed_values import in_type_of, read_as


class DropMissingBlock(Block):
    """Leaves out the rows of a table that have empty cells."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        columns: ColumnNames = columns_field("The columns to look at; all if empty")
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
        compared = with_index_columns(table, *input_data.columns)
        looked_at = compared[labels_of(compared, input_data.columns)] if input_data.columns else table
        gaps = sum((is_empty(column) for _, column in looked_at.items()), np.zeros(len(table), int))
        kept = table[gaps == 0 if input_data.how == "any" else gaps < looked_at.shape[1]]
        kwargs["context"].log(tr("Rows left out: {count} of {total}.", count=len(table) - len(kept), total=len(table)))
        yield "table", kept


class FillMissingBlock(Block):
    """Fills the empty cells of a table."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        columns: ColumnNames = columns_field("The columns to look at; all if empty")
        method: Literal["value", "previous", "next", "mean", "median"] = SchemaField(
            default="value",
            description="Fill with the value below, a neighbouring row's, or the column's average",
            advanced=False,
        )
        value: Any = SchemaField(
            default=None,
            description="A number, some text, or a date such as 2026-01-31",
            format="column-value",
            depends_on={"method": ["value"]},
            advanced=False,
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
        table, method = own_table(with_index_columns(input_data.table, *input_data.columns)), input_data.method
        if method == "value" and input_data.value is None:
            raise BlockExecutionError(tr("Enter a value to fill the cells with, or choose another method."))
        for position in positions_of(table.columns, input_data.columns) or range(table.shape[1]):
            column = table.iloc[:, position]
            is_passed_over = method in ("mean", "median") and not input_data.columns and kind_of(column) != "number"
            if is_empty(column).any() and not is_passed_over:
                filled = _filled(column, method, input_data.value, kwargs["context"].log)
                table.isetitem(position, filled.set_axis(table.index))
        yield "table", table


def _filled(column: pd.Series[Any], method: str, value: Any, log: Callable[[str], object]) -> pd.Series[Any]:
    empty, rows = is_empty(column), np.arange(len(column))
    if method in ("previous", "next"):
        sources = pd.Series(rows).mask(empty)
        return cells_at(column, (sources.ffill() if method == "previous" else sources.bfill()).fillna(-1).to_numpy(int))
    if empty.all():  # an empty column's type says little
        return pd.Series([_for_empty_column(column, value)] * len(column)) if method == "value" else column
    if method == "value":
        filler = _typed_cell(column, value)
    else:
        require_numbers(column)
        filler = STATISTICS[method](column, Groups([], len(column)))
    cells = concatenated([column, _in_type_of(column, filler)], column.name, log)
    return cells_at(cells, np.where(empty, len(column), rows))


def _for_empty_column(column: pd.Series[Any], value: Any) -> Any:
    """Typed text is a number there only if nothing of it is lost, as the zeros of 007 would be."""
    is_typed_number = isinstance(value, str) and kind_of(column) == "number" and read_as("number", value) is not None
    return float(value) if is_typed_number and read_as("text", float(value)) == value else value


def _typed_cell(column: pd.Series[Any], value: Any) -> pd.Series[Any]:
    """The value as a cell of the column's kind."""
    kind, example = kind_of(column), column[~is_empty(column)].head(1)
    cell = read_as(kind, value)
    if kind == "date" and cell is not None:
        cell = _in_zone(pd.Timestamp(cell), plain(example).dt.tz)
    if cell is None:
        message = tr(
            "{value} does not fit column {name}, which holds values such as {example}: choose the columns to fill.",
            value=brief(value),
            name=repr(str(column.name)),
            example=texts_of(example).iloc[0],
        )
        raise BlockExecutionError(message)
    if kind == "text" and type(value) is type(example.iloc[0]):  # such as a time of day
        return pd.Series([value])
    if kind == "date" and type(example.iloc[0]) is datetime.date and cell == cell.normalize():
        return pd.Series([cell.date()])
    if kind != "number":
        return pd.Series([cell])
    numbers = plain(column)
    fitted = in_type_of(numbers, cell)
    if fitted is not None:
        return pd.Series([fitted])
    return pd.Series([float(cell) if as_decimal(float(cell)) == cell else cell])


def _in_zone(moment: pd.Timestamp, zone: datetime.tzinfo | None) -> pd.Timestamp | None:
    if moment.tz is not None:
        return moment.tz_convert(zone)
    with contextlib.suppress(ValueError):  # the clocks skipped that time, or showed it twice
        return moment.tz_localize(zone)
    return None


def _in_type_of(column: pd.Series[Any], cell: pd.Series[Any]) -> pd.Series[Any]:
    """So that the column keeps its type, unless that cannot hold the cell."""
    if isinstance(column.dtype, pd.CategoricalDtype) and not cell.isin(column.cat.categories).all():
        return cell
    with contextlib.suppress(ValueError, TypeError, OverflowError, NotImplementedError), np.errstate(all="ignore"):
        converted = cell.astype(column.dtype)
        if cells_of(converted) == cells_of(cell) or (kind_of(column) == "text" and texts_of(converted).equals(cell)):
            return converted
    return cell
