"""What the user can say about a file. Every reader takes these options."""

from __future__ import annotations

from typing import Literal

from ..._authoring import (
    BlockSchemaInput,
    SchemaField,
)
from ..._shared.sources import FileOrUrl, encoding_field


class ReadOptions(BlockSchemaInput):
    path: FileOrUrl = SchemaField(
        title="File",
        description="A file, a folder, a pattern such as sales/*.csv, or a web address",
        placeholder="penguins.csv",
    )
    sheet: str = SchemaField(default="", description="The sheet of a workbook; the first if left empty", format="sheet")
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
    source_column: str = SchemaField(default="", description="The name of a new column that tells each row's file")
    number_columns: list[str] = SchemaField(
        default_factory=list, description="Columns to read as numbers, even if stored as text", format="column"
    )
    date_columns: list[str] = SchemaField(
        default_factory=list, description="Columns to read as dates, even if stored as text", format="column"
    )
    latest_year: int | None = SchemaField(
        default=None, ge=1800, le=2200, description="The latest year that two digits can mean: with 2030, 61 is 1961"
    )
