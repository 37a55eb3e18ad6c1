"""A block that turns columns into rows."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ..._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from ..._shared.memory import require_memory
from ..._shared.rows import flat
from ..._shared.text_columns import TEXT, as_usual
from .._shared.columns import cells_at, is_empty, labels_of
from .._shared.common_type import concatenated
from .._shared.fields import ColumnNames, columns_field
from .._shared.limits import CELL_BYTES, content_bytes


class UnpivotTableBlock(Block):
    """Turns columns into rows, such as a column for each month into a row for each month."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        keep: ColumnNames = columns_field("The columns that stay as they are, repeated for each new row")
        columns: ColumnNames = columns_field("The columns to turn into rows; all the others if empty")
        names_to: str = SchemaField(
            default="name", min_length=1, description="The new column for the old columns' names"
        )
        values_to: str = SchemaField(default="value", min_length=1, description="The new column for their cells")
        drop_missing: bool = SchemaField(default=False, description="Make no row for an empty cell")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="A row for each cell of those columns")

    def __init__(self) -> None:
        super().__init__(
            id="ae237c95-dbbd-4e2a-a95f-fdee81871e29",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": pd.DataFrame({"shop": ["a"], "May": [1], "June": [7]}), "keep": ["shop"]},
            test_output=[("table", pd.DataFrame({"shop": ["a", "a"], "name": ["May", "June"], "value": [1, 7]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table = flat(input_data.table)
        kept = labels_of(table, input_data.keep)
        turned = [name for name in labels_of(table, input_data.columns) or table.columns if name not in kept]
        if not turned:
            raise BlockExecutionError(tr("No column is left to turn into rows: keep fewer."))
        if input_data.columns and not kept:
            kept = [name for name in table.columns if name not in turned]
        if len({*kept, input_data.names_to, input_data.values_to}) < len(kept) + 2:
            raise BlockExecutionError(
                tr("A new column's name is taken: under Advanced, change 'Names to' or 'Values to'.")
            )
        _check_size(table, kept, turned)
        values = concatenated([table[name] for name in turned], input_data.values_to, kwargs["context"].log)
        cells = np.flatnonzero(~is_empty(values)) if input_data.drop_missing else np.arange(len(values))
        sources, rows = np.divmod(cells, max(len(table), 1))
        columns = {name: cells_at(table[name], rows) for name in kept}
        columns[input_data.names_to] = cells_at(as_usual(pd.Series(turned, dtype=TEXT)), sources)
        columns[input_data.values_to] = cells_at(values, cells)
        yield "table", pd.DataFrame(columns, copy=False)


def _check_size(table: pd.DataFrame, kept: list[str], turned: list[str]) -> None:
    rows, once = len(table) * len(turned), np.ones(len(table))
    size = sum(content_bytes(table[name], once) for name in kept) * len(turned)
    size += sum(2 * content_bytes(table[name], once) + len(name.encode()) * len(table) for name in turned)
    # The names, the values twice, and three positions for each row.
    require_memory(size + rows * (len(kept) + 6) * CELL_BYTES, rows)
