"""Columns of text, alike on pandas 2 and 3. On pandas 2, `astype("str")` would spell an empty cell as "nan"."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

TEXT: Any = (
    pd.api.types.pandas_dtype("string[pyarrow_numpy]")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)
"""The type that blocks compute with, which pandas 3 calls `str`."""

TEXT_BY_ARROW_TYPE = {pa.string(): TEXT, pa.large_string(): TEXT}

_USUAL = pd.Series([""]).dtype


def as_usual(column: pd.Series[Any]) -> pd.Series[Any]:
    """For a result: text in the type that pandas itself would give it, which on pandas 2 is `object`."""
    return column.astype(_USUAL) if column.dtype == TEXT else column


def is_text(column: pd.Series[Any]) -> bool:
    """Whether it holds only text, in either of those types."""
    return bool(column.dtype == TEXT or (column.dtype == _USUAL and infer_dtype(column, skipna=True) == "string"))
