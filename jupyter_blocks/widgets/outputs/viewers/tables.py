"""The viewer of tables."""

from __future__ import annotations

import json
from typing import Any

import ipywidgets
from markupsafe import Markup

from ....core.language import tr
from ....core.secrets.redaction import clip
from ...markup import join, tag
from ...page import Panel
from ...parts import make
from ...steps.columns import Column
from ...steps.menus import Steps, copy_item, note_item, origin_for_steps
from ..viewer import Viewer
from .cells import cell_text
from .frames import Frame, is_tabular, shows_labels_unasked
from .paging import arrows, last_start, moved, working
from .profiles import Profile, profile_of

PAGE_ROWS = 10
PAGE_COLUMNS = 30
LONGEST_CELL = 120
MOST_CELLS_SEARCHED_PER_KEY = 500_000  # a larger table is searched when Enter is pressed


class TableViewer(Viewer):
    takes = staticmethod(is_tabular)

    def __init__(self) -> None:
        label = tr("Search the table")
        self._search = make(ipywidgets.Text, "jb-input", "jb-unlabelled", description=label, placeholder=label)
        self._panel = Panel(
            page=self._turn,
            columns=self._shift,
            sort=self._sort,
            summary=self._toggle_summary,
            labels=self._toggle_labels,
            menu=self._open_menu,
        )
        self._steps = Steps()
        super().__init__([self._search, self._panel, self._steps], "jb-table")
        self._profiles: dict[int, Profile] = {}
        self._frame: Frame | None = None
        self._start = self._first_column = 0
        self._sort_by: int | None = None
        self._descending = self._shows_summary = False
        self._summaries: dict[int, Markup] = {}
        self._value: Any = None
        self._wants_labels: bool | None = None
        """None until a person chooses."""
        self._search.observe(self._rearrange, "value")

    @property
    def _shows_labels(self) -> bool:
        if self._wants_labels is not None:
            return self._wants_labels
        return shows_labels_unasked(self._value, self.source.maker)

    def show(self, value: Any) -> None:
        self._value = value
        frame = Frame(value, with_labels=self._shows_labels)
        if self._frame is None or frame.labels != self._frame.labels:
            self._sort_by, self._first_column = None, 0
        self._frame, self._profiles = frame, {}
        is_small = self._search.continuous_update = frame.total * len(frame.labels) <= MOST_CELLS_SEARCHED_PER_KEY
        self._search.placeholder = tr("Search the table") if is_small else tr("Search, then Enter")
        self._arrange()

    def as_shown(self, value: Any) -> tuple[Any, str]:
        frame = self._frame
        if frame is None:
            return value, ""
        return frame.as_shown(), f"-{len(frame)}-of-{frame.total}-rows" if len(frame) < frame.total else ""

    def _rearrange(self, _: Any = None) -> None:
        with working(self):
            self._arrange()

    def _arrange(self) -> None:
        if self._frame is not None and self._frame.labels:
            self._frame.arrange(self._search.value.strip(), self._sort_by, self._descending)
        self._summaries, self._start = {}, 0
        self._draw()

    def _turn(self, argument: str) -> None:
        self._start = moved(self._start, argument, 0, last_start(len(self._frame or ()), PAGE_ROWS))
        self._draw()

    def _shift(self, argument: str) -> None:
        width = 0 if self._frame is None else len(self._frame.labels)
        self._first_column = moved(self._first_column, argument, 0, last_start(width, PAGE_COLUMNS))
        self._draw()

    def _toggle_labels(self, _: str) -> None:
        self._wants_labels = not self._shows_labels
        with working(self):
            self.show(self._value)

    def _sort(self, column: str) -> None:
        """Up, then down, then as it came."""
        is_again = self._sort_by == int(column)
        self._sort_by = None if is_again and self._descending else int(column)
        self._descending = is_again and not self._descending
        self._rearrange()

    def _toggle_summary(self, _: str) -> None:
        self._shows_summary = not self._shows_summary
        with working(self):
            self._draw()

    @property
    def _has_menus(self) -> bool:
        return bool(self.source.code or origin_for_steps(self.source))

    def _open_menu(self, argument: str) -> None:
        """Of a column, or with a place among the rows on show, of a cell."""
        position, *place = json.loads(argument)
        frame, origin = self._frame, origin_for_steps(self.source)
        if frame is None or position >= len(frame.labels) or any(each >= len(frame) for each in place):
            return  # the click was on an earlier value
        column, heading, row = Column(self._value, frame, position), frame.labels[position], None
        if place:
            ((cell,),) = frame.rows(place[0], 1, range(position, position + 1))
            heading, row = f"{heading}: {tr('missing') if cell is None else cell_text(cell)}", frame.row_at(place[0])
        note, choices = column.obstacle if origin else "", []
        if origin and not note:
            with working(self):
                choices = column.choices() if row is None else column.cell_choices(row)
            note = "" if choices else tr("Filter rows cannot compare with this value.")
        code = copy_item(column.code(self.source.code, row))
        self._steps.open_menu(self._panel, heading, origin, choices, note_item(note), code)

    def _draw(self) -> None:
        frame = self._frame
        if frame is None:
            return
        columns = range(len(frame.labels))[self._first_column : self._first_column + PAGE_COLUMNS]
        alignments = ["jb-number" if frame.is_numeric(column) else None for column in columns]
        head = [tag("tr", *map(self._header, [frame] * len(columns), columns, alignments))]
        if self._shows_summary:
            head.append(tag("tr", *(self._summary(frame, column) for column in columns), class_="jb-summary"))
        rows = [tag("tr", *map(_cell, row, alignments)) for row in frame.rows(self._start, PAGE_ROWS, columns)]
        empty = tr("No row matches the search.") if frame.total else tr("The table has no rows.")
        menus = {"data_cells": self._panel.target, "data_corner": [self._start, columns.start]}
        table = tag("table", tag("thead", *head), tag("tbody", *rows), **(menus if self._has_menus else {}))
        self._panel.value = join(
            self._bar(frame, len(rows), columns),
            tag("div", table, class_="jb-scroll", tabindex=0),
            not rows and tag("div", empty, class_="jb-help"),
        )

    def _header(self, frame: Frame, column: int, alignment: str | None) -> Markup:
        order = ("descending" if self._descending else "ascending") if column == self._sort_by else None
        name = self._panel.button("sort", column, clip(frame.labels[column], LONGEST_CELL), title=tr("Sort"))
        if column not in self._profiles:
            self._profiles[column] = profile_of(frame, column)
        missing, has_gaps, picture = self._profiles[column]
        gaps = bool(missing) and join(" · ", tag("span", missing, class_="jb-gaps" if has_gaps else None))
        kind = tag("div", clip(frame.types[column], 24), gaps, class_="jb-type")
        label = tr("Menu of {column}", column=clip(frame.labels[column], LONGEST_CELL))
        opener = self._has_menus and tag(
            "button",
            type="button",
            class_="jb-icon-only jb-icon-open",
            title=label,
            aria_haspopup="menu",
            data_menu=self._panel.target,
            data_argument=[column],
        )
        title = tag("div", name, opener, class_="jb-column-name")
        return tag("th", title, kind, picture, scope="col", aria_sort=order, class_=alignment)

    def _summary(self, frame: Frame, column: int) -> Markup:
        if column not in self._summaries:
            facts = ((name, clip(cell_text(fact), 30)) for name, fact in frame.summary(column))
            self._summaries[column] = tag("td", *(tag("div", tag("span", name), " ", fact) for name, fact in facts))
        return self._summaries[column]

    def _bar(self, frame: Frame, shown: int, columns: range) -> Markup:
        panel, start, width = self._panel, self._start, len(frame.labels)
        place = tr(
            "{first}–{last} of {count}", first=f"{start + 1:,}", last=f"{start + shown:,}", count=f"{len(frame):,}"
        )
        is_last = start + PAGE_ROWS >= len(frame)
        page_labels, column_labels = (
            (tr("Previous page"), tr("Next page")),
            (tr("Earlier columns"), tr("Later columns")),
        )
        pages = tag(
            "span",
            tag("span", place),
            panel.icon("first", tr("First page"), "page", 0, disabled=not start),
            arrows(panel, "page", PAGE_ROWS, page_labels, at_start=not start, at_end=is_last),
            panel.icon("last", tr("Last page"), "page", last_start(len(frame), PAGE_ROWS), disabled=is_last),
            class_="jb-pager jb-pages",
        )
        sideways = tag(
            "span",
            arrows(
                panel, "columns", PAGE_COLUMNS, column_labels, at_start=not columns.start, at_end=columns.stop >= width
            ),
            tr("Columns {first}–{last}", first=columns.start + 1, last=columns.stop),
            class_="jb-pager",
        )
        summary = tr("Summary of the matches") if len(frame) < frame.total else tr("Summary")
        return tag(
            "div",
            tag("span", frame.shape_text),
            panel.switch("summary", summary, self._shows_summary),
            frame.has_optional_labels and panel.switch("labels", tr("Row labels"), self._shows_labels),
            width > PAGE_COLUMNS and sideways,
            tag("span", tr("Working…"), class_="jb-status jb-busy", data_state="running"),
            bool(shown) and (len(frame) > PAGE_ROWS or len(frame) < frame.total) and pages,
            class_="jb-bar",
        )


def _cell(value: Any, alignment: str | None) -> Markup:
    if value is None:
        return tag("td", "–", class_=f"jb-missing {alignment or ''}", title=tr("missing"))
    text = cell_text(value)
    is_rounded = isinstance(value, float) and float(text) != value
    return tag("td", clip(text, LONGEST_CELL), class_=alignment, title=str(value) if is_rounded else None)
