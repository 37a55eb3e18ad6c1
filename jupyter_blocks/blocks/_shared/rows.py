"""A table with plain column names, and its rows. Any block may be given a table, so this does not import pandas."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from ...core.types.plain import cells_of, named_index_as_columns
from .._authoring import BlockExecutionError, tr

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 10_000


def flat(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a named index as columns, and with one distinct text for each column's name."""
    table = named_index_as_columns(table)
    names = [" ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label) for label in table.columns]
    require_distinct(names)
    return table.set_axis(names, axis="columns").reset_index(drop=True)


def require_distinct(names: Collection[Any]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise BlockExecutionError(tr("More than one column is called {name}: rename one.", name=repr(name)))


def rows_of(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each row with Python's own values, and None for an empty cell."""
    table = flat(table)
    for start in range(0, len(table), _ROWS_AT_ONCE):
        for cells in cells_of(table.iloc[start : start + _ROWS_AT_ONCE]):
            yield dict(zip(table.columns, cells, strict=True))
