"""Finding a table's columns by name, and telling what they hold."""

from __future__ import annotations

import datetime
import numbers
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from ....core.errors import suggest
from ....core.secrets.redaction import clip
from ..._authoring import BlockExecutionError, tr
from ..._shared.text_columns import TEXT
from .exact_numbers import fits_a_float, narrowest

Kind: TypeAlias = Literal["number", "boolean", "date", "duration", "text"]

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("datetime64", "datetime", "date"), "date"),
    **dict.fromkeys(("timedelta64", "timedelta"), "duration"),
    "boolean": "boolean",
}
_KINDS_BY_CODE: dict[str, Kind] = {**dict.fromkeys("iuf", "number"), "b": "boolean", "M": "date", "m": "duration"}
_NULLABLE_BY_ARROW_TYPE = {
    pa.bool_(): pd.BooleanDtype(),
    **dict.fromkeys((pa.int8(), pa.int16(), pa.int32(), pa.int64()), pd.Int64Dtype()),
    **dict.fromkeys((pa.uint8(), pa.uint16(), pa.uint32()), pd.Int64Dtype()),
    pa.uint64(): pd.UInt64Dtype(),
}
TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def labels_of(table: pd.DataFrame, names: Iterable[str]) -> list[Any]:
    """The table's own labels for the columns that a form names, each once."""
    return list(dict.fromkeys(table.columns[position] for position in positions_of(table.columns, names)))


def with_index_columns(table: pd.DataFrame, *names: str | None) -> pd.DataFrame:
    """The table with the levels of its index that `names` ask for as columns, which is how a viewer shows them."""
    wanted = {_loosely(name) for name in names if name}
    labels = table.index.names
    levels = [level for level, name in enumerate(labels) if name is not None and _loosely(name) in wanted]
    if not levels:
        return table
    taken = set(map(_loosely, table.columns))
    exact = set(names).difference(map(str, table.columns))  # these win over a near match
    levels = [level for level in levels if str(labels[level]) in exact or _loosely(labels[level]) not in taken]
    return table.reset_index(levels, allow_duplicates=True) if levels else table


def column_of(table: pd.DataFrame, name: str) -> pd.Series[Any]:
    return table.iloc[:, position_of(table.columns, name)]


def position_of(labels: Collection[Any], name: str) -> int:
    """Where the column is that a form calls `name`: spelled exactly so, or else in another case or spacing."""
    return positions_of(labels, [name])[0]


def positions_of(labels: Collection[Any], names: Iterable[str]) -> list[int]:
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    for position, label in enumerate(labels):
        exact.setdefault(str(label), []).append(position)
        loose.setdefault(_loosely(label), []).append(position)
    found = []
    for name in names:
        positions = exact.get(str(name)) or loose.get(_loosely(name))
        if not positions:
            message = tr("The table has no column {name}.", name=repr(name))
            if name == "":  # a row that was just added to a list in the form
                message = tr("A column is still to be chosen.")
            raise BlockExecutionError(f"{message} {suggest(name, labels)}")
        if len(positions) > 1:
            raise BlockExecutionError(tr("More than one column is called {name}: rename one.", name=repr(name)))
        found.append(positions[0])
    return found


def _loosely(label: object) -> str:
    return " ".join(str(label).casefold().split())


def kind_of(column: pd.Series[Any]) -> Kind:
    """What the cells are to a user. Whatever is not computed with, such as a list or a time of day, counts as text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return kind_of(column.cat.categories.to_series())
    if isinstance(column.dtype, pd.ArrowDtype | pd.SparseDtype) and column.dtype.kind == "O":
        column = _decoded(column.dropna().head(1) if isinstance(column.dtype, pd.ArrowDtype) else column)
    if column.dtype.kind in _KINDS_BY_CODE:
        return _KINDS_BY_CODE[column.dtype.kind]
    if column.dtype != object:
        return "text"
    inferred = infer_dtype(column, skipna=True)
    if inferred.startswith("mixed") and column.hasnans:  # NaT among numbers, say, is not skipped
        column = column.dropna()
        inferred = infer_dtype(column)
    if inferred.startswith("mixed") and all(map(_is_number, column)):
        return "number"
    return _KINDS.get(inferred, "text")


def _is_number(cell: object) -> bool:
    return isinstance(cell, numbers.Integral | float | np.floating | Decimal) and not isinstance(cell, bool)


def is_empty(column: pd.Series[Any]) -> np.ndarray[Any, Any]:
    """A truth for each cell. Arrow tells NaN from an empty cell, which nobody sees in a table."""
    return (plain(column) if column.dtype.kind == "f" else column).isna().to_numpy(dtype=bool)


def plain(column: pd.Series[Any]) -> pd.Series[Any]:
    """The same values in one of the few types that the blocks compute with, and none of them rounded.

    Those are NumPy's types, nullable whole numbers and truths, zoned dates, `str`, and Decimal objects.
    """
    if isinstance(column.dtype, pd.CategoricalDtype) and kind_of(column) == "text":
        return texts_of(column)  # also where only the numbers among mixed categories are in use
    column = _decoded(column)
    if column.dtype.kind == "f":
        floats = column.to_numpy(dtype="float64" if column.dtype.itemsize > 4 else "float32", na_value=np.nan)  # type: ignore[union-attr]
        return pd.Series(floats, column.index, name=column.name, copy=False)
    if column.dtype.kind in _KINDS_BY_CODE:
        return column
    match kind_of(column):
        case "number":
            return narrowest(column)
        case "date":
            return _moments(column)
        case "duration":
            return pd.to_timedelta(column)
        case "boolean":
            return column.astype("boolean")
    if column.dtype == object and infer_dtype(column, skipna=True) != "string":
        column = column.map(_text_of, na_action="ignore")
    return column.astype(TEXT)


def _decoded(column: pd.Series[Any]) -> pd.Series[Any]:
    """The column out of categories, sparse storage and Arrow's types."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        cells = cells_at(_decoded(column.cat.categories.to_series()), column.cat.codes.to_numpy())
    elif isinstance(column.dtype, pd.SparseDtype):
        cells = pd.Series(np.asarray(column))
    elif isinstance(column.dtype, pd.ArrowDtype):
        cells = _from_arrow(pa.array(column))
    else:
        return column
    return in_place_of(column, cells)


def in_place_of(column: pd.Series[Any], cells: pd.Series[Any]) -> pd.Series[Any]:
    """The cells under the column's name and row labels."""
    cells = cells.set_axis(column.index)
    cells.name = column.name
    return cells


def _from_arrow(cells: pa.Array) -> pd.Series[Any]:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_nested(cells.type):  # pandas would make floats of the whole numbers in a list with a gap
        return pd.Series(cells.to_pylist(), dtype=object)
    column: pd.Series[Any] = cells.to_pandas(date_as_object=False, types_mapper=_NULLABLE_BY_ARROW_TYPE.get)
    return column


def _moments(column: pd.Series[Any]) -> pd.Series[Any]:
    zones = {getattr(cell, "tzinfo", None) for cell in column.dropna()}
    if None in zones and len(zones) > 1:
        message = tr("Column {name} has times with a time zone and times without.", name=repr(str(column.name)))
        raise BlockExecutionError(message)
    return to_moments(column, utc=len(zones) > 1)


def to_moments(column: pd.Series[Any], *, utc: bool) -> pd.Series[Any]:
    """Dates, or their ISO texts, in pandas' type for them."""
    try:
        return pd.to_datetime(column, format="ISO8601", utc=utc)
    except pd.errors.OutOfBoundsDatetime:  # pandas 2 tries only nanoseconds, which reach from 1677 to 2262
        return column.astype(object).astype(pd.DatetimeTZDtype("us", "UTC") if utc else np.dtype("M8[us]"))


def local_times(column: pd.Series[Any]) -> pd.Series[Any]:
    """Dates as the table shows them, each by the clock of its own time zone."""
    column = _decoded(column)
    if column.dtype == object:
        return to_moments(column.map(_without_zone, na_action="ignore"), utc=False)
    times: pd.Series[Any] = column.dt.tz_localize(None)
    return times


def _without_zone(cell: Any) -> Any:
    return cell.replace(tzinfo=None) if isinstance(cell, datetime.datetime) else cell


def texts_of(column: pd.Series[Any]) -> pd.Series[Any]:
    column = _decoded(column)
    if column.dtype == object:
        return column.map(_text_of, na_action="ignore").astype(TEXT)
    texts = column.astype(TEXT)
    # One empty cell turns whole numbers into floats, and 3750 does not end with ".0".
    return texts.str.removesuffix(".0") if column.dtype.kind == "f" else texts


def _text_of(cell: object) -> str:
    if isinstance(cell, np.ndarray):  # its own text leaves out digits and items
        return str(cell.tolist())
    if isinstance(cell, Decimal) and abs(cell.adjusted()) < 100:
        return format(cell, "f")
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def require_numbers(column: pd.Series[Any]) -> None:
    """Fail unless the column holds numbers, naming a value that is none."""
    if kind_of(column) in ("number", "boolean") or not column.notna().any():
        return
    texts = texts_of(column.dropna().head(100_000))
    others = texts[pd.to_numeric(texts, errors="coerce").isna()]
    raise BlockExecutionError(
        tr(
            "Column {name} must hold numbers, but holds text such as {value}.",
            name=repr(str(column.name)),
            value=repr(clip((others if len(others) else texts).iloc[0], 40)),
        )
    )


def cells_at(column: pd.Series[Any], rows: np.ndarray[Any, Any]) -> pd.Series[Any]:
    """The cells at these positions, numbered afresh. At -1 is an empty cell."""
    has_gaps = bool((rows < 0).any())
    cells = (_with_room_for_gaps(column) if has_gaps else column).array.take(rows, allow_fill=has_gaps)
    return pd.Series(cells, name=column.name, dtype=object if column.dtype == object else None, copy=False)


def with_nullable_types(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: _with_room_for_gaps(column) for name, column in table.items()}, table.index, copy=False)


def _with_room_for_gaps(column: pd.Series[Any]) -> pd.Series[Any]:
    """Beside a gap, pandas would turn long ids into floats and truths into objects."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = _decoded(column)
    if column.dtype == bool:
        return column.astype("boolean")
    if column.dtype in ("int64", "uint64") and not fits_a_float(column):
        return column.astype("Int64" if column.dtype == "int64" else "UInt64")
    return column
