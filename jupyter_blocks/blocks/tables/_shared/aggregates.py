"""Summing up a column for each group of rows."""

from __future__ import annotations

from collections.abc import Callable
from decimal import Decimal
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..._authoring import BlockExecutionError, SchemaField, tr
from .arithmetic import as_numbers, as_result, is_time, operands
from .columns import cells_at, column_of, is_empty, plain
from .common_type import spread
from .exact_numbers import as_decimal, as_floats, as_objects, fits_a_float, ready_to_add, without_rounding
from .groups import Codes, Groups, Key, combined, first_rows, in_order, ranks

Aggregate: TypeAlias = Literal["mean", "sum", "count", "min", "max", "median", "count rows", "count distinct"]


def aggregate_field(default: Aggregate) -> Any:
    return SchemaField(default, description="What to work out; all but 'count rows' skip empty cells", advanced=False)


def summary_of(
    table: pd.DataFrame, name: str, aggregate: Aggregate, groups: Groups, match_case: bool, log: Callable[[str], object]
) -> pd.Series[Any]:
    """A value for each group, under the label of the column `name`. With no name, rows can be counted."""
    column = column_of(table, name) if name or "" in table.columns else None
    if column is None and aggregate not in ("count", "count rows"):
        raise BlockExecutionError(tr("Choose the column to sum up, or choose 'count rows', which needs none."))
    if column is None or aggregate == "count rows":
        summary = _counts(groups.codes, groups)
    elif aggregate == "count":
        summary = _counts(groups.codes[~is_empty(column)], groups)
    elif aggregate == "count distinct":
        pairs = combined([groups.codes, Key.of(column, match_case, log).codes], sort=False)
        rows = first_rows(pairs, pairs.max(initial=-1) + 1)
        summary = _counts(groups.codes[rows[~is_empty(column)[rows]]], groups)
    else:
        summary = STATISTICS[aggregate](column, groups).reset_index(drop=True)
    summary.name = "count" if column is None else column.name
    return summary


def _counts(codes: Codes, groups: Groups) -> pd.Series[Any]:
    return pd.Series(np.bincount(codes, minlength=groups.count))


def _sum(column: pd.Series[Any], groups: Groups) -> pd.Series[Any]:
    values = operands(column, dates=False)
    return as_result(_totals(as_numbers(values), groups), values)


def _totals(numbers: pd.Series[Any], groups: Groups) -> pd.Series[Any]:
    with without_rounding():
        # The sum of nothing but missing values is unknown, not 0.
        totals: pd.Series[Any] = groups.split(ready_to_add(numbers, len(numbers))).sum(min_count=1)
    return totals.reset_index(drop=True)


def _mean(column: pd.Series[Any], groups: Groups) -> pd.Series[Any]:
    values = operands(column, dates=True)
    numbers = as_numbers(values)
    if fits_a_float(numbers) and not is_time(values):
        means: pd.Series[Any] = groups.split(pd.Series(as_floats(numbers), copy=False)).mean()
        return means
    counts = _counts(groups.codes[numbers.notna()], groups)
    totals, counts, has_cells = as_objects(_totals(numbers, groups))[counts > 0], counts[counts > 0], counts > 0
    if is_time(values):
        return as_result(spread(totals // counts.astype(object), has_cells.to_numpy()), values)
    return spread((totals / counts.astype(object)).astype("float64"), has_cells.to_numpy())


def _median(column: pd.Series[Any], groups: Groups) -> pd.Series[Any]:
    values = operands(column, dates=True)
    numbers = as_numbers(values)
    if fits_a_float(numbers) and not is_time(values):
        medians: pd.Series[Any] = groups.split(pd.Series(as_floats(numbers), copy=False)).median()
        return medians
    rows = np.flatnonzero(numbers.notna())
    rows = rows[in_order([groups.codes[rows], ranks(numbers)[rows]])]
    counts = np.bincount(groups.codes[rows], minlength=groups.count)
    starts, has_cells = counts.cumsum() - counts, counts > 0
    lower, upper = (as_objects(cells_at(numbers, rows[(starts + (counts - less) // 2)[has_cells]])) for less in (1, 0))
    with without_rounding():
        middles = (lower + upper) // 2 if is_time(values) else (lower + upper).map(_half)
    return as_result(spread(middles.astype(object), has_cells), values)


def _half(number: int | Decimal) -> Decimal:
    return as_decimal(number) / 2


def _extreme(sign: int) -> Callable[[pd.Series[Any], Groups], pd.Series[Any]]:
    def extreme(column: pd.Series[Any], groups: Groups) -> pd.Series[Any]:
        """The cell itself, so of the column's own type."""
        rows = np.flatnonzero(~is_empty(column))
        # Ranking takes a sort, which numbers need not wait for.
        order = plain(column).iloc[rows].to_numpy() if column.dtype.kind in "iuf" else ranks(column)[rows]
        codes, best = groups.codes[rows], np.zeros(groups.count, order.dtype)
        best[codes] = order
        (np.minimum if sign < 0 else np.maximum).at(best, codes, order)
        chosen, is_best = np.full(groups.count, -1), order == best[codes]
        chosen[codes[is_best]] = rows[is_best]
        return cells_at(column, chosen)

    return extreme


STATISTICS: dict[str, Callable[[pd.Series[Any], Groups], pd.Series[Any]]] = {
    "sum": _sum,
    "mean": _mean,
    "median": _median,
    "min": _extreme(-1),
    "max": _extreme(1),
}
