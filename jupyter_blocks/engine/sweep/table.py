"""A sweep's rows, and the table that they make."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ...core.block.kinds import BlockType
from ...core.language import tr
from ...core.secrets.redaction import MASK, redact
from ...graph.data import End
from ...graph.parts import select
from ..results.dropouts import warnings_of
from ..results.records import NodeRecord
from .grid import ERROR_COLUMN, Grid

if TYPE_CHECKING:
    import pandas as pd


class Row(NamedTuple):
    values: Mapping[str, list[Any]]
    """All that each collected pin yielded."""
    error: str | None = None
    warnings: Sequence[str] = ()


def row_of(collected: Mapping[str, End], records: Mapping[str, NodeRecord]) -> Row:
    """A value with a failure above it is left out, since it may be short of some items."""
    values = {name: _yielded(records.get(end.node_id), end) for name, end in collected.items()}
    failed = [record for record in records.values() if record.failures]
    # A failure that went to an error pin counts only as the reason for a missing value.
    blamed = [record for record in failed if not record.step.handles_errors] or ([] if all(values.values()) else failed)
    error = redact(str(blamed[0].failures[0])) if blamed else None
    return Row(values, error, () if error else warnings_of(records.values(), lambda record: record.step.id))


def _yielded(record: NodeRecord | None, end: End) -> list[Any]:
    kept = record.kept.get(end.pin or "") if record and record.is_finished else None
    if record is None or kept is None:
        return []
    block = record.step.block
    is_marked = block.block_type in (BlockType.INPUT, BlockType.OUTPUT) and record.step.stored.get("secret")
    if is_marked or block.output_pins[end.pin or ""].secret:
        return [MASK]
    values = kept.values()
    return [part for part in (select(each, end.path) for each in values) if part is not None] if end.path else values


def table_of(grid: Grid, rows: Mapping[int, Row]) -> pd.DataFrame:
    import pandas as pd

    unrun = Row({}, tr("Not run"))
    ordered = [rows.get(number, unrun) for number in range(grid.size)]
    tried = zip(*map(grid.values_at, grid.combinations()), strict=True)
    columns = {axis.column: column_of(cells) for axis, cells in zip(grid.axes, tried, strict=True)}
    columns |= {name: column_of(cells_of(name, ordered)) for name in grid.collected}
    table = pd.DataFrame(columns | {ERROR_COLUMN: pd.Series([row.error for row in ordered], dtype=object)})
    warnings = list(dict.fromkeys(each for row in ordered for each in row.warnings))
    if warnings:
        table.attrs["warnings"] = warnings
    return table


def cells_of(name: str, rows: Sequence[Row]) -> list[Any]:
    """Lists, if the pin yielded several values in any row."""
    yielded = [row.values.get(name) for row in rows]
    is_stream = any(each and len(each) > 1 for each in yielded)
    return [(each if is_stream else each[0]) if each else None for each in yielded]


def column_of(cells: Sequence[Any]) -> pd.Series[Any]:
    import numpy as np
    import pandas as pd

    held = np.empty(len(cells), dtype=object)  # filled one by one, or a list in a cell would become a dimension
    for number, cell in enumerate(cells):
        held[number] = redact(cell) if isinstance(cell, str) else cell
    column = pd.Series(held, dtype=object)
    known = column.dropna().infer_objects()
    if len(known) == len(column):
        return known
    if known.dtype.kind == "i":
        return column.astype("Int64")  # whole numbers stay whole beside a failed row
    return known.reindex(column.index) if known.dtype.kind in "fMm" else column
