"""Finding a table's columns by name, and telling what they hold."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import pandas as pd
from pandas.api.types import infer_dtype

from ..core.errors import suggest
from ._authoring import BlockExecutionError, tr

Kind: TypeAlias = Literal["number", "boolean", "date", "duration", "text"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta"), "duration"),
    "boolean": "boolean",
}
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def column_of(table: pd.DataFrame, name: str) -> pd.Series[Any]:
    """The column that a form calls `name`. Its label need not be text."""
    positions = [position for position, label in enumerate(table.columns) if str(label) == name]
    if not positions:
        raise BlockExecutionError(f"{tr('The table has no column {name}.', name=repr(name))} {suggest(name, table)}")
    if len(positions) > 1:
        raise BlockExecutionError(tr("The table has more than one column called {name}.", name=repr(name)))
    return table.iloc[:, positions[0]]


def kind_of(column: pd.Series[Any]) -> Kind:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    return _KINDS.get(infer_dtype(values, skipna=True), "text")


def plain(column: pd.Series[Any]) -> pd.Series[Any]:
    """The column in a type that pandas computes with, rather than as categories or Python objects."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if column.dtype != object:
        return column
    match kind_of(column):
        case "number":
            return pd.to_numeric(column, dtype_backend="numpy_nullable")
        case "date":
            return pd.to_datetime(column)
        case "duration":
            return pd.to_timedelta(column)
        case "boolean":
            return column.astype("boolean")
    return column.astype("str")


def require_numbers(column: pd.Series[Any]) -> None:
    """Fail unless the column holds numbers, naming a value that is none."""
    if kind_of(column) in ("number", "boolean") or not column.notna().any():
        return
    texts = column.dropna().head(100_000).astype("str")
    others = texts[pd.to_numeric(texts, errors="coerce").isna()]
    raise BlockExecutionError(
        tr(
            "Column {name} must hold numbers, but holds text such as {value}.",
            name=repr(str(column.name)),
            value=repr((others if len(others) else texts).iloc[0][:40]),
        )
    )
