"""The value that the block 'Chart' gives."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import pandas as pd

from .selection import Selection

ChartKind: TypeAlias = Literal["scatter", "line", "bar", "histogram", "box", "heat map"]
Aggregate: TypeAlias = Literal["sum", "mean", "median", "min", "max"]


class Chart:
    """Columns, and how to draw them."""

    def __init__(
        self,
        kind: ChartKind,
        columns: dict[str, pd.Series[Any]],
        aggregate: Aggregate,
        title: str,
        selection: Selection,
        selected_count: int,
    ) -> None:
        self.kind, self.columns, self.aggregate, self.title = kind, columns, aggregate, title
        self.selection, self.selected_count = selection, selected_count

    def __repr__(self) -> str:
        return f"<Chart: {self.kind} of {', '.join(str(each.name) for each in self.columns.values())}>"
