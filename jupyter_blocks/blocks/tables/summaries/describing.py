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
from .._shared.aggregates import STATISTICS
from .._shared.columns import is_empty, kind_of, plain, texts_of
from .._shared.exact_numbers import as_decimal, as_floats, fits_a_float
from .._shared.groups import Groups, identities

_RANGE = ["min", "median", "max"]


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
        rows = [_described(column) for _, column in flat(input_data.table).items()]
        names = ["column", "type", "count", "missing", "distinct", "mean", "std", *_RANGE]
        described = pd.DataFrame(rows, columns=[*names, "earliest", "latest", "commonest"])
        for name in _RANGE:
            if described[name].dtype == object:  # floats beside decimals
                described[name] = described[name].map(as_decimal, na_action="ignore")
        yield "table", described


def _described(column: pd.Series[Any]) -> dict[Any, Any]:
    """Each statistic has a column of one type, so that the result can be sorted, drawn and saved."""
    kind, present = kind_of(column), column[~is_empty(column)]
    row: dict[Any, Any] = {
        "column": column.name,
        "type": kind,
        "count": len(present),
        "missing": len(column) - len(present),
    }
    codes, whole = identities(present), Groups([], len(present))
    row["distinct"] = codes.max(initial=-1) + 1
    if present.empty:
        return row
    if kind == "number":
        numbers = plain(present)
        exact = float if fits_a_float(numbers) else as_decimal
        with np.errstate(invalid="ignore", over="ignore"):  # an infinity makes the spread NaN
            row |= pd.Series(as_floats(numbers)).agg(["mean", "std"]).to_dict()
        return row | {name: exact(STATISTICS[name](numbers, whole).iloc[0]) for name in _RANGE}
    if kind == "date":
        ends = texts_of(pd.concat([STATISTICS[name](present, whole) for name in ("min", "max")]))
        return row | dict(zip(("earliest", "latest"), ends, strict=True))
    return row | {"commonest": texts_of(present.iloc[[(codes == np.bincount(codes).argmax()).argmax()]]).iloc[0]}
