"""An axis on which each step multiplies.

Its positions are the logarithms themselves, so bins, thinning, zoom and the pointer are even on the scale that is
shown, and the browser needs no scale of another kind.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from .axes import Continuous, extent_of
from .bins import Array, Span, number_edges

_EXPONENTS = -323.3, 308  # of a float
_FARTHEST = 290  # exponent of a round number; near the ends of floats, rounding runs out of digits
_NARROWEST = 1e-8  # of a span that is cut into bins; a power has fewer exact digits than a float


def logarithms(numbers: Any) -> Array:
    """Zero and negative numbers have none."""
    return np.asarray(np.log10(np.where(numbers > 0, numbers, np.nan), dtype=float))


def power(position: float) -> float:
    """The number at a position: 2000, and not 2000.0000000000002."""
    return float(f"{10.0 ** min(max(position, _EXPONENTS[0]), _EXPONENTS[1]):.13g}")


def _rounded(position: float, resolution: float) -> float:
    """The number at a position, with no more digits than tell it from that `resolution` further on."""
    number = power(position)
    return round(number, -math.floor(math.log10(number) + math.log10(min(resolution * math.log(10), 1))))


def ticks(span: Span, count: int) -> list[float]:
    """The positions of about `count` round numbers."""
    low, high = max(span[0], -_FARTHEST), min(span[1], _FARTHEST)
    if low >= high:
        return []

    def inside(positions: Array) -> list[float]:
        return [each for each in positions.tolist() if low <= each <= high]

    if high - low < 0.7:  # too short to hold two of 1, 2 and 5
        return inside(logarithms(number_edges((power(low), power(high)), count + 2, 0)))
    exponents = np.arange(math.floor(low), math.ceil(high) + 1)
    for factors in ([1, 2, 5], [1, 3], [1]):
        found = inside(np.add.outer(exponents, np.log10(factors)).ravel())
        if len(found) <= count * 1.3 + 2:
            return found
    return inside(exponents[exponents % math.ceil((high - low) / (count + 1)) == 0])


class Logarithmic(Continuous):
    def __init__(self, column: pd.Series[Any]) -> None:
        super().__init__(column)
        self.positions = self.place(self.numbers)
        self.extent, self.grain = extent_of(self.positions), 0

    def _numbers(self, cells: pd.Series[Any]) -> Array:
        """Not counted from the least, as long ids are on an even axis."""
        return cells.to_numpy(dtype=float, na_value=np.nan)

    def place(self, numbers: Array) -> Array:
        return logarithms(numbers)

    def edges(self, span: Span, count: int) -> Array:
        """Each is moved by at most a fortieth of a bin, to a number that can be read: 1.26 for 1.2589…"""
        margin = _NARROWEST if span[0] < span[1] else 0.5
        even = number_edges((span[0] - margin, span[1] + margin), count, 0)
        step = even[1] - even[0]
        wider = np.array([even[0] - step, *even, even[-1] + step])  # an edge may move past the end of the span
        moved = logarithms(np.array([_rounded(each, step / 20) for each in wider]))
        edges = np.where(np.abs(wider) < _FARTHEST, moved, wider)
        return edges[np.searchsorted(edges, span[0], "right") - 1 : np.searchsorted(edges, span[1], "right") + 1]

    def chosen(self, span: Span, resolution: float) -> list[Any]:
        return [self._written(_rounded(each, resolution)) for each in span]

    def _value_at(self, position: float) -> Any:
        return self._written(power(position))

    def _written(self, number: float) -> Any:
        return super()._value_at(number)

    def _end(self, end: Any, side: int) -> float:
        number = super()._end(end, side)
        return float(logarithms(np.array([number]))[0]) if number > 0 else -1e300
