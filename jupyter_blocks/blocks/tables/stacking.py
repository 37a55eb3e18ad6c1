"""A block that puts tables under one another."""

from __future__ import annotations

import operator
from typing import Annotated, Any

import pandas as pd

from .._authoring import (
    Block,
    BlockCategory,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from .._shared.rows import flat
from ._shared.columns import kind_of, texts_of, with_nullable_types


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
        for name in dict.fromkeys(name for table in tables for name in table.columns):
            having = [table for table in tables if name in table.columns]
            if len(having) < len(tables):
                kwargs["context"].log(tr("Not every table has the column {name}.", name=repr(name)))
                for table in having:
                    table[name] = with_nullable_types(table[[name]])[name]
            filled = [table[name] for table in having if table[name].notna().any()]
            is_mixed = len({kind_of(column) for column in filled}) > 1  # such as ids, of which only some start with 0
            if is_mixed:
                kwargs["context"].log(tr("Column {name} has different types, and becomes text.", name=repr(name)))
            for table in having:
                if is_mixed:
                    table[name] = texts_of(table[name])
                elif filled and table[name].isna().all():
                    table[name] = with_nullable_types(filled[0].to_frame())[name].iloc[:0].reindex(table.index)
        yield "table", pd.concat(tables, ignore_index=True)
