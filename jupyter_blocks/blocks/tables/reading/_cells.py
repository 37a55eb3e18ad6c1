"""Columns of text as a table with types."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..._authoring import BlockExecutionError, tr
from .._shared.columns import position_of
from ._parsing import (
    AmbiguousColumnError,
    Conventions,
    first_example,
    matches,
    may_be_date,
    may_be_number,
    read_dates,
    read_numbers,
)

SAMPLE_CELLS = 2000
MOST_STRAYS = 0.02  # with a greater share of other cells, a column is text that often happens to be digits

MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "null")
MISSING_UNLESS_TEXT = (*MISSING, "na", "n.a.", "nan", "NaT", "<NA>", "None", "-", "–", "—", ".", "?")


def typed_table(
    header: Sequence[str],
    cells: Sequence[pa.ChunkedArray],
    conventions: Conventions,
    text_columns: Collection[str],
    missing_values: Collection[str],
    *,
    keep_empty_rows: bool = False,
) -> pd.DataFrame:
    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow works without the GIL
        columns = list(pool.map(_Column, unique_names(header), cells, itertools.repeat(missing_values)))
        names = [column.name for column in columns]
        as_text = {names[position_of(names, name)] for name in text_columns}
        # A separator at the end of each line makes a column with no name and no values.
        kept = [each for given, each in zip(header, columns, strict=True) if given or not each.is_empty]

        def attempt(column: _Column) -> pa.Array | None:
            with contextlib.suppress(AmbiguousColumnError):
                return column.per_row(column.values if column.name in as_text else column.typed(conventions))
            return None

        typed = dict(zip(kept, pool.map(attempt, kept), strict=True))
    conventions.all_seen = True
    table = pa.table(
        {each.name: each.per_row(each.typed(conventions)) if got is None else got for each, got in typed.items()}
    )
    if kept and not keep_empty_rows and all(column.values.null_count for column in kept):
        table = table.filter(functools.reduce(pc.or_, (column.per_row(column.values.is_valid()) for column in kept)))
    frame: pd.DataFrame = table.to_pandas(use_threads=False)
    gapped = [name for name in table.column_names if table[name].type == pa.bool_() and table[name].null_count]
    return frame.astype(dict.fromkeys(gapped, "boolean")) if gapped else frame


def unique_names(header: Sequence[str]) -> list[str]:
    """Flows refer to these names, so they are the same in every language."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = base = " ".join(cell.split()) or f"Column {position}"
        copy = 1
        while name in names or (copy > 1 and name in header):
            copy += 1
            name = f"{base} ({copy})"
        names[name] = None
    return list(names)


class _Column:
    """A column's cells. Where they repeat, each distinct one is read once."""

    def __init__(self, name: str, cells: pa.ChunkedArray, missing_values: Collection[str]) -> None:
        self.name, self._cells = name, cells
        head = cells[: SAMPLE_CELLS * 10]
        self._distinct = pc.unique(cells) if len(pc.unique(head)) * 2 < len(head) else None
        self._positions = None
        values = cells.cast(pa.large_string()).combine_chunks() if self._distinct is None else self._distinct
        self.values = _without(pc.utf8_trim_whitespace(values.cast(pa.large_string())), ["", *missing_values])
        self.is_empty = self.values.null_count == len(self.values)

    def per_row(self, values: pa.Array) -> pa.Array:
        """A cell for each row, from one for each of `self.values`."""
        if self._distinct is None:
            return values
        if values.equals(self._distinct.cast(pa.large_string())):
            return self._cells
        if self._positions is None:
            self._positions = pc.index_in(self._cells, self._distinct)
        return values.take(self._positions)

    def typed(self, conventions: Conventions) -> pa.Array:
        if self.is_empty:
            return self.values.cast(pa.float64())
        cells = _without(self.values, MISSING_UNLESS_TEXT)
        present = cells.drop_null()
        sample = present.take(pa.array(range(0, len(present), len(present) // SAMPLE_CELLS + 1), pa.int64()))
        if len(sample) and pc.all(matches(sample, "(?i)^(true|false)$")).as_py():
            truths = pc.index_in(pc.ascii_lower(cells), pa.array(["false", "true"])).cast(pa.bool_())
            if truths.null_count == cells.null_count:
                return truths
        for may_be, read in ((may_be_date, read_dates), (may_be_number, read_numbers)):
            if len(sample) and pc.mean(may_be(sample)).as_py() >= 0.5:
                converted = read(cells, self.name, conventions)
                if converted is not None and self._accepts(cells, converted):
                    return converted
        self._refuse_day_numbers(sample)
        is_code = len(sample) and pc.all(matches(sample, "^[A-Z]{2}$")).as_py()  # NA is Namibia, or North America
        return _without(self.values, [mark for mark in MISSING if not (is_code and mark == "NA")])

    def _refuse_day_numbers(self, sample: pa.Array) -> None:
        """A spreadsheet shows a date that lost its format as a count of days, from a year that differs by program."""
        is_day_number = matches(sample, r"^[1-6]\d{4}([.,]\d+)?$")
        if pc.any(is_day_number).as_py() and pc.all(may_be_date(sample.filter(pc.invert(is_day_number)))).as_py():
            message = tr(
                "Column {name} has both dates and day numbers such as {value}: format those cells as dates in the "
                "spreadsheet, or add the column to 'Text columns' under Advanced.",
                name=repr(self.name),
                value=first_example(sample, is_day_number),
            )
            raise BlockExecutionError(message)

    def _accepts(self, cells: pa.Array, converted: pa.Array) -> bool:
        """Whether every cell was read. A few that were not are a mistake in the file, and many make it text."""
        if converted.null_count == cells.null_count:
            return True
        strays = pc.and_(cells.is_valid(), converted.is_null())
        stray_count, read_count = (pc.sum(self.per_row(each)).as_py() for each in (strays, converted.is_valid()))
        if read_count < 3 or stray_count > max(1, read_count * MOST_STRAYS):
            return False
        about = {"name": repr(self.name), "value": first_example(cells, strays)}
        if pa.types.is_timestamp(converted.type):
            message = tr(
                "Column {name} holds dates, but {value} is not one: mend it, or under Advanced add it to "
                "'Missing values' or the column to 'Text columns'.",
                **about,
            )
        else:
            message = tr(
                "Column {name} holds numbers, but {value} is not one: mend it, or under Advanced add it to "
                "'Missing values' or the column to 'Text columns'.",
                **about,
            )
        raise BlockExecutionError(message)


def _without(cells: pa.Array, marks: Collection[str]) -> pa.Array:
    if not len(cells) or (pc.min(pc.binary_length(cells)).as_py() or 0) > max(len(mark.encode()) for mark in marks):
        return cells
    marked = pc.is_in(cells, pa.array(marks, cells.type))
    return pc.if_else(marked, None, cells) if pc.any(marked).as_py() else cells
