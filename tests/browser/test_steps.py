"""From an output to the next step, with the mouse and with the keyboard."""

from playwright.sync_api import expect

from tests.browser.flow_tab import FlowTab, write_flow
from tests.browser.lab import Editor, screenshot

BIRDS = """
    flow = jb.Flow()
    read = flow.add(blocks.ReadTableBlock, "read", path="penguins.csv")
    flow.run()
    flow
"""
REPLIES = """
    from pathlib import Path

    @jb.block
    def ask(town: str) -> dict:
        if town == "Bergen" and not Path("up").exists():
            raise ConnectionError("The server is down")
        return {"town": town, 'a."b"': {"temps": [4, 7.5], "note": "<b>wet</b>"}}

    flow = jb.Flow()
    towns = flow.add(blocks.StepThroughItemsBlock, "towns", items=["Oslo", "Bergen", "Bodø"])
    flow.add(ask, town=towns.outputs.item)
    flow.run(check=False)
    flow["ask"]
"""


def copied_line_gives(book, wanted):
    expect(book.page.locator("[data-said]")).to_have_count(1)
    book.wait_until(book.page.evaluate("navigator.clipboard.readText()"), wanted)


def test_a_table_leads_to_steps_by_mouse_and_by_keyboard(notebook, page):
    book = notebook(BIRDS)
    editor = Editor(book.cell(1))
    menu = page.get_by_role("menu")
    editor.select("read")
    editor.button("Menu of body_mass_g").click()
    expect(menu.get_by_role("menuitem", name="ascending")).to_be_focused()
    screenshot(page, "steps-column-menu")
    page.keyboard.press("Escape")
    expect(editor.button("Menu of body_mass_g")).to_be_focused()
    page.keyboard.press("Enter")
    expect(menu).to_be_visible()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    editor.expect_status("completed", "sort_rows")
    expect(editor.inspector.locator("tbody tr").first).to_contain_text("6300")
    assert editor.node("sort_rows").bounding_box()["x"] > editor.node("read").bounding_box()["x"]

    book.use_dark_theme()
    editor.inspector.locator(".jb-table .jb-scroll").focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(menu).to_have_accessible_name("island: Biscoe")
    screenshot(page, "steps-cell-menu-dark")
    menu.get_by_text("Copy the Python").click()
    copied_line_gives(book, "Biscoe")
    expect(menu).to_have_count(0)
    editor.inspector.get_by_role("cell", name="Gentoo").first.click()
    menu.get_by_text("Keep rows like this").dblclick()
    expect(editor.inspector).to_contain_text("124 rows")
    editor.button("Menu of sex").click()
    menu.get_by_placeholder("new name").fill('<i>"s.x"')
    screenshot(page, "steps-column-menu-dark")
    page.keyboard.press("Enter")
    expect(editor.button('Menu of <i>"s.x"')).to_be_visible()
    page.keyboard.press("Control+z")
    expect(editor.nodes).to_have_count(3)
    book.use_dark_theme(False)

    editor.select("read")
    editor.button("Menu of bill_length_mm").click()
    menu.get_by_text("by a value").click()
    expect(editor.inspector.get_by_label("Value", exact=True)).to_be_focused()
    page.keyboard.type("55")
    expect(editor.inspector.get_by_label("Value", exact=True)).to_have_value("55")
    editor.button("Run").click()
    editor.expect_status("completed", "filter_rows_2")
    screenshot(page, "steps-filter")


def test_a_stream_in_a_cell_leads_to_inputs_parts_and_one_item_again(notebook, page):
    book = notebook(REPLIES)
    cell = book.cell(1)
    cell.get_by_role("button", name="With inputs").click()
    cell.get_by_role("cell", name="town = 'Bodø'").click()
    expect(cell.locator(".jb-stream")).to_contain_text("Ask: item 3")
    cell.get_by_role("button", name='a."b"').click()
    note = cell.locator(".jb-leaf", has_text="<b>wet</b>")
    note.get_by_title("Copy the Python").click()
    copied_line_gives(book, "<b>wet</b>")
    screenshot(cell, "steps-stream")
    (book.path.parent / "up").touch()
    cell.get_by_role("button", name="Run again").dblclick()
    expect(cell.locator(".jb-stream-rows tbody tr")).to_have_count(3)
    expect(cell.get_by_role("alert")).to_have_count(0)
    note.get_by_text("<b>wet</b>").dblclick()
    expect(cell.get_by_role("status")).to_contain_text("Added to the flow")
    book.wait_until("flow.last_run.values(flow['find_in_dictionary'].outputs.output)", ["<b>wet</b>"] * 3)
    screenshot(cell, "steps-picked")
    cell.get_by_role("button", name="Undo").click()
    book.wait_until("len(flow.nodes)", 2)


def test_a_step_in_a_sub_flow_of_a_flows_tab_is_saved(page, server):
    path = write_flow(server.new_folder() / "birds.flow.json")
    tab = FlowTab(page, server)
    tab.command("docmanager:open", path=tab.named(path))
    try:
        editor = tab.editor()
        editor.select("top")
        page.keyboard.press("Control+g")
        editor.button("Run").click()
        editor.button("Open sub-flow").click()
        editor.select("top")
        editor.button("Menu of species").click()
        page.get_by_role("menuitem", name="each value", exact=True).click()
        expect(editor.inspector.locator(".jb-name code")).to_have_text("group_rows")
        editor.button("Run this sub-flow").click()
        expect(editor.inspector.locator("tbody tr").first).to_contain_text("152")
        screenshot(page, "steps-tab")
        assert "group_rows" in path.read_text(encoding="utf-8")
    finally:
        tab.close_all()
