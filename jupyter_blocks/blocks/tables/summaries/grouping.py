"""A block that sums up groups of rows."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import pandas as pd
from pydantic import model_validator

from ....core.schemas.complaints import field_error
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
from ..._shared.rows import require_distinct
from .._shared.aggregates import Aggregate, aggregate_field, summary_of
from .._shared.columns import is_empty, kind_of, labels_of, local_times, with_index_columns
from .._shared.fields import ColumnNames, Record, match_case_field
from .._shared.groups import Groups, Key

Period: TypeAlias = Literal["day", "week", "month", "quarter", "year"]


def _column_field() -> Any:
    return SchemaField(
        default="", description="The column to sum up; counting rows needs none", format="column", advanced=False
    )


class Summary(Record):
    column: str = _column_field()
    aggregate: Aggregate = aggregate_field("mean")
    name: str = SchemaField(default="", description="The new column's name; made up if left empty", advanced=False)

    @model_validator(mode="before")
    @classmethod
    def _has_its_column(cls, given: Any) -> Any:
        # An empty name that was given is left to the run, since a table may have a column of that name.
        if isinstance(given, dict) and "column" not in given and given.get("aggregate") not in ("count", "count rows"):
            raise field_error("column", "missing")
        return given


class GroupRowsBlock(Block):
    """Sums up columns for each group of rows, such as the total sales of each region and month."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to sum up")
        by: ColumnNames = SchemaField(
            title="Group by", description="Rows that agree in these columns form a group", format="column"
        )
        period: Period | None = SchemaField(
            default=None, description="Group dates by their day, week, month, quarter or year", advanced=False
        )
        column: str = _column_field()
        aggregate: Aggregate = aggregate_field("mean")
        summaries: list[Summary] = SchemaField(
            default_factory=list, description="Several things to work out, each in a column of its own", advanced=False
        )
        match_case: bool = match_case_field()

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
        summed = [input_data.column, *(each.column for each in input_data.summaries)]
        table = with_index_columns(input_data.table, *input_data.by, *summed)
        match_case, log = input_data.match_case, kwargs["context"].log
        names = labels_of(table, input_data.by)
        columns = _by_period([table[label] for label in names], input_data.period)
        groups = Groups([Key.of(column, match_case, log) for column in columns], len(table))
        columns = groups.keys()
        if input_data.column or input_data.aggregate == "count rows" or not input_data.summaries:
            first = summary_of(table, input_data.column, input_data.aggregate, groups, match_case, log)
            names.append(f"{first.name} {input_data.aggregate}" if first.name in names else first.name)
            columns.append(first)
            if input_data.column and input_data.aggregate == "count rows":
                log(tr("Column {name} of the result holds each group's number of rows.", name=repr(str(names[-1]))))
        elif input_data.aggregate != "mean":  # which is the default
            log(tr("The aggregate {name} is left out, as no column is chosen for it.", name=repr(input_data.aggregate)))
        for each in input_data.summaries:
            columns.append(summary_of(table, each.column, each.aggregate, groups, match_case, log))
            # Flows refer to these names, so they are the same in every language.
            names.append(each.name.strip() or (f"{columns[-1].name} {each.aggregate}" if each.column else "count"))
        require_distinct(names)
        yield "table", pd.concat(columns, axis="columns").set_axis(names, axis="columns")


def _by_period(columns: list[pd.Series[Any]], period: Period | None) -> list[pd.Series[Any]]:
    if period is None:
        return columns
    if not any(kind_of(column) == "date" or is_empty(column).all() for column in columns):
        raise BlockExecutionError(
            tr("To group by a period, add a column of dates to 'Group by'. Clean columns turns text into dates.")
        )
    return [_first_days(column, period) if kind_of(column) == "date" else column for column in columns]


def _first_days(dates: pd.Series[Any], period: Period) -> pd.Series[Any]:
    """They have no time zone: a day is the day that the table shows, and in some zones a day lacks its midnight."""
    # The calendar is slow, so it is asked once for each day.
    codes, days = pd.factorize(local_times(dates).to_numpy().astype("M8[D]").view("int64"))
    starts = days.view("M8[D]").astype({"day": "M8[D]", "week": "M8[D]", "year": "M8[Y]"}.get(period, "M8[M]"))
    if period == "week":
        starts -= (starts.view("int64") + 3) % 7  # NumPy counts from a Thursday
    elif period == "quarter":
        starts -= starts.view("int64") % 3
    return pd.Series(starts.astype("M8[us]")[codes], name=dates.name)
