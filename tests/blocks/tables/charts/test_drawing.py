"""What a chart shows agrees with the table, and what is pointed at is what gets selected."""

import json
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.blocks.tables.charts.drawing import Drawing
from jupyter_blocks.blocks.tables.charts.selection import rows_in

random = np.random.default_rng(0)
STEPS = random.integers(0, 40, 60)
COLUMNS = {
    "tenths": pd.Series(STEPS / 10),
    "float32": pd.Series(STEPS / 10, dtype="float32"),
    "tiny": pd.Series(STEPS * 1e-30),
    "decimals": pd.Series([Decimal(int(each)) / 10 for each in STEPS]),
    "ids": pd.Series(STEPS + 2**62, dtype="Int64"),
    "days": pd.Series(pd.Timestamp("1969-06-01") + pd.to_timedelta(STEPS * 31, unit="D")),
    "zoned": pd.Series(pd.Timestamp("2026-10-24", tz="Europe/Berlin") + pd.to_timedelta(STEPS, unit="h")),
    "durations": pd.Series(pd.to_timedelta(STEPS * 7, unit="min")),
    "text": pd.Series(STEPS.astype(str)),
    "truths": pd.Series(STEPS > 20, dtype="boolean"),
    "categories": pd.Series(pd.Categorical(STEPS % 5, categories=[4, 0, 3, 1, 2, 9])),
}


def chart_of(table, **inputs):
    flow = jb.Flow()
    node = flow.add(blocks.ChartBlock, table=table, **inputs)
    return flow.run()[node.outputs.chart]


def drawing_of(table, window=None, **inputs):
    return Drawing(chart_of(table, **inputs).channels(), window or {})


@pytest.mark.parametrize("kind", ["histogram", "bar", "scatter"])
@pytest.mark.parametrize("name", COLUMNS)
def test_a_click_selects_the_rows_of_that_mark_and_lights_only_it(kind, name):
    table = pd.DataFrame({"x": COLUMNS[name].mask(COLUMNS[name].index == 3), "y": np.arange(60)})
    drawing = drawing_of(table, kind=kind, x="x", y="y")
    marks = drawing.marks.table
    assert marks["n"].sum() + drawing.channels.missing == 60
    for index in (0, len(marks) // 2, len(marks) - 1):
        selection = json.loads(json.dumps(drawing.clicked({}, index, adds=False), allow_nan=False))
        assert rows_in(table, selection).sum() == marks["n"][index], selection
        assert [at for at, lit in enumerate(drawing.lit(selection)) if lit == "1"] == [index], selection
        assert drawing.tooltip(index)[0][0] == "x"
        assert drawing.clicked(selection, index, adds=False) == {}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_drag_selects_the_points_inside_it(name):
    table = pd.DataFrame({"x": COLUMNS[name], "y": np.arange(60)})
    drawing = drawing_of(table, x="x", y="y")
    (low, high), x = drawing.marks.x, drawing.channels.x.positions
    span = low + 0.213 * (high - low), low + 0.661 * (high - low)
    selection = drawing.dragged({"gone": [1, 2]}, {"x": span, "y": (9.5, 50.5)}, 0)
    inside = (x >= span[0]) & (x <= span[1]) & table["y"].between(10, 50)
    assert rows_in(table, selection).tolist() == inside.tolist() and inside.any()


@pytest.mark.parametrize("order", [[1, 10, 5], [10, 5, 1], [5, 1, 10]])
def test_a_drag_over_numbers_in_an_order_of_their_own_selects_just_those_bars(order):
    table = pd.DataFrame({"x": pd.Categorical([1, 5, 10], categories=order)})
    selection = drawing_of(table, kind="bar", x="x").dragged({}, {"x": (0, 1), "y": (0, 1)}, 0)
    assert set(table["x"][rows_in(table, selection)]) == set(order[:2])


SIZES = ["m", None, None, None, None, "s", "l", "l", "l", "xl", "s"]


@pytest.mark.parametrize(
    ("cells", "inputs", "order"),
    [
        (SIZES, {}, "l s m xl (missing)"),
        (SIZES, {"kind": "histogram", "color": "y"}, "l s m xl (missing)"),
        (pd.Categorical(SIZES, ["xs", "xl", "s", "m", "l"]), {}, "l s xl m (missing)"),
        (pd.Categorical(SIZES, ["s", "m", "l", "xl"], ordered=True), {}, "s m l xl (missing)"),
        (SIZES, {"y": "y"}, "m s l xl (missing)"),
        ([3, 2, 2, 1], {}, "1 2 3"),
        (pd.to_datetime(["2026-02-01", "2026-02-01", "2026-01-01"]), {}, "2026-01-01 2026-02-01"),
        ([None, None], {}, "(missing)"),
    ],
)
def test_counted_text_starts_with_the_largest_bar_and_all_else_keeps_its_order(cells, inputs, order):
    table = pd.DataFrame({"x": cells, "y": 1})
    drawing = drawing_of(table, **{"kind": "bar", "x": "x", **inputs})
    bars = drawing.marks.table.sort_values("x")
    assert [drawing.tooltip(index)[0][1] for index in bars.index] == order.split()
    assert [rows_in(table, drawing.clicked({}, index, adds=False)).sum() for index in bars.index] == list(bars["n"])


def test_a_heat_map_tells_of_rows_without_a_shade():
    table = pd.DataFrame({"x": ["a", "b"], "y": ["c", "d"], "n": [1, None]})
    assert drawing_of(table, kind="heat map", x="x", y="y", color="n").notes == [
        "Rows not drawn for lack of a value: 1"
    ]


@pytest.mark.parametrize("kind", ["scatter", "histogram"])
def test_a_drag_reaches_the_dates_that_stand_for_always_and_never(kind):
    table = pd.DataFrame({"x": np.array(["0001-01-01", "2026-01-01", "9999-12-31"], dtype="M8[s]"), "y": 1})
    drawing = drawing_of(table, kind=kind, x="x", y="y")
    selection = drawing.dragged({}, {"x": drawing.marks.x, "y": drawing.marks.y}, 0)
    assert rows_in(table, selection).all() and drawing.lit(selection) == ""


def test_bars_boxes_and_cells_show_what_pandas_works_out():
    table = pd.DataFrame({"k": STEPS % 3, "c": STEPS > 15, "v": random.normal(size=60) ** 3})
    groups = table.groupby(["k", "c"])["v"]
    bars = drawing_of(table, kind="bar", x="k", y="v", color="c", aggregate="mean")
    assert bars.marks.table["y2"].tolist() == pytest.approx(groups.mean().tolist())
    assert "Mean of v" in dict(bars.tooltip(0))
    boxes = drawing_of(table, kind="box", x="k", y="v", color="c").marks.table
    assert boxes["q3"].dropna().tolist() == pytest.approx(groups.quantile(0.75).tolist())
    near = groups.agg(lambda v: v[v <= v.quantile(0.75) * 2.5 - v.quantile(0.25) * 1.5].max())
    assert boxes.query("row < 0")["y2"].tolist() == near.tolist()
    assert boxes["y2"].max() == table["v"].max()
    cells = drawing_of(table, kind="heat map", x="k", y="c", color="v").marks.table
    assert cells["shade"].tolist() == pytest.approx(groups.sum().tolist())


def test_the_rarest_colours_share_one_which_selects_them_all():
    table = pd.DataFrame({"x": range(60), "c": [f"c{min(n, 25):02}" for n in range(60)]})
    drawing = drawing_of(table, x="x", y="x", color="c")
    assert drawing.channels.color.label(19) == "(7 others)"
    assert rows_in(table, drawing.clicked_color({}, 19, adds=False)).sum() == 7


@pytest.mark.parametrize("kind", ["scatter", "line", "bar"])
def test_many_rows_are_thinned_keeping_peaks_until_one_zooms_in(kind):
    table = pd.DataFrame({"x": np.arange(50_000), "y": np.random.default_rng(1).normal(size=50_000)})
    table.loc[[20_001, 33_333], "y"] = [9.0, -9.0]
    chart, height = chart_of(table, kind=kind, x="x", y="y"), "y2" if kind == "bar" else "y"
    spec = chart.to_spec()
    assert {9, -9} <= set(spec["data"]["values"][0][height]) and "Thinned" in spec["title"]["text"][0]
    assert len(json.dumps(spec)) < 500_000
    near = Drawing(chart.channels(), {"x": (100, 600)})
    assert not near.notes and set(table["y"][101:600]) <= set(near.marks.table[height])


@pytest.mark.parametrize(("longest", "dots"), [(60, {1}), (61, {0})])
def test_all_lines_of_a_chart_have_dots_or_none(longest, dots):
    table = pd.DataFrame({"x": range(longest + 5), "y": 1.0, "kind": ["long"] * longest + ["short"] * 5})
    assert set(drawing_of(table, kind="line", x="x", y="y", color="kind").marks.table["dot"]) == dots


def test_a_lone_point_between_gaps_is_drawn():
    table = pd.DataFrame({"x": range(64), "y": [1.0, np.nan] * 31 + [2.0, 3.0]})
    assert drawing_of(table, kind="line", x="x", y="y").marks.table["dot"].tolist() == [1, 0] * 31 + [0, 0]
    flow = jb.Flow()
    plot = flow.add(blocks.PlotBlock, table=table, kind="line", x="x", y="y")
    (line,) = flow.run()[plot.outputs.figure].axes[0].lines
    assert line.get_marker() == "o" and list(line.get_markevery()) == [True, False] * 31 + [False, False]


KINDS = ["scatter", "line", "bar", "histogram", "box", "heat map"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("values", [[], [None, None], [5], [np.inf, 1e308, -1e308, 0.5]])
def test_a_table_with_little_to_draw_gives_a_chart(kind, values):
    table = pd.DataFrame({"v": pd.Series(values, dtype=float)})
    spec = chart_of(table, kind=kind, x="v", y="v", color="v", facet="v").to_spec()
    low, high = next(each["value"] for each in spec["params"] if each["name"] == "xSpan")
    assert low < high and json.dumps(spec, allow_nan=False)


@pytest.mark.parametrize("kind", KINDS)
def test_names_and_cells_stay_text_in_a_picture(kind):
    names, cell = ["a.b", "c[0]", "\"d\" + 'e'\\", "<script>&f"], "'\"]<b>\x00{{x}}"
    table = pd.DataFrame([[1, 2.5, 3, cell], [2, 3.5, 4, cell]], columns=names)
    chart = chart_of(table, kind=kind, title="<i>$1", **dict(zip(["x", "y", "color", "facet"], names, strict=True)))
    texts = {each.text for each in ElementTree.fromstring(chart.to_bytes("svg")).iter()}
    assert {"<i>$1", names[0], names[2], cell.replace("\x00", " ")} <= texts


def test_a_panel_for_a_number_names_its_column():
    chart = chart_of(pd.DataFrame({"x": [1, 2], "floor": [3, 4]}), kind="histogram", x="x", facet="floor")
    assert {"floor: 3", "floor: 4"} <= {each.text for each in ElementTree.fromstring(chart.to_bytes("svg")).iter()}


@pytest.mark.parametrize("kind", ["bar", "heat map"])
def test_facets_leave_room_for_slanted_labels_and_all_else_around_them(kind):
    table = pd.DataFrame({"x": [f"Public service {n}" for n in range(6)], "y": 2e9, "f": ["a", "b"] * 3})
    chart = chart_of(table, kind=kind, x="x", y="y" if kind == "bar" else "x", facet="f", title="Jobs")
    picture = ElementTree.fromstring(chart.to_bytes("svg"))
    assert 550 < float(picture.get("width")) <= 720 and 350 < float(picture.get("height")) <= 400


@pytest.mark.parametrize("kind", ["box", "histogram", "heat map"])
def test_marks_outside_the_selection_stay_visible_however_many(kind):
    table = pd.DataFrame({"x": np.arange(4000) % 40, "y": np.random.default_rng(0).pareto(1, 4000) % 50})
    chart = chart_of(table, kind=kind, x="x", y="y", color="x", selection={"x": [0, 0]})
    paths = ElementTree.fromstring(chart.to_bytes("svg")).findall(".//{*}path")
    assert 0.3 <= min(float(each.get("opacity", 1)) for each in paths) < 0.5


def test_each_column_of_facets_has_its_axis_under_its_lowest_chart():
    chart = chart_of(pd.DataFrame({"x": "tick", "f": list("abcde")}), kind="bar", x="x", facet="f")
    facets = ElementTree.fromstring(chart.to_bytes("svg")).find(".//*[@class='mark-group role-scope cell']")
    assert ["tick" in each.itertext() for each in facets] == [False, False, True, True, True]


def test_it_is_saved_as_a_file_and_in_a_report(tmp_path):
    flow = jb.Flow()
    table = pd.DataFrame({"<x>": [1, 2, 3]})
    chart = flow.add(blocks.ChartBlock, table=table, kind="box", x="<x>", selection={"<x>": [2, 3]}).outputs.chart
    for name in ("a.png", "a.svg"):
        flow.add(blocks.WriteFileBlock, content=chart, path=tmp_path / name)
    flow.add(blocks.WriteReportBlock, title="Days", parts=[chart], path=tmp_path / "a.html")
    flow.run()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "2 of 3 rows · &lt;x&gt;: 2 to 3" in (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert '<img alt="&lt;x&gt;" src="data:image/png' in (tmp_path / "a.html").read_text(encoding="utf-8")
