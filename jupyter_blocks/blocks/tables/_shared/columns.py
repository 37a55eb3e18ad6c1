"""Finding a table's columns by name, and telling what they hold."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any, Literal, TypeAlias

import pandas as pd
from pandas.api.types import infer_dtype

from ....core.errors import suggest
from ..._authoring import BlockExecutionError, tr

Kind: TypeAlias = Literal["number", "boolean", "date", "duration", "text"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta"), "duration"),
    "boolean": "boolean",
}
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def labels_of(table: pd.DataFrame, names: Iterable[str]) -> list[Any]:
    """The table's own labels for the columns that a form names, each once."""
    return list(dict.fromkeys(table.columns[position] for position in _positions_of(table.columns, names)))


def column_of(table: pd.DataFrame, name: str) -> pd.Series[Any]:
    return table.iloc[:, position_of(table.columns, name)]


def position_of(labels: Collection[Any], name: str) -> int:
    """Where the column is that a form calls `name`: spelled exactly so, or else in another case or spacing."""
    return next(_positions_of(labels, [name]))


def _positions_of(labels: Collection[Any], names: Iterable[str]) -> Iterator[int]:
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for position, label in enumerate(labels):
        exact.setdefault(str(label), []).append(position)
        loose.setdefault(_loosely(label), []).append(position)
    for name in names:
        positions = exact.get(str(name)) or loose.get(_loosely(name))
        if not positions:
            message = tr("The table has no column {name}.", name=repr(name))
            raise BlockExecutionError(f"{message} {suggest(name, labels)}")
        if len(positions) > 1:
            raise BlockExecutionError(tr("More than one column is called {name}: rename one.", name=repr(name)))
        yield positions[0]


def _loosely(label: object) -> str:
    return " ".join(str(label).casefold().split())


def kind_of(column: pd.Series[Any]) -> Kind:
    values = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    return _KINDS.get(infer_dtype(values, skipna=True), "text")


def plain(column: pd.Series[Any]) -> pd.Series[Any]:
    """The column in a type that pandas computes with, rather than as categories or Python objects."""
    if isinstance(column.dtype, pd.CategoricalDtype | pd.PeriodDtype):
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


def texts_of(column: pd.Series[Any]) -> pd.Series[Any]:
    texts = column.astype("str")
    # One empty cell turns whole numbers into floats, and 3750 does not end with ".0".
    return texts.str.removesuffix(".0") if kind_of(column) == "number" else texts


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


def with_nullable_types(table: pd.DataFrame) -> pd.DataFrame:
    """The table with types that hold a gap, where pandas would turn long ids into floats and truths into objects."""
    types = {name: _nullable_type(column) for name, column in table.items()}
    return table.astype({name: kind for name, kind in types.items() if kind})


def nullable(column: pd.Series[Any]) -> pd.Series[Any]:
    """One column of `with_nullable_types`."""
    kind = _nullable_type(column)
    return column.astype(kind) if kind else column


def _nullable_type(column: pd.Series[Any]) -> Literal["boolean", "Int64", "UInt64"] | None:
    if column.dtype == bool:
        return "boolean"
    if column.dtype in ("int64", "uint64") and len(column) and max(int(column.max()), -int(column.min())) >= 2**53:
        return "Int64" if column.dtype == "int64" else "UInt64"
    return None
