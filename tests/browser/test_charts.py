"""Real drags and clicks in charts, with the selected rows checked against pandas."""

import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.browser.flow_tab import FlowTab
from tests.browser.lab import Chart, Editor, Notebook, Server, screenshot
from tests.paths import EXAMPLES

HOSTILE = 'a.b["c"] <img src=x onerror="window.ran=1">'
WEATHER = f"""
    import numpy as np, pandas as pd
    random, NAME = np.random.default_rng(0), {HOSTILE!r}
    table = pd.DataFrame({{
        "wind": np.linspace(0, 10, 1000), "rain": random.permutation(np.linspace(0, 100, 1000)),
        NAME: random.choice(["fog", "sun", NAME], 1000),
        "time": pd.date_range("2026-03-20", periods=1000, freq="h", tz="Europe/Berlin"),
    }})
    flow = jb.Flow()
    chart = flow.add(blocks.ChartBlock, "chart", table=table, x="wind", y="rain", color=NAME)
    below = flow.add(blocks.ChartBlock, "below", table=chart.outputs.selected, kind="histogram", x="time")
    flow.run()
    flow.auto_run = True
    selection = lambda: chart.values.get("selection", {{}})
    gives = lambda rows: flow.last_run.status == "completed" and flow.last_run[chart.outputs.selected].equals(rows)
    boxed = lambda: table[table.wind.between(*selection()["wind"]) & table.rain.between(*selection()["rain"])]
"""


@pytest.mark.firefox
def test_rows_follow_a_drag_which_is_one_step_to_undo(notebook, page):
    book = notebook(WEATHER, "flow")
    editor = Editor(book.cell(2))
    chart = Chart(editor.root)
    canvas = chart.root.locator("canvas").element_handle()

    def while_held():
        book.wait_until("'wind' in selection() and selection()['wind'][1] > 4.9 and gives(boxed())")
        page.mouse.move(*chart.point(0.75, 0.9), steps=4)

    chart.drag((0.25, 0.1), (0.5, 0.5), while_held)
    book.wait_until("selection()['wind'][1] > 7.5 and gives(boxed())")
    dragged = json.loads(book.execute("import json; print(json.dumps(selection()))"))
    assert dragged["wind"] == pytest.approx([2.35, 7.65], abs=0.05)
    assert dragged["rain"] == pytest.approx([7.6, 92.4], abs=1)
    expect(chart.footer).to_contain_text(f"{book.execute('print(len(boxed()))')} of 1,000 rows")
    book.wait_until("flow.last_run[below.outputs.selected].equals(boxed())")
    assert canvas.evaluate("canvas => canvas.isConnected")
    expect(Chart(editor.root, 1).footer).to_contain_text("Drag or click")
    screenshot(page, "chart_dragged")

    chart.button(HOSTILE).click()
    chart.button("fog").click(modifiers=["Shift"])
    book.wait_until("gives(boxed()[lambda rows: rows[NAME] != 'sun'])")
    for _ in range(2):
        editor.button("Undo").click()
    book.wait_until("selection()", dragged)
    editor.button("Undo").click()
    book.wait_until("gives(table)")
    expect(chart.brush).to_have_count(0)
    editor.button("Redo").click()
    expect(chart.brush).to_have_count(1)

    editor.select("chart")
    chart = Chart(editor.root)
    expect(chart.brush).to_have_count(1)
    chart.root.evaluate("root => getSelection().selectAllChildren(root.parentElement)")
    chart.drag((0.5, 0.5), (0.6, 0.5))  # inside the box, which moves
    assert page.evaluate("getSelection().isCollapsed")  # Chromium may drag selected text instead
    book.wait_until("selection()['wind'][0] > 3.3 and gives(boxed())")
    book.use_dark_theme()
    page.mouse.move(*chart.point(0.5, 0.5))
    expect(chart.root.get_by_role("tooltip")).to_contain_text(HOSTILE)
    screenshot(page, "chart_dark")
    book.use_dark_theme(False)
    assert page.evaluate("window.ran") is None

    saved = book.saved_text()
    assert "jb-chart" in saved and "vega" not in saved.lower() and "xSpan" not in saved


def test_clicks_facets_and_zoom_in_a_cell_and_after_a_reload(own_page, server):
    cells = (
        "import jupyter_blocks as jb; from jupyter_blocks import blocks",
        WEATHER + "    chart.set(kind='bar', x=NAME, y=None, color=None)",
        """
        many = pd.DataFrame({"step": np.arange(200_000), "level": random.normal(size=200_000).cumsum()})
        form = jb.BlockForm(blocks.ChartBlock, table=many, kind="line", x="step", y="level")
        form.run()[form.outputs.chart]
        """,
    )
    page, path = own_page, server.new_notebook(*cells)
    page.goto(f"{server.url}/lab/tree/{path.relative_to(server.folder).as_posix()}?reset&token={server.token}")
    book = Notebook(page, path).run_all()
    lone = Chart(book.cell(2))
    expect(lone.footer).to_contain_text("for 200,000 rows, keeping peaks")
    lone.drag((0.5, 0.5), (0.53, 0.5))
    expect(lone.footer).not_to_contain_text("Thinned")
    expect(lone.button("Show all")).to_be_enabled()
    with page.expect_download() as download:
        lone.button("SVG").click()
    assert ">101,000<" in download.value.path().read_text(encoding="utf-8")
    lone.button("Show all").click()
    expect(lone.footer).to_contain_text("for 200,000 rows")
    page.mouse.move(*lone.point(0.5, 0.5))
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(lone.footer).to_contain_text(re.compile(r"for 1[45]\d,\d+ rows"))

    bars = Chart(book.cell(1))
    page.mouse.click(*bars.point(0.2, 0.8))
    book.wait_until("gives(table[table[NAME] == table[NAME][0]])")
    screenshot(page, "chart_in_a_form")
    book.execute("chart.set(kind='line', x='time', y='rain', facet=NAME, selection={})")
    expect(bars.root.locator(".jb-chart-panel")).to_have_count(3)
    bars.drag((0.1, 0.5, 2), (0.6, 0.5, 2))
    local = "table.time.dt.tz_localize(None).between(*selection()['time'])"
    book.wait_until("selection().get('time', 'aa')[1][:10]", "2026-04-14")
    book.wait_until(f"gives(table[{local} & (table[NAME] == 'sun')])")

    book.saved_text()
    page.reload()
    bars = Chart(Notebook(page, path).cell(1))
    expect(bars.root.locator("[data-facet='2'] .jb-chart-brush")).to_be_visible()
    screenshot(page, "chart_reloaded")
    bars.button("Clear").click()
    book.wait_until("gives(table)")


def test_facets_on_logarithmic_axes_select_in_the_columns_terms_and_no_label_is_cut_off(notebook, page):
    book = notebook(WEATHER + "    chart.set(log_x=True, log_y=True, color=None, facet=NAME)", "jb.BlockForm(chart)")
    chart = Chart(book.cell(2))
    expect(chart.root.locator(".jb-chart-panel")).to_have_count(3)
    expect(chart.footer).to_contain_text("no zero or negative values: 2")
    chart.drag((0.5, 0.1, 2), (0.9, 0.5, 2))
    book.wait_until("selection().get('wind', [0, 0])[1] > 5.5 and gives(boxed()[lambda rows: rows[NAME] == 'sun'])")
    assert float(book.execute("print(selection()['wind'][0])")) == pytest.approx(0.1**0.5, rel=0.05)
    screenshot(page, "chart_logarithmic")

    book.execute("chart.set(kind='heat map', x=NAME, y=NAME, facet='wind', log_x=False, log_y=False, selection={})")
    expect(chart.root.locator(".jb-chart-panel")).to_have_count(16)
    hidden = "plot => [plot.scrollWidth - plot.clientWidth, plot.scrollHeight - plot.clientHeight]"
    assert chart.root.locator(".jb-chart-plot").evaluate(hidden) == [0, 0]


def write_flow(folder):
    flow = jb.Flow.open(folder / "birds.flow.json")
    table = flow.add(blocks.ReadTableBlock, "read", path="penguins.csv").outputs.table
    chart = flow.add(blocks.ChartBlock, "chart", table=table, kind="histogram", x="body_mass_g", color="species")
    flow.add(blocks.WriteTableBlock, "write", table=chart.outputs.selected, path="picked.csv", overwrite=True)
    return flow.save() or flow.path


def birds_between(footer):
    """The rows that the footer's range names, once it has counted them."""
    expect(footer).to_contain_text(re.compile(r"of 344 rows · body_mass_g: 3\d+ to 4[6-9]\d+"))
    count, low, high = map(int, re.search(r"(\d+) of 344 .*: (\d+) to (\d+)", footer.inner_text()).groups())
    birds = pd.read_csv(EXAMPLES / "penguins.csv").query(f"{low} <= body_mass_g <= {high}")
    assert len(birds) == count
    return birds


def test_a_selection_in_a_flows_tab_is_saved_and_replayed(page, server):
    tab, folder = FlowTab(page, server), server.new_folder()
    path = write_flow(folder)
    tab.browse(folder)
    editor = tab.double_click(path)
    try:
        editor.button("Run").click()
        editor.expect_status("completed", "write")
        chart = Chart(editor.root)
        chart.drag((0.2, 0.5), (0.56, 0.5))
        editor.expect_status("stale", "write")
        editor.expect_status("completed", "chart")
        expect(chart.footer).to_contain_text(re.compile(r"3\d+ to 4[6-9]\d+"))
        screenshot(page, "chart_in_a_tab")
        editor.button("Run").click()
        birds = birds_between(chart.footer)
        editor.expect_status("completed", "write")
        tab.command("docmanager:save")
    finally:
        tab.close_all()
    flow = jb.Flow.load(path)
    assert flow.run()[flow["chart"].outputs.selected].index.equals(birds.index)


def test_a_visitor_selects_and_downloads_those_rows(own_page, tmp_path):
    app = Server(tmp_path, "jupyter_blocks.cli", "app", "birds.flow.json")
    (app.folder / "penguins.csv").write_bytes((EXAMPLES / "penguins.csv").read_bytes())
    path, page = write_flow(app.folder), own_page
    before = path.read_bytes()
    with app:
        page.goto(f"{app.url}/?token={app.token}", wait_until="commit")
        page.get_by_role("button", name="Run", exact=True).click()
        chart = Chart(page.locator(".jb-app"))
        expect(page.locator(".jb-app-status")).to_have_text("Done")
        chart.drag((0.2, 0.5), (0.56, 0.5))
        birds = birds_between(chart.footer)
        expect(page.locator(".jb-app-status")).to_contain_text("The selection has changed since")
        screenshot(page, "chart_in_the_app")
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.locator(".jb-app-status")).to_have_text("Done")
        with page.expect_download() as download:
            page.get_by_role("link", name="picked.csv").click()
        assert pd.read_csv(download.value.path())["body_mass_g"].tolist() == birds["body_mass_g"].tolist()
    assert path.read_bytes() == before
