"""A library's functions on the canvas."""

from playwright.sync_api import expect

from tests.browser.flows import SMALL_BLOCKS
from tests.browser.lab import Editor, centre_of, drag, screenshot


def test_an_import_path_adds_a_block_whose_parts_are_wired_one_by_one(notebook, page):
    book = notebook(SMALL_BLOCKS, "import sys\nflow")
    editor = Editor(book.cell(2))
    editor.button("Add block").click()
    editor.choose("colorsys.rgb_to_hsl")
    expect(editor.root.get_by_role("alert")).to_contain_text("Did you mean 'rgb_to_h")

    page.mouse.dblclick(*editor.point(0.05, 0.1))
    page.keyboard.type("tabnanny.check")
    expect(editor.root.get_by_role("option")).to_contain_text("tabnanny.check")
    book.wait_until("'tabnanny' in sys.modules", False)
    page.keyboard.press("Escape")

    page.mouse.dblclick(*editor.point(0.05, 0.1))
    page.keyboard.type("numpy.histogram")
    screenshot(editor.root, "editor-import-path")
    page.keyboard.press("Enter")
    editor.inspector.get_by_label("A", exact=True).fill("[1, 2, 2, 5]")
    editor.inspector.get_by_label("Bins", exact=True).fill("2")
    editor.button("Run").first.click()
    editor.expect_status("completed", "histogram")

    editor.button("Wire one part: result").click()
    part = editor.root.get_by_role("option", name="bin_edges: ndarray (3)")
    expect(part).to_be_visible()
    screenshot(editor.root, "editor-parts")
    part.click()
    drag(page, centre_of(editor.pin("histogram", "result/1", "source")), editor.point(0.55, 0.1))
    editor.choose("numpy.max")
    editor.button("Run").first.click()
    expect(editor.node("max").locator(".jb-glimpse")).to_have_text("5.0")
