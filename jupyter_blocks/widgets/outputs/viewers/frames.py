"""Reading a page of any table: pandas, Polars, PyArrow, or an array."""

from __future__ import annotations

import contextlib
import datetime
from typing import Any

import narwhals as nw

from ....core.language import tr
from ....core.types.annotations import is_instance
from ....core.types.values import brief, is_table

_ROW = "row"  # columns are renamed to their positions, so no name can clash with this


def is_tabular(value: object) -> bool:
    if is_instance(value, "numpy", "ndarray"):
        return getattr(value, "ndim", 0) in (1, 2)
    others = (("polars", "DataFrame"), ("polars", "Series"), ("pyarrow", "Table"))
    return is_table(value) or any(is_instance(value, *kind) for kind in others)


def _as_frame(value: Any) -> Any:
    if is_instance(value, "numpy", "ndarray"):
        import pandas as pd

        return pd.DataFrame(value, copy=False)
    return value if hasattr(type(value), "columns") else value.to_frame()


class Frame:
    """A table, in the order and with the rows that a sort and a search leave. Neither copies the table."""

    def __init__(self, value: Any) -> None:
        native = _as_frame(value)
        if is_table(native):
            index = native.index
            if any(name is not None for name in index.names) or index.dtype.kind not in "iu":
                names = [name if name is not None else "" for name in index.names]
                native = native.reset_index(allow_duplicates=True, names=names)
            labels = [" ".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in native.columns]
            self.types = [str(dtype) for dtype in native.dtypes]
            self._frame = nw.from_native(native.set_axis(map(str, range(len(labels))), axis=1), eager_only=True)
        else:
            frame = nw.from_native(native, eager_only=True)
            labels, self.types = frame.columns, [str(dtype).split("(")[0] for dtype in frame.schema.dtypes()]
            self._frame = frame.rename({name: str(position) for position, name in enumerate(labels)})
        self.labels = labels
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

    def rows(self, start: int, count: int, columns: range) -> list[tuple[Any, ...]]:
        if not columns:
            return []
        wanted = slice(start, start + count)
        page = self._frame[wanted if self._order is None else self._order[wanted].to_list()]
        cells = (page[str(column)] for column in columns)
        return list(zip(*(map(_present, each.to_list(), each.is_null().to_list()) for each in cells), strict=True))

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
        has_digits_only = not text.strip("0123456789.-+e")
        for position in range(len(self.labels)):
            if has_digits_only or not self.is_numeric(position):
                with contextlib.suppress(Exception):  # a nested column has no text
                    column = self._frame[str(position)].cast(nw.String)
                    found = found | column.str.to_lowercase().str.contains(text, literal=True).fill_null(False)
        return found

    def summary(self, position: int) -> list[tuple[str, Any]]:
        column = self._frame[str(position)]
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


def _present(value: Any, is_missing: bool) -> Any:
    return None if is_missing else value


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").rstrip(".") if 0.1 <= abs(value) < 1e15 else f"{value:.4g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else brief(value) if isinstance(value, list | dict | bytes) else str(value)
