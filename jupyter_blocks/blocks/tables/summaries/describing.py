"""A block that gives statistics for each column of a table."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ..._authoring import (
    Block,
    BlockCategory,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
)
from ..._shared.rows import flat
from .._shared.columns import kind_of, plain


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
