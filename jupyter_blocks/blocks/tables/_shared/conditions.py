"""Testing each cell of a column against a value that someone typed or wired."""

from __future__ import annotations

import datetime
import math
import numbers
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ....core.language import later, translate
from ....core.types.values import brief
from ..._authoring import BlockExecutionError, tr
from ..._shared.comparisons import COMPARISONS
from ..._shared.text_columns import TEXT
from .columns import Kind, cells_at, is_empty, kind_of, local_times, plain, texts_of
from .typed_values import in_type_of, read_as

Operator: TypeAlias = Literal[
    "==",
    "!=",
    ">",
    ">=",
    "<",
    "<=",
    "is one of",
    "is not one of",
    "contains",
    "does not contain",
    "starts with",
    "ends with",
    "is missing",
    "is not missing",
]
Truths: TypeAlias = np.ndarray[Any, Any]
# How the cells are looked at, for a comparison with some value.
_View: TypeAlias = Literal["cells", "lower case", "without zeros", "days", "local times"]

_OPPOSITES = {"!=": "==", "is not one of": "is one of", "does not contain": "contains", "is not missing": "is missing"}
_MISFITS = {
    "number": later("Column {name} holds numbers, so enter one such as 1234.5, not {value}."),
    "boolean": later("Column {name} holds true or false, so enter one of those, not {value}."),
    "date": later("Column {name} holds dates, so enter one such as 2026-01-31, not {value}."),
    "duration": later("Column {name} holds durations, so enter one such as 90 min, not {value}."),
}


def rows_where(column: pd.Series[Any], operator: str, value: Any, match_case: bool) -> Truths:
    """A truth for each row. An operator and its opposite share all the rows between them, missing cells too."""
    if operator in _OPPOSITES:
        return ~rows_where(column, _OPPOSITES[operator], value, match_case)
    if operator == "is missing":
        return is_empty(column)
    if operator == "is one of":
        return _is_one_of(column, _items(value), match_case)
    value = _single(value)
    if operator == "==":
        return _is_one_of(column, [value], match_case)
    if operator in COMPARISONS:
        return _is_in_order(column, operator, value, match_case)
    texts, part = texts_of(column), read_as("text", value)
    if not match_case:
        texts, part = texts.str.lower(), _in_lower_case([part])[0]
    if operator == "contains":
        return _truths(texts.str.contains(part, regex=False))
    return _truths(texts.str.startswith(part) if operator == "starts with" else texts.str.endswith(part))


def _truths(holds: pd.Series[Any]) -> Truths:
    return np.asarray(holds.to_numpy(dtype=bool, na_value=False))


def _is_blank(value: Any) -> bool:
    return bool(pd.isna(value)) or (isinstance(value, str) and not value)


def _single(value: Any) -> Any:
    if not pd.api.types.is_scalar(value):
        message = tr(
            "Compare with a single value, not with {value}. For a list, choose 'is one of'.", value=brief(value)
        )
        raise BlockExecutionError(message)
    if _is_blank(value):
        raise BlockExecutionError(tr("Enter a value to compare with, or choose 'is missing' to find empty cells."))
    return value


def _items(value: Any) -> list[Any]:
    """A list, a single value, or a table's only column."""
    if isinstance(value, pd.DataFrame) and value.shape[1] == 1:
        value = value.iloc[:, 0]
    if not pd.api.types.is_list_like(value):
        return [_single(value)]
    is_nested = isinstance(value, pd.DataFrame | Mapping)
    items = [] if is_nested else list(value)
    if is_nested or not all(map(pd.api.types.is_scalar, items)):
        raise BlockExecutionError(tr("Give a list of single values, or a table with one column."))
    return items


def _is_one_of(column: pd.Series[Any], values: Collection[Any], match_case: bool) -> Truths:
    empty = is_empty(column)
    present = [value for value in values if not _is_blank(value)]
    holds = empty.copy() if len(present) < len(values) else np.zeros(len(column), bool)
    if empty.all():  # an empty column's type says nothing
        return holds
    kind = kind_of(column)
    if kind == "text" and any(isinstance(value, str) and not value for value in values):
        present.append("")  # which looks as empty as a missing cell
    wanted: dict[_View, list[Any]] = {}
    for value in present:
        view, operand = _operand(column, kind, value, match_case)
        wanted.setdefault(view, []).append(operand)
    for view, operands in wanted.items():
        cells = _viewed(column, view, operands[0])
        operands = _in_lower_case(operands) if view == "lower case" else [in_type_of(cells, each) for each in operands]
        operands = [each for each in operands if each is not None]
        if len(operands) == 1:  # many times faster than a look-up
            holds |= _truths(cells == operands[0])
        elif operands:
            holds |= _truths(cells.isin(pd.Series(operands, dtype=cells.dtype)))
    return holds


def _is_in_order(column: pd.Series[Any], operator: str, value: Any, match_case: bool) -> Truths:
    compare, kind, empty = COMPARISONS[operator], kind_of(column), is_empty(column)
    if empty.all():
        return ~empty
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
        categories = column.cat.categories.to_series(name=column.name)
        for exactly in (True, match_case):
            named = np.flatnonzero(_is_one_of(categories, [value], exactly))
            if len(named) == 1:
                return _truths(compare(column.cat.codes, named[0]) & ~empty)
    column, number = column[~empty] if empty.any() else column, read_as("number", value)
    if kind == "text" and number is not None and number.is_finite():  # as text, "9" comes after "10"
        cells, operand = _digits_as_numbers(plain(column)), number
    else:
        view, operand = _operand(column, kind, value, match_case)
        cells = _viewed(column, view, operand)
        if view == "lower case":
            operand = _in_lower_case([operand])[0]
        elif kind == "number":
            cells, operator, operand = _number_operands(cells, operator, operand)
    holds = ~empty
    holds[~empty] = _truths(COMPARISONS[operator](cells, operand))
    return holds


def _number_operands(cells: pd.Series[Any], operator: str, number: Any) -> tuple[pd.Series[Any], str, Any]:
    """An equivalent comparison that NumPy makes without rounding."""
    fitted = in_type_of(cells, number)
    if fitted is not None:
        return cells, operator, fitted
    if cells.dtype.kind == "f" or not number.is_finite():
        return cells.astype("float64"), operator, float(number)
    return cells, ">" if ">" in operator else "<=", math.floor(number)


def _operand(column: pd.Series[Any], kind: Kind, value: Any, match_case: bool) -> tuple[_View, Any]:
    """The value as the column's type, and the view of the cells that it is compared with."""
    operand = read_as(kind, value)
    if operand is None:
        raise _misfit(column, kind, value)
    if kind == "text" and isinstance(value, numbers.Number) and operand.isdigit():  # a number has no leading zeros
        return "without zeros", operand
    if kind == "text":
        return "cells" if match_case else "lower case", operand
    if type(operand) is datetime.date:  # it stands for its whole day
        return "days", pd.Timestamp(operand)
    return "local times" if kind == "date" and operand.tz is None else "cells", operand


def _viewed(column: pd.Series[Any], view: _View, example: Any) -> pd.Series[Any]:
    match view:
        case "lower case":
            return plain(column).str.lower()
        case "without zeros":
            return plain(column).str.replace(r"^0+(\d+)$", r"\1", regex=True)
        case "days":
            days: pd.Series[Any] = local_times(column).dt.normalize()
            return days
        case "local times":
            return local_times(column)
    cells = plain(column)
    if cells.dtype.kind == "M" and cells.dt.tz is None:  # and the value has a zone
        raise _misfit(column, "date", str(example))
    return cells


def _misfit(column: pd.Series[Any], kind: Kind, value: Any) -> BlockExecutionError:
    return BlockExecutionError(translate(_MISFITS[kind]).format(name=repr(str(column.name)), value=brief(value)))


def _in_lower_case(texts: Iterable[str]) -> list[str]:
    return pd.Series(texts, dtype=TEXT).str.lower().tolist()  # as the cells are: Arrow and Python differ on Σ and İ


def _digits_as_numbers(column: pd.Series[Any]) -> pd.Series[Any]:
    codes, texts = column.factorize()
    parsed = pd.Series([read_as("number", text) for text in texts.tolist()], dtype=object)
    if parsed.hasnans:
        raise BlockExecutionError(
            tr(
                "Column {name} holds text such as {value}, which is neither more nor less than a number.",
                name=repr(str(column.name)),
                value=brief(texts[int(parsed.isna().argmax())]),
            )
        )
    return cells_at(parsed, codes)
