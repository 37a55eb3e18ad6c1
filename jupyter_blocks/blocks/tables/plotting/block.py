"""Blocks that draw a table."""

from __future__ import annotations

from typing import Any, Literal

import pandas as pd
from matplotlib.figure import Figure

from ..._authoring import Block, BlockCategory, BlockSchemaInput, BlockSchemaOutput, SchemaField, ThreadedOutput
from .._shared.columns import column_of, with_index_columns
from ._charts import draw


class PlotBlock(Block):
    """Draws a chart of a table."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to draw")
        kind: Literal["bar", "line", "scatter", "histogram", "box"] = SchemaField(
            default="bar", description="The kind of chart", advanced=False
        )
        x: str = SchemaField(description="The column along the bottom", format="column")
        y: str | None = SchemaField(
            default=None,
            description="The column up the side; without it, bars count rows",
            depends_on={"kind": ["bar", "line", "scatter", "box"]},
            format="column",
            advanced=False,
        )
        color: str | None = SchemaField(
            default=None,
            title="Colour by",
            description="Each value of this column gets a colour",
            format="column",
            advanced=False,
        )
        title: str = SchemaField(default="", description="A heading above the chart")

    class Output(BlockSchemaOutput):
        figure: Figure = SchemaField(description="The chart")

    def __init__(self) -> None:
        super().__init__(
            id="c23db4e1-2c05-4363-8c8f-340780808aec",
            categories={BlockCategory.DATA},
            streams=False,
            to_user=True,
            is_common=True,
            test_input={"table": pd.DataFrame({"kind": ["a", "b"], "kg": [3, 5]}), "x": "kind", "y": "kg"},
            test_output=[("figure", lambda figure: [bar.get_height() for bar in figure.axes[0].patches] == [3, 5])],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table = with_index_columns(input_data.table, input_data.x, input_data.y, input_data.color)
        kind = input_data.kind
        y = column_of(table, input_data.y) if input_data.y and kind != "histogram" else None
        color = column_of(table, input_data.color) if input_data.color else None
        yield "figure", draw(kind, column_of(table, input_data.x), y, color, input_data.title)
