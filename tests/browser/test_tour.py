"""The tour that `jupyter blocks demo` opens, done with mouse and keyboard."""

import re

from playwright.sync_api import expect

from tests.browser.lab import LAB_OPTIONS, Editor, Notebook, Server, centre_of, drag, screenshot

SECRET = "marker-7c41e9"


def test_the_tour(own_page, tmp_path):
    with Server(tmp_path, "jupyter", "blocks", "demo", *LAB_OPTIONS) as server:
        path = server.folder / "jupyter-blocks-examples" / "tour.ipynb"
        own_page.goto(f"{server.url}/?token={server.token}")
        book = Notebook(own_page, path)
        book.run_cell(1)
        fill_a_built_in_form(book)
        write_blocks(book)
        editor = see_a_flow(book)
        edit_on_the_canvas(book, editor)
        move_a_slider(book)
        wire_two_forms(book)
        saved = book.saved_text()
        assert "application/vnd.jupyter.widget-state+json" in saved
        assert SECRET not in saved


def run_cell_with(book, text):
    return book.run_cell(book.index_of(text))


def output(cell, title):
    return cell.locator(".jb-output", has=cell.page.get_by_text(title, exact=True)).locator(".jb-value")


def fill_a_built_in_form(book):
    form = book.cell(1)
    form.get_by_label("Text").press_sequentially("Hello, how are you?")
    form.get_by_role("button", name="Run").click()
    expect(output(form, "Word count")).to_have_text("4")
    expect(output(form, "Character count")).to_have_text("19")
    screenshot(book.page, "tour-1")


def write_blocks(book):
    form = run_cell_with(book, "def repeat")
    form.get_by_label("Text").fill("ab")
    form.get_by_label("Times").fill("3")
    form.get_by_role("button", name="Run").click()
    expect(output(form, "Result")).to_have_text("ab ab ab")

    form = run_cell_with(book, "class SignBlock")
    expect(form.get_by_label("Key")).to_have_attribute("type", "password")
    expect(form.get_by_label("Length")).to_have_count(0)
    form.get_by_label("Message").fill("Meet at noon")
    form.get_by_label("Key").press_sequentially(SECRET)
    form.get_by_role("button", name="Advanced").click()
    form.get_by_label("Length").fill("10")
    form.get_by_role("button", name="Run").click()
    signature = book.execute(f"print(hmac.digest(b'{SECRET}', b'Meet at noon', 'sha256').hex()[:10])")
    expect(output(form, "Signature")).to_have_text(signature)
    screenshot(book.page, "tour-2")


def see_a_flow(book):
    editor = Editor(run_cell_with(book, 'jb.Flow("Penguins")'))
    editor.expect_status("completed", "read", "heavy", "mean", "plot")
    expect(editor.wires).to_have_count(3)
    screenshot(book.page, "tour-3-overview")
    editor.select("mean")
    expect(editor.inspector.get_by_label("Aggregate")).to_have_value("mean")
    expect(editor.inspector.get_by_role("row").filter(has_text="Gentoo")).to_contain_text("5085")
    screenshot(book.page, "tour-3")
    return editor


def edit_on_the_canvas(book, editor):
    editor.button("Add block").click()
    screenshot(book.page, "tour-4-palette")
    editor.root.get_by_role("option", name="Describe table").click()
    editor.expect_status("idle", "describe_table")
    editor.button("Fit to view").click()
    editor.wire("heavy.table", "describe_table.table")
    expect(editor.wires).to_have_count(4)
    editor.select("heavy")
    editor.inspector.get_by_label("Value").fill("4500")
    editor.expect_status("stale", "heavy", "mean", "plot")
    editor.expect_status("completed", "read")
    screenshot(book.page, "tour-4-stale")
    editor.button("Run").click()
    editor.expect_status("completed", "heavy", "mean", "plot", "describe_table")
    expect(editor.inspector).to_contain_text("115 rows × 8 columns")
    editor.select("plot")
    expect(editor.inspector.locator("img")).to_be_visible()
    screenshot(book.page, "tour-4")

    cell = run_cell_with(book, "flow.last_run")
    expect(cell).to_contain_text("['read', 'heavy', 'mean', 'plot', 'describe_table'] 4500")
    expect(cell.locator(".jp-OutputArea tbody tr")).to_have_count(3)
    assert book.execute("print(sorted(flow.last_run.fired))") == "['describe_table', 'heavy', 'mean', 'plot']"


def move_a_slider(book):
    cell = run_cell_with(book, "IntSlider")
    picture, slider = cell.locator("img"), cell.get_by_role("slider")
    before = picture.get_attribute("src")
    slider.scroll_into_view_if_needed()
    x, y = centre_of(slider)
    drag(book.page, (x, y), (x + 45, y))
    expect(picture).not_to_have_attribute("src", before)
    book.wait_until("list(flow.last_run[mean.outputs.table].species) if plot.status == 'completed' else 0", ["Gentoo"])
    screenshot(book.page, "tour-5")


def wire_two_forms(book):
    first, second = run_cell_with(book, "first = "), run_cell_with(book, "second = ")
    run_cell_with(book, "words.connect")
    expect(second).to_contain_text(re.compile(r"From Repeat › result"))
    first.get_by_label("Text").fill("one two")
    first.get_by_role("button", name="Run").click()
    expect(second.locator(".jb-arrived")).to_have_text("one two one two")
    expect(output(second, "Word count")).to_have_text("4")
    second.scroll_into_view_if_needed()
    screenshot(book.page, "tour-6")
