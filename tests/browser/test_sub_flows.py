"""Inside a sub-flow on the canvas, and what a cell run again does to edits made there."""

import re

from playwright.sync_api import expect

from tests.browser.flows import CHAIN, SMALL_BLOCKS
from tests.browser.lab import Editor, screenshot

CHECKED_STREAM = """
@jb.block
def check(x: int, most: int = 3) -> int:
    print("checking", x)
    if x > most:
        raise ValueError(f"{x} is too large")
    return x

items = flow.add(count, "items", upto=3)
twice = flow.add(double, x=items.outputs.result)
checked = flow.add(check, x=twice.outputs.result)
flow.add(double, "last", x=checked.outputs.result)
flow
"""


def add_to_selection(editor, id):
    editor.node(id).locator("b").click(modifiers=["Shift"])


def test_a_failure_is_followed_into_sub_flows_and_mended_there(notebook, page):
    book = notebook(SMALL_BLOCKS, CHECKED_STREAM)
    editor, keys = Editor(book.cell(2)), page.keyboard
    trail = editor.root.get_by_role("navigation")
    editor.select("items")
    add_to_selection(editor, "check")
    keys.press("Control+g")
    expect(editor.root.get_by_role("alert")).to_contain_text("Double lies between")
    editor.select("double")
    add_to_selection(editor, "check")
    keys.press("Control+g")
    expect(editor.inspector.locator(".jb-name code")).to_have_text("group")
    expect(editor.canvas).to_be_focused()
    keys.press("F2")
    editor.choose("Checks")
    editor.button("Open sub-flow").click()
    expect(trail).to_contain_text("Checks")
    expect(editor.canvas).to_be_focused()
    editor.select("check")
    keys.press("Control+g")
    expect(editor.node("group")).to_be_visible()

    editor.button("Run").click()
    expect(editor.node("group").locator(".jb-glimpse")).to_have_text("Check: 4 is too large")
    expect(editor.node("double").locator(".jb-glimpse")).to_have_text("4")
    expect(trail).to_contain_text("item 2 of 3, the first that failed")
    keys.press("o")
    editor.select("check")
    expect(editor.inspector.get_by_role("alert")).to_have_text("4 is too large")
    expect(editor.inspector).to_contain_text("checking 4")
    editor.inspector.get_by_text("Traceback", exact=True).click()
    expect(editor.inspector.locator(".jb-failure pre")).to_contain_text("Cell In[3], line 5, in check")
    screenshot(editor.root, "editor-sub-flow-failure")

    editor.inspector.get_by_label("Most").fill("many")
    trail.get_by_role("button", name="Sums").click()
    expect(editor.node("group")).to_contain_text("Has a problem inside")
    editor.button("Problems (1)").click()
    editor.root.get_by_role("option", name="Checks › Group › Check › Most").click()
    expect(editor.inspector.get_by_label("Most")).to_be_focused()
    editor.inspector.get_by_label("Most").fill("10")
    editor.button("Run this sub-flow").click()
    expect(editor.node("check").locator(".jb-glimpse")).to_have_text("6")

    trail.get_by_role("button", name="Sums").click()
    expect(editor.node("group")).to_have_class(re.compile("selected"))
    keys.press("Control+Shift+g")
    book.wait_until("'double' in ids()")
    keys.press("Control+z")
    expect(editor.node("double")).to_have_count(0)
    keys.press("Control+z")  # the value typed two levels down, which comes into view
    expect(trail).to_contain_text(re.compile("Sums.*Checks.*Group"))
    expect(editor.node("check").locator(".jb-pin-value")).not_to_have_text("10")


def test_a_cell_run_again_says_what_it_undid_and_undo_brings_it_back(notebook, page):
    book = notebook(SMALL_BLOCKS, CHAIN, 'flow = jb.Flow("Afresh")' + CHAIN)
    keys = page.keyboard
    editor = Editor(book.cell(3))
    editor.select("b")
    add_to_selection(editor, "c")
    keys.press("Control+g")
    book.wait_until("ids()", ["a", "group"])
    editor = Editor(book.run_cell(3))
    news = editor.root.locator(".jb-news")
    expect(news).to_contain_text("It dropped")
    screenshot(book.cell(3), "editor-news")
    news.get_by_role("button", name="Undo").click()
    expect(editor.node("group")).to_be_visible()
    expect(news).to_have_count(0)
    editor.select("group")
    editor.button("Ungroup").click()
    expect(editor.canvas).to_be_focused()
    book.wait_until("wires()", ["a.result>b.x", "b.result>c.x"])

    editor = Editor(book.run_cell(2))  # the same flow, which this cell only adds to
    editor.select("b")
    keys.press("Delete")
    expect(editor.nodes).to_have_count(2)
    editor.wire("a.result", "c.x")
    book.wait_until("wires()", ["a.result>c.x"])
    editor = Editor(book.run_cell(2))
    news = editor.root.locator(".jb-news")
    expect(news).to_contain_text("It added b.")
    news.get_by_role("button", name="Undo").click()
    book.wait_until("(ids(), wires())", (["a", "c"], ["a.result>c.x"]))
    editor = Editor(book.run_cell(2))
    news.get_by_role("button", name="Close").click()
    expect(news).to_have_count(0)
    assert book.execute("print(ids())") == "['a', 'b', 'c']"
