"""The steps and the Python for a column or a cell of a table on show."""

from __future__ import annotations

import math
import numbers
from typing import Any

from ...core.errors import BlocksError
from ...core.language import later, tr, translate
from ...core.secrets.redaction import shows_secret
from ...core.types.annotations import is_instance
from ...core.types.values import is_table
from ..outputs.snippets import literal
from ..outputs.viewers.frames import Frame
from .step import Choice, NewNode, Step

ROWS_LOOKED_AT = 1_000
_TYPES = {
    "text": later("text"),
    "number": later("number"),
    "whole number": later("whole number"),
    "exact decimal": later("exact decimal"),
    "date": later("date"),
    "true or false": later("true or false"),
}
_CASES = {"lower": later("lower case"), "upper": later("UPPER CASE"), "title": later("Title Case")}
_PERIODS = {"day": later("day"), "week": later("week"), "month": later("month"), "year": later("year")}


class Column:
    def __init__(self, value: Any, frame: Frame, position: int) -> None:
        """`value` is on the pin, and `frame` shows it, with its row labels as the first columns if they are data."""
        self._value, self._frame, self._position = value, frame, position
        self._is_pandas, self._is_array = is_table(value), is_instance(value, "numpy", "ndarray")
        self._has_columns = value.ndim == 2 if self._is_pandas or self._is_array else hasattr(type(value), "columns")
        own = value.shape[1] if self._is_pandas and self._has_columns else 1
        self._label_columns = len(frame.labels) - own if self._is_pandas else 0
        self._names = [str(each) for each in frame.native.columns] if self._is_pandas else frame.labels
        self.name = self._names[position]

    # Python

    def code(self, table: str, row: int | None = None) -> str:
        """What gets the column, or its cell in this row, from the table that `table` gets."""
        position = self._position - self._label_columns
        if position < 0:
            column, pick = f"{table}.index.get_level_values({self._position})", "[{}]"
        elif self._is_pandas:
            column, pick = table + self._pandas_index(position), ".iloc[{}]"
        else:
            key = f":, {position}" if self._is_array else literal(self.name) if self._can_be_named else position
            column = f"{table}[{key}]" if self._has_columns else table
            pick = "[{}].as_py()" if is_instance(self._frame.native, "pyarrow", "Table") else "[{}]"
        return table and column + ("" if row is None else pick.format(row))

    def _pandas_index(self, position: int) -> str:
        if not self._has_columns:
            return ""
        label = self._value.columns[position]
        is_plain = type(label) is str and self._can_be_named
        return f"[{literal(label)}]" if is_plain else f".iloc[:, {position}]"

    @property
    def _is_unique(self) -> bool:
        return self._names.count(self.name) == 1

    @property
    def _can_be_named(self) -> bool:
        return self._is_unique and not shows_secret(self.name)

    # Steps

    @property
    def obstacle(self) -> str:
        """Why no step can name this column, if none can."""
        is_loose_arrow = not self._has_columns and is_instance(self._frame.native, "pyarrow", "Table")
        if self._is_array or is_loose_arrow:
            return tr("Steps work on tables with named columns.")
        if not self._is_unique:
            return tr("More than one column is called {name}: rename one.", name=repr(self.name))
        if not self._can_be_named:
            return tr("This column's name holds a secret, which a step would save in the flow.")
        return ""

    @property
    def _needs_labels_as_columns(self) -> bool:
        """The blocks find row labels themselves if those have a name."""
        from ...blocks.tables._shared.columns import with_index_columns

        if not self._has_columns:
            return True
        if self._position >= self._label_columns:
            return False
        empty = self._value.iloc[:0]
        return self.name not in map(str, with_index_columns(empty, self.name).columns)

    def _conversions(self) -> tuple[NewNode, ...]:
        """The table blocks take a pandas table."""
        methods: dict[str, dict[str, Any]] = {}
        if self._label_columns and self._needs_labels_as_columns:
            methods["reset_index"] = {}
        elif not self._has_columns:
            methods["to_frame"] = {}
        if not self._is_pandas:
            methods["to_pandas"] = {"kwargs": {"integer_object_nulls": True}}  # else a gap would round long ids
        return tuple(
            NewNode("CallMethodBlock", {"method": name, **rest}, "object", "result") for name, rest in methods.items()
        )

    def _step(self, block: str, field: str | None = None, **values: Any) -> Step:
        return Step((*self._conversions(), NewNode(block, values)), field=field)

    def _choice(self, group: str, label: str, block: str, field: str | None = None, **values: Any) -> Choice:
        return Choice(group, label, lambda _: self._step(block, field, **values))

    def _cells(self, start: int, count: int) -> Any:
        """As the blocks would get them."""
        from ...blocks.tables._shared.columns import kind_of, texts_of

        rows = slice(start, start + count)
        if not self._is_pandas:
            return self._frame.column(self._position)[rows].to_arrow().to_pandas(integer_object_nulls=True)
        column = self._frame.native.iloc[:, self._position]
        # In a column of mixed cells, the blocks take a number or a date for its text.
        return texts_of(column.iloc[rows]) if kind_of(column) == "text" else column.iloc[rows]

    def choices(self) -> list[Choice]:
        from ...blocks.tables._shared.columns import is_empty, kind_of

        name, choice = self.name, self._choice
        is_there = ~self._frame.column(self._position).is_null()
        cells = self._cells(int(is_there.to_numpy().argmax()) if len(is_there) else 0, ROWS_LOOKED_AT)
        cells = cells[~is_empty(cells)]
        kind = kind_of(cells)
        is_measured = kind in ("number", "date", "duration")
        sort, keep, retype, fill, group = tr("Sort"), tr("Filter"), tr("Change type"), tr("Fill gaps"), tr("Group by")
        condition = self._condition(cells.head(1), ">=" if is_measured else "==") or {"column": name}
        fillers = {"previous": tr("from above"), "next": tr("from below")}
        fillers |= {"mean": tr("mean"), "median": tr("median")} if kind == "number" else {}
        counting: dict[str, Any] = {"by": [name], "aggregate": "count rows"}
        return [
            choice(sort, tr("ascending"), "SortRowsBlock", by=[name]),
            choice(sort, tr("descending"), "SortRowsBlock", by=[name], descending=True),
            choice(keep, tr("by a value…"), "FilterRowsBlock", "value", **condition),
            choice(keep, tr("is not missing"), "FilterRowsBlock", column=name, operator="is not missing"),
            choice(group, tr("each value"), "GroupRowsBlock", **counting),
            *(
                choice(group, translate(label), "GroupRowsBlock", **counting, period=period)
                for period, label in _PERIODS.items()
                if kind == "date"
            ),
            choice(
                tr("Chart"),
                tr("histogram") if kind in ("number", "date") else tr("count of each value"),
                "ChartBlock",
                kind="histogram" if kind in ("number", "date") else "bar",
                x=name,
            ),
            *(self._cleaning_choices() if kind == "text" else ()),
            *(
                choice(retype, translate(label), "CleanColumnsBlock", columns=[name], trim=False, type=wanted)
                for wanted, label in _TYPES.items()
            ),
            *(choice(fill, label, "FillMissingBlock", columns=[name], method=how) for how, label in fillers.items()),
            Choice(
                fill, tr("with a value"), lambda text: self._step("FillMissingBlock", columns=[name], value=text), ""
            ),
            Choice(
                tr("Rename"), tr("new name"), lambda text: self._step("SelectColumnsBlock", rename={name: text}), ""
            ),
            choice("", tr("Drop this column"), "SelectColumnsBlock", drop=[name]),
        ]

    def _cleaning_choices(self) -> list[Choice]:
        clean, block, columns = tr("Clean"), "CleanColumnsBlock", [self.name]
        return [
            self._choice(clean, tr("trim spaces"), block, columns=columns),
            self._choice(clean, tr("replace…"), block, "replace", columns=columns, trim=False, replace=[{}]),
            self._choice(clean, tr("split…"), block, "split_at", columns=columns),
            *(
                self._choice(clean, translate(label), block, columns=columns, trim=False, case=case)
                for case, label in _CASES.items()
            ),
        ]

    def _replacing(self, old: str) -> Choice:
        def step(new: str) -> Step:
            replacement = {"old": old, "new": new, "whole_cell": True}
            return self._step("CleanColumnsBlock", columns=[self.name], trim=False, replace=[replacement])

        return Choice(tr("Replace"), tr("cells like this with"), step, "")

    def cell_choices(self, row: int) -> list[Choice]:
        """Empty if Filter rows would not find this very cell."""
        cell = self._cells(row, 1)
        alike, unlike = self._condition(cell, "=="), self._condition(cell, "!=")
        offers = {tr("Keep rows like this"): alike, tr("Leave out rows like this"): unlike}
        filters = [self._choice("", label, "FilterRowsBlock", **values) for label, values in offers.items() if values]
        is_text = alike.get("match_case") and isinstance(cell.iloc[0], str)
        return [*filters, self._replacing(alike["value"])] if is_text else filters

    def _condition(self, cell: Any, operator: str) -> dict[str, Any]:
        """The values of a Filter rows node that compares with a column's one cell. Empty if there are none."""
        from ...blocks.tables._shared.columns import is_empty, kind_of
        from ...blocks.tables._shared.conditions import rows_where

        if cell.empty:
            return {}
        if is_empty(cell)[0]:
            return {"column": self.name, "operator": "is not missing" if operator == "!=" else "is missing"}
        value = _typed(cell)
        if value == "":
            return self._empty_text(operator)
        if isinstance(value, str) and shows_secret(value):  # the step would put a secret in the flow's file
            return {}
        try:
            is_found = rows_where(cell, "==", value, match_case=True)[0]
        except BlocksError:
            is_found = False
        exactly = {"match_case": True} if kind_of(cell) == "text" else {}
        return {"column": self.name, "operator": operator, "value": value, **exactly} if is_found else {}

    def _empty_text(self, operator: str) -> dict[str, Any]:
        """In a list, it also stands for a missing cell."""
        first, second, match = (
            ("is not one of", "is missing", "any") if operator == "!=" else ("is one of", "is not missing", "all")
        )
        others = [{"column": self.name, "operator": second}]
        return {"column": self.name, "operator": first, "value": [""], "conditions": others, "match": match}


def _typed(cell: Any) -> Any:
    """A column's one cell as a value that a flow file and a form hold exactly."""
    import pandas as pd

    from ...blocks.tables._shared.columns import kind_of, plain, texts_of

    kind = kind_of(cell)
    if kind == "text":
        return texts_of(cell).iloc[0]
    value = plain(cell).iloc[0]
    if kind == "boolean":
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(str(value))  # the digits of a float32, and not those of its nearest float64
    if isinstance(value, pd.Timestamp):
        return value.isoformat(" ")  # with its time, since a date alone stands for its whole day
    return str(value)
