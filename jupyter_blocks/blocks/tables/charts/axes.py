"""A column as positions on a line of numbers, and the way back from positions to the column's own values.

Only positions reach the browser, so it cannot round a long id, shift a date or take a name for code.
"""

from __future__ import annotations

import datetime
import math
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ....core.secrets.redaction import clip
from ..._authoring import BlockExecutionError, tr
from .._shared.columns import kind_of, local_times, plain
from .bins import DAY, Array, Span, date_edges, number_edges, some_row_of
from .selection import RANGED, cells_in, ranges_of

LONGEST_LABEL = 80
MOST_LISTED = 1000
_EXACT = 2**53
_EPOCH, _MILLISECOND = np.datetime64(0, "ms"), np.timedelta64(1, "ms")
_YEARS = -719_162 * DAY, 2_932_897 * DAY - 1000  # 1 to 9999
_UNITS = {"d": 86_400, "h": 3600, "min": 60, "s": 1}


def label_of(text: object) -> str:
    """One line with secrets masked, and without the characters that an SVG file cannot hold."""
    return "".join(each if each.isprintable() else " " for each in clip(str(text), LONGEST_LABEL))


def stored(cell: Any) -> Any:
    """A cell as a selection holds it, and so as JSON can."""
    if pd.isna(cell):
        return None
    if isinstance(cell, pd.Timestamp):
        return cell.isoformat(sep=" ")
    if isinstance(cell, pd.Timedelta | Decimal):
        return str(cell)
    if isinstance(cell, float | np.floating):
        return float(str(cell))  # a float32 keeps its few digits
    return cell.item() if isinstance(cell, np.generic) else cell


def number_text(number: float) -> str:
    return f"{number:,.0f}" if 1e6 <= abs(number) < 1e15 else f"{number:,.6g}"


def _cells_of(column: pd.Series[Any]) -> pd.Series[Any]:
    return local_times(column) if kind_of(column) == "date" else plain(column)


class Continuous:
    """Numbers; durations; or dates, as milliseconds by the clock of their own time zone."""

    def __init__(self, column: pd.Series[Any]) -> None:
        self.column, self.kind, self.title = column, kind_of(column), label_of(column.name)
        self._cells = cells = _cells_of(column)
        self._origin, self._unit = 0, pd.Timedelta(seconds=1)
        if self.kind == "date":
            positions = (cells.to_numpy() - _EPOCH) / _MILLISECOND
            self.title += f" ({column.dtype.tz})" if isinstance(column.dtype, pd.DatetimeTZDtype) else ""
        elif self.kind == "duration":
            longest = cells.abs().max() / self._unit
            unit = next((name for name, seconds in _UNITS.items() if longest >= 3 * seconds), "s")
            self._unit, self.title = self._unit * _UNITS[unit], f"{self.title} ({unit})"
            positions = cells.to_numpy() / self._unit.to_timedelta64()
        else:
            positions = self._numbers(cells)
        self.positions: Array = positions
        self.extent = extent_of(positions)
        if not math.isfinite(self.extent[1] - self.extent[0]):
            self.positions = np.where(np.abs(positions) < 1e300, positions, np.nan)
            self.extent = extent_of(self.positions)
        self.numbers = self.positions
        """What is summed or ranked, wherever `place` puts it."""
        grain = DAY if self.kind == "date" else 1
        is_grainy = cells.dtype.kind in "iu" or (
            self.kind != "duration" and all(_are_multiples(self.positions[:end], grain) for end in (999, None))
        )
        self.grain = grain if is_grainy else 0
        """The distance between whole numbers or whole days, if the column holds nothing else."""

    def _numbers(self, cells: pd.Series[Any]) -> Array:
        if cells.dtype.kind in "iu" and cells.notna().any():
            low, high = int(cells.min()), int(cells.max())
            if max(-low, high) > _EXACT // 1000 > high - low:  # as floats, neighbours would fall together
                self._origin, cells = low, cells - cells.min()
                self.title += f" − {low}" if low > 0 else f" + {-low}"
        return cells.to_numpy(dtype=float, na_value=np.nan)

    def place(self, numbers: Array) -> Array:
        return numbers

    def edges(self, span: Span, count: int) -> Array:
        return (date_edges if self.kind == "date" else number_edges)(span, count, self.grain)

    def value_of(self, row: int) -> Any:
        value = stored(self._cells.iloc[row])
        return value[:10] if value and self.kind == "date" and self.grain else value

    def text_of(self, row: int) -> str:
        value = self.value_of(row)
        return tr("(missing)") if value is None else str(value).removesuffix(".0")

    def chosen(self, span: Span, resolution: float) -> list[Any]:
        """The range that a drag stores. It has no more digits than tell one pixel from the next."""
        low, high = span = self._readable(span)
        if self.grain:
            whole = math.ceil(low / self.grain), math.floor(high / self.grain)
            if whole[0] <= whole[1]:
                return [self._whole(each) for each in whole]
            if self._origin:
                return []
        digits = -math.floor(math.log10(resolution))
        if self.kind == "date":
            step = next((each for each in (60_000, 1000) if each <= resolution), 10.0**-digits)
            return [self._value_at(round(each / step) * step) for each in span]
        return [self._value_at(round(each, digits)) for each in span]

    def _readable(self, span: Span) -> Span:
        """The margin around a stand-in such as 9999-12-31 lies outside the years that a date can be written in."""
        return (max(span[0], _YEARS[0]), min(span[1], _YEARS[1])) if self.kind == "date" else span

    def chosen_bins(self, span: Span) -> list[Any]:
        """The range of just the rows between two edges. A bin lacks its upper edge, which a range includes."""
        if self.grain:
            return self.chosen(span, self.grain)
        low, high = self._readable(span)
        inside = np.flatnonzero((self.positions >= low) & (self.positions < high))
        ends = [self._value_at(low), self._value_at(high)]
        if not len(inside):
            return ends
        positions = self.positions[inside]
        first, last = (self.value_of(int(inside[at])) for at in (positions.argmin(), positions.argmax()))
        # A float32 such as 1.3 lies a hair beside the edge of that name, and so either end may be off.
        exact = (
            each
            for each in (ends, [ends[0], last])
            if np.array_equal(np.flatnonzero(cells_in(self.column, each)), inside)
        )
        return next(exact, [first, last])

    def bin_text(self, span: Span) -> str:
        low, high = self.chosen(span, 1) if self.grain else map(self._value_at, self._readable(span))
        if not self.grain:
            return tr("{low} to under {high}", low=low, high=high)
        return str(low) if low == high else tr("{low} to {high}", low=low, high=high)

    def _whole(self, count: int) -> Any:
        return str(_EPOCH.astype("M8[D]") + count) if self.kind == "date" else self._origin + count

    def _value_at(self, position: float) -> Any:
        if self.kind == "date":
            return stored(pd.Timestamp(np.datetime64(round(position * 1000), "us")))
        if self.kind == "duration":
            return stored((self._unit * float(position)).round("us"))
        return int(position) if position == int(position) and abs(position) < _EXACT else float(position)

    def spans(self, chosen: list[Any]) -> list[Span]:
        """Where a selection lies."""
        if self.kind not in RANGED:
            return []
        return [(self._end(ends[0], -1), self._end(ends[1], 1)) for ends in ranges_of(self.column, chosen) if ends]

    def _end(self, end: Any, side: int) -> float:
        if end is None:
            return side * 1e300
        if self.kind == "date":
            moment = pd.Timestamp(end)
            zone = getattr(self.column.dtype, "tz", None)
            clock = (moment.tz_convert(zone) if moment.tz else moment).tz_localize(None)
            position = float((clock.to_datetime64() - _EPOCH) / _MILLISECOND)
            position += DAY if type(end) is datetime.date and side > 0 and not self.grain else 0
        else:
            position = end / self._unit if self.kind == "duration" else float(end - self._origin)
        is_whole = self.grain and math.isfinite(position) and position % self.grain == 0
        return min(max(position + (side * self.grain / 2 if is_whole else 0), -1e300), 1e300)


def extent_of(positions: Array) -> Span:
    low, high = np.fmin.reduce(positions, initial=np.nan), np.fmax.reduce(positions, initial=np.nan)
    return (0.0, 1.0) if np.isnan(low) else (float(low), float(high))


def _are_multiples(positions: Array, grain: int) -> bool:
    counts = positions if grain == 1 else positions / grain
    return not (np.floor(counts) < counts).any()


class Categories:
    """Each different value at 0, 1, 2 and so on. Text keeps the table's order, so that months stay as they were put."""

    grain = 1

    def __init__(self, column: pd.Series[Any], most: int | None = None, *, is_counted: bool = False) -> None:
        """Of more than `most` values, the rarest share the last position. Such a list is sorted, to find one's way.

        If its rows are counted, text that has no order of its own starts with the commonest value.
        """
        self.column, self.kind, self.title = column, kind_of(column), label_of(column.name)
        is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
        is_sorted = is_categorical or self.kind != "text" or most is not None
        codes, values = pd.factorize(column if is_categorical else _cells_of(column), sort=is_sorted)
        if is_counted and self.kind == "text" and not (is_categorical and column.cat.ordered):
            order = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")
            codes, values = np.append(np.argsort(order), -1)[codes], values.take(order)
        self.values = _cells_of(pd.Series(values, name=column.name))
        self._is_daily = self.kind == "date" and bool((self.values == self.values.dt.normalize()).all())
        self.count = len(values)
        if codes.min(initial=0) < 0:
            codes, self.count = np.where(codes < 0, len(values), codes), len(values) + 1
        self._examples = some_row_of(codes, self.count)
        self._codes = np.arange(self.count)
        """For each position but that of the rest, its place in `values`. Empty cells come after those."""
        self.rest = 0
        if most is not None and self.count > most:
            self._codes = np.sort(np.argsort(-np.bincount(codes), kind="stable")[: most - 1])
            moved = np.full(self.count, most - 1)
            moved[self._codes] = np.arange(most - 1)
            codes, self.rest, self.count = moved[codes], self.count - most + 1, most
        self.positions: Array = codes
        self.extent: Span = (0, max(self.count - 1, 0))

    def edges(self, span: Span, count: int) -> Array:
        inside = max(span[0], 0), min(span[1], self.extent[1])
        return number_edges(inside if inside[0] <= inside[1] else (0, 0), 2 * count, 1)

    def _value_at(self, position: int) -> Any:
        code = self._codes[position]
        value = stored(self.values.iloc[code]) if code < len(self.values) else None
        return value[:10] if value and self._is_daily else value

    def label(self, position: int) -> str:
        if position >= len(self._codes):
            return tr("({count} others)", count=f"{self.rest:,}")
        value = self._value_at(position)
        if value is None:
            return tr("(missing)")
        return label_of(str(value).removesuffix(".0") if self.kind == "number" else value)

    def text_of(self, row: int) -> str:
        return self.label(self.positions[row])

    def _within(self, span: Span) -> range:
        return range(max(math.ceil(span[0]), 0), min(math.floor(span[1]) + 1, self.count))

    def bin_text(self, span: Span) -> str:
        labels = [self.label(self._within(span)[end]) for end in (0, -1)]
        return labels[0] if len(self._within(span)) == 1 else tr("{low} to {high}", low=labels[0], high=labels[1])

    def chosen(self, span: Span, resolution: float = 0) -> list[Any]:
        return self.chosen_at(np.asarray(self._within(span), dtype=int))

    chosen_bins = chosen

    def chosen_at(self, positions: Array) -> list[Any]:
        """What selects these positions, which are in order. Numbers and dates make a range for each run of them."""
        codes = self._codes[positions[positions < len(self._codes)]]
        if len(codes) < len(positions):
            codes = np.union1d(codes, np.setdiff1d(np.arange(len(self._codes) + self.rest), self._codes))
        empty = [None] * bool((codes == len(self.values)).any())
        codes = codes[codes < len(self.values)]
        parts = self._runs_by_value(codes) if self.kind in RANGED else codes
        if len(parts) > MOST_LISTED:
            raise BlockExecutionError(tr("A selection lists at most {most} values.", most=f"{MOST_LISTED:,}"))
        if self.kind not in RANGED:
            return [stored(self.values.iloc[code]) for code in codes] + empty
        length = 10 if self._is_daily else None
        ends = [[stored(self.values.iloc[code]) for code in run] for run in parts]
        ranges = [[end[:length] if isinstance(end, str) else end for end in run] for run in ends]
        return ranges[0] if len(ranges) == 1 and not empty else [*ranges, *empty]

    def _runs_by_value(self, codes: Array) -> Array:
        """Categories may come in any order, and a range over neighbours on the axis would then hold others too."""
        in_order = self.values.argsort().to_numpy()
        return np.asarray(in_order[_runs(np.flatnonzero(np.isin(in_order, codes)))])

    def positions_in(self, chosen: list[Any]) -> Array:
        """Those with a selected value."""
        cells = self.column.iloc[self._examples]
        return np.unique(self.positions[self._examples][cells_in(cells, chosen)])

    def spans(self, chosen: list[Any]) -> list[Span]:
        return [(first - 0.5, last + 0.5) for first, last in _runs(self.positions_in(chosen)).tolist()]


def _runs(numbers: Array) -> Array:
    """The first and last of each run of neighbours."""
    if not len(numbers):
        return np.empty((0, 2), dtype=int)
    breaks = np.flatnonzero(np.diff(numbers) > 1)
    return np.column_stack([numbers[np.append(0, breaks + 1)], numbers[np.append(breaks, -1)]])


Axis: TypeAlias = Continuous | Categories
