"""Summing up a column for each group of rows."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ....core.firing.context import Context
from ..._authoring import (
    SchemaField,
    tr,
)
from .columns import column_of, kind_of, plain, require_numbers

Aggregate: TypeAlias = Literal["mean", "sum", "count", "min", "max", "median", "count rows", "count distinct"]


_METHODS = {"count rows": "size", "count distinct": "nunique"}


def aggregate_field(default: Aggregate) -> Any:
    return SchemaField(default, description="What to work out; all but 'count rows' skip empty cells", advanced=False)


def aggregated(
    table: pd.DataFrame, by: list[Any], column: str, aggregate: Aggregate, match_case: bool, context: Context
) -> pd.Series[Any]:
    """One value of `column` for each group of rows that agree in the columns `by`."""
    keys, values = [table[label] for label in by], _ready_for(aggregate, column_of(table, column))
    keys = [plain(key) if key.dtype == object else key for key in keys]  # cells that are lists, or of mixed types
    if aggregate == "count distinct" and not match_case:
        values = _in_one_case(values, context)
    result = _grouped(values, keys, aggregate)
    levels = (result.index.unique(level).to_series() for level in range(len(keys)))  # far fewer than the rows
    if not match_case and any(map(_varies_in_case, levels)):
        return _grouped(values, [_in_one_case(key, context) for key in keys], aggregate)
    return result


def _grouped(values: pd.Series[Any], keys: list[pd.Series[Any]], aggregate: str) -> pd.Series[Any]:
    groups = values.groupby(keys or np.zeros(len(values)), dropna=False, observed=True)
    # The sum of nothing but missing values is unknown, not 0.
    return groups.sum(min_count=1) if aggregate == "sum" else groups.agg(_METHODS.get(aggregate, aggregate))


def _varies_in_case(distinct: pd.Series[Any]) -> bool:
    return kind_of(distinct) == "text" and bool(distinct.dropna().astype("str").str.lower().duplicated().any())


def _in_one_case(column: pd.Series[Any], context: Context) -> pd.Series[Any]:
    """The column with texts that differ only in letter case spelled as the commonest of them."""
    if not pd.api.types.is_string_dtype(column.dropna() if column.dtype == object else column.dtype):
        return column
    counts = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")
    texts = counts.index.to_series()
    folded = texts.str.lower()
    if not folded.duplicated().any():
        return column
    usual = texts.groupby(folded).transform("first")
    rare = texts[texts != usual].iloc[0]
    about = {"name": repr(str(column.name)), "rare": repr(rare), "usual": repr(usual[rare])}
    context.log(tr("In column {name}, {rare} counts as {usual}; 'Match case' keeps such values apart.", **about))
    return column.map(usual)


def _ready_for(aggregate: str, values: pd.Series[Any]) -> pd.Series[Any]:
    if aggregate.startswith("count"):
        return plain(values) if values.dtype == object else values
    if aggregate in ("min", "max"):
        return values if getattr(values.dtype, "ordered", False) else plain(values)
    kind = kind_of(values)
    if kind == "duration" or (kind == "date" and aggregate != "sum"):
        return plain(values)
    require_numbers(values)
    return plain(values) if kind in ("number", "boolean") else pd.Series(np.nan, values.index, name=values.name)
