"""Blocks that read tables from files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import field_validator

from ..core.context import Context
from ..core.errors import suggest
from ._authoring import Block, BlockCategory, BlockExecutionError, BlockSchemaInput, BlockSchemaOutput, SchemaField, tr
from ._cells import typed_table
from ._delimited import as_utf8, split
from ._layout import find_layout
from ._spellings import Habits

MOST_BYTES = 10**9  # reading takes several times the file's size in memory

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
_DECIMAL_MARKS = {"point": ".", "comma": ","}
_DAY_FIRST = {"day first": True, "month first": False}
_OTHER_FORMATS = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), "Excel"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".ipynb"), "JSON"),
    ".ods": "OpenDocument",
    ".parquet": "Parquet",
}
_OTHER_TEXT = re.compile(rb'\s*(?:(?P<JSON>\[?\s*\{\s*"|\[\s*\[)|(?P<HTML>(?i:<!doctype|<html))|(?P<XML><\?xml))')


class ReadTableBlock(Block):
    """Reads a table from a CSV file, or from other text with a separator between its columns."""

    class Input(BlockSchemaInput):
        path: Path = SchemaField(title="File", description="The file to read", placeholder="penguins.csv")
        separator: Literal["auto", "comma", "semicolon", "tab", "bar", "space"] = SchemaField(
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
        encoding: str = SchemaField(
            default="utf-8", description="How the file stores its letters, such as windows-1252 or gbk"
        )

        @field_validator("path")
        @classmethod
        def _expand_home(cls, path: Path) -> Path:  # here, so that the engine watches the file that is read
            return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises for a name such as ~draft.csv

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The file's rows and columns")

    def __init__(self) -> None:
        super().__init__(
            id="d549e6e0-4acb-46fa-afba-a6cd7c224cf2",
            categories={BlockCategory.DATA},
            streams=False,
            test_input={"path": Path(__file__).with_name("example.csv")},
            test_output=[("table", pd.DataFrame({"id": ["007", "012"], "kg": [3.5, 4.25]}))],
        )

    def run(self, input_data: Input, **kwargs: Any) -> Iterator[tuple[str, Any]]:
        yield "table", _read_delimited(input_data, kwargs["context"])


def _read_delimited(options: ReadTableBlock.Input, context: Context) -> pd.DataFrame:
    data = as_utf8(_bytes_of(options.path), options.encoding.strip() or "utf-8")
    if other := _OTHER_TEXT.match(data[:1000]):
        raise _not_csv(options.path, str(other.lastgroup))
    layout = find_layout(data, _SEPARATORS.get(options.separator), options.header_line)
    if options.header_line is None and layout.header_line > 1:
        context.log(tr("The column names are on line {line}; the lines above are left out.", line=layout.header_line))
    columns = split(data, layout, options.footer_lines, options.fill_short_rows)
    del data  # as large as the file
    habits = Habits(
        _DECIMAL_MARKS.get(options.decimal_mark), _DAY_FIRST.get(options.date_order), layout.separator == ","
    )
    return typed_table(layout.names, columns, habits, options.text_columns, options.missing_values)


def _bytes_of(path: Path) -> bytes:
    shown = repr(str(path))
    if re.match(r"(https?|ftp):[/\\]", str(path)):
        raise BlockExecutionError(tr("This is a web address: download the file first, and choose that."))
    try:
        if path.is_dir():
            raise BlockExecutionError(tr("{path} is a folder: choose a file in it.", path=shown))
        if not path.is_file():
            others = [each.name for each in path.parent.glob("*") if each.suffix.lower() in (".csv", ".tsv", ".txt")]
            hint = suggest(path.name, sorted(others)) if others else ""
            raise BlockExecutionError(f"{tr('There is no file {path}.', path=shown)} {hint}".strip())
        if kind := _OTHER_FORMATS.get(path.suffix.lower()):
            raise _not_csv(path, kind)
        if path.stat().st_size > MOST_BYTES:
            raise BlockExecutionError(tr("{path} is larger than the limit of 1 GB: split it first.", path=shown))
        return path.read_bytes()
    except OSError as error:
        message = tr("{path} cannot be opened: {reason}.", path=shown, reason=error.strerror)
        raise BlockExecutionError(message) from None


def _not_csv(path: Path, kind: str) -> BlockExecutionError:
    return BlockExecutionError(tr("{path} is {kind}, not CSV: save it as CSV first.", path=repr(path.name), kind=kind))
