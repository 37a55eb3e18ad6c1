"""How a table spells its values, and what the readers of numbers and of dates share."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ....core.secrets.redaction import clip
from ..._authoring import BlockExecutionError

Cells: TypeAlias = pa.ChunkedArray

MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "null")
MISSING_UNLESS_TEXT = (*MISSING, "na", "n.a.", "nan", "NaT", "<NA>", "None", "-", "–", "—", ".", "?")


class AmbiguousColumnError(BlockExecutionError):
    """A column can be read in two ways. The other columns may yet settle it."""


@dataclass
class Conventions:
    """What the user said, and what the columns have shown so far."""

    decimal_mark: str | None
    day_first: bool | None
    latest_year: int | None
    comma_separated: bool
    separators_differ: bool = False
    """Then the decimal mark of one file says nothing about that of the next."""
    may_be_lists: bool = True
    """Whether 4,7 may be a list of two."""
    seen_marks: set[str] = field(default_factory=set)
    seen_day_first: set[bool] = field(default_factory=set)
    all_seen: bool = False

    @classmethod
    def of(cls, options: Any, **found: Any) -> Conventions:
        mark = {"point": ".", "comma": ","}.get(options.decimal_mark)
        day_first = {"day first": True, "month first": False}.get(options.date_order)
        return cls(mark, day_first, options.latest_year, **found)


def matches(cells: Cells, pattern: str) -> Cells:
    return pc.match_substring_regex(cells, pattern).fill_null(False)


def some(truths: Cells) -> bool:
    return bool(pc.any(truths).as_py())


def every(truths: Cells) -> bool:
    return bool(pc.all(truths).as_py())


def first_example(cells: Cells, where: Cells) -> str:
    return repr(clip(cells.filter(where)[0].as_py(), 40))


def bytes_of(chunk: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The texts end to end, and their bounds. A look at each cell's first byte is far quicker than any pattern."""
    _, offsets, text = chunk.buffers()
    return np.frombuffer(text or b"\0", np.uint8), np.frombuffer(offsets, np.int64, len(chunk) + 1, chunk.offset * 8)


def without(cells: Cells, marks: Collection[str]) -> Cells:
    marked = pc.is_in(cells, pa.array(marks, cells.type))
    return pc.if_else(marked, None, cells) if some(marked) else cells


def cast_or_none(cells: Cells, kind: pa.DataType) -> Cells | None:
    """The usual case, without a pattern's cost for each cell."""
    try:
        without(cells[:200], MISSING_UNLESS_TEXT).cast(kind)  # failing costs Arrow more than succeeding
        with contextlib.suppress(pa.ArrowInvalid):
            return cells.cast(kind)
        return without(cells, MISSING_UNLESS_TEXT).cast(kind)
    except pa.ArrowInvalid:
        return None


def once_each(cells: Cells, read: Callable[[Cells], Cells | None]) -> Cells | None:
    """What `read` gives, which sees each distinct cell just once."""
    distinct = pc.unique(cells)
    values = read(pa.chunked_array([without(distinct, MISSING_UNLESS_TEXT)]))
    return None if values is None else values.take(pc.index_in(cells, distinct))
