"""Keeping text in a CSV file from being run as a formula by a spreadsheet."""

from __future__ import annotations

import datetime
import numbers
import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

CSV_LINE_END = "\r\n"
"""The csv module quotes a lone CR only if it is part of this. Unquoted, what follows the CR would start a new row."""

# Spaces and digits are listed, since pandas hands a pattern to Arrow, whose \s and \d differ from Python's.
_SPACES = "\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_FORMULA = f"(?:[\t\r]|[{_SPACES}]*[-=+@－＝＋＠])"
_HARMLESS = "[-+]?[0-9.,]*"  # a signed number, or a lone dash


def escape_formula(cell: Any) -> Any:
    """The cell or header, as text behind an apostrophe if it starts like a formula."""
    if isinstance(cell, numbers.Number | datetime.timedelta):
        return cell
    text = str(cell)
    return f"'{text}" if re.match(_FORMULA, text) and not re.fullmatch(_HARMLESS, text) else cell


def escape_formulas(texts: pd.Series[Any]) -> pd.Series[Any]:
    """`escape_formula` for a whole column of text at once. A column that needs no change is returned itself."""
    risky = texts.str.match(_FORMULA, na=False)
    if risky.any():
        risky &= ~texts.str.fullmatch(_HARMLESS, na=False)
    return texts.mask(risky, "'" + texts) if risky.any() else texts
