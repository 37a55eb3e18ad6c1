"""Controls for the name of a column, and for a list of such names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ....core.language import later, tr, translate
from ....core.types.plain import named_index_as_columns
from ....core.types.values import is_table
from ...messages import Question, Suggestion, Suggestions
from ..controls.containers import ListControl
from .suggesting import SuggestingBox, listing, matching

_KINDS = {
    **dict.fromkeys("iuf", later("numbers")),
    "b": later("true or false"),
    "M": later("dates"),
    "m": later("durations"),
}


def columns_in(table: Any) -> Iterator[tuple[str, str]]:
    """Each column's name, and what it holds if its type tells."""
    if is_table(table):
        for label, first in named_index_as_columns(table.head(100)).items():
            dtype = first.dtype  # pandas 2 keeps text as objects
            is_text = dtype.name.startswith("str") or (dtype == "object" and set(map(type, first.dropna())) == {str})
            yield str(label), tr("text") if is_text else translate(_KINDS.get(dtype.kind, ""))
    elif table is not None:
        yield from ((str(name), "") for name in getattr(table, "column_names", table.columns))


class ColumnName(SuggestingBox):
    def suggest(self, question: Question) -> Suggestions:
        arrival, arrivals = self.arrival(), self.request.scope.arrivals
        others = [table for table in (arrivals.tables() if arrivals else ()) if table is not arrival.table]
        shared = {name for table in others for name, _ in columns_in(table)}
        columns = sorted(columns_in(arrival.table), key=lambda column: column[0] not in shared)  # a join's likely keys
        options = (
            # A line of text cannot hold a header's line break, and the blocks take a space for it.
            Suggestion(text=" ".join(name.splitlines()), detail=tr("in both tables") if name in shared else kind)
            for name, kind in columns
        )
        typed = question["before"]
        answer = listing(matching(options, typed), arrival)
        names = [option["text"] for option in answer["options"]]
        # With a note the table may be out of date, and what was typed a column that is yet to come.
        answer["completes"] = bool(typed) and len(names) == 1 and names != [typed] and not arrival.note
        return answer


class ListOrOne(ListControl):
    """For a pin that takes one item as a list of one."""

    def take_apart(self, value: Any) -> list[list[Any]]:
        is_one = isinstance(value, str | int | float) and value != ""
        return [[value]] if is_one else super().take_apart(value)
