"""Blocks that read tables from files."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from ._authoring import Block, BlockCategory, BlockExecutionError, BlockSchemaInput, BlockSchemaOutput, SchemaField, tr


class ReadTableBlock(Block):
    """Reads a table from a CSV file, or from other text with a separator between its columns."""

    class Input(BlockSchemaInput):
        path: Path = SchemaField(title="File", description="The file to read", placeholder="penguins.csv")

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
        if not input_data.path.is_file():
            raise BlockExecutionError(tr("There is no file {path}.", path=repr(str(input_data.path))))
        yield "table", pd.read_csv(input_data.path)
