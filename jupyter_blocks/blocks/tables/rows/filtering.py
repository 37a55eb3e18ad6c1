"""A block that keeps some rows of a table."""

from __future__ import annotations

import functools
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from pydantic import model_validator

from ....core.schemas.complaints import field_error
from ..._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField, ThreadedOutput
from .._shared.columns import column_of, with_index_columns
from .._shared.conditions import Operator, rows_where
from .._shared.fields import Record, match_case_field

_WITH_VALUE = [each for each in get_args(Operator) if each not in ("is missing", "is not missing")]


def _column_field() -> Any:
    return SchemaField(description="The column to look at", format="column")


def _operator_field() -> Any:
    return SchemaField(default="==", description="How to compare: == is equal, != is not equal", advanced=False)


def _value_field() -> Any:
    description = "A number, some text, or a date such as 2026-01-31; a list for 'is one of'"
    return SchemaField(
        default=None,
        description=description,
        format="column-value",
        advanced=False,
        depends_on={"operator": _WITH_VALUE},
    )


class Condition(Record):
    column: str = _column_field()
    operator: Operator = _operator_field()
    value: Any = _value_field()

    @model_validator(mode="after")
    def _has_its_value(self) -> Self:
        if self.value is None and self.operator in _WITH_VALUE:
            raise field_error("value", "missing")
        return self


class FilterRowsBlock(Block):
    """Keeps the rows of a table that meet one or several conditions."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to filter")
        column: str = _column_field()
        operator: Operator = _operator_field()
        value: Any = _value_field()
        conditions: list[Condition] = SchemaField(
            default_factory=list, title="More conditions", description="Conditions beside the first", advanced=False
        )
        match: Literal["all", "any"] = SchemaField(
            default="all", description="Keep a row if it meets all the conditions, or any of them", advanced=False
        )
        match_case: bool = match_case_field()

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
        table = input_data.table
        conditions: list[FilterRowsBlock.Input | Condition] = [input_data, *input_data.conditions]
        compared = with_index_columns(table, *(each.column for each in conditions))
        truths = (
            rows_where(column_of(compared, each.column), each.operator, each.value, input_data.match_case)
            for each in conditions
        )
        yield "table", table[functools.reduce(np.logical_and if input_data.match == "all" else np.logical_or, truths)]
