"""The control for a value that the cells of a column are compared with."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ....core.language import tr
from ....core.schemas.fields import UNSET, FieldSpec
from ....core.types.values import brief, is_table
from ...messages import Question, Suggestion, Suggestions
from ...parts import close
from ..control import Request, set_disabled
from ..controls.text_boxes import LineBox
from ..controls.text_codecs import text_codec, write_plainly
from .columns import ListOrOne
from .suggesting import MOST_SUGGESTIONS, SuggestingBox, listing

LIST_OPERATORS = ("is one of", "is not one of")
CHUNK = 20_000  # values that become text in one step; between steps other threads have their turn


class DistinctValues:
    """A column's values: in order if there are few, else the commonest first."""

    def __init__(self, table: Any, name: str) -> None:
        from ....blocks.tables._shared.columns import column_of, texts_of, with_index_columns

        self._table, self._name = weakref.ref(table), name
        column = column_of(with_index_columns(table, name), name).dropna()
        counts = (texts_of(column) if column.dtype == object else column).value_counts()
        counts = counts[counts > 0]  # a category may be unused
        self._counts = counts.sort_index() if len(counts) <= MOST_SUGGESTIONS else counts
        self._texts: dict[int, Any] = {}

    def is_of(self, table: Any, name: str) -> bool:
        return self._table() is table and self._name == name

    def holding(self, typed: str, is_superseded: Callable[[], bool]) -> Iterator[Suggestion]:
        from ....blocks.tables._shared.columns import texts_of

        for start in range(0, len(self._counts), CHUNK):
            if is_superseded():
                return
            counts = self._counts.iloc[start : start + CHUNK]
            if start not in self._texts:
                self._texts[start] = texts_of(counts.index.to_series()).reset_index(drop=True)
            texts = self._texts[start]
            for place, text in texts[texts.str.contains(typed, case=False, regex=False)].items():
                if text and "\n" not in text and "\r" not in text:  # a line of text cannot hold the others
                    count = int(counts.iloc[place])
                    rows = tr("1 row") if count == 1 else tr("{count} rows", count=f"{count:,}")
                    yield Suggestion(text=text, detail=rows)


def _written(value: Any) -> str:
    return brief(value) if getattr(value, "ndim", 0) else write_plainly(value)


class CellValue(SuggestingBox):
    """It holds the text as typed. The block reads that by the column's type, so 1.10 stays 1.10 in a column of text."""

    def __init__(self, request: Request) -> None:
        codec = text_codec("" if request.is_item else None)._replace(write=_written)
        super().__init__(request, LineBox(request, codec))
        self._distinct: DistinctValues | None = None

    def suggest(self, question: Question) -> Suggestions:
        arrival, name = self.arrival(), self.request.siblings().get("column")
        if not is_table(arrival.table):
            return listing([], arrival)
        if not name or not isinstance(name, str):
            return Suggestions(options=[], note=tr("Choose the column first."))
        if self._distinct is None or not self._distinct.is_of(arrival.table, name):
            self._distinct = DistinctValues(arrival.table, name)
        return listing(self._distinct.holding(question["before"], lambda: self._asking.is_superseded), arrival)


class CellValues(CellValue):
    """One value, or a list of them while the `operator` beside it takes a list."""

    def __init__(self, request: Request) -> None:
        self._list: ListOrOne | None = None
        super().__init__(request)

    def draw(self, value: Any) -> None:
        is_list = isinstance(value, list | tuple | set) or self.request.siblings().get("operator") in LIST_OPERATORS
        if is_list and self._list is None:
            spec = FieldSpec.of(self.request.spec.name, list[Any]).altered(format=self.request.spec.format)
            self._list = ListOrOne(replace(self.request, spec=spec))
            self._list.is_ordered = False
            self._list.observe(lambda change: self.edited(change.new or None), "value")
        if is_list and self._list is not None:
            self._list.value = UNSET if value is None else value
        else:
            self.box.value = value
        self.children = [self._list] if is_list else [self.box, self.companion]

    def check(self, reveal: bool) -> bool:
        takes_list = self.request.siblings().get("operator") in LIST_OPERATORS
        if takes_list != (self._list in self.children) and not isinstance(self.value, list | tuple | set):
            self.redraw()
            for child in self.children:
                set_disabled(child, self.disabled)
        return False

    def close(self) -> None:
        if self.comm is not None:
            for part in filter(None, [self.box, self.companion, self._list]):
                close(part)
        super().close()


def value_control(request: Request) -> Any:
    return CellValue(request) if request.is_item else CellValues(request)
