"""A column's cells in another type. A cell that would lose something becomes empty, for the caller to report."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import pandas as pd
import pyarrow as pa

from .._shared.columns import TRUTHS, cells_at, in_place_of, kind_of, plain, texts_of
from .._shared.exact_numbers import as_decimal, narrowest
from .._shared.typed_values import read_as
from ..reading._dates import read_asked_dates
from ..reading._numbers import plain_digits
from ..reading._spellings import Conventions

ColumnType: TypeAlias = Literal["text", "number", "whole number", "exact decimal", "date", "true or false"]

_PLAIN_NUMBER = r"[-+]?[0-9]+(\.[0-9]+)?"


def retyped(column: pd.Series[Any], wanted: ColumnType, conventions: Conventions, notes: list[str]) -> pd.Series[Any]:
    kind = kind_of(column)
    if wanted == "text":
        return texts_of(column)
    if (kind, wanted) in (("number", "number"), ("boolean", "true or false"), ("date", "date")):
        return column
    if kind in ("number", "boolean") and wanted not in ("date", "true or false"):
        codes, distinct = plain(column).factorize()
        cells = _as_type(pd.Series(list(map(as_decimal, distinct)), dtype=object), wanted)
    else:
        codes, distinct = texts_of(column).factorize()
        cells = _read(pd.Series(distinct).str.strip(), str(column.name), wanted, conventions, notes)
    return in_place_of(column, cells_at(cells, codes))


def _read(
    texts: pd.Series[Any], name: str, wanted: ColumnType, conventions: Conventions, notes: list[str]
) -> pd.Series[Any]:
    if wanted == "true or false":
        return texts.str.lower().map(TRUTHS).astype("boolean")
    cells = pa.chunked_array([texts.tolist()], pa.large_string())
    if wanted == "date":
        dates = read_asked_dates(cells, name, conventions, notes)
        return pd.Series(pd.NaT, texts.index, "M8[us]") if dates is None else dates.to_pandas()
    is_plain = conventions.decimal_mark != "," and texts.str.fullmatch(_PLAIN_NUMBER).all()
    spelled = None if is_plain else plain_digits(cells, name, conventions)
    numbers = [read_as("number", each) for each in (texts.tolist() if spelled is None else spelled.to_pylist())]
    return _as_type(pd.Series(numbers, dtype=object), wanted)


def _as_type(decimals: pd.Series[Any], wanted: ColumnType) -> pd.Series[Any]:
    if wanted == "exact decimal":
        return decimals
    whole = [int(each) if each is not None and each.is_finite() and each == int(each) else None for each in decimals]
    if wanted == "whole number" or whole.count(None) == decimals.isna().sum():
        numbers = narrowest(pd.Series(whole, dtype=object))
        return numbers.astype("Int64") if numbers.dtype.kind == "f" else numbers
    floats = decimals.astype("float64")
    is_rounded = (as_decimal(near) != each for each, near in zip(decimals, floats, strict=True) if each is not None)
    return decimals if any(is_rounded) else floats
