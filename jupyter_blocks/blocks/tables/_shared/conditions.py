"""Testing each cell of a column against a value that someone typed or wired."""

from __future__ import annotations

import contextlib
import datetime
import math
import numbers
import re
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ....core.types.values import brief
from ..._authoring import BlockExecutionError, tr
from ..._shared.comparisons import COMPARISONS
from .columns import TRUTHS, kind_of, plain, texts_of

_OPPOSITES = {"!=": "==", "does not contain": "contains", "is not missing": "is missing"}
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?P<time>[T ].+)?")


def rows_where(column: pd.Series[Any], operator: str, value: Any, match_case: bool) -> np.ndarray[Any, Any]:
    """A truth for each row. An operator and its opposite share all the rows between them, missing cells too."""
    if operator in _OPPOSITES:
        return ~rows_where(column, _OPPOSITES[operator], value, match_case)
    if operator == "is missing":
        return column.isna().to_numpy()
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    if not pd.api.types.is_scalar(value):
        raise BlockExecutionError(tr("Compare with a single value, not with {value}.", value=brief(value)))
    if pd.isna(value) or (isinstance(value, str) and not value):
        raise BlockExecutionError(tr("Enter a value to compare with, or choose 'is missing' to find empty cells."))
    if operator in COMPARISONS:
        holds = _compare(column, operator, value, match_case)
    else:
        cells, part = _text_operands(texts_of(column), _text(value), match_case)
        texts = cells.str
        if operator == "contains":
            holds = texts.contains(part, regex=False)
        else:
            holds = texts.startswith(part) if operator == "starts with" else texts.endswith(part)
    return np.asarray(holds.to_numpy(dtype=bool, na_value=False))


def _compare(column: pd.Series[Any], operator: str, value: Any, match_case: bool) -> Any:
    compare = COMPARISONS[operator]
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered and value in column.cat.categories:
        return compare(column, value)
    column = plain(column)
    about = {"name": repr(str(column.name)), "value": brief(value)}
    match kind_of(column):
        case "text":
            number = None if operator == "==" else _number(value)
            if number is not None:  # as text, "9" comes after "10"
                return compare(_digits_as_numbers(column), number)
            if isinstance(value, numbers.Number) and _text(value).isdigit():  # a number has no leading zeros
                return column.str.fullmatch(f"0*{_text(value)}")
            return compare(*_text_operands(column, _text(value), match_case))
        case "number":
            number = _number(value)
            if number is not None:
                return compare(column, number)
            message = tr("Column {name} holds numbers, so enter one such as 1234.5, not {value}.", **about)
        case "boolean":
            truth = TRUTHS.get(_text(value).strip().lower())
            if truth is not None:
                return compare(column, truth)
            message = tr("Column {name} holds true or false, so enter one of those, not {value}.", **about)
        case "date":
            with contextlib.suppress(ValueError, TypeError):
                return compare(*_date_operands(column, value))
            message = tr("Column {name} holds dates, so enter one such as 2026-01-31, not {value}.", **about)
        case "duration":
            if isinstance(value, str | datetime.timedelta) and _number(value) is None:
                with contextlib.suppress(ValueError):
                    return compare(column, pd.Timedelta(value))
            message = tr("Column {name} holds durations, so enter one such as 90 min, not {value}.", **about)
    if not column.notna().any():  # an empty column's type says nothing
        return column.notna()
    raise BlockExecutionError(message)


def _text_operands(cells: pd.Series[Any], text: str, match_case: bool) -> tuple[pd.Series[Any], str]:
    if match_case:
        return cells, text
    return cells.str.lower(), pd.Series([text], dtype=cells.dtype).str.lower()[0]  # Arrow and Python differ on Σ and İ


def _text(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)  # a slider's 7.0 is id 7


def _number(value: Any) -> float | None:
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real | Decimal):
        return None
    with contextlib.suppress(ValueError):
        return int(str(value))  # a float would round a long one
    with contextlib.suppress(ValueError):
        return float(value) if math.isfinite(float(value)) else None
    return None


def _digits_as_numbers(column: pd.Series[Any]) -> pd.Series[Any]:
    parsed = pd.to_numeric(column, errors="coerce", dtype_backend="numpy_nullable")
    others = column[parsed.isna() & column.notna()]
    if len(others):
        raise BlockExecutionError(
            tr(
                "Column {name} holds text such as {value}, which is neither more nor less than a number.",
                name=repr(str(column.name)),
                value=brief(others.iloc[0]),
            )
        )
    return parsed


def _date_operands(column: pd.Series[Any], value: Any) -> tuple[Any, Any]:
    """Both sides of a comparison of dates. A date with no time stands for its whole day."""
    typed = _YEAR_FIRST.fullmatch(value.strip()) if isinstance(value, str) else None
    if typed:
        moment, whole_day = pd.Timestamp(typed[0]), not typed["time"]
    elif isinstance(value, datetime.date | np.datetime64):
        moment, whole_day = pd.Timestamp(value), type(value) is datetime.date
    else:
        raise ValueError(value)
    if moment.tz is None and column.dt.tz is not None:
        column = column.dt.tz_localize(None)  # the time as the table shows it
    return column.dt.normalize() if whole_day else column, moment


def as_cell(column: pd.Series[Any], value: Any) -> Any:
    """`value` in the type of the column's cells."""
    cell: Any = None
    match kind_of(column):
        case "text":
            cell = _text(value)
        case "number":
            cell = _number(value)
        case "boolean":
            cell = TRUTHS.get(_text(value).strip().lower())
        case "date":
            with contextlib.suppress(ValueError, TypeError):
                moment = _date_operands(column, value)[1]
                cell = moment.tz_localize(column.dt.tz) if moment.tz is None else moment.tz_convert(column.dt.tz)
        case "duration" if _number(value) is None:
            with contextlib.suppress(ValueError):
                cell = pd.Timedelta(value)
    if cell is None or not pd.api.types.is_scalar(value):
        message = tr(
            "{value} does not fit column {name}, which holds values such as {example}: choose the columns to fill.",
            value=brief(value),
            name=repr(str(column.name)),
            example=next(iter(texts_of(column.dropna().head(1))), ""),
        )
        raise BlockExecutionError(message)
    return cell
