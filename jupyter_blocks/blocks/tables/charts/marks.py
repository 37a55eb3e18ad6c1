"""The points, bars, boxes and cells that show a part of a chart: few enough for a browser, however many the rows.

Marks are a table. Each has `x`, `y`, its `group`, and the number `n` of rows that it stands for. A point has its `row`;
any other mark reaches to `x2` and `y2`, and a bar or a box has the position `at` of its category. A bar's
`value` is what its height stands for.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ..._authoring import tr
from .axes import Axis, Categories, Continuous
from .bins import Array, Span, cells_of, numbered, peak_rows, some_row_of
from .channels import Channels
from .logarithms import logarithms

Window: TypeAlias = Mapping[str, Span]
"""The part of `x` and of `y` that is zoomed into."""

MOST_MARKS = 10_000
MOST_BARS = 1000
MOST_BOXES = 200
MOST_DOTTED = 60
_FINEST_GRID = 256


class Marks(NamedTuple):
    table: pd.DataFrame
    x: Span
    y: Span
    note: str = ""
    """How the rows were thinned, if they were."""
    not_positive: int = 0
    """The rows of the bars that a logarithmic axis has no place for."""


def marks_of(channels: Channels, window: Window) -> Marks:
    makers = {"scatter": _points, "line": _lines, "bar": _bars, "histogram": _bins, "box": _boxes, "heat map": _cells}
    return makers[channels.kind](channels, window)


def _padded(span: Span, least: float = 0) -> Span:
    margin = max((span[1] - span[0]) * 0.03, least, max(map(abs, span)) * 1e-12) or 0.5
    return span[0] - margin, span[1] + margin


def _span(axis: Axis | None, zoomed: Span | None) -> Span:
    if zoomed is not None or axis is None:
        return zoomed or (-1, 1)
    if isinstance(axis, Categories):
        return -0.6, axis.extent[1] + 0.6
    return _padded(axis.extent, axis.grain / 2)


def _heights(values: Any, *, from_zero: bool = False) -> Span:
    present = np.append(values[np.isfinite(values)], [0] * from_zero)
    low, high = (float(present.min()), float(present.max())) if len(present) else (0, 1)
    padded = _padded((low, high))
    return (0 if from_zero and low == 0 else padded[0]), padded[1]


def _raised(channels: Channels, table: pd.DataFrame) -> tuple[pd.DataFrame, Span]:
    """Bars from `y` to `y2` on the scale that is shown, and the span that they need."""
    if "y" not in channels.logarithmic:
        return table, _heights(table["y2"], from_zero=True)
    tops = logarithms(table["y2"].to_numpy())
    low, high = _heights(tops)
    # With no zero to stand on, they rise from about half of the lowest.
    floor = min(low, float(tops.min(initial=high)) - 0.3)
    bottoms = np.nan_to_num(logarithms(table["y"].to_numpy()), nan=floor)
    return table.assign(y=bottoms, y2=tops), (floor, max(high, float(tops.max(initial=low)) + 0.02))


def _thinned(shown: int, count: int) -> str:
    return tr(
        "Thinned to {shown} points for {count} rows, keeping peaks. Zoom in for more.",
        shown=f"{shown:,}",
        count=f"{count:,}",
    )


def _at_rows(channels: Channels, rows: Array, counts: Any = 1) -> pd.DataFrame:
    assert channels.x and channels.y
    places = {"x": channels.x.positions[rows], "y": channels.y.positions[rows]}
    return pd.DataFrame({**places, "group": channels.groups[rows].astype(int), "n": counts, "row": rows})


def _points(channels: Channels, window: Window) -> Marks:
    """Too many points are thinned to one in each cell of a grid, so that a stray one always stays."""
    assert channels.x and channels.y
    axes = channels.x, channels.y
    spans = _span(axes[0], window.get("x")), _span(axes[1], window.get("y"))
    side = _FINEST_GRID if channels.group_count <= MOST_DOTTED else _FINEST_GRID // 4
    grid = [(axis.positions, np.linspace(*span, side + 1)) for axis, span in zip(axes, spans, strict=True)]
    cells, shape = cells_of(channels.groups, channels.group_count, grid)
    size, note = math.prod(shape), ""
    counts = np.bincount(cells, minlength=size + 1)[:size]
    if counts.sum() <= MOST_MARKS:
        table = _at_rows(channels, np.flatnonzero(cells < size))
    else:
        rows, weights = some_row_of(cells, size + 1)[:size][counts > 0], counts[counts > 0]
        table = _at_rows(channels, rows, weights)
        while len(table) > MOST_MARKS - 4:
            side = side * 4 // 5
            coarser = [(positions[rows], np.linspace(edges[0], edges[-1], side + 1)) for positions, edges in grid]
            merged = pd.DataFrame({"row": rows, "n": weights}).groupby(
                cells_of(channels.groups[rows], shape[0], coarser)[0]
            )
            table = _at_rows(channels, merged["row"].max().to_numpy(), merged["n"].sum().to_numpy())
        inside = slice(None) if counts.sum() == channels.rows else np.flatnonzero(cells < size)
        ends = np.array([pick(axis.positions[inside]) for axis in axes for pick in (np.argmin, np.argmax)])
        peaks = np.setdiff1d(ends if isinstance(inside, slice) else inside[ends], table["row"])
        table = pd.concat([table.sort_values("row"), _at_rows(channels, peaks)], ignore_index=True)
        note = _thinned(len(table), counts.sum())
    if channels.shade:
        table["shade"] = channels.shade.positions[table["row"].to_numpy()]
    return Marks(table, *spans, note)


def _lines(channels: Channels, window: Window) -> Marks:
    """Too many points are thinned to the lowest and the highest in each stretch. A point without `y` is a gap."""
    assert channels.x and channels.y
    x, y, groups, count = channels.x.positions, channels.y.positions, channels.groups, channels.group_count
    span, note = _span(channels.x, window.get("x")), ""
    stretches = max(min(1000, MOST_MARKS // (2 * count) - 2), 1)
    cells, shape = cells_of(groups, count, [(x, np.linspace(*span, stretches + 1))])
    size = math.prod(shape)
    inside = cells < size
    shown = int(np.count_nonzero(inside))
    if shown <= MOST_MARKS:
        rows = np.flatnonzero(inside)
    else:
        peaks, one_each = peak_rows(cells, size, y), some_row_of(cells, size + 1)[:size]
        one_each[cells[peaks]] = -1  # what is left are the stretches that hold only gaps
        rows, note = np.union1d(peaks, one_each[one_each >= 0]), _thinned(len(peaks), shown)
    heights = y[rows]
    if window:  # the lines go on to their next points outside
        sides = np.where(inside, 2 * count, 2 * groups.astype(np.intp) + (x >= span[1]))
        rows = np.union1d(rows, peak_rows(sides, 2 * count, x.astype(float, copy=False)))
    table = _at_rows(channels, rows).sort_values(["group", "x"], kind="stable", ignore_index=True)
    by_line = table.groupby("group")["y"]
    is_lone = by_line.shift(1).isna() & by_line.shift(-1).isna()
    # The values that share the last colour are no one line.
    is_rest = table["group"] % channels.color_count == (
        channels.color_count - 1 if channels.color and channels.color.rest else -1
    )
    # Dots on only some of the lines would seem to mean something.
    are_all_short = bool((table.loc[~is_rest, "group"].value_counts() <= MOST_DOTTED).all())
    table["dot"] = (is_lone | is_rest | are_all_short).astype(int)
    table["joined"] = (~is_rest).astype(int)
    return Marks(table, span, _heights(heights if np.isfinite(heights).any() else y[rows]), note)


def _summary(keys: Array, values: Array | None, aggregate: str) -> pd.DataFrame:
    """For each key that has a value, the `value` and the number `n` of its rows."""
    if values is not None and np.isnan(values).any():
        keys, values = keys[~np.isnan(values)], values[~np.isnan(values)]
    codes, named = numbered(keys)
    counts = np.bincount(codes, minlength=len(named))
    found = np.flatnonzero(counts)
    summaries: Array
    if values is None:
        summaries = counts[found]
    elif aggregate in ("sum", "mean"):  # several times faster than grouping
        summaries = np.bincount(codes, values)[found] / (counts[found] if aggregate == "mean" else 1)
    else:
        summaries = pd.Series(values, copy=False).groupby(codes).agg(aggregate).to_numpy()
    return pd.DataFrame({"value": summaries, "n": counts[found]}, index=named[found])


def _keys(channels: Channels) -> Array:
    """For each row, one number for its category and its group."""
    at = channels.x.positions if channels.x else np.zeros(channels.rows, dtype=np.intp)
    return at * channels.group_count + channels.groups if channels.group_count > 1 else at


def _side_by_side(channels: Channels, keys: Array) -> pd.DataFrame:
    """The places of the bars or boxes for keys that are made of a category and a group."""
    at, group = np.divmod(keys, channels.group_count)
    is_shared = len(np.unique(keys // channels.color_count)) < len(keys)
    width = 0.8 / channels.color_count if is_shared else 0.8
    x = at - 0.4 + (group % channels.color_count * width if is_shared else 0)
    return pd.DataFrame({"x": x, "x2": x + width, "at": at, "group": group})


def _bars(channels: Channels, window: Window) -> Marks:
    assert channels.x
    span, note = _span(channels.x, window.get("x")), ""
    summary = _summary(_keys(channels), channels.y.positions if channels.y else None, channels.aggregate)
    table = _side_by_side(channels, summary.index.to_numpy())
    values, counts = summary["value"].to_numpy(dtype=float), summary["n"].to_numpy()
    is_left_out = (values <= 0) & ("y" in channels.logarithmic)
    table = table.assign(y=0, y2=values, value=values, n=counts)
    table = table[(table["x2"] > span[0]) & (table["x"] < span[1]) & ~is_left_out]
    if len(table) > MOST_BARS:
        stretches = (table["at"].to_numpy() - table["at"].min()) * (MOST_BARS // 2) // (np.ptp(table["at"]) + 1)
        count, table = len(table), table.iloc[peak_rows(stretches, MOST_BARS // 2, table["y2"].to_numpy())]
        note = tr(
            "Thinned to {shown} of {count} bars, keeping peaks. Zoom in for more.",
            shown=f"{len(table):,}",
            count=f"{count:,}",
        )
    table, heights = _raised(channels, table.reset_index(drop=True))
    return Marks(table, span, heights, note, int(counts[is_left_out].sum()))


def _quantile(in_order: Array, share: float) -> float:
    place = share * (len(in_order) - 1)
    below, above = in_order[math.floor(place)], in_order[math.ceil(place)]
    return float(below + (above - below) * (place % 1))


def _boxes(channels: Channels, window: Window) -> Marks:
    """Whiskers reach the last value within one and a half boxes, and the values beyond are points, on any scale."""
    assert isinstance(channels.y, Continuous)
    y, spans = channels.y.positions, (_span(channels.x, window.get("x")), _span(channels.y, window.get("y")))
    codes, keys = numbered(_keys(channels))
    codes = codes.astype(np.min_scalar_type(len(keys)))  # small types sort fast
    codes[np.isnan(y)] = len(keys)
    counts, notes = np.bincount(codes, minlength=len(keys) + 1)[:-1], []
    at = keys // channels.group_count
    in_view = np.flatnonzero((counts > 0) & (at > spans[0][0] - 0.4) & (at < spans[0][1] + 0.4))
    shown = np.sort(in_view[np.argsort(-counts[in_view], kind="stable")[:MOST_BOXES]])
    if len(shown) < len(in_view):
        count = f"{len(in_view):,}"
        notes.append(tr("The {shown} fullest of {count} boxes. Zoom in for more.", shown=MOST_BOXES, count=count))
    in_order = np.argsort(codes, kind="stable")
    starts, strays = np.cumsum(counts) - counts, 0
    marks: list[dict[Any, Any]] = []
    for code, place in zip(shown, _side_by_side(channels, keys[shown]).to_dict("records"), strict=True):
        own = in_order[starts[code] : starts[code] + counts[code]]
        values = channels.y.numbers[own]
        in_line = np.sort(values)  # sooner done than picking out three quantiles
        q1, median, q3 = (_quantile(in_line, share) for share in (0.25, 0.5, 0.75))
        is_near = (values >= q1 - 1.5 * (q3 - q1)) & (values <= q3 + 1.5 * (q3 - q1))
        first = np.searchsorted(in_line, q1 - 1.5 * (q3 - q1))
        levels = np.array([in_line[first], q1, median, q3, in_line[first + np.count_nonzero(is_near) - 1]])
        heights = dict(zip(("y", "q1", "median", "q3", "y2"), channels.y.place(levels), strict=True))
        marks.append({**place, **heights, "n": len(own), "row": -1})
        far = own[~is_near]
        far = far[(y[far] >= spans[1][0]) & (y[far] <= spans[1][1])]
        strays, most = strays + len(far), MOST_MARKS // 4 // len(shown)
        if len(far) > most:
            stretches = cells_of(np.zeros(len(far)), 1, [(y[far], np.linspace(*_padded(spans[1]), most // 2 + 1))])[0]
            far = far[peak_rows(stretches, most // 2, y[far])]
        middle = (place["x"] + place["x2"]) / 2
        marks += [{**place, "x": middle, "x2": middle, "y": y[row], "y2": y[row], "n": 1, "row": row} for row in far]
    if len(marks) - len(shown) < strays:
        notes.append(_thinned(len(marks) - len(shown), strays))
    columns = ["x", "x2", "y", "y2", "q1", "median", "q3", "at", "group", "n", "row"]
    table = pd.DataFrame(marks, columns=columns).astype(
        {name: int if name in columns[-4:] else float for name in columns}
    )
    return Marks(table, *spans, " ".join(notes))


def _binned(channels: Channels, window: Window, count: int) -> tuple[pd.DataFrame, dict[str, Span]]:
    edges = {role: axis.edges(window.get(role, axis.extent), count) for role, axis in channels.directions.items()}
    grid = [(channels.directions[role].positions, each) for role, each in edges.items()]
    cells, shape = cells_of(channels.groups, channels.group_count, grid)
    summary = _summary(cells, channels.shade.positions if channels.shade else None, channels.aggregate)
    summary = summary[summary.index < math.prod(shape)]
    group, *bins = np.unravel_index(summary.index.to_numpy(dtype=int), shape)
    table = pd.DataFrame({"group": group, "n": summary["n"].to_numpy(), "shade": summary["value"].to_numpy()})
    for (role, each), found in zip(edges.items(), bins, strict=True):
        table[role], table[f"{role}2"] = each[found], each[found + 1]
    return table, {role: window.get(role, (float(each[0]), float(each[-1]))) for role, each in edges.items()}


def _bin_count(channels: Channels, most: int) -> int:
    """Whole numbers close together, and categories, get a bin each however few the rows."""
    is_grainy = all(axis.grain and np.ptp(axis.extent) <= most * axis.grain for axis in channels.directions.values())
    return most if is_grainy else min(max(round(1.5 * math.sqrt(channels.rows)), 8), most)


def _bins(channels: Channels, window: Window) -> Marks:
    table, spans = _binned(channels, window, _bin_count(channels, min(60, MOST_MARKS // 2 // channels.group_count)))
    table["y2"] = table.groupby([table["group"] // channels.color_count, "x"])["n"].cumsum()
    table["y"] = table["y2"] - table["n"]
    table, heights = _raised(channels, table.drop(columns="shade"))
    return Marks(table, spans["x"], heights, _joined(channels, table))


def _cells(channels: Channels, window: Window) -> Marks:
    most = math.isqrt(MOST_MARKS // channels.group_count) // 2
    table, spans = _binned(channels, window, _bin_count(channels, most))
    return Marks(table, spans["x"], spans["y"], _joined(channels, table))


def _joined(channels: Channels, table: pd.DataFrame) -> str:
    categories = (role for role, axis in channels.directions.items() if isinstance(axis, Categories))
    is_merged = any((table[f"{role}2"] - table[role] > 1).any() for role in categories)
    return tr("Each bin joins several values. Zoom in for more.") if is_merged else ""
