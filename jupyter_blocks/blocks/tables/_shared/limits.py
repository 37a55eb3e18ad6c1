"""How large a table, and a whole number in it, may be."""

from __future__ import annotations

from ..._authoring import BlockExecutionError, tr

MOST_COLUMNS = 2000
MOST_CELLS = 500_000_000  # for tables that can be far larger than what they are made from
MOST_DIGITS = 15  # a float, which a missing value or a mean makes of a whole number, holds no more


def check_size(rows: int, width: int) -> None:
    if width > MOST_COLUMNS:
        message = tr("The table has {count} columns, and the limit is {most}.", count=width, most=MOST_COLUMNS)
        raise BlockExecutionError(message)
    if rows * width > MOST_CELLS:
        raise BlockExecutionError(tr("The table would have over {most} cells.", most=f"{MOST_CELLS:,}"))
