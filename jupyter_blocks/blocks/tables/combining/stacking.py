"""A block that puts tables under one another."""

from __future__ import annotations

import operator
from typing import Annotated, Any

import numpy as np
import pandas as pd

from ....core.firing.context import Context
from ..._authoring import (
    Block,
    BlockCategory,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from ..._shared.memory import require_memory
from ..._shared.rows import flat
from .._shared.common_type import concatenated, spread
from .._shared.limits import CELL_BYTES

MOST_COLUMNS_NAMED = 10  # in the log


class StackTablesBlock(Block):
    """Puts tables under one another, lining up their columns by name."""

    class Input(BlockSchemaInput):
        tables: Annotated[list[pd.DataFrame], operator.add] = SchemaField(
            min_length=1, description="Wire several tables here, or a stream of them"
        )

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The rows of all the tables")

    def __init__(self) -> None:
        super().__init__(
            id="2e9b6d04-c7f1-4853-ad20-8f5c3a1e6b97",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"tables": [pd.DataFrame({"kg": [3]}), pd.DataFrame({"kg": [5]})]},
            test_output=[("table", pd.DataFrame({"kg": [3, 5]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        tables = [flat(table) for table in input_data.tables]
        tables = [table for table in tables if len(table)] or tables
        yield "table", _stacked(tables, kwargs["context"])


def _stacked(tables: list[pd.DataFrame], context: Context) -> pd.DataFrame:
    """Built column by column: pandas' `concat` takes time for each column that each table lacks."""
    pieces: dict[Any, list[pd.Series[Any]]] = {}
    rows = 0
    for table in tables:
        for name, column in table.set_axis(pd.RangeIndex(rows, rows + len(table))).items():
            pieces.setdefault(name, []).append(column)
        rows += len(table)
    partial = dict.fromkeys(name for name, each in pieces.items() if len(each) < len(tables))
    _check_size(pieces, rows, len(partial))
    for name in list(partial)[:MOST_COLUMNS_NAMED]:
        context.log(tr("Not every table has the column {name}.", name=repr(name)))
    if len(partial) > MOST_COLUMNS_NAMED:
        context.log(tr("Other columns that not every table has:"), len(partial) - MOST_COLUMNS_NAMED)
    columns = {name: concatenated(each, name, context.log) for name, each in pieces.items()}
    for name in partial:
        is_present = np.zeros(rows, bool)
        for piece in pieces[name]:
            is_present[piece.index] = True
        columns[name] = spread(columns[name], is_present)
    return pd.DataFrame(columns, index=pd.RangeIndex(rows), copy=False)


def _check_size(pieces: dict[Any, list[pd.Series[Any]]], rows: int, partial: int) -> None:
    present = [piece for each in pieces.values() for piece in each]
    gaps = rows * len(pieces) - sum(map(len, present))
    advice = tr("Not every table has the same columns: {count} differ.", count=f"{partial:,}") if partial else ""
    require_memory(sum(piece.nbytes for piece in present) + gaps * CELL_BYTES, rows, advice)
