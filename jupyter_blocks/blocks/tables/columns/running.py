"""A block that works out a value for each row from the rows before it."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
import pandas as pd

from ....core.types.isolation import own_table
from ..._authoring import (
    Block,
    BlockCategory,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
)
from ..._shared.rows import require_distinct
from .._shared.arithmetic import as_numbers, as_result, is_time, operands
from .._shared.columns import cells_at, column_of, is_empty, labels_of, with_index_columns
from .._shared.common_type import spread
from .._shared.exact_numbers import as_floats, ready_to_add, without_rounding
from .._shared.fields import ColumnNames, columns_field
from .._shared.groups import Codes, Groups, in_order, places_in_runs, sort_key


class RunningValueBlock(Block):
    """Adds a column with a running total, a moving mean, the change from the row before, or a rank."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        column: str = SchemaField(description="The column to work with", format="column")
        kind: Literal["running total", "moving mean", "change", "percent change", "rank"] = SchemaField(
            default="running total", description="What to work out for each row", advanced=False
        )
        size: int = SchemaField(
            default=3,
            ge=1,
            description="How many rows a moving mean covers, this one included",
            advanced=False,
            depends_on={"kind": ["moving mean"]},
        )
        order_by: ColumnNames = columns_field("Go through the rows in the order of these columns; as they are if empty")
        descending: bool = SchemaField(
            default=False, description="Go from the largest to the smallest, so the largest has rank 1", advanced=False
        )
        within: ColumnNames = columns_field("Start afresh for each group of rows that agree in these columns")
        name: str = SchemaField(default="", description="The new column's name; made up if left empty", advanced=False)
        match_case: bool = SchemaField(default=False, description="Tell capitals from small letters in the groups")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The rows as they were, with the new column")

    def __init__(self) -> None:
        super().__init__(
            id="985fa8a7-0509-457a-a66d-d502dc555586",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": pd.DataFrame({"kg": [3, 5, 4]}), "column": "kg", "name": "so far"},
            test_output=[("table", pd.DataFrame({"kg": [3, 5, 4], "so far": [3, 8, 12]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        named = [input_data.column, *input_data.within, *input_data.order_by]
        table = own_table(with_index_columns(input_data.table, *named))
        kind, descending = input_data.kind, input_data.descending
        column = column_of(table, input_data.column)
        name = input_data.name.strip() or f"{column.name} {kind}"  # flows refer to it, so not translated
        require_distinct([name, *{str(label) for label in table.columns}])
        groups = Groups.of(table, labels_of(table, input_data.within), input_data.match_case, kwargs["context"].log)
        keys = [sort_key(table[label], descending) for label in labels_of(table, input_data.order_by)]
        if kind == "rank":
            keys = [sort_key(column, descending)]
        elif descending and not keys:
            keys = [-np.arange(len(table))]
        rows = in_order([groups.codes, *keys])
        cells, places = cells_at(column, rows), places_in_runs(groups.codes[rows])
        match kind:
            case "running total":
                results = _running_total(cells, places)
            case "moving mean":
                results = _moving_mean(cells, places, input_data.size)
            case "change":
                results = _change(cells, places)
            case "percent change":
                results = _percent_change(cells, places)
            case "rank":
                results = _rank(cells, places, keys[0][rows])
        table[name] = cells_at(results, np.argsort(rows)).set_axis(table.index)
        yield "table", table


# These get the cells in order, group after group, and for each how many of its group come before it.


def _running_total(cells: pd.Series[Any], places: Codes) -> pd.Series[Any]:
    values = operands(cells, dates=False)
    numbers = ready_to_add(as_numbers(values), len(cells))
    if numbers.dtype.kind == "f":  # group by group, or one group's large numbers would round the next one's
        totals = numbers.fillna(0).groupby((places == 0).cumsum()).cumsum()
    else:
        totals = _window_totals(numbers, places + 1)
    return as_result(_only(totals, _window_totals(numbers.notna(), places + 1) > 0), values)


def _moving_mean(cells: pd.Series[Any], places: Codes, size: int) -> pd.Series[Any]:
    values, size = operands(cells, dates=True), min(size, len(cells) + 1)
    numbers, sizes = ready_to_add(as_numbers(values), len(cells)), np.minimum(places + 1, size)
    totals = _float_totals(numbers, size) if numbers.dtype.kind == "f" else _window_totals(numbers, sizes)
    counts = _window_totals(numbers.notna(), sizes)
    is_known = ((counts > 0) & (sizes == size)).to_numpy()
    totals, counts = totals[is_known], counts[is_known].astype(totals.dtype)
    if is_time(values):
        return as_result(spread(totals // counts, is_known), values)
    return spread((totals / counts).astype("float64"), is_known)


def _window_totals(numbers: pd.Series[Any], sizes: Codes) -> pd.Series[Any]:
    """For each row, the sum of so many exact numbers up to it."""
    cells = numbers.to_numpy(dtype=object if numbers.dtype == object else "int64", na_value=0)
    with without_rounding():
        so_far = np.concatenate([[0], cells]).cumsum()
        return pd.Series(so_far[1:] - so_far[np.arange(1, len(so_far)) - sizes], dtype=cells.dtype)


def _float_totals(numbers: pd.Series[Any], size: int) -> pd.Series[Any]:
    """For each row, the sum of `size` floats up to it.

    Taking away the float that leaves the window would let one huge number spoil all later sums. So the rows are cut
    into stretches of that size, and a window is the end of one stretch and the start of the next.
    """
    stretches = np.pad(numbers.fillna(0).to_numpy(), (0, -len(numbers) % size)).reshape(-1, size)
    with np.errstate(invalid="ignore", over="ignore"):
        totals = stretches.cumsum(axis=1)
        totals[1:, :-1] += stretches[:-1, :0:-1].cumsum(axis=1)[:, ::-1]
    return pd.Series(totals.ravel()[: len(numbers)])


def _steps(values: pd.Series[Any], places: Codes) -> tuple[pd.Series[Any], pd.Series[Any], Codes]:
    """The differences from the row before, that row's numbers, and which rows have both."""
    numbers = ready_to_add(as_numbers(values), 2)
    is_known = (places > 0) & numbers.notna().to_numpy() & np.roll(numbers.notna(), 1)
    after, before = (cells_at(numbers, np.flatnonzero(is_known) - back) for back in (0, 1))
    with without_rounding():
        return after - before, before, is_known


def _change(cells: pd.Series[Any], places: Codes) -> pd.Series[Any]:
    values = operands(cells, dates=True)
    differences, _, is_known = _steps(values, places)
    return as_result(spread(differences, is_known), values, is_difference=True)


def _percent_change(cells: pd.Series[Any], places: Codes) -> pd.Series[Any]:
    differences, before, is_known = _steps(operands(cells, dates=False), places)
    bases = pd.Series(as_floats(before))
    return spread(pd.Series(as_floats(differences)) / bases.where(bases != 0) * 100, is_known)


def _rank(cells: pd.Series[Any], places: Codes, keys: Codes) -> pd.Series[Any]:
    """Equal cells share a rank, and the next is skipped: 1, 2, 2, 4."""
    ranks = pd.Series(places - np.minimum(places, places_in_runs(keys)) + 1)
    return _only(ranks, pd.Series(~is_empty(cells)))


def _only(results: pd.Series[Any], is_known: pd.Series[Any]) -> pd.Series[Any]:
    return cells_at(results, np.where(is_known, np.arange(len(results)), -1))
