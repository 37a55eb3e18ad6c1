"""Blocks that sum up a table."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ...core.firing.context import Context
from .._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from ._columns import column_of, flat, kind_of, labels_of, plain, require_distinct, require_numbers, texts_of
from .reading._layout import check_size

Aggregate: TypeAlias = Literal["mean", "sum", "count", "min", "max", "median", "count rows", "count distinct"]
_METHODS = {"count rows": "size", "count distinct": "nunique"}


def _aggregate(default: Aggregate) -> Any:
    return SchemaField(default, description="What to work out; all but 'count rows' skip empty cells", advanced=False)


class GroupRowsBlock(Block):
    """Sums up a column for each group of rows, such as the mean weight of each species."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sum up")
        by: list[str] = SchemaField(
            title="Group by", description="Rows that agree in these columns form a group", format="column"
        )
        column: str = SchemaField(description="The column to sum up", format="column")
        aggregate: Aggregate = _aggregate("mean")
        match_case: bool = SchemaField(default=False, description="Tell capitals from small letters")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="One row for each group")

    def __init__(self) -> None:
        table = pd.DataFrame({"kind": ["a", "b", "a"], "kg": [1, 5, 2]})
        super().__init__(
            id="aa730484-bca9-4e1c-9d5d-1626757cf571",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            test_input={"table": table, "by": ["kind"], "column": "kg", "aggregate": "sum"},
            test_output=[("table", pd.DataFrame({"kind": ["a", "b"], "kg": [3, 5]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        by = labels_of(input_data.table, input_data.by)
        result = _summed_up(input_data, by, kwargs["context"])
        name = f"{result.name} {input_data.aggregate}" if result.name in by else result.name
        yield "table", result.to_frame(name).reset_index(drop=not by)


class PivotTableBlock(Block):
    """Sums up a column in a grid, with one column's values down the side and another's across the top."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sum up")
        rows: list[str] = SchemaField(min_length=1, description="The columns to go down the side", format="column")
        columns: str = SchemaField(description="Each value of this column becomes a column", format="column")
        column: str = SchemaField(title="Values", description="The column to sum up", format="column")
        aggregate: Aggregate = _aggregate("sum")
        match_case: bool = SchemaField(default=False, description="Tell capitals from small letters")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The grid")

    def __init__(self) -> None:
        table = pd.DataFrame({"shop": ["a", "a", "a"], "year": [2025, 2026, 2026], "kg": [1, 5, 2]})
        super().__init__(
            id="6a3f8d15-e9b2-4c70-b1a6-52d4e7c90f83",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": table, "rows": ["shop"], "columns": "year", "column": "kg"},
            test_output=[("table", pd.DataFrame({"shop": ["a"], "2025": [1], "2026": [7]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        down, [across] = labels_of(input_data.table, input_data.rows), labels_of(input_data.table, [input_data.columns])
        if across in down:
            raise BlockExecutionError(tr("Column {name} cannot go both down and across.", name=repr(str(across))))
        cells = _summed_up(input_data, [*down, across], kwargs["context"])
        check_size(cells.droplevel(-1).index.nunique(), cells.index.get_level_values(-1).nunique())
        grid = cells.unstack(fill_value=0 if input_data.aggregate.startswith("count") else None)
        names = texts_of(grid.columns.to_series()).fillna("(missing)").tolist()  # flows refer to it, so not translated
        require_distinct([*down, *names])
        yield "table", grid.set_axis(names, axis="columns").reset_index()


class DescribeTableBlock(Block):
    """Tells for each column of a table what it holds, how much is missing, and its range."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sum up")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="One row for each column")

    def __init__(self) -> None:
        super().__init__(
            id="d2c75b40-1e8a-4f63-9b2d-c4a0f6e83157",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": pd.DataFrame({"kg": [3, None, 5]})},
            test_output=[("table", lambda table: table.loc[0, ["column", "missing", "mean"]].tolist() == ["kg", 1, 4])],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        rows = [_described(plain(column)) for _, column in flat(input_data.table).items()]
        names = ["column", "type", "count", "missing", "distinct", "mean", "std", "min", "median", "max"]
        yield "table", pd.DataFrame(rows, columns=[*names, "earliest", "latest", "commonest"])


def _described(column: pd.Series[Any]) -> dict[Any, Any]:
    """Each statistic has a column of one type, so that the result can be sorted, drawn and saved."""
    kind, present = kind_of(column), column.dropna()
    row = {"column": column.name, "type": kind, "count": len(present), "missing": len(column) - len(present)}
    row["distinct"] = present.nunique()
    if present.empty:
        return row
    if kind == "number":
        with np.errstate(invalid="ignore"):  # an infinity makes the spread NaN
            return row | present.astype(float).agg(["mean", "std", "min", "median", "max"]).to_dict()
    if kind == "date":
        return row | dict(zip(("earliest", "latest"), present.agg(["min", "max"]).astype("str"), strict=True))
    return row | {"commonest": str(present.value_counts().idxmax())}


def _summed_up(
    options: GroupRowsBlock.Input | PivotTableBlock.Input, by: list[Any], context: Context
) -> pd.Series[Any]:
    table, aggregate = options.table, options.aggregate
    keys, values = [table[label] for label in by], _ready_for(aggregate, column_of(table, options.column))
    keys = [plain(key) if key.dtype == object else key for key in keys]  # cells that are lists, or of mixed types
    if aggregate == "count distinct" and not options.match_case:
        values = _in_one_case(values, context)
    result = _grouped(values, keys, aggregate)
    levels = (result.index.unique(level).to_series() for level in range(len(keys)))  # far fewer than the rows
    if not options.match_case and any(map(_varies_in_case, levels)):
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
