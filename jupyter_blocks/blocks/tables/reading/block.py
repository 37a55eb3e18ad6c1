"""A block that reads a table."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ....core.block.kinds import Effect
from ..._authoring import (
    Block,
    BlockCategory,
    BlockOutput,
    BlockSchemaOutput,
    SchemaField,
    in_thread,
)
from ..._shared.sources import effects_of_reading, read_source
from ._combining import read_table
from ._files import MOST_BYTES
from ._options import ReadOptions


class ReadTableBlock(Block):
    """Reads a table from CSV, TSV, workbook, JSON or Parquet files, on this machine or on the web."""

    class Input(ReadOptions):
        pass

    class Output(BlockSchemaOutput):
        table: pd.DataFrame = SchemaField(description="The file's rows and columns")

    def __init__(self) -> None:
        super().__init__(
            id="d549e6e0-4acb-46fa-afba-a6cd7c224cf2",
            categories={BlockCategory.DATA},
            streams=False,
            is_common=True,
            effects={"network"},
            needs_kernel=True,
            test_input={"path": "data:,id;kg%0A007;3,5%0A012;4,25"},
            test_output=[("table", pd.DataFrame({"id": ["007", "012"], "kg": [3.5, 4.25]}))],
        )

    def effects_for(self, values: Mapping[str, Any]) -> frozenset[Effect]:
        return effects_of_reading(values, "path")

    async def run(self, input_data: Input, **kwargs: Any) -> BlockOutput:
        path, context = input_data.path, kwargs["context"]
        source = path if isinstance(path, Path) else await read_source(path, context, MOST_BYTES)
        yield "table", await in_thread(read_table, source, input_data, context)
