"""Drawing columns on a figure. It avoids pyplot, whose global state is the notebook's and is not thread-safe."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ..._authoring import BlockExecutionError, tr
from ..._shared.text_columns import TEXT
from .._shared.columns import kind_of, plain, require_numbers

SIZE = (6, 3.6)
MOST_BARS = 100
MOST_COLORS = 20
MOST_TICKS = 30
LONGEST_LABEL = 24
_TAB20 = list(mpl.colormaps["tab20"](range(MOST_COLORS)))
_COLORS = _TAB20[::2] + _TAB20[1::2]  # the strong ones first
_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Hiragino Sans GB", "Microsoft YaHei", "SimHei")


class _Categories(NamedTuple):
    """A column as a position for each row, and a label for each position."""

    positions: Any
    labels: list[str]


def draw(kind: str, x: pd.Series[Any], y: pd.Series[Any] | None, color: pd.Series[Any] | None, title: str) -> Figure:
    if x.empty:
        raise BlockExecutionError(tr("There is nothing to plot: the table has no rows."))
    if y is None and kind in ("line", "scatter"):
        raise BlockExecutionError(tr("Choose a column for Y: this kind of chart needs two."))
    chart = _Chart(x, y, color)
    getattr(chart, kind)()
    return chart.finish(title)


class _Chart:
    def __init__(self, x: pd.Series[Any], y: pd.Series[Any] | None, color: pd.Series[Any] | None) -> None:
        self.x, self.y, self.color = x, y, color
        self.figure = Figure(figsize=SIZE, layout="constrained")
        self.axes = self.figure.add_subplot()
        self.x_label, self.y_label = str(x.name), tr("Rows") if y is None else str(y.name)
        self.drawn = np.ones(len(x), dtype=bool)
        self.colors = _Categories(np.zeros(len(x), dtype=int), [""])
        if color is not None:
            count = color.nunique(dropna=False)
            if count > MOST_COLORS:
                message = tr(
                    "Column {name} has {count} different values, and a chart has {most} colours. Choose another.",
                    name=repr(str(color.name)),
                    count=count,
                    most=MOST_COLORS,
                )
                raise BlockExecutionError(message)
            self.colors = _categories(color)

    def bar(self) -> None:
        heights = None if self.y is None else self._numbers(self.y)
        places = self._slots()
        for rows, color, offset, width in self._side_by_side(places):
            at, counts = np.unique(places[rows], return_counts=True)
            if heights is None:
                self.axes.bar(at + offset, counts, width, color=color)
                self.axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
            elif (counts > 1).any():
                message = tr(
                    "Several rows have {value} in column {name}, and a bar shows one. "
                    "Group the rows first, or choose a box chart.",
                    value=repr(_categories(self.x).labels[at[counts.argmax()]]),
                    name=repr(self.x_label),
                )
                raise BlockExecutionError(message)
            else:
                self.axes.bar(places[rows] + offset, heights[rows], width, color=color)

    def box(self) -> None:
        values = self._numbers(self.x if self.y is None else self.y)
        if self.y is None:
            places, self.x_label, self.y_label = np.zeros(len(values), dtype=int), "", self.x_label
            self._name_ticks(self.axes.xaxis, [""])
        else:
            places = self._slots()
        for rows, color, offset, width in self._side_by_side(places):
            at = np.unique(places[rows])
            self.axes.boxplot(
                [values[rows & (places == place)] for place in at],
                positions=at + offset,
                widths=width * 0.8,
                manage_ticks=False,
                patch_artist=True,
                boxprops={"facecolor": (color, 0.7)},
                medianprops={"color": mpl.rcParams["text.color"]},
                flierprops={"markersize": 3},
            )

    def histogram(self) -> None:
        values = self._along(self.x) if kind_of(self.x) == "date" else self._numbers(self.x)
        shown = np.asarray(self.axes.xaxis.convert_units(values[self.drawn]))  # type: ignore[no-untyped-call]
        count = min(max(round(math.sqrt(len(shown))), 5), 50)
        if np.ptp(shown) <= 50 and (shown == shown.round()).all():  # a bin each, or some would hold two and some none
            edges = np.arange(shown.min() - 0.5, shown.max() + 1)
        else:
            edges = np.histogram_bin_edges(shown, count)
        for rows, color in self._series():
            alpha = 1 if self.color is None else 0.6
            self.axes.hist(values[rows], edges.tolist(), color=color, alpha=alpha, edgecolor="white", linewidth=0.5)
        self.axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))

    def line(self) -> None:
        assert self.y is not None
        across = self._along(self.x)
        placed = self.drawn.copy()
        heights = self._numbers(self.y)
        for position, color in enumerate(_COLORS[: len(self.colors.labels)]):
            rows = np.flatnonzero(placed & (self.colors.positions == position))  # a missing height leaves a gap
            rows = rows[np.argsort(across[rows], kind="stable")]
            has_height = np.pad(np.isfinite(heights[rows]), 1)
            is_dotted = (len(rows) <= 60) | (has_height[1:-1] & ~has_height[:-2] & ~has_height[2:])  # a lone point
            marker = "o" if is_dotted.any() else ""
            self.axes.plot(across[rows], heights[rows], color=color, marker=marker, markevery=is_dotted, ms=3.5)

    def scatter(self) -> None:
        assert self.y is not None
        across, heights = self._along(self.x), self._along(self.y, upright=True)
        size = 4.5 if len(across) <= 2000 else 1.5
        for rows, color in self._series():
            self.axes.scatter(across[rows], heights[rows], s=size**2, color=color, alpha=0.7, linewidths=0)

    def finish(self, title: str) -> Figure:
        axes = self.axes
        axes.set_xlabel(self.x_label, **_literal_text_options())
        axes.set_ylabel(self.y_label, **_literal_text_options())
        axes.set_title(
            title, wrap="$" not in title, **_literal_text_options()
        )  # wrapping measures words as mathtext regardless
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
        axes.grid(axis="y", alpha=0.3)
        if self.color is not None:
            legend = self.figure.legend(
                [Patch(color=color) for color in _COLORS[: len(self.colors.labels)]],
                [_shortened(label) for label in self.colors.labels],
                title=_shortened(str(self.color.name)),
                loc="outside right upper",
                frameon=False,
                fontsize="small" if len(self.colors.labels) <= 14 else "xx-small",
            )
            for text in (legend.get_title(), *legend.get_texts()):
                text.set(**_literal_text_options())
        left_out = int((~self.drawn).sum())
        if left_out:
            note = tr("Rows not drawn for lack of a value: {count}", count=left_out)
            self.figure.supxlabel(note, x=0.99, ha="right", fontsize="x-small", alpha=0.7, **_literal_text_options())
        return self.figure

    def _keep(self, column: pd.Series[Any], present: Any) -> None:
        self.drawn &= present
        if not self.drawn.any():
            name = repr(str(column.name))
            raise BlockExecutionError(tr("There is nothing to plot: column {name} has no values to draw.", name=name))

    def _numbers(self, column: pd.Series[Any]) -> Any:
        require_numbers(column)
        self._keep(column, column.notna().to_numpy())
        values = plain(column).to_numpy(dtype=float, na_value=np.nan)
        self._keep(column, np.isfinite(values))
        return values

    def _along(self, column: pd.Series[Any], *, upright: bool = False) -> Any:
        """Each row's place on an axis, which is marked to suit the column."""
        axis, kind = self.axes.yaxis if upright else self.axes.xaxis, kind_of(column)
        if kind == "number":
            values = self._numbers(column)
            if (values[self.drawn] % 1 == 0).all():  # no year 2007.5
                axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
            self.axes.ticklabel_format(axis="y" if upright else "x", useOffset=False)
            return values
        if kind == "date":
            self._keep(column, column.notna().to_numpy())
            moments = plain(column).dt.tz_localize(None).to_numpy()
            axis.update_units(moments)  # type: ignore[no-untyped-call]
            locator = AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
            axis.set_major_locator(locator)
            axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
            return moments
        categories = _categories(column)
        self._name_ticks(axis, categories.labels)
        return categories.positions

    def _slots(self) -> Any:
        """Each row's place among the bars or boxes."""
        count = self.x.nunique(dropna=False)
        if count > MOST_BARS:
            message = tr(
                "Column {name} has {count} different values, and a chart has room for {most} bars or boxes. "
                "Filter or group the rows first, or choose a histogram or a line.",
                name=repr(self.x_label),
                count=count,
                most=MOST_BARS,
            )
            raise BlockExecutionError(message)
        categories = _categories(self.x)
        self._name_ticks(self.axes.xaxis, categories.labels)
        return categories.positions

    def _name_ticks(self, axis: Any, labels: list[str]) -> None:
        across = axis is self.axes.xaxis
        step = math.ceil(len(labels) / (MOST_TICKS if across else MOST_TICKS // 2))
        shown = [_shortened(label) for label in labels[::step]]
        crowded = across and len(shown) * (max(map(len, shown)) + 1) > (60 if self.color is None else 45)
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "fontsize": "small"} if crowded else {}
        axis.set_ticks(range(0, len(labels), step), shown, **slant, **_literal_text_options())
        (self.axes.set_xlim if across else self.axes.set_ylim)(-0.6, len(labels) - 0.4)

    def _series(self) -> Iterator[tuple[Any, Any]]:
        """The rows of each colour."""
        for position, color in enumerate(_COLORS[: len(self.colors.labels)]):
            yield self.drawn & (self.colors.positions == position), color

    def _side_by_side(self, places: Any) -> Iterator[tuple[Any, Any, float, float]]:
        """Each colour's rows, with the offset and width that let colours share a place."""
        shared = len(np.unique(places * MOST_COLORS + self.colors.positions)) > len(np.unique(places))
        width = 0.8 / len(self.colors.labels) if shared else 0.8
        for position, (rows, color) in enumerate(self._series()):
            if rows.any():
                yield rows, color, (position + 0.5) * width - 0.4 if shared else 0, width


def _categories(column: pd.Series[Any]) -> _Categories:
    """Text keeps the table's order, so that months stay as they were put. All else is sorted."""
    has_order = kind_of(column) != "text" or isinstance(column.dtype, pd.CategoricalDtype)
    positions, values = pd.factorize(column if has_order else plain(column), sort=has_order)
    labels = [label.removesuffix(".0") if kind_of(column) == "number" else label for label in values.astype(TEXT)]
    if (positions < 0).any():
        return _Categories(np.where(positions < 0, len(labels), positions), [*labels, tr("(missing)")])
    return _Categories(positions, labels)


def _shortened(label: str) -> str:
    half = LONGEST_LABEL // 2  # long labels often differ only at the end
    label = " ".join(label.split())
    return label if len(label) <= LONGEST_LABEL else f"{label[:half]}…{label[1 - half :]}"


def _literal_text_options() -> dict[str, Any]:
    """Show users' words as they are: a `$` starts no formula, and Chinese finds a font if there is one."""
    return {"parse_math": False, "usetex": False, "fontfamily": [*mpl.rcParams["font.family"], *_fallback_fonts()]}


@cache
def _fallback_fonts() -> list[str]:
    installed = set(fontManager.get_font_names())
    return [name for name in _CJK_FONTS if name in installed]
