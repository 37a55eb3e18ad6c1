"""A block that leaves out repeated rows."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
import pandas as pd

from ....core.types.plain import named_index_as_columns
from ..._authoring import (
    Block,
    BlockCategory,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from .._shared.columns import positions_of
from .._shared.fields import ColumnNames, columns_field, match_case_field
from .._shared.groups import Key, combined, identities


class DropDuplicatesBlock(Block):
    """Keeps one of the rows of a table that are alike, in all columns or in some."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to change")
        columns: ColumnNames = columns_field("Rows are alike if they agree in these columns; all if empty")
        keep: Literal["first", "last", "none"] = SchemaField(
            default="first", description="Which of the rows that are alike to keep", advanced=False
        )
        match_case: bool = match_case_field(default=True)

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The changed table")

    def __init__(self) -> None:
        super().__init__(
            id="c32f3f68-bb90-4d4c-91dd-63bf8f9fc9f6",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"table": pd.DataFrame({"order": [7, 7, 8], "kg": [3, 5, 4]}), "columns": ["order"]},
            test_output=[("table", lambda table: table["kg"].tolist() == [3, 4])],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table, log = input_data.table, kwargs["context"].log
        # A named index, such as the days of a time series, tells rows apart too.
        compared = named_index_as_columns(table)
        positions = positions_of(compared.columns, input_data.columns) or range(compared.shape[1])
        columns = [compared.iloc[:, position] for position in positions]
        keys = [identities(each) if input_data.match_case else Key.of(each, False, log).codes for each in columns]
        codes = pd.Series(combined(keys or [np.arange(len(table))], sort=False))
        kept = table[~codes.duplicated(False if input_data.keep == "none" else input_data.keep).to_numpy()]
        log(tr("Rows left out: {count} of {total}.", count=len(table) - len(kept), total=len(table)))
        yield "table", kept
