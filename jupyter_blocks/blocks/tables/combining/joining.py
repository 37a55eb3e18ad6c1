"""A block that joins two tables by their matching rows."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Container, Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd

from ....core.language import LOCALES, later, translate
from ....core.secrets.redaction import clip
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
from ..._shared.rows import flat
from .._shared.columns import cells_at, is_empty, kind_of, labels_of, texts_of
from .._shared.common_type import are_alike, concatenated
from .._shared.fields import ColumnNames
from .._shared.groups import Codes, combined, identities
from .._shared.limits import CELL_BYTES, check_width, content_bytes

# Measured: beside its result, a merge holds some numbers for each row, and copies of columns that change their type.
_WORKING_BYTES_PER_ROW = 40
_WORKING_FACTOR = 1.25
_KEYS_NAMED = 5
_ROWS_SAMPLED = 200
_REPORTS = (
    later("Rows of the left table with no match:"),
    later("Rows of the right table with no match:"),
    later("Warning: the join multiplies rows, so totals will count them again. Rows with several matches:"),
)


class JoinTablesBlock(Block):
    """Adds to each row of a table the columns of the matching rows of another."""

    class Input(BlockSchemaInput):
        left: pd.DataFrame = SchemaField(description="The main table")
        right: pd.DataFrame = SchemaField(description="The table to look things up in")
        on: ColumnNames = SchemaField(
            title="Match on", min_length=1, description="Rows match if they agree in these columns", format="column"
        )
        how: Literal["left", "inner", "right", "outer"] = SchemaField(
            default="left",
            title="Keep",
            description="Every row of the left table, only matches (inner), every row of the right, or all (outer)",
            advanced=False,
        )
        right_on: ColumnNames = SchemaField(
            default_factory=list,
            title="Right table's columns",
            description="What the right table calls those columns, if it has other names",
            format="column",
            depends_on=["right"],
            advanced=False,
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
        advice = "" if input_data.right_on else tr("If it has another name there, add that to Right table's columns.")
        right_on = _keys(right, input_data.right_on or input_data.on, tr("Right table:"), advice)
        if len(on) != len(right_on):
            raise BlockExecutionError(tr("Name as many columns of the right table as of the left."))
        how, log = input_data.how, kwargs["context"].log
        keys = {name: _both(left[name], right[other], log) for name, other in zip(on, right_on, strict=True)}
        own_keys = left[on], right[right_on]
        right = right.drop(columns=right_on)
        codes = np.split(_match_codes(keys.values()), [len(left)])
        partners = _partners(*codes), _partners(*codes[::-1])
        _check_size(left, right, *partners, how)
        left_rows, right_rows = _pairs(codes[0], codes[1], how)
        _report(*partners, own_keys, how, log)
        columns = {name: cells_at(column, left_rows) for name, column in left.items()}
        if (left_rows < 0).any():  # those rows have their keys from the right
            key_rows = np.where(left_rows < 0, len(left) + right_rows, left_rows)
            columns |= {name: cells_at(both, key_rows) for name, both in keys.items()}
        for name, column in right.items():
            columns[_free_name(str(name), columns, right.columns)] = cells_at(column, right_rows)
        yield "table", pd.DataFrame(columns, copy=False)


def _free_name(name: str, taken: Container[Any], own: Container[Any]) -> str:
    """Flows refer to these names, so they are the same in every language."""
    if name not in taken:
        return name
    others = itertools.chain([f"{name} (right)"], (f"{name} (right {number})" for number in itertools.count(2)))
    return next(other for other in others if other not in taken and other not in own)


def _match_codes(keys: Iterable[pd.Series[Any]]) -> Codes:
    """A number for each row that matching rows share. A row with an empty key has one of its own."""
    each = [identities(key) for key in keys]
    codes = combined(each, sort=False)
    return np.where(np.min(each, axis=0) < 0, len(codes) + np.arange(len(codes)), codes)


def _partners(codes: Codes, others: Codes) -> Codes:
    """How many rows of the other table each row matches."""
    return np.bincount(others, minlength=codes.max(initial=0) + 1)[codes]


def _pairs(left: Codes, right: Codes, how: Any) -> tuple[Codes, Codes]:
    """For each row of the result, its position in each table, or -1."""
    one, other = (pd.DataFrame({"code": codes, "row": np.arange(len(codes))}) for codes in (left, right))
    pairs = one.merge(other, how=how, on="code").fillna(-1)
    return pairs["row_x"].to_numpy("int64"), pairs["row_y"].to_numpy("int64")


def _report(
    of_left: Codes, of_right: Codes, keys: tuple[pd.DataFrame, pd.DataFrame], how: str, log: Callable[[str], object]
) -> None:
    """`of_left` and `of_right` count the partners of each row, and `keys` has each table's key columns."""
    # The table that things are looked up in is meant to be repeated.
    is_repeated = (of_right if how == "right" else of_left) > 1
    tables = (*keys, keys[1] if how == "right" else keys[0])
    for message, rows, table in zip(_REPORTS, (of_left == 0, of_right == 0, is_repeated), tables, strict=True):
        if rows.any():
            log(f"{translate(message)} {rows.sum():,}")
            log("  " + tr("Such as: {keys}", keys=_some_keys(table.iloc[np.flatnonzero(rows)[:_ROWS_SAMPLED]])))


def _some_keys(keys: pd.DataFrame) -> str:
    """Text is quoted, so that a stray space shows."""
    columns = [[_shown(text, column) for text in texts_of(column)] for _, column in keys.items()]
    distinct = list(dict.fromkeys(" + ".join(cells) for cells in zip(*columns, strict=True)))
    return ", ".join(distinct[:_KEYS_NAMED])


def matches_told_in(log: str) -> list[int]:
    """The three counts of `_report`, for the node's card. The log is what comes back wherever a join runs."""
    counts = {message: count for message, _, count in (line.rpartition(" ") for line in log.splitlines())}
    languages = ["en", *(file.stem for file in LOCALES.glob("*.po"))]  # the language may have changed since
    spellings = ({translate(message, language) for language in languages} for message in _REPORTS)
    return [sum(int(counts.get(each, "0").replace(",", "")) for each in messages) for messages in spellings]


def _check_size(left: pd.DataFrame, right: pd.DataFrame, of_left: Codes, of_right: Codes, how: str) -> None:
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


def _keys(table: pd.DataFrame, names: list[str], which: str, advice: str = "") -> list[str]:
    try:
        return labels_of(table, names)
    except BlockExecutionError as error:
        raise BlockExecutionError(f"{which} {error} {advice}".rstrip()) from None


def _both(one: pd.Series[Any], other: pd.Series[Any], log: Callable[[str], object]) -> pd.Series[Any]:
    """The left table's keys, and under them the right table's."""
    if kind_of(one) == kind_of(other) == "text":  # such as months, beside the same written as text
        one, other = (one, other) if are_alike([one, other]) else (texts_of(one), texts_of(other))
    if not are_alike([one, other]):
        message = tr(
            "Column {name} has values such as {one} on the left and {other} on the right, which are of different "
            "types and never match: give both one type with Clean columns.",
            name=repr(one.name),
            one=_example(one),
            other=_example(other),
        )
        raise BlockExecutionError(message)
    return concatenated([one, other], one.name, log)


def _example(column: pd.Series[Any]) -> str:
    return _shown(texts_of(column[~is_empty(column)].head(1)).iloc[0], column)


def _shown(text: object, column: pd.Series[Any]) -> str:
    if not isinstance(text, str):
        return tr("(empty)")
    return repr(clip(text, 40)) if kind_of(column) == "text" else clip(text, 40)
