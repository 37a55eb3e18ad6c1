"""A sweep's table, whose rows can be applied to the flow, and a chart of it."""

from __future__ import annotations

import enum
import numbers
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from ...core.errors import BlocksError
from ...core.language import tr
from ...core.secrets.redaction import clip
from ...core.types.annotations import is_instance
from ...core.types.values import brief, is_plain, same
from ...engine.planning.plan import Plan, Step
from ...engine.sweep.running import Sweep
from ...engine.sweep.table import Row, cells_of, column_of
from ...graph.titles import without_uuids
from ...workspace import Workspace
from ..markup import join, tag
from ..outputs.downloads import file_of
from ..outputs.status import warnings_html
from ..outputs.viewers.cells import cell_text
from ..outputs.viewers.paging import arrows, last_start, moved
from ..outputs.viewers.pictures import PictureViewer
from ..page import Panel
from ..parts import Stack
from .choices import can_vary, field_name

PAGE_ROWS = 50
MOST_PARTS = 12
LONGEST_CELL = 200
CHART_INCHES = (4.6, 2.9)


class SweepResults(Stack):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._panel = Panel(
            "jb-sweep-table", apply=self._apply, sort=self._sort, page=self._turn, download=self._download
        )
        self._chips, self._picture = Panel(chart=self._choose_height), Stack([])
        super().__init__([self._panel, Stack([self._chips, self._picture], "jb-sweep-chart")], "jb-sweep-results")
        self._sweep: Sweep | None = None
        self._take(None)

    def _take(self, sweep: Sweep | None) -> None:
        self._sweep = sweep
        self._combinations = list(sweep.grid.combinations()) if sweep else []
        self._columns: list[tuple[str, list[Any]]] = []
        """The swept fields, what was collected, and the errors."""
        self._filled_for: object = None
        self._order: tuple[int, bool] | None = None
        self._start, self._height = 0, -1
        self._panel.value = self._chips.value = ""
        self._picture.replace([])

    def draw(self, sweep: Sweep | None) -> None:
        if sweep is not self._sweep:
            self._take(sweep)
        if sweep is None:
            return
        has_ended = sweep.ended.done()
        state = (has_ended, len(sweep.rows))
        if state != self._filled_for:
            self._filled_for, self._columns = state, self._columns_of(sweep)
            if has_ended:
                self._draw_chart(sweep)
        self._draw_table()

    def _columns_of(self, sweep: Sweep) -> list[tuple[str, list[Any]]]:
        grid, plan = sweep.grid, sweep.plan
        unrun = Row({}, tr("Not run") if sweep.ended.done() else None)
        rows = [sweep.rows.get(number, unrun) for number in range(grid.size)]
        tried = zip(*map(grid.values_at, self._combinations), strict=True)
        columns = [
            (field_name(plan, axis.end), [each.value if isinstance(each, enum.Enum) else each for each in cells])
            for axis, cells in zip(grid.axes, tried, strict=True)
        ]
        for name, end in grid.collected.items():
            label = field_name(plan, end, is_output=True)
            parts = [{} if cell is None else _parts(label, cell) for cell in cells_of(name, rows)]
            names = list(dict.fromkeys(name for each in parts for name in each))[:MOST_PARTS] or [label]
            columns += [(name, [each.get(name) for each in parts]) for name in names]
        graph = self._workspace.graph
        return [*columns, (tr("Error"), [row.error and without_uuids(row.error, graph) for row in rows])]

    # The table

    def _draw_table(self) -> None:
        sweep, panel = self._sweep, self._panel
        if sweep is None:
            return
        plan = self._workspace.runner.plan()
        columns = self._columns if any(self._columns[-1][1]) else self._columns[:-1]
        shown = self._numbers_in_order()[self._start : self._start + PAGE_ROWS]
        head = tag("tr", *(self._header(position, name, cells) for position, (name, cells) in enumerate(columns)))
        can_apply = _can_apply(sweep, plan)
        rows = [
            self._row(number, len(columns), can_apply and _is_applied(sweep, plan, self._combinations[number]))
            for number in shown
        ]
        changed = tr("The flow has changed since these ran.")
        panel.value = join(
            self._bar(sweep, len(shown)),
            _has_changed(sweep, plan) and tag("div", changed, class_="jb-remark", role="status"),
            warnings_html(list(dict.fromkeys(each for row in list(sweep.rows.values()) for each in row.warnings))),
            tag("div", tag("table", tag("thead", head), tag("tbody", *rows)), class_="jb-scroll", inert=not can_apply),
            can_apply and tag("div", tr("Click a row to give the flow its values."), class_="jb-help"),
        )

    def _bar(self, sweep: Sweep, shown: int) -> Markup:
        panel, start, size = self._panel, self._start, sweep.grid.size
        fraction, text = sweep.progress()
        fault = sweep.ended.exception() if sweep.ended.done() else None
        place = tr("{first}–{last} of {count}", first=f"{start + 1:,}", last=f"{start + shown:,}", count=f"{size:,}")
        labels = tr("Previous page"), tr("Next page")
        turning = arrows(panel, "page", PAGE_ROWS, labels, at_start=not start, at_end=start + shown >= size)
        return tag(
            "div",
            not sweep.ended.done() and tag("progress", value=round(fraction, 3), aria_label=tr("Progress")),
            tag("span", text, class_="jb-help"),
            fault and tag("span", fault, class_="jb-error"),
            panel.icon("download", tr("Download"), "download"),
            size > PAGE_ROWS and tag("span", tag("span", place), turning, class_="jb-pager"),
            class_="jb-bar",
        )

    def _header(self, position: int, name: str, cells: list[Any]) -> Markup:
        order = self._order if self._order and self._order[0] == position else None
        direction = order and ("descending" if order[1] else "ascending")
        label = self._panel.button("sort", position, clip(name, LONGEST_CELL), title=tr("Sort"))
        return tag("th", label, scope="col", aria_sort=direction, class_=_is_numeric(cells) and "jb-number")

    def _row(self, number: int, width: int, is_applied: bool) -> Markup:
        values = [cells[number] for _, cells in self._columns[:width]]
        texts: list[Any] = [clip(cell_text(each) if is_plain(each) else brief(each), LONGEST_CELL) for each in values]
        texts[0] = self._panel.button("apply", number, texts[0] or "–", aria_pressed=str(is_applied).lower())
        classes = [isinstance(each, numbers.Number) and "jb-number" for each in values]
        if width == len(self._columns):
            classes[-1] = "jb-error"
        return tag("tr", *(tag("td", text, class_=kind) for text, kind in zip(texts, classes, strict=True)))

    def _numbers_in_order(self) -> list[int]:
        everyone = range(len(self._combinations))
        if self._order is None or self._order[0] >= len(self._columns):
            return list(everyone)
        cells = self._columns[self._order[0]][1]
        key = cells.__getitem__ if _is_numeric(cells) else lambda number: cell_text(cells[number])
        known = [number for number in everyone if not _is_missing(cells[number])]
        return sorted(known, key=key, reverse=self._order[1]) + [each for each in everyone if _is_missing(cells[each])]

    def _sort(self, column: str) -> None:
        """Up, then down, then as it came."""
        up = (int(column), False)
        self._order = (up[0], True) if self._order == up else None if self._order == (up[0], True) else up
        self._start = 0
        self._draw_table()

    def _turn(self, argument: str) -> None:
        self._start = moved(self._start, argument, 0, last_start(len(self._combinations), PAGE_ROWS))
        self._draw_table()

    def _apply(self, argument: str) -> None:
        workspace, sweep, number = self._workspace, self._sweep, int(argument)
        if sweep is not None and number < sweep.grid.size and _can_apply(sweep, workspace.runner.plan()):
            with workspace.history().one_step():
                sweep.grid.apply(workspace.graph, self._combinations[number])
        self._draw_table()

    def _download(self, _: str) -> tuple[str, bytes]:
        import pandas as pd

        table = pd.concat([column_of(cells).rename(name) for name, cells in self._columns], axis=1)
        return file_of(table, f"{self._workspace.graph.name}-sweep")

    # The chart

    def _choose_height(self, column: str) -> None:
        self._height = int(column)
        if self._sweep is not None:
            self._draw_chart(self._sweep)

    def _draw_chart(self, sweep: Sweep) -> None:
        """The first field goes along the bottom, and the second gives the colours."""
        from ...blocks.tables.plotting._charts import draw

        columns, swept = self._columns, len(sweep.grid.axes)
        heights = [position for position in range(swept, len(columns) - 1) if _is_numeric(columns[position][1])]
        if not heights:
            self._chips.value = tag("div", tr("There is no number to draw a chart of."), class_="jb-help")
            return
        height = self._height if self._height in heights else heights[0]
        chips = (
            self._chips.button(
                "chart", each, columns[each][0], class_="jb-chip", aria_pressed=str(each == height).lower()
            )
            for each in heights
        )
        self._chips.value = tag("div", *chips, class_="jb-bar") if len(heights) > 1 else ""
        x, y, color = (column_of(columns[position][1]).rename(columns[position][0]) for position in (0, height, 1))
        is_along = _is_numeric(columns[0][1])
        has_repeats = swept > 2 or any(len(set(map(repr, axis.values))) < len(axis.values) for axis in sweep.grid.axes)
        kind = "scatter" if has_repeats else "line" if is_along else "bar"
        try:
            figure = draw(kind, x if is_along else x.map(cell_text), y, color.map(cell_text) if swept > 1 else None, "")
        except BlocksError as error:
            self._chips.value = tag("div", error, class_="jb-help")
            return
        figure.set_size_inches(*CHART_INCHES)
        if kind != "bar" and is_along and x.min() > 0 and x.max() >= 100 * x.min() and x.median() < x.max() / 5:
            figure.axes[0].set_xscale("log")  # as for 1, 10, 100
        self._picture.replace([PictureViewer()])
        self._picture.children[0].show(figure)


def _parts(label: str, value: Any) -> dict[str, Any]:
    """A dict, or a table of one row, spreads over columns. A longer table stands for its length."""
    if is_instance(value, "pandas", "DataFrame"):
        return _parts(label, value.to_dict("records")[0]) if len(value) == 1 else {f"{label}: {tr('Rows')}": len(value)}
    if isinstance(value, Mapping) and 0 < len(value) <= MOST_PARTS:
        return {str(key): item for key, item in value.items()}
    return {label: value.item() if is_instance(value, "numpy", "number") else value}


def _is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and cell != cell)


def _is_numeric(cells: list[Any]) -> bool:
    known = [cell for cell in cells if not _is_missing(cell)]
    return bool(known) and all(isinstance(cell, numbers.Real) and not isinstance(cell, bool) for cell in known)


def _can_apply(sweep: Sweep, plan: Plan) -> bool:
    ends = (axis.end for axis in sweep.grid.axes)
    return all(end.node_id in plan.steps and can_vary(plan.steps[end.node_id], end.pin or "") for end in ends)


def _is_applied(sweep: Sweep, plan: Plan, positions: tuple[int, ...]) -> bool:
    def value_of(step: Step, pin: str) -> Any:
        return step.stored.get(pin, step.block.input_pins[pin].default())

    now = [value_of(plan.steps[axis.end.node_id], axis.end.pin or "") for axis in sweep.grid.axes]
    tried = sweep.grid.values_at(positions)
    return all(same(a, b) or (_is_numeric([a, b]) and a == b) for a, b in zip(now, tried, strict=True))


def _has_changed(sweep: Sweep, plan: Plan) -> bool:
    """In anything that the table depends on, other than the swept fields."""
    swept = {axis.end[:2] for axis in sweep.grid.axes}

    def state(step: Step | None) -> Any:
        values = step and {pin: step.stored[pin] for pin in sorted(step.stored) if (step.id, pin) not in swept}
        return step and (id(step.block), values, step.wiring)

    return not all(same(state(sweep.plan.steps[node_id]), state(plan.steps.get(node_id))) for node_id in sweep.needed)
