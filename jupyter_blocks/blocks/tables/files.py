"""Blocks that read and write tables."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import field_validator

from ...core.block.kinds import Effect
from .._authoring import (
    Block,
    BlockCategory,
    BlockOutput,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    in_thread,
    tr,
)
from ..files._saving import SavingInput, SavingOutput, save
from ..files._sources import FileOrUrl, effects_of_reading, encoding_field, read_source
from .reading._formats import read_if_large, read_table
from .writing._formats import SUFFIXES, write_table

MOST_BYTES = 10**9  # reading takes several times the file's size in memory


class ReadTableBlock(Block):
    """Reads a table from a CSV, TSV, Excel, JSON, JSON Lines or Parquet file, on this machine or on the web."""

    class Input(BlockSchemaInput):
        path: FileOrUrl = SchemaField(title="File", description="A file or a web address", placeholder="penguins.csv")
        sheet: str = SchemaField(default="", description="The sheet of an Excel workbook; the first if left empty")
        separator: Literal["auto", "comma", "semicolon", "tab", "pipe", "space"] = SchemaField(
            default="auto", description="What stands between the columns"
        )
        decimal_mark: Literal["auto", "point", "comma"] = SchemaField(
            default="auto", description="Whether one and a half is 1.5 or 1,5"
        )
        date_order: Literal["auto", "day first", "month first"] = SchemaField(
            default="auto", description="Whether 01/02/2026 is in February (day first) or January"
        )
        header_line: int | None = SchemaField(
            default=None, ge=0, description="The line with the column names, or 0 for none; found if left empty"
        )
        footer_lines: int | None = SchemaField(
            default=None, ge=0, description="How many lines to leave out at the end, such as totals or notes"
        )
        text_columns: list[str] = SchemaField(
            default_factory=list, description="Columns to keep as written, not as numbers or dates", format="column"
        )
        missing_values: list[str] = SchemaField(
            default_factory=list, description="What else stands for an empty cell, such as -999"
        )
        fill_short_rows: bool = SchemaField(default=False, description="End a row that is too short with empty cells")
        encoding: str = encoding_field()

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The file's rows and columns")

    def __init__(self) -> None:
        super().__init__(
            id="d549e6e0-4acb-46fa-afba-a6cd7c224cf2",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            effects={"network"},
            test_input={"path": "data:,id;kg%0A007;3,5%0A012;4,25"},
            test_output=[("table", pd.DataFrame({"id": ["007", "012"], "kg": [3.5, 4.25]}))],
        )

    def effects_for(self, values: Mapping[str, Any]) -> frozenset[Effect]:
        return effects_of_reading(values, "path")

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        source, context, table = input_data.path, kwargs["context"], None
        if isinstance(source, Path):
            table = await in_thread(read_if_large, source, MOST_BYTES, input_data, context)
        if table is None:
            table = await in_thread(read_table, await read_source(source, context, MOST_BYTES), input_data, context)
        yield "table", table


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
    save = staticmethod(save)

    def __init__(self) -> None:
        super().__init__(
            id="5b1f6f0e-6c53-4d0b-9d3e-0f7c1a8e42b6",
            categories={BlockCategory.DATA},
            streams=False,
            auto_run=False,
            is_common=True,
            effects={"writes_files"},
            test_input={"table": pd.DataFrame({"kg": [3, 5]}), "path": "weights.csv"},
            test_output=[("path", Path("weights.csv"))],
            test_mock={"save": lambda *_: None},
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        context = kwargs["context"]
        self.save(input_data, context, lambda file: write_table(file, input_data, context))
        yield "path", input_data.path
