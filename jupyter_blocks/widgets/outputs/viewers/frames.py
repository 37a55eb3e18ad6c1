"""Reading a page of any table: pandas, Polars, PyArrow, or an array."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence, ValuesView
from functools import cached_property
from typing import Any

import narwhals as nw

from ....core.block.built_in import BuiltInBlock
from ....core.language import tr
from ....core.types.annotations import is_instance
from ....core.types.values import is_table
from ....engine.planning.plan import Step
from ....engine.planning.reach import steps_above
from .cells import cell_text

_ROW = "row"  # columns are renamed to their positions, so no name can clash with this
_ARROW_KINDS = ("Table", "RecordBatch", "ChunkedArray", "Array")
SAMPLE, _STRETCH = 5_000, 50  # rows
LEAST_LABEL = 1_000  # years, postcodes and ids start about here
_ROUNDING = 1e-3  # a shown number is nearer than this part of itself to the real one


def is_tabular(value: object) -> bool:
    if is_instance(value, "numpy", "ndarray"):
        return getattr(value, "ndim", 0) in (1, 2)
    others = (("polars", "DataFrame"), ("polars", "Series"), *(("pyarrow", kind) for kind in _ARROW_KINDS))
    return is_table(value) or any(is_instance(value, *kind) for kind in others)


def _as_frame(value: Any) -> Any:
    if is_instance(value, "numpy", "ndarray"):
        import pandas as pd

        return pd.DataFrame(value, copy=False)
    if any(is_instance(value, "pyarrow", kind) for kind in _ARROW_KINDS):
        import pyarrow as pa

        return pa.table(value if hasattr(type(value), "columns") else {"": value})
    return value if hasattr(type(value), "columns") else value.to_frame()


def _has_integer_labels(table: Any) -> bool:
    """Whether its index has no name, and integers other than 0, 1, 2, …: data, or what a filter left of those."""
    import pandas as pd

    index = table.index
    return index.names == [None] and index.dtype.kind in "iu" and not index.equals(pd.RangeIndex(len(index)))


def shows_labels_unasked(value: Any, maker: Step | None) -> bool:
    """The library's blocks label no rows themselves, so after one, small integers are taken for old row numbers."""
    if not is_table(value) or not _has_integer_labels(value):
        return False
    if maker is None or not isinstance(maker.block, BuiltInBlock):
        return True
    return not 0 <= value.index.min() < LEAST_LABEL and any(map(_may_bring_labels, steps_above([maker])))


def _may_bring_labels(step: Step) -> bool:
    if not isinstance(step.block, BuiltInBlock):
        return True
    if step.input_name is not None and step.block.output_pins["result"].annotation is Any:
        return True
    lists = (each.values() if isinstance(each, dict) else each for each in step.stored.values())
    items = (item for each in lists if isinstance(each, list | tuple | ValuesView) for item in each)
    return any(map(is_table, (*step.stored.values(), *items)))


class Frame:
    """A table, in the order and with the rows that a sort and a search leave. Neither copies the table."""

    def __init__(self, value: Any, *, with_labels: bool = False) -> None:
        """Any other index becomes columns, but an unnamed one of integers only `with_labels`."""
        native = _as_frame(value)
        self.has_optional_labels = is_table(native) and _has_integer_labels(native)
        if is_table(native):
            index = native.index
            is_data = any(name is not None for name in index.names) or index.dtype.kind not in "iu"
            if is_data or (with_labels and self.has_optional_labels):
                native = native.reset_index(allow_duplicates=True)
            labels = [
                " ".join(map(str, each)).strip() if isinstance(each, tuple) else str(each) for each in native.columns
            ]
            self.types = [str(dtype) for dtype in native.dtypes]
            self._frame = nw.from_native(native.set_axis(map(str, range(len(labels))), axis=1), eager_only=True)
        elif is_instance(native, "pyarrow", "Table"):  # which, unlike Narwhals, lets a name repeat
            labels, self.types = native.column_names, [str(kind).split("<")[0] for kind in native.schema.types]
            self._frame = nw.from_native(native.rename_columns([*map(str, range(len(labels)))]), eager_only=True)
        else:
            frame = nw.from_native(native, eager_only=True)
            labels, self.types = frame.columns, [str(dtype).split("(")[0] for dtype in frame.schema.dtypes()]
            self._frame = frame.rename({name: str(position) for position, name in enumerate(labels)})
        self.labels, self._native = labels, native
        self.total = len(self._frame)
        self._order: Any = None

    def __len__(self) -> int:
        return self.total if self._order is None else len(self._order)

    @property
    def shape_text(self) -> str:
        width = len(self.labels)
        rows = tr("1 row") if self.total == 1 else tr("{count} rows", count=f"{self.total:,}")
        columns = tr("1 column") if width == 1 else tr("{count} columns", count=f"{width:,}")
        return f"{rows} × {columns}"

    def is_numeric(self, column: int) -> bool:
        return bool(self._frame[str(column)].dtype.is_numeric())

    @property
    def native(self) -> Any:
        """The table in its own library, with the row labels that are on show as columns."""
        return self._native

    def column(self, position: int) -> Any:
        """All of it as a Narwhals series, whatever the sort and the search."""
        return self._frame[str(position)]

    @cached_property
    def sample(self) -> Any:
        """Stretches of rows from start to end. To pick single rows, Arrow would first copy each column whole."""
        if self.total <= SAMPLE:
            return self._frame
        last, gaps = self.total - _STRETCH, SAMPLE // _STRETCH - 1
        starts = (last * number // gaps for number in range(gaps + 1))
        return nw.concat([self._frame[start : start + _STRETCH] for start in starts])

    def row_at(self, place: int) -> int:
        """Which row of the table the sort and the search have put there."""
        return place if self._order is None else int(self._order[place])

    def rows(self, start: int, count: int, columns: range) -> list[tuple[Any, ...]]:
        if not columns:
            return []
        wanted = slice(start, start + count)
        page = self._frame[wanted if self._order is None else self._order[wanted].to_list()]
        return list(zip(*(_cells(page[str(column)]) for column in columns), strict=True))

    def as_shown(self) -> Any:
        """A pandas table of the rows that the search leaves, in their order. Its index holds nothing."""
        if is_table(self._native):
            table = self._native if self._order is None else self._native.iloc[self._order.to_numpy()]
            return table.reset_index(drop=True)
        frame = self._frame if self._order is None else self._frame[self._order]
        return frame.to_pandas().set_axis(self.labels, axis=1)

    def arrange(self, search: str, sort_by: int | None, descending: bool) -> None:
        if not search and sort_by is None:
            self._order = None
            return
        keys = self._frame.select(str(sort_by or 0)).with_row_index(_ROW)
        if search:
            keys = keys.filter(self._matches(search.lower()))
        if sort_by is not None:
            try:
                keys = keys.sort(str(sort_by), _ROW, descending=[descending, False], nulls_last=True)
            except (TypeError, nw.exceptions.NarwhalsError):  # mixed types have no order but that of their text
                keys = keys.with_columns(nw.col(str(sort_by)).cast(nw.String)).sort(str(sort_by), descending=descending)
        self._order = keys[_ROW]

    def _matches(self, text: str) -> Any:
        found = self._frame["0"].is_null() & False
        for position in range(len(self.labels)):
            with contextlib.suppress(Exception):  # a cell whose text cannot be had
                found = found | _matches_in(self._frame[str(position)], text)
        return found

    def summary(self, position: int) -> list[tuple[str, Any]]:
        """Of the rows that the search leaves."""
        column = self._frame[str(position)]
        if len(self) < self.total:
            column = column[self._order]
        facts: list[tuple[str, Any]] = [(tr("missing"), column.null_count())]
        present = column.drop_nulls()
        with contextlib.suppress(Exception):  # lists in cells cannot be counted
            facts.append((tr("distinct"), present.n_unique()))
            if len(present) and (column.dtype.is_numeric() or column.dtype.is_temporal()):
                facts += [(tr("least"), present.min()), (tr("greatest"), present.max())]
                facts += [(tr("mean"), present.mean())] if column.dtype.is_numeric() else []
            elif len(present):
                facts.append((tr("commonest"), present.value_counts(sort=True).row(0)[0]))
        return facts


def _cells(column: Any) -> list[Any]:
    pairs = zip(column.to_list(), column.is_null().to_list(), strict=True)
    cells = [None if is_missing else cell for cell, is_missing in pairs]
    if column.dtype == nw.Float32:  # as a Python float, its 0.1 would be 0.10000000149
        import numpy as np

        return [None if cell is None else float(str(np.float32(cell))) for cell in cells]
    return cells


def _matches_in(column: Any, text: str) -> Any:
    """The cells that hold `text`, as they are or as they are shown."""
    dtype = column.dtype
    if dtype.is_numeric() and text.strip("0123456789.-+einf"):
        return column.is_null() & False
    if dtype.is_nested() or dtype in (nw.Object, nw.Duration, nw.Binary, nw.Unknown):
        return _where_shown(column, range(len(column)), text)
    found = column.cast(nw.String).str.to_lowercase().str.contains(text, literal=True).fill_null(False)
    found &= ~column.is_null()
    if not dtype.is_float():
        return found
    try:
        number = abs(float(text))
    except ValueError:
        return found
    # Writing out every number would take seconds, and only those near the text can be shown as it.
    is_near = column.abs().is_between(number * (1 - _ROUNDING), number * (1 + _ROUNDING)).fill_null(False)
    return found | _where_shown(column, (is_near & ~found).arg_true().to_list(), text)


def _where_shown(column: Any, rows: Sequence[int], text: str) -> Any:
    cells = _cells(column if len(rows) == len(column) else column[list(rows)]) if rows else []
    hits = [row for row, cell in zip(rows, cells, strict=True) if text in cell_text(cell).lower()]
    nowhere = column.is_null() & False
    return nowhere.scatter(hits, [True] * len(hits)) if hits else nowhere
