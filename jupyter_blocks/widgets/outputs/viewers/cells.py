"""A table's cell as text."""

from __future__ import annotations

import datetime
import math
from typing import Any

from ....core.types.values import brief

SURE_DIGITS = 15  # beyond these a float holds only the noise of its arithmetic, as in 0.1 + 0.2


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return _number_text(float(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else brief(value) if isinstance(value, list | dict | bytes) else str(value)


def _number_text(number: float) -> str:
    """Four decimals, or four digits of a small number; more where that would pass for round, as 0.9999998 for 1."""
    if not math.isfinite(number) or (number.is_integer() and abs(number) < 1e15):
        return f"{number:.0f}"
    sure = float(f"{number:.{SURE_DIGITS}g}")
    whole_digits = len(str(int(abs(number)))) if 1 <= abs(number) < 1e15 else 0
    for digits in range(min(whole_digits + 4, SURE_DIGITS), SURE_DIGITS + 1):
        text = f"{number:.{digits}g}"
        is_padded = f"{number:.{digits - 1}e}".partition("e")[0].endswith("0")
        if float(text) == sure or not is_padded:
            break
    return repr(number) if float(text).is_integer() and not number.is_integer() else text
