"""Sorting many rows into few bins."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

Array: TypeAlias = np.ndarray[Any, Any]
Span: TypeAlias = tuple[float, float]

DAY = 86_400_000
_CLOCK_STEPS = [
    *(seconds * 1000 for seconds in (1, 2, 5, 10, 15, 30)),
    *(minutes * 60_000 for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
    *(days * DAY for days in (1, 2, 7, 14)),
]
_FIRST_MONDAY = 4 * DAY
_ROWS_AT_ONCE = 32_768  # what is worked out for these stays in the processor's cache


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * 0.999)


def _multiples(span: Span, step: float) -> Array:
    edges = np.arange(math.floor(span[0] / step) - 1, math.floor(span[1] / step) + 3) * float(step)
    edges = np.array([float(f"{edge:.15g}") for edge in edges])  # 0.3, and not 0.30000000000000004
    return edges[np.searchsorted(edges, span[0], "right") - 1 : np.searchsorted(edges, span[1], "right") + 1]


def number_edges(span: Span, count: int, grain: float) -> Array:
    """Round edges of at most about `count` bins over the span. Whole numbers lie between edges, never on one."""
    least = max((span[1] - span[0]) / count, grain, max(map(abs, span)) * 1e-13)
    return _multiples((span[0] + grain / 2, span[1] + grain / 4), _round_step(least or 1)) - grain / 2


def date_edges(span: Span, count: int, grain: float) -> Array:
    """The same by the clock and the calendar."""
    least = max((span[1] - span[0]) / count, grain)
    if least < 500:
        return number_edges(span, count, 0)
    low, high = span[0] + grain / 2, span[1] + grain / 4
    step = next((each for each in _CLOCK_STEPS if each >= least), None)
    if step is not None:
        return np.asarray(_multiples((low - _FIRST_MONDAY, high - _FIRST_MONDAY), step) + _FIRST_MONDAY - grain / 2)
    months = least / (30.4 * DAY)
    first, last = np.array([low, high]).astype("int64").astype("M8[ms]").astype("M8[M]").astype(float)
    starts = _multiples((first, last), next((n for n in (1, 3, 6, 12) if n >= months), 12 * _round_step(months / 12)))
    edges: Array = starts.astype("int64").astype("M8[M]").astype("M8[ms]").astype(float) - grain / 2
    return edges


def cells_of(groups: Array, group_count: int, grid: Sequence[tuple[Array, Array]]) -> tuple[Array, tuple[int, ...]]:
    """Each row's cell in an array of the shape (groups, bins, …), given positions and edges for each direction.

    A row outside the edges, or without a position, gets the number after the last cell's.
    """
    shape = (group_count, *(len(edges) - 1 for _, edges in grid))
    cells = np.empty(len(groups), dtype=np.intp)
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        found, is_inside = groups[part].astype(np.intp), np.True_
        for positions, edges in grid:
            at, count = positions[part], len(edges) - 1
            is_inside = is_inside & (at >= edges[0]) & (at < edges[-1])
            guess = np.fmin(np.fmax((at - edges[0]) * (count / (edges[-1] - edges[0])), 0), count - 1).astype(np.intp)
            # Rounding, or a short month, may put the guess one bin off.
            found = found * count + guess - (at < edges.take(guess)) + (at >= edges[1:].take(guess))
        cells[part] = np.where(is_inside, found, math.prod(shape))
    return cells, shape


def numbered(keys: Array) -> tuple[Array, Array]:
    """Small numbers for the keys, in their order, and the key of each number."""
    count = int(keys.max(initial=-1)) + 1
    if count <= len(keys):
        return keys, np.arange(count)
    return pd.factorize(keys, sort=True)


def some_row_of(cells: Array, count: int) -> Array:
    """A row for each of `count` cells, or -1 where there is none."""
    rows = np.full(count, -1)
    for start in range(0, len(cells), _ROWS_AT_ONCE):
        part = cells[start : start + _ROWS_AT_ONCE]
        rows[part] = np.arange(start, start + len(part))
    return rows


def peak_rows(cells: Array, count: int, heights: Array) -> Array:
    """The rows of the lowest and the highest value in each of the first `count` cells. There may be one cell more."""
    found = []
    for extreme, start in ((np.minimum, np.inf), (np.maximum, -np.inf)):
        peaks = np.full(count + 1, start)
        extreme.at(peaks, cells, np.where(np.isnan(heights), start, heights))
        rows = np.flatnonzero(heights == peaks[cells])
        one_each = some_row_of(cells[rows], count + 1)[:count]
        found.append(rows[one_each[one_each >= 0]])
    return np.union1d(*found)
