"""The block that draws a table, and gives the rows that a person picks in the drawing."""

from __future__ import annotations

from typing import Any

import pandas as pd

from ..._authoring import (
    Block,
    BlockCategory,
    BlockExecutionError,
    BlockSchemaInput,
    BlockSchemaOutput,
    SchemaField,
    ThreadedOutput,
    tr,
)
from .._shared.columns import column_of, kind_of, require_numbers, with_index_columns
from .channels import SIDE_BY_SIDE, Aggregate, ChartKind
from .chart import Chart
from .selection import Selection, rows_in


def _optional_column(description: str, title: str | None = None, **options: Any) -> Any:
    return SchemaField(default=None, title=title, description=description, format="column", advanced=False, **options)


class ChartBlock(Block):
    """Draws a chart to zoom into and select from, and gives the selected rows."""

    class Input(BlockSchemaInput):
        table: pd.DataFrame = SchemaField(description="The table to draw")
        kind: ChartKind = SchemaField(default="scatter", description="The kind of chart", advanced=False)
        x: str = SchemaField(description="The column along the bottom", format="column")
        y: str | None = _optional_column(
            "The column up the side; without it, bars count rows",
            depends_on={"kind": ["scatter", "line", "bar", "box", "heat map"]},
        )
        color: str | None = _optional_column("Each value of this column gets a colour", "Colour by")
        facet: str | None = _optional_column("Each value of this column gets a chart of its own", "Split by")
        aggregate: Aggregate = SchemaField(
            default="sum",
            description="What a bar or a cell shows of several rows",
            depends_on={"kind": ["scatter", "bar", "heat map"]},
        )
        title: str = SchemaField(default="", description="A heading above the chart")
        selection: Selection = SchemaField(
            default_factory=dict,
            description="What dragging and clicking store: for each column a range, or a list of values",
        )
        log_x: bool = SchemaField(
            default=False, title="Logarithmic X", description="Space 1, 10 and 100 evenly along the bottom"
        )
        log_y: bool = SchemaField(
            default=False, title="Logarithmic Y", description="Space 1, 10 and 100 evenly up the side"
        )

    class Output(BlockSchemaOutput):
        chart: Chart = SchemaField(description="The chart")
        selected: pd.DataFrame = SchemaField(description="The selected rows; all rows if nothing is selected")

    def __init__(self) -> None:
        table = pd.DataFrame({"wind": [3, 5, 9], "rain": [0, 2, 7]})
        super().__init__(
            id="6f1b7c52-93de-4a08-b5c1-2e84d0a7f369",
            categories={BlockCategory.DATA},
            streams=False,
            to_user=True,
            is_common=True,
            test_input={"table": table, "x": "wind", "y": "rain", "selection": {"wind": [4, 9]}},
            test_output=[("chart", Chart), ("selected", lambda rows: rows["rain"].tolist() == [2, 7])],
        )

    def run(self, input_data: Input, **kwargs: Any) -> ThreadedOutput:
        table, kind, selection = input_data.table, input_data.kind, input_data.selection
        y = None if kind == "histogram" else input_data.y
        optional = {"y": y, "color": input_data.color, "facet": input_data.facet}
        names = {"x": input_data.x} | {role: name for role, name in optional.items() if name}
        drawn = with_index_columns(table, *names.values(), *selection)
        logarithmic = [role for role, is_on in (("x", input_data.log_x), ("y", input_data.log_y)) if is_on]
        _check(kind, {role: column_of(drawn, name) for role, name in names.items()}, logarithmic)
        selected = table[rows_in(drawn, selection)] if selection else table
        aggregate, title = input_data.aggregate, input_data.title
        yield "chart", Chart(drawn, kind, names, aggregate, title, selection, len(selected), logarithmic)
        yield "selected", selected


def _check(kind: ChartKind, columns: dict[str, pd.Series[Any]], logarithmic: list[str]) -> None:
    if "y" not in columns and kind in ("scatter", "line", "heat map"):
        raise BlockExecutionError(tr("Choose a column for Y: this kind of chart needs two."))
    measured = {"bar": "y", "line": "y", "box": "y" if "y" in columns else "x", "heat map": "color"}.get(kind)
    if measured in columns and kind_of(columns[measured]) != "duration":
        require_numbers(columns[measured])
    for role in logarithmic:
        if kind == "box" and measured == "x":  # a lone box, whose one column is drawn up the side
            _require_logarithms(columns["x"], role)
        elif role in columns and not (role == "x" and kind in SIDE_BY_SIDE):
            _require_logarithms(columns[role], role)


def _require_logarithms(column: pd.Series[Any], role: str) -> None:
    if kind_of(column) != "number" and column.notna().any():
        message = tr(
            "A logarithmic axis needs numbers, which column {name} does not hold. "
            "Turn off Logarithmic {axis}, or choose another column.",
            name=repr(str(column.name)),
            axis=role.upper(),
        )
        raise BlockExecutionError(message)
