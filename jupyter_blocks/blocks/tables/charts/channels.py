"""Which kind of axis each of a chart's columns gets."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from .._shared.columns import kind_of
from .axes import Axis, Categories, Continuous
from .selection import RANGED

ChartKind: TypeAlias = Literal["scatter", "line", "bar", "histogram", "box", "heat map"]
Aggregate: TypeAlias = Literal["sum", "mean", "median", "min", "max"]

MOST_COLORS = 20
MOST_FACETS = 16


class Channels:
    def __init__(self, kind: ChartKind, columns: Mapping[str, pd.Series[Any]], aggregate: Aggregate) -> None:
        self.kind, self.aggregate, self.rows = kind, aggregate, len(columns["x"])
        x, y, color, facet = (columns.get(role) for role in ("x", "y", "color", "facet"))
        if kind == "box" and y is None:
            x, y = None, x
        is_counted = y is None
        self.x = None if x is None else _axis_of(x, is_counted=is_counted, is_listed=kind in ("bar", "box"))
        self.y = None if y is None else _axis_of(y) if kind in ("scatter", "heat map") else Continuous(y)
        is_shaded = color is not None and (kind == "heat map" or (kind == "scatter" and _has_many_numbers(color)))
        self.shade = Continuous(color) if color is not None and is_shaded else None
        self.color = Categories(color, MOST_COLORS) if color is not None and not is_shaded else None
        self.facet = None if facet is None else Categories(facet, MOST_FACETS)

        self.color_count = max(self.color.count, 1) if self.color else 1
        self.group_count = self.color_count * (max(self.facet.count, 1) if self.facet else 1)
        self.groups = self.color.positions if self.color else np.zeros(self.rows, dtype=np.int8)
        """For each row, one number for its facet and its colour."""
        if self.facet:
            self.groups = self.facet.positions * self.color_count + self.groups
        measured = self.shade if kind == "heat map" else None  # a point without a shade is still drawn
        needed = (each for each in (self.x, self.y, measured) if isinstance(each, Continuous))
        self.missing = int(np.count_nonzero(np.logical_or.reduce([np.isnan(each.positions) for each in needed])))

    @property
    def directions(self) -> dict[str, Axis]:
        """The axes along which a person drags and zooms. The other one only measures."""
        both = {"x": self.x, "y": self.y if self.kind in ("scatter", "heat map", "box") else None}
        return {role: axis for role, axis in both.items() if axis}

    @property
    def selectable(self) -> dict[str, Axis]:
        return self.directions | {role: axis for role, axis in (("color", self.color), ("facet", self.facet)) if axis}


def _axis_of(column: pd.Series[Any], *, is_counted: bool = False, is_listed: bool = False) -> Axis:
    if is_listed or kind_of(column) not in RANGED:
        return Categories(column, is_counted=is_counted)
    return Continuous(column)


def _has_many_numbers(column: pd.Series[Any]) -> bool:
    return kind_of(column) in RANGED and column.iloc[:: len(column) // 10_000 + 1].nunique() > MOST_COLORS
