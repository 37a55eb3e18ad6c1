"""An analyst's job, built on the canvas: exports, a filter, a formula, a join, summaries, a workbook."""

import shutil

import pandas as pd
from playwright.sync_api import expect

from tests.browser.lab import Editor, centre_of, drag, screenshot
from tests.paths import EXAMPLES


def test_a_folder_of_exports_becomes_a_workbook_by_mouse(notebook, page):
    page.set_viewport_size({"width": 1700, "height": 1100})
    book = notebook("flow = jb.Flow(); flow")
    folder = book.path.parent
    shutil.copytree(EXAMPLES / "flights", folder, dirs_exist_ok=True)
    editor = Editor(book.cell(1))
    editor.root.get_by_title("Full window").click()
    form, options = editor.inspector.locator(".jb-side"), editor.root.locator(".jb-suggestions").get_by_role("option")

    def field(label):
        return form.get_by_label(label, exact=True).locator("visible=true").last

    def pick(text):
        options.filter(has=page.get_by_text(text, exact=True)).click()

    def add_to(group):
        form.get_by_role("group", name=group).get_by_role("button", name="Add", exact=True).click()

    def place(name, id, x, y, after=None):
        if after:
            drag(page, centre_of(editor.pin(after, "table", "source")), editor.point(x, y))
        else:
            page.mouse.dblclick(*editor.point(x, y))
        editor.choose(name)
        expect(form.locator(".jb-name code")).to_have_text(id)

    editor.button("Add block").click()
    editor.choose("Read table")
    field("File").fill("exports")
    card = editor.node("read_table").locator("b").first
    drag(page, centre_of(card), editor.point(0.06, 0.04))

    place("Filter rows", "filter_rows", 0.2, 0.03, after="read_table")
    field("Column").click()
    expect(options).to_have_text(["Run up to Read table"])
    screenshot(editor.root, "tables-not-run")
    pick("Run up to Read table")
    pick("origin")
    field("Operator").select_option(label="is one of")
    for origin in ("JFK", "LGA"):
        add_to("Value")
        expect(options).to_have_count(3)
        pick(origin)

    place("Add column", "add_column", 0.38, 0.03, after="filter_rows")
    field("Name").fill("gain")
    form.get_by_role("button", name="Run up to Filter rows").click()
    expect(editor.node("filter_rows")).to_contain_text("In: 13,472 rows")
    field("Formula").press_sequentially("dep")
    expect(options.first).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Tab")
    page.keyboard.type(" - arr_dely")
    expect(form.locator("mark")).to_have_text("arr_dely")
    page.keyboard.press("Backspace")
    pick("arr_delay")
    expect(form.get_by_role("table", name="First results")).to_contain_text("Result")
    screenshot(editor.root, "tables-preview")

    place("Read table", "read_table_2", 0.38, 0.62)
    field("File").fill("airports.csv")
    place("Join tables", "join_tables", 0.56, 0.03, after="add_column")
    editor.wire("read_table_2.table", "join_tables.right")
    add_to("Match on")
    pick("Run up to Add column")
    pick("dest")
    add_to("Right table's columns")
    pick("Run up to Read table 2")
    pick("faa")
    editor.button("Run up to here").click()
    expect(editor.node("join_tables")).to_contain_text("No partner: ")

    place("Group rows", "group_rows", 0.76, 0.03, after="join_tables")
    add_to("Group by")
    page.keyboard.type("nam")
    expect(options).to_have_count(1)
    expect(options).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Enter")
    add_to("Summaries")
    pick("gain")

    place("Write workbook", "write_workbook", 0.76, 0.62)
    field("File").fill("gains.xlsx")
    book = editor.node("write_workbook")
    book.get_by_title("Add an entry").click()
    editor.choose("Losses")
    editor.wire("group_rows.table", "write_workbook.sheets/%22Losses%22")
    expect(form).to_contain_text("From Group rows")
    book.get_by_text("Losses").dblclick()
    editor.choose("Gains")
    editor.wire("read_table_2.table", "write_workbook.sheets")
    expect(book.locator("[data-part] .jb-pin-name")).to_have_text(['["Gains"]', '["table"]'])
    editor.button("Run").click()
    editor.expect_status("completed", "write_workbook")

    flights = pd.concat(map(pd.read_csv, (folder / "exports").iterdir())).query("origin != 'EWR'")
    flights = flights.merge(pd.read_csv(folder / "airports.csv"), how="left", left_on="dest", right_on="faa")
    expect(editor.node("join_tables")).to_contain_text(f"No partner: {flights.faa.isna().sum()} left")
    gains = (flights.dep_delay - flights.arr_delay).groupby(flights.name, dropna=False).mean()
    written = pd.read_excel(folder / "gains.xlsx", "Gains", index_col=0, engine="calamine").iloc[:, 0]
    pd.testing.assert_series_equal(written.sort_index(), gains, check_names=False)
