"""A block that joins two tables by their matching rows."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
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
from ..._shared.memory import require_memory
from ..._shared.rows import flat, require_distinct
from .._shared.columns import kind_of, labels_of, plain, texts_of, with_nullable_types
from .._shared.limits import CELL_BYTES, check_width, content_bytes

# Measured: beside its result, a merge holds some numbers for each row, and copies of columns that change their type.
_WORKING_BYTES_PER_ROW = 40
_WORKING_FACTOR = 1.25


class JoinTablesBlock(Block):
    """Adds to each row of a table the columns of the matching rows of another."""

    class Input(BlockSchemaInput):
        left: pd.DataFrame = SchemaField(description="The main table")
        right: pd.DataFrame = SchemaField(description="The table to look things up in")
        on: list[str] = SchemaField(
            title="Match on", min_length=1, description="Rows match if they agree in these columns", format="column"
        )
        how: Literal["left", "inner", "right", "outer"] = SchemaField(
            default="left",
            title="Keep",
            description="Every row of the left table, only matches (inner), every row of the right, or all (outer)",
            advanced=False,
        )
        right_on: list[str] = SchemaField(
            default_factory=list,
            title="Right table's columns",
            description="What the right table calls those columns, if it has other names",
            format="column",
            depends_on=["right"],
        )

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The rows with the columns of both tables")

    def __init__(self) -> None:
        left, right = pd.DataFrame({"id": ["b", "a"]}), pd.DataFrame({"id": ["a", "b"], "kg": [3, 5]})
        super().__init__(
            id="7c0e4f91-a3d8-4b25-96f7-d8b1235e0a6c",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            test_input={"left": left, "right": right, "on": ["id"]},
            test_output=[("table", pd.DataFrame({"id": ["b", "a"], "kg": [5, 3]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        left, right = flat(input_data.left), flat(input_data.right)
        on = _keys(left, input_data.on, tr("Left table:"))
        right_on = _keys(right, input_data.right_on or input_data.on, tr("Right table:"))
        if len(on) != len(right_on):
            raise BlockExecutionError(tr("Name as many columns of the right table as of the left."))
        names = {name: f"{name} (right)" for name in right.columns if name in left.columns}
        right = right.rename(columns=names | dict(zip(right_on, on, strict=True)))
        require_distinct([*left.columns, *right.columns.drop(on), *right.columns[right.columns.duplicated()]])
        for name in on:
            left[name], right[name] = _comparable(left[name], right[name])
        codes = _match_codes(left[on], right[on])
        partners = _partners(*codes)
        _check_size(left, right.drop(columns=on), partners, _partners(codes[1], codes[0]), input_data.how)
        for count, message in (
            ((partners == 0).sum(), tr("Rows of the left table with no match:")),
            ((partners > 1).sum(), tr("Rows of the left table that are repeated, as they have several matches:")),
        ):
            if count:
                kwargs["context"].log(message, count)
        code = "\0code"  # no column of a real table has this name
        left, right = (
            pd.concat([with_nullable_types(left), codes[0].rename(code)], axis="columns"),
            pd.concat([with_nullable_types(right), codes[1].rename(code)], axis="columns"),
        )
        yield "table", left.merge(right, how=input_data.how, on=[code, *on]).drop(columns=code)


def _partners(codes: pd.Series[Any], others: pd.Series[Any]) -> np.ndarray[Any, Any]:
    """How many rows of the other table each row matches."""
    return codes.map(others.value_counts()).fillna(0).to_numpy(dtype="int64")


def _check_size(
    left: pd.DataFrame, right: pd.DataFrame, of_left: np.ndarray[Any, Any], of_right: np.ndarray[Any, Any], how: str
) -> None:
    """Fail if the joined table cannot be made. `of_left` and `of_right` count the partners of each row."""
    width = left.shape[1] + right.shape[1]
    check_width(width)
    left_repeats = np.maximum(of_left, how in ("left", "outer"))
    right_repeats = np.maximum(of_right, how in ("right", "outer"))
    rows = int(left_repeats.sum() + right_repeats.sum() - of_left.sum())  # a pair is counted on both sides
    size = rows * width * float(CELL_BYTES)
    for table, repeats in ((left, left_repeats), (right, right_repeats)):
        size += sum(content_bytes(column, repeats) for _, column in table.items())
    most = int(of_left.max(initial=0))
    advice = tr("One row on the left matches {count} on the right: match on more columns.", count=f"{most:,}")
    require_memory(size * _WORKING_FACTOR + rows * _WORKING_BYTES_PER_ROW, rows, advice if most > 1 else "")


def _keys(table: pd.DataFrame, names: list[str], which: str) -> list[str]:
    try:
        return labels_of(table, names)
    except BlockExecutionError as error:
        raise BlockExecutionError(f"{which} {error}") from None


def _comparable(one: pd.Series[Any], other: pd.Series[Any]) -> tuple[pd.Series[Any], pd.Series[Any]]:
    one, other = plain(one), plain(other)
    if one.isna().all() or other.isna().all():  # an empty column's type says nothing
        common = other if one.isna().all() else one
        return (
            (common.iloc[:0].reindex(one.index), other) if common is other else (one, one.iloc[:0].reindex(other.index))
        )
    if kind_of(one) != kind_of(other) or (kind_of(one) == "date" and (one.dt.tz is None) != (other.dt.tz is None)):
        message = tr(
            "Column {name} has values such as {one} on the left and {other} on the right, which are of different "
            "types and never match: add it to 'Text columns' where the tables are read.",
            name=repr(one.name),
            one=_example(one),
            other=_example(other),
        )
        raise BlockExecutionError(message)
    if {one.dtype.kind, other.dtype.kind} == {"i", "f"}:  # pandas warns of such a pair
        whole = one if one.dtype.kind == "i" else other
        kind = object if whole.abs().max() >= 2**53 else float
        return one.astype(kind), other.astype(kind)
    return one, other


def _example(column: pd.Series[Any]) -> str:
    text = texts_of(column.dropna().head(1)).iloc[0][:40]
    return repr(text) if kind_of(column) == "text" else str(text)


def _match_codes(left: pd.DataFrame, right: pd.DataFrame) -> tuple[pd.Series[Any], pd.Series[Any]]:
    """A number for each row that matching rows share. pandas would match an empty key with every other empty one."""
    keys = pd.concat([left, right], ignore_index=True)
    groups = keys.groupby(list(keys.columns), sort=False, dropna=False).ngroup().to_numpy()
    codes = np.where(keys.isna().any(axis="columns"), len(keys) + np.arange(len(keys)), groups)
    return pd.Series(codes[: len(left)]), pd.Series(codes[len(left) :])
