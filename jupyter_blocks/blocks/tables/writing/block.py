"""Blocks that save tables."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import field_validator

from ....core.firing.context import Context
from ..._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockSchemaInput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from ..._shared.saving import SavingInput, SavingOutput, save, with_row_labels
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
            return _ending_in(SUFFIXES, path)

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
        context, table, suffix = kwargs["context"], with_row_labels(input_data.table), input_data.path.suffix.lower()
        if suffix == ".xlsx":
            _save_workbook(self.save, input_data, {input_data.sheet or "Sheet1": table}, context)
        else:
            self.save(
                input_data, context, lambda file: write_table(file, table, suffix, input_data.byte_order_mark, context)
            )
        yield "path", input_data.path


class _SheetsInput(BlockSchemaInput):
    sheets: dict[str, pd.DataFrame] = SchemaField(
        description="Wire a table to this pin for each sheet. Double-click a sheet on the card to rename it.",
        min_length=1,
    )


class WriteWorkbookBlock(Block):
    """Saves several tables as the sheets of one Excel workbook."""

    class Input(SavingInput, _SheetsInput):
        @field_validator("path")
        @classmethod
        def _is_a_workbook(cls, path: Path) -> Path:
            return _ending_in((".xlsx",), path)

    Output = SavingOutput
    save = staticmethod(save)

    def __init__(self) -> None:
        super().__init__(
            id="e7a2d940-1c6b-4b75-a3f8-92d05c7e1b64",
            categories={BlockCategory.DATA},
            streams=False,
            auto_run=False,
            effects={"writes_files"},
            needs_kernel=True,
            test_input={"sheets": {"Weights": pd.DataFrame({"kg": [3, 5]})}, "path": "report.xlsx"},
            test_output=[("path", Path("report.xlsx"))],
            test_mock={"save": lambda *_: None},
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        tables = {name: with_row_labels(table) for name, table in input_data.sheets.items()}
        _save_workbook(self.save, input_data, tables, kwargs["context"])
        yield "path", input_data.path


def _ending_in(suffixes: tuple[str, ...], path: Path) -> Path:
    if path.suffix.lower() in suffixes:
        return path
    if len(suffixes) == 1:
        raise ValueError(tr("The name must end in {ending}.", ending=suffixes[0]))
    raise ValueError(tr("The name must end in one of {endings}.", endings=", ".join(suffixes)))


def _save_workbook(
    save: Callable[..., None], options: SavingInput, tables: Mapping[str, pd.DataFrame], context: Context
) -> None:
    from ._sheets import sheet_names, write_sheets

    def check_old(path: Path, is_from_this_run: bool) -> None:
        lost = ", ".join(repr(name) for name in sheet_names(path) if name not in tables)
        if lost and is_from_this_run:
            message = tr(
                "{path} would lose the sheet {names}, which this run wrote: wire all tables to one 'Write workbook'.",
                path=repr(str(options.path)),
                names=lost,
            )
            raise BlockExecutionError(message)
        if lost:
            context.log(tr("The whole workbook is replaced, so these sheets are not kept: {names}.", names=lost))

    save(options, context, lambda file: write_sheets(tables, file, context), check_old)
