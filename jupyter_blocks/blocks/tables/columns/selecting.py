"""A block that picks and renames the columns of a table."""

from __future__ import annotations

from typing import Annotated, Any

import pandas as pd
from pydantic import Field

from ..._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField, ThreadedOutput
from ..._shared.rows import require_distinct
from .._shared.columns import labels_of, with_index_columns
from .._shared.fields import ColumnNames


class SelectColumnsBlock(Block):
    """Keeps, orders, drops and renames the columns of a table."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        columns: ColumnNames = SchemaField(
            default_factory=list,
            description="The columns to keep, in order; all if empty",
            format="column",
            advanced=False,
        )
        rename: dict[Annotated[str, Field(json_schema_extra={"format": "column"})], str] = SchemaField(
            default_factory=dict, description="A new name for each old one", advanced=False
        )
        drop: ColumnNames = SchemaField(default_factory=list, description="The columns to leave out", format="column")

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The changed table")

    def __init__(self) -> None:
        super().__init__(
            id="0f4b9c68-2d7a-4e15-93c0-a85e6d1b7f24",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            test_input={
                "table": pd.DataFrame({"a": [1], "b": [2], "c": [3]}),
                "columns": ["c", "a"],
                "rename": {"a": "z"},
            },
            test_output=[("table", pd.DataFrame({"c": [3], "z": [1]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table = with_index_columns(input_data.table, *input_data.columns, *input_data.drop, *input_data.rename)
        dropped = labels_of(table, input_data.drop)
        kept = [label for label in labels_of(table, input_data.columns) or table.columns if label not in dropped]
        new_names = {labels_of(table, [old])[0]: new.strip() for old, new in input_data.rename.items() if new.strip()}
        names = [new_names.get(label, label) for label in kept]
        require_distinct(names)
        yield "table", table[kept].set_axis(names, axis="columns")
