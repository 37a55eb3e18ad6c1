"""A block that saves a table."""

from __future__ import annotations

from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
from pydantic import field_validator

from ..._authoring import (
    Block,
    BlockCategory,
    BlockSchemaInput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from ..._shared.saving import SavingInput, SavingOutput, save
from ._formats import SUFFIXES, write_table


# A base class of its own, so that the table comes before the file's name in the form.
class _TableInput(BlockSchemaInput):
    table: pd.DataFrame = SchemaField(description="The table to write")


class WriteTableBlock(Block):
    """Saves a table as CSV, TSV, Excel, JSON, JSON Lines or Parquet, by the ending of the file's name."""

    class Input(SavingInput, _TableInput):
        sheet: str = SchemaField(default="", description="What to call the sheet of an Excel workbook")
        byte_order_mark: bool = SchemaField(default=False, description="Mark a CSV file as UTF-8, which Excel needs")

        @field_validator("path")
        @classmethod
        def _has_a_format(cls, path: Path) -> Path:
            if path.suffix.lower() not in SUFFIXES:
                raise ValueError(tr("The name must end in one of {endings}.", endings=", ".join(SUFFIXES)))
            return path

    Output = SavingOutput
    save = staticmethod(save)  # on the class, so that the block's example can mock it

    def __init__(self) -> None:
        super().__init__(
            id="5b1f6f0e-6c53-4d0b-9d3e-0f7c1a8e42b6",
            categories={BlockCategory.DATA},
            streams=False,
            auto_run=False,
            is_common=True,
            effects={"writes_files"},
            needs_kernel=True,
            test_input={"table": pd.DataFrame({"kg": [3, 5]}), "path": "weights.csv"},
            test_output=[("path", Path("weights.csv"))],
            test_mock={"save": lambda *_: None},
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        context = kwargs["context"]

        def write(file: BinaryIO) -> None:
            suffix = input_data.path.suffix.lower()
            write_table(file, input_data.table, suffix, input_data.sheet, input_data.byte_order_mark, context)

        self.save(input_data, context, write)
        yield "path", input_data.path
