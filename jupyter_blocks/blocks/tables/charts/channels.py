"""Which kind of axis each of a chart's columns gets."""

from __future__ import annotations

from collections.abc import Mapping, Set
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from .._shared.columns import kind_of
from .axes import Axis, Categories, Continuous
from .bins import Array
from .logarithms import Logarithmic
from .selection import RANGED

ChartKind: TypeAlias = Literal["scatter", "line", "bar", "histogram", "box", "heat map"]
Aggregate: TypeAlias = Literal["sum", "mean", "median", "min", "max"]

SIDE_BY_SIDE = ("bar", "box")
"""The kinds that give each value of `x` a place of its own, whatever the value."""
MOST_COLORS = 20
MOST_FACETS = 16


class Channels:
    def __init__(
        self, kind: ChartKind, columns: Mapping[str, pd.Series[Any]], aggregate: Aggregate, logarithmic: Set[str]
    ) -> None:
        self.kind, self.aggregate, self.rows = kind, aggregate, len(columns["x"])
        x, y, color, facet = (columns.get(role) for role in ("x", "y", "color", "facet"))
        if kind == "box" and y is None:
            x, y, logarithmic = None, x, {"y"} if logarithmic else set()
        self.ignores_log_x = "x" in logarithmic and kind in SIDE_BY_SIDE
        self.logarithmic = logarithmic - {"x"} if self.ignores_log_x else logarithmic
        """Which of `x` and `y` are shown so. Bars are first summed, and only then are their heights scaled."""
        self.x = None if x is None else self._x_axis(x, is_counted=y is None)
        self.y = None if y is None else self._y_axis(y)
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
        needed = [each for each in (self.x, self.y, measured) if isinstance(each, Continuous)]
        self.missing = _count_gaps([each.numbers for each in needed])
        self.not_positive = _count_gaps([each.positions for each in needed]) - self.missing if logarithmic else 0
        """The rows that have their values, but no place on a logarithmic axis."""

    def _x_axis(self, column: pd.Series[Any], *, is_counted: bool) -> Axis:
        if "x" in self.logarithmic:
            return Logarithmic(column)
        if self.kind in SIDE_BY_SIDE or kind_of(column) not in RANGED:
            return Categories(column, is_counted=is_counted)
        return Continuous(column)

    def _y_axis(self, column: pd.Series[Any]) -> Axis:
        if "y" in self.logarithmic and self.kind != "bar":
            return Logarithmic(column)
        if self.kind in ("scatter", "heat map") and kind_of(column) not in RANGED:
            return Categories(column)
        return Continuous(column)

    @property
    def directions(self) -> dict[str, Axis]:
        """The axes along which a person drags and zooms. The other one only measures."""
        both = {"x": self.x, "y": self.y if self.kind in ("scatter", "heat map", "box") else None}
        return {role: axis for role, axis in both.items() if axis}

    @property
    def selectable(self) -> dict[str, Axis]:
        return self.directions | {role: axis for role, axis in (("color", self.color), ("facet", self.facet)) if axis}


def _count_gaps(columns: list[Array]) -> int:
    return int(np.count_nonzero(np.logical_or.reduce([np.isnan(each) for each in columns])))


def _has_many_numbers(column: pd.Series[Any]) -> bool:
    return kind_of(column) in RANGED and column.iloc[:: len(column) // 10_000 + 1].nunique() > MOST_COLORS
