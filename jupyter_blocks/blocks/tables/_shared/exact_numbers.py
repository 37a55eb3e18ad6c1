"""Numbers that a float would round: long whole numbers, and decimals."""

from __future__ import annotations

import decimal
from contextlib import AbstractContextManager
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

EXACT_IN_A_FLOAT = 2**53


def without_rounding() -> AbstractContextManager[decimal.Context]:
    """For adding and subtracting decimals, of which Python would keep 28 digits. As with floats, inf - inf is NaN."""
    return decimal.localcontext(decimal.Context(prec=decimal.MAX_PREC, traps=[]))


def magnitude(whole_numbers: pd.Series[Any]) -> int:
    """How far from zero the numbers get."""
    return max(int(whole_numbers.max()), -int(whole_numbers.min())) if whole_numbers.count() else 0


def fits_a_float(numbers: pd.Series[Any]) -> bool:
    return numbers.dtype.kind in "fb" or (numbers.dtype.kind in "iu" and magnitude(numbers) < EXACT_IN_A_FLOAT)


def as_decimal(number: Any) -> Decimal:
    """A float counts as the digits that it shows, so 0.1 equals the decimal 0.1."""
    if isinstance(number, Decimal):
        return number
    is_fraction = isinstance(number, float | np.floating) and not (abs(float(number)) < 2**64 and number % 1 == 0)
    return Decimal(str(number)) if is_fraction else Decimal(int(number))


def as_objects(numbers: pd.Series[Any]) -> pd.Series[Any]:
    """Python's own numbers, and None for an empty cell."""
    return numbers.astype(object).where(numbers.notna(), None)


def narrowest(numbers: pd.Series[Any]) -> pd.Series[Any]:
    """Numbers that are objects, as floats or 64-bit whole numbers where that is exact, and otherwise as decimals."""
    numbers = as_objects(numbers)
    present = numbers.dropna()
    inferred = infer_dtype(present)
    if inferred == "decimal":
        return numbers
    if inferred == "integer":
        least, most = int(present.min()), int(present.max())
        if least >= -(2**63) and most < 2**63:
            return numbers.astype("Int64" if numbers.hasnans else "int64")
        if least >= 0 and most < 2**64:
            return numbers.astype("UInt64" if numbers.hasnans else "uint64")
    elif not any(isinstance(each, Decimal) or _is_long(each) for each in present):
        return numbers.astype("float64")
    return numbers.map(as_decimal, na_action="ignore")


def _is_long(number: Any) -> bool:
    return isinstance(number, int | np.integer) and abs(int(number)) >= EXACT_IN_A_FLOAT


def ready_to_add(numbers: pd.Series[Any], terms: int) -> pd.Series[Any]:
    """Plain numbers or truths, in a type that holds any sum or difference of so many of them."""
    if numbers.dtype.kind == "f":
        return numbers.astype("float64")
    if numbers.dtype == object or magnitude(numbers) * terms >= 2**63:
        return as_objects(numbers)
    return numbers.astype("int64" if isinstance(numbers.dtype, np.dtype) else "Int64")


def as_floats(numbers: pd.Series[Any]) -> np.ndarray[Any, Any]:
    return numbers.to_numpy(dtype="float64", na_value=np.nan)
