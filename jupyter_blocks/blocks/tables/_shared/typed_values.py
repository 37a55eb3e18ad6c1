"""Reading a value that someone typed or wired, as a cell of a certain kind."""

from __future__ import annotations

import contextlib
import datetime
import numbers
import re
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pandas as pd

from .columns import TRUTHS, Kind, texts_of
from .exact_numbers import as_decimal

_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?P<time>[T ].+)?")
_MOST_DIGITS = 1000  # "1e999999999" would take minutes to become a whole number


def read_as(kind: Kind, value: Any) -> Any:
    """Text, a Decimal, a truth, a Timedelta, a Timestamp, or a date if it has no time. None if it is no such thing."""
    return _READERS[kind](value) if pd.api.types.is_scalar(value) and not pd.isna(value) else None


def _text(value: Any) -> str:
    # As a cell would be written, so a slider's 7.0 is id 7.
    return value if isinstance(value, str) else str(texts_of(pd.Series([value], dtype=object))[0])


def _number(value: Any) -> Decimal | None:
    if isinstance(value, bool | np.timedelta64) or not isinstance(value, str | numbers.Real | Decimal):
        return None
    with contextlib.suppress(InvalidOperation):
        if isinstance(value, str):
            number = Decimal(value)
        else:
            number = as_decimal(value if isinstance(value, numbers.Integral | np.floating | Decimal) else float(value))
        if not number.is_nan() and abs(number.adjusted()) < _MOST_DIGITS:
            return number
    return None


def _truth(value: Any) -> bool | None:
    return TRUTHS.get(_text(value).strip().lower())


def _date(value: Any) -> datetime.date | None:
    typed = _YEAR_FIRST.fullmatch(value.strip()) if isinstance(value, str) else None
    with contextlib.suppress(ValueError):
        if typed:
            return pd.Timestamp(typed[0]) if typed["time"] else pd.Timestamp(typed[0]).date()
        if isinstance(value, datetime.date | np.datetime64):
            return value if type(value) is datetime.date else pd.Timestamp(value)
    return None


def _duration(value: Any) -> pd.Timedelta | None:
    if isinstance(value, str | datetime.timedelta | np.timedelta64) and _number(value) is None:
        with contextlib.suppress(ValueError, OverflowError):
            duration = pd.Timedelta(value)
            return None if pd.isna(duration) else duration
    return None


_READERS = {"text": _text, "number": _number, "boolean": _truth, "date": _date, "duration": _duration}


def in_type_of(cells: pd.Series[Any], value: Any) -> Any:
    """What `read_as` gave, in the type of a plain column. None if no cell of that type can be equal to it."""
    match cells.dtype.kind:
        case "i" | "u":
            limits = np.iinfo(cells.dtype.type)
            return int(value) if limits.min <= value <= limits.max and value == int(value) else None
        case "f":
            with np.errstate(over="ignore"):
                number = cells.dtype.type(float(value))  # the nearest, as a file's cell would be read
            return number if np.isfinite(number) or not value.is_finite() else None
        case "m" | "M":
            with contextlib.suppress(ValueError):
                return value.as_unit(cells.dt.unit, round_ok=False)
            return None
    return value
