"""A logarithmic axis changes where the rows are drawn, and nothing that is said or stored about them."""

import json
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks.blocks.tables.charts.selection import rows_in
from tests.blocks.tables.charts.test_drawing import KINDS, chart_of, drawing_of

STEPS = np.array([0, -3, *np.random.default_rng(0).integers(1, 30, 56) ** 3, 126, 100])
COLUMNS = {
    "whole": pd.Series(STEPS, dtype="Int64"),
    "hundredths": pd.Series(STEPS / 100),
    "float32": pd.Series(STEPS / 100, dtype="float32"),
    "tiny": pd.Series(STEPS * 1e-30),
    "huge": pd.Series(STEPS * 10**14),
    "decimals": pd.Series([Decimal(int(each)) / 100 for each in STEPS]),
    "categories": pd.Series(STEPS, dtype="category"),
}
LEFT_OUT = "Rows not drawn, as a logarithmic axis has no zero or negative values: "


@pytest.mark.parametrize("name", COLUMNS)
def test_bins_are_even_and_each_selects_its_own_rows(name):
    table = pd.DataFrame({"x": COLUMNS[name].mask(COLUMNS[name].index == 3)})
    drawing = drawing_of(table, kind="histogram", x="x", log_x=True, log_y=True)
    bins = drawing.marks.table
    assert drawing.notes == ["Rows not drawn for lack of a value: 1", LEFT_OUT + "2"] and bins["n"].sum() == 57
    assert (bins["x2"] - bins["x"]).tolist() == pytest.approx([0.5] * len(bins), rel=0.05)
    assert (10 ** bins["y2"]).tolist() == pytest.approx(bins["n"].tolist()) and (bins["y"] < bins["y2"]).all()
    for index, count in enumerate(bins["n"]):
        selection = json.loads(json.dumps(drawing.clicked({}, index, adds=False), allow_nan=False))
        assert rows_in(table, selection).sum() == count, selection
        assert [at for at, lit in enumerate(drawing.lit(selection)) if lit == "1"] == [index], selection


@pytest.mark.parametrize("log_x", [False, True])
@pytest.mark.parametrize("cells", [np.float32(np.arange(1, 300) / 100), 10.0 ** np.arange(-320, 308, 9)], ids=len)
def test_no_bin_takes_or_loses_a_row_at_the_limits_of_floats(cells, log_x):
    table = pd.DataFrame({"x": cells})
    drawing = drawing_of(table, kind="histogram", x="x", log_x=log_x)
    counts = drawing.marks.table["n"]
    assert [rows_in(table, drawing.clicked({}, index, adds=False)).sum() for index in counts.index] == list(counts)
    assert counts.sum() == len(table)


@pytest.mark.parametrize("kind", ["scatter", "line", "histogram", "heat map"])
def test_a_drag_stores_the_columns_own_values(kind):
    table = pd.DataFrame({"x": STEPS, "y": STEPS / 7})
    drawing = drawing_of(table, kind=kind, x="x", y="y", log_x=True, log_y=True)
    selection = drawing.dragged({}, {"x": (2.0001, 3.9999), "y": drawing.marks.y}, 0)
    assert selection["x"] == [100, 10_000]
    assert rows_in(table, selection).tolist() == table["x"].between(100, 10_000).tolist()
    assert drawing.spans(selection)["x"] == [(2, 4)]
    assert drawing.spans({"x": [-5, 10]})["x"][0][0] < drawing.marks.x[0]


def test_thinning_keeps_the_small_values_apart_and_zoom_brings_back_the_rest():
    table = pd.DataFrame(10 ** np.random.default_rng(1).uniform(0, 6, (30_000, 2)), columns=["x", "y"])
    inputs = {"x": "x", "y": "y", "log_x": True, "log_y": True}
    rows = drawing_of(table, **inputs).marks.table["row"]
    assert len(rows) <= 10_000 and (table["x"][rows] < 1000).mean() == pytest.approx(0.5, abs=0.05)
    near = drawing_of(table, {"x": (1, 2)}, **inputs)
    assert not near.notes and set(near.marks.table["row"]) == set(table.query("10 <= x < 100").index)


def test_bars_and_boxes_say_what_pandas_works_out():
    table = pd.DataFrame({"k": list("aaaabbc"), "v": [-10, 10, 1000, 9000, 5, -5, 2]})
    bars = drawing_of(table, kind="bar", x="k", y="v", log_x=True, log_y=True)
    assert [dict(bars.tooltip(index))["Sum of v"] for index in range(2)] == ["10,000", "2"]
    assert bars.marks.table["y2"][0] == 4
    assert bars.notes == ["Logarithmic X does not apply to bars and boxes.", LEFT_OUT + "2"]
    for inputs in ({"x": "k", "y": "v", "log_y": True}, {"x": "v", "log_x": True}):
        boxes = drawing_of(table.head(4), kind="box", **inputs)
        assert [text for _, text in boxes.tooltip(0)[-6:]] == ["9,000", "5,000", "1,000", "505", "10", "3"]
        assert (boxes.marks.table["median"][0], boxes.notes) == (3, [LEFT_OUT + "1"])


@pytest.mark.parametrize("cells", [["1", "2"], [True, False], pd.to_datetime(["2026", "2027"])], ids=str)
def test_a_column_without_numbers_is_refused(cells):
    with pytest.raises(jb.BlocksError, match=r"column 'c' does not hold\. Turn off Logarithmic Y"):
        chart_of(pd.DataFrame({"n": [1, 2], "c": cells}), x="n", y="c", log_y=True)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("values", [[], [None], [0, -1], [5], [np.inf, 1e308, 1e-300]], ids=str)
def test_a_table_with_little_to_draw_gives_a_chart(kind, values):
    table = pd.DataFrame({"v": pd.Series(values, dtype=float)})
    spec = chart_of(table, kind=kind, x="v", y="v", facet="v", log_x=True, log_y=True).to_spec()
    spans = [each["value"] for each in spec["params"] if each["name"].endswith("Span")]
    assert all(low < high for low, high in spans) and json.dumps(spec, allow_nan=False)


def test_a_picture_has_round_numbers_and_tells_what_is_left_out():
    table = pd.DataFrame({"x": [0, 0.01, 100_000], "y": [1, 1900, 2600], "f": "a"})
    chart = chart_of(table, x="x", y="y", facet="f", log_x=True, log_y=True)
    texts = {each.text for each in ElementTree.fromstring(chart.to_bytes("svg")).iter()}
    assert {"0.01", "1", "100,000", "2,000", "x (log scale)", LEFT_OUT + "1"} <= texts
