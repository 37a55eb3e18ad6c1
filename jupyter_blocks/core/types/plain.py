"""Rich values as plainer ones. Limits, secrets and what to refuse are left to each caller."""

from __future__ import annotations

import dataclasses
import enum
import math
import sys
import uuid
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from pydantic import AnyUrl, BaseModel

from .annotations import is_instance

if TYPE_CHECKING:
    import pandas as pd


def simplify(value: Any) -> Any:
    """One step towards built-in data, or `value` itself if there is none. What the result holds may still be rich.

    A table becomes its rows, an array a list, a record a dict, and a missing value None. Dates stay as they are.
    """
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if pandas and isinstance(value, pandas.Interval | pandas.Period):
        return str(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, BaseModel):
        return dict(value)
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if is_instance(value, "pandas", "DataFrame"):
        return named_index_as_columns(value).to_dict("records")
    if is_instance(value, "polars", "DataFrame"):
        return value.to_dicts()
    if is_instance(value, "pandas", "Series"):
        return cells_of(value)
    if is_array(value):
        return value.tolist()
    return str(value) if isinstance(value, str | PurePath | uuid.UUID | AnyUrl) else value


def is_array(value: Any) -> bool:
    """Whether it is an array or a scalar of NumPy, or an index or an array of pandas."""
    is_numpy = is_instance(value, "numpy", "ndarray") or is_instance(value, "numpy", "generic")
    return is_numpy or (type(value).__module__.partition(".")[0] == "pandas" and hasattr(value, "tolist"))


def cells_of(table: Any) -> list[Any]:
    """A list for each row of a DataFrame, or the cells of a Series, with None for an empty cell."""
    cells: list[Any] = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    return cells


def named_index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """For where each column needs a name: an index counts only if it has one that no column has."""
    is_named = any(name is not None and name not in table.columns for name in table.index.names)
    return table.reset_index(allow_duplicates=True) if is_named else table


def index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """For a reader: any index counts, except one that only numbers the rows."""
    is_numbering = all(name is None for name in table.index.names) and table.index.dtype.kind in "iu"
    return table if is_numbering else table.reset_index(allow_duplicates=True)


def finite_float(text: str) -> float:
    """For `json.loads`, which by itself takes NaN, and reads 1e999 as infinity."""
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number
