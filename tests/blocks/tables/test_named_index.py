"""A named index shows as a column, so every block that asks for a column takes it."""

import pandas as pd
import pytest

from jupyter_blocks import blocks as b
from tests.blocks.helpers import cells, outputs, result

PLAIN = pd.DataFrame({"shop": ["b", "a", "a"], "year": [2025, 2026, 2024], "kg": [1.0, 2.0, 4.0]})
INDEXES = pytest.mark.parametrize("levels", [["year"], ["shop", "year"]], ids=len)


@INDEXES
@pytest.mark.parametrize(
    ("block", "values"),
    [
        (b.FilterRowsBlock, {"column": "Year", "operator": ">", "value": 2024}),
        (b.SortRowsBlock, {"by": ["year"], "within": ["shop"]}),
        (b.DropMissingBlock, {"columns": ["year"]}),
        (b.FillMissingBlock, {"columns": ["year"], "value": 0}),
        (b.CleanColumnsBlock, {"columns": ["year"], "type": "text"}),
        (b.SelectColumnsBlock, {"rename": {"year": "when"}}),
        (b.RunningValueBlock, {"column": "kg", "order_by": ["year"], "within": ["shop"]}),
        (b.GroupRowsBlock, {"by": ["shop"], "summaries": [{"column": "year", "aggregate": "max"}]}),
        (b.PivotTableBlock, {"rows": ["shop"], "columns": "year", "column": "kg"}),
    ],
)
def test_an_index_gives_what_a_column_would(block, values, levels):
    table = result(block, table=PLAIN.set_index(levels), **values)
    table = table.reset_index(drop=table.index.names == [None])
    assert cells(table) == cells(result(block, table=PLAIN, **values))


@INDEXES
def test_charts_draw_an_index_and_the_selected_rows_keep_it(levels):
    table = PLAIN.set_index(levels)
    given = dict(outputs(b.ChartBlock, table=table, x="year", y="kg", selection={"year": [2025, 2026]}))
    assert given["chart"].columns["x"].tolist() == [2025, 2026, 2024]
    pd.testing.assert_frame_equal(given["selected"], table.head(2))
    assert result(b.PlotBlock, table=table, kind="scatter", x="year", y="kg").axes[0].get_xlabel() == "year"


def test_a_column_comes_before_an_index_of_its_name():
    table = PLAIN.set_index("year").assign(year=[1, 2, 3])
    assert result(b.FilterRowsBlock, table=table, column="year", value=2).index.tolist() == [2026]


def test_an_index_spelled_as_asked_comes_before_a_column_in_another_case():
    table = PLAIN.set_index("year").assign(Year=[1, 2, 3])
    assert result(b.FilterRowsBlock, table=table, column="year", value=2026)["Year"].tolist() == [2]
    assert result(b.FilterRowsBlock, table=table, column="Year", value=2).index.tolist() == [2026]
