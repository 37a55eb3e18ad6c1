"""docs/tutorial.md, step by step, with its results checked against pandas."""

import json

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.lab import Chart, Server, centre_of, drag, new_page
from tests.browser.pictures.studio import SCALE, Hands, demo, flow_tile, from_main_menu, take_picture
from tests.engine.parts import until
from tests.paths import PENGUINS

pytestmark = pytest.mark.pictures

NAME = "Penguins.flow.json"
NODES = ("read_table", "filter_rows", "chart", "agent_output", "agent_number_input")


def selected_birds(path):
    birds = pd.read_csv(PENGUINS).query("body_mass_g >= 3500")
    for column, ends in json.loads(path.read_text())["nodes"]["chart"]["values"]["selection"].items():
        birds = birds[birds[column].between(*ends)]
    return birds


def make_a_flow(tab):
    tile = flow_tile(tab)
    take_picture("tutorial-launcher.png", tab.page.locator(".jp-Launcher-section").filter(has=tile))
    tile.click()
    editor = tab.editor()
    tab.from_menu_of("untitled.flow.json", "Rename")
    expect(tab.page.locator(".jp-DirListing-editor")).to_be_focused()
    tab.page.keyboard.type("Penguins\n")
    expect(editor.root.get_by_role("toolbar")).to_contain_text(NAME)
    editor.root.get_by_label("Auto-run").click()
    editor.root.get_by_label("Keep the flow's results").click()
    return editor


def read_and_filter(tab, editor):
    drag(tab.page, centre_of(tab.item("penguins.csv")), editor.point(0.05, 0.05))
    expect(editor.inspector).to_contain_text("344 rows")
    editor.button("Menu of body_mass_g").click()
    choice = tab.page.get_by_role("menuitem", name="by a value…")
    expect(choice).to_be_visible()
    take_picture("tutorial-menu.png", editor.root)
    choice.click()
    expect(Hands(editor).field("Value")).to_be_focused()
    tab.page.keyboard.type("3500\n")
    expect(editor.inspector).to_contain_text("271 rows")


def chart_and_select(editor, path):
    hands = Hands(editor)
    editor.button("Menu of flipper_length_mm").click()
    editor.page.get_by_role("menuitem", name="histogram").click()
    hands.field("Kind").select_option(label="scatter")
    expect(editor.inspector).to_contain_text("Choose a column for Y")
    for label, column in (("Y", "body_mass_g"), ("Colour by", "species")):
        hands.field(label).click()
        hands.pick(column)
    expect(editor.inspector.locator(".jb-chart-legend")).to_contain_text("Gentoo")
    chart = Chart(editor.root)
    chart.drag((0.6, 0.02), (0.99, 0.58))
    expect(chart.footer).to_contain_text("of 271 rows")
    expect(editor.node("chart")).to_contain_text(" of 271 rows")
    until(lambda: f"{len(selected_birds(path))} of 271 rows" in editor.node("chart").inner_text())
    expect(chart.footer).to_contain_text(f"{len(selected_birds(path))} of 271 rows")
    take_picture("editor.png", editor.root, down_to=editor.button("Try several values").last)


def add_input_and_output(editor, path):
    hands = Hands(editor)
    hands.pull(editor.pin("chart", "selected", "source"), (0.99, 0.5), "flow output", "agent_output")
    hands.write("Name", "Selected birds")
    hands.tidy_up()
    hands.pull(editor.pin("filter_rows", "value", "target"), (0.2, 0.8), "number input", "agent_number_input")
    expect(hands.field("Value")).to_have_value("3500")
    hands.write("Name", "Least mass in grams")
    hands.tidy_up()
    editor.page.mouse.click(*editor.point(0.99, 0.02))
    hands.write("Page description", "Drag over the chart to list the birds.")
    until(lambda: "list the birds." in path.read_text())
    editor.expect_status("completed", *NODES)


def find_it_again(tab, path):
    editor = tab.double_click(path)
    editor.expect_status("completed", *NODES)
    expect(editor.node("filter_rows")).to_contain_text("kept from")
    expect(Chart(editor.root).footer).to_contain_text(f"{len(selected_birds(path))} of 271 rows")
    take_picture("jupyterlab.png", tab.page.locator("#main"))
    editor.button("Preview page").click()
    expect(editor.root.get_by_role("heading", name="Penguins")).to_be_visible()


def visit(page, server):
    page.goto(f"{server.url}/?token={server.token}")
    page.get_by_label("Least mass in grams").fill("4000")
    page.get_by_role("button", name="Run", exact=True).click()
    birds, chart = pd.read_csv(PENGUINS).query("body_mass_g >= 4000"), Chart(page.locator("body"))
    expect(chart.footer).to_contain_text(f"of {len(birds)} rows")
    before = chart.footer.inner_text()
    chart.drag((0.02, 0.6), (0.4, 0.99))
    expect(chart.footer).not_to_have_text(before, use_inner_text=True)
    table = page.locator(".jb-table")
    until(lambda: f"{chart.footer.inner_text().split()[0]} rows ×" in table.inner_text())
    is_quiet = "box => getComputedStyle(box, '::placeholder').color !== getComputedStyle(box).color"
    assert page.get_by_placeholder("Search the table").evaluate(is_quiet)
    take_picture("app.png", page.locator(".jb-app"), down_to=table)
    with page.expect_download() as download:
        page.get_by_title("Download").last.click()
    rows = pd.read_csv(download.value.path())
    assert len(rows) == int(chart.footer.inner_text().split()[0])
    assert rows.body_mass_g.min() >= 4000 and "Gentoo" not in set(rows.species)


def test_from_the_launcher_to_a_shared_page(browser, tmp_path):
    with demo(browser, tmp_path) as tab:
        path = tab.server.folder / NAME
        editor = make_a_flow(tab)
        read_and_filter(tab, editor)
        chart_and_select(editor, path)
        add_input_and_output(editor, path)
        from_main_menu(tab, "File", "Shut Down")
        tab.page.locator(".jp-Dialog .jp-mod-accept").click()
        expect(tab.page.get_by_text("Server stopped")).to_be_visible()
    with demo(browser, tmp_path) as tab:
        find_it_again(tab, path)
    saved = path.read_bytes()
    app = Server(tmp_path, "jupyter_blocks.cli", "app", NAME)
    with app, new_page(browser, 900, 1400, device_scale_factor=SCALE) as page:
        visit(page, app)
    assert path.read_bytes() == saved
