"""Editing a flow on the canvas."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.flows import CHAIN, SMALL_BLOCKS
from tests.browser.lab import Editor, centre_of, drag, screenshot
from tests.widgets.editor.exports import wide_export


def test_blocks_come_from_the_palette_by_drag_search_or_a_dropped_wire(notebook, page):
    book = notebook(SMALL_BLOCKS, "flow")
    editor = Editor(book.cell(2))
    expect(editor.canvas).to_contain_text("This flow is empty")
    screenshot(editor.root, "editor-empty")

    editor.button("Add block").click()
    option = editor.root.get_by_role("option", name="Gives a number.")
    drag(page, centre_of(option), editor.point(0.4, 0.1))
    expect(editor.node("number")).to_be_visible()
    assert abs(editor.node("number").bounding_box()["x"] - editor.point(0.4, 0.1)[0]) < 3

    drag(page, centre_of(editor.pin("number", "result", "source")), editor.point(0.7, 0.2))
    expect(editor.root.get_by_role("option", name="Height")).to_have_count(0)  # a number is no table
    editor.choose("double")
    book.wait_until("wires()", ["number.result>double.x"])

    book.execute("@jb.block\ndef latecomer(): return 1")
    page.mouse.dblclick(*editor.point(0.1, 0.2))
    expect(editor.root.get_by_role("option", name="Latecomer")).to_be_visible()
    editor.choose("词数")  # the Chinese name is found in English too
    book.wait_until("ids()", ["double", "number", "word_character_count"])


@pytest.mark.essential
@pytest.mark.firefox
def test_wires_light_up_refuse_merge_and_change_kind(notebook, page):
    nodes = """
        for block, id in [(number, "a"), (number, "other"), (double, "b"), (height, "h")]:
            flow.add(block, id)
        flow.connect(flow["other"], flow["h"])
        flow.connect(flow["other"].outputs.error, flow["b"].inputs.x)
        flow
    """
    book = notebook(SMALL_BLOCKS, nodes)
    editor = Editor(book.cell(2))

    def only_fitting_pins_are_lit():
        expect(editor.node("b").locator("[data-fits='true']")).to_contain_text("x")
        expect(editor.node("h").locator("[data-fits='true']")).to_have_count(0)
        screenshot(editor.root, "editor-pulling")

    editor.wire("a.result", "h.table", only_fitting_pins_are_lit)
    expect(editor.root.get_by_role("alert")).to_contain_text(re.compile("gives integer.*takes table"))
    editor.wire("a.result", "b.x")
    expect(editor.root.get_by_role("status")).to_contain_text("b.x now takes values from 2 wires")
    expect(editor.wires).to_have_count(3)
    dashes = editor.root.locator(".react-flow__edge-path").evaluate_all(
        "all => all.map(e => getComputedStyle(e).strokeDasharray)"
    )
    assert len(set(dashes)) == 3
    screenshot(editor.root, "editor-wires")
    editor.button("Keep only the new one").click()
    book.wait_until("wires()", ["a.result>b.x", "other>h"])

    wire = editor.root.get_by_label("a.result → b.x").locator("path").first
    middle = """path => {
        const {x, y} = path.getPointAtLength(path.getTotalLength() / 2).matrixTransform(path.getScreenCTM());
        return [x, y];
    }"""
    page.mouse.click(*wire.evaluate(middle))
    editor.button("Make static").click()
    book.wait_until("[link.static for link in flow.links if link.target.pin]", [True])
    editor.button("Remove wire").click()
    book.wait_until("wires()", ["other>h"])

    editor.wire("a.@order", "b.@order")
    book.wait_until("wires()", ["a>b", "other>h"])


def test_entries_advanced_pins_and_widgets(notebook, page):
    nodes = """
        slider = ipywidgets.IntSlider(7, description="Level")
        flow.add(number, "a", value=slider)
        flow.add(total, "sum")
        flow
    """
    book = notebook(SMALL_BLOCKS, nodes)
    editor = Editor(book.cell(2))
    expect(editor.nodes.filter(has_text="Level")).to_contain_text("7")
    expect(editor.pin("sum", "start", "target")).to_have_count(0)
    editor.node("sum").get_by_role("button", name="1 more").click()
    editor.wire("a.result", "sum.start")
    editor.button("Add an entry: parts").click()
    editor.choose("first")
    editor.wire("a.result", "sum.parts/%22first%22")
    book.wait_until("wires()", ["a.result>sum.parts['first']", "a.result>sum.start"])
    editor.button("Run").click()
    expect(editor.node("sum").locator(".jb-glimpse")).to_have_text("14")


@pytest.mark.firefox
def test_moving_copying_deleting_and_undoing(notebook, page):
    book = notebook(SMALL_BLOCKS, CHAIN, "second = jb.Flow(); second")
    editor = Editor(book.cell(2))
    places = lambda: [editor.node(id).bounding_box() for id in "abc"]  # noqa: E731
    before = places()
    x, y = centre_of(editor.node("b").locator("b"))
    drag(page, (x, y), (x + 10, y + 90))
    expect(editor.button("Undo")).to_be_enabled()
    after = places()
    assert (after[0], after[2]) == (before[0], before[2])
    assert after[1]["y"] > before[1]["y"] + 60
    style = editor.node("b").get_attribute("style")
    page.keyboard.press("Control+z")
    expect(editor.node("b")).not_to_have_attribute("style", style)
    assert places() == before

    editor.select("a")
    editor.inspector.get_by_label("Value").fill("41")
    editor.select("b")
    page.keyboard.press("F2")
    editor.choose("Twice")
    expect(editor.node("b")).to_contain_text("Twice")
    editor.node("c").locator("b").click(modifiers=["Shift"])
    page.keyboard.press("Control+c")
    expect(editor.root.locator(".jb-toast")).to_contain_text("Copied")
    page.keyboard.press("Control+d")
    book.wait_until("wires()", ["a.result>b.x", "a.result>b_2.x", "b.result>c.x", "b_2.result>c_2.x"])
    expect(editor.node("b_2")).to_have_class(re.compile("selected"))
    page.keyboard.press("Control+a")
    page.keyboard.press("Delete")
    book.wait_until("ids()", [])
    for _ in range(4):
        page.keyboard.press("Control+z")
    book.wait_until("(ids(), a.values, len(wires()))", (["a", "b", "c"], {"value": 3}, 2))
    page.keyboard.press("Control+Shift+z")
    book.wait_until("a.values", {"value": 41})

    other = Editor(book.cell(3))
    page.mouse.click(*other.point(0.5, 0.2))
    page.keyboard.press("Control+v")
    expect(other.node("b")).to_contain_text("Twice")
    book.wait_until("(len(second.nodes), len(second.links))", (2, 1))


def test_grouping_replacing_and_notes(notebook, page):
    book = notebook(SMALL_BLOCKS, CHAIN)
    editor = Editor(book.cell(2))
    editor.select("b")
    editor.node("c").locator("b").click(modifiers=["Shift"])
    editor.node("c").locator("b").click(button="right")
    screenshot(editor.root, "editor-menu")
    editor.root.get_by_role("option", name="Group into a sub-flow").click()
    book.wait_until("wires()", ["a.result>group.x"])
    editor.button("Run").click()
    expect(editor.node("group").locator(".jb-glimpse")).to_have_text("12")

    editor.node("group").locator("b").dblclick()
    editor.node("c").locator("b").click(button="right")
    editor.choose("replace")
    editor.choose("number")
    expect(editor.node("c")).to_contain_text("Number")
    screenshot(editor.root, "editor-sub-flow")
    editor.button("Sums").click()
    editor.expect_status("stale", "group")
    editor.button("Run").click()
    expect(editor.node("group").locator(".jb-glimpse")).to_have_text("6")  # the wires moved to the new block's pins

    page.keyboard.press("n")
    editor.inspector.get_by_label("Text").fill("Check the <b>units</b>")
    expect(editor.node("note")).to_contain_text("Check the <b>units</b>")


@pytest.mark.firefox
def test_a_flow_is_built_and_run_by_keyboard_and_no_key_reaches_the_notebook(notebook, page):
    book = notebook(SMALL_BLOCKS, "flow")
    editor, keys = Editor(book.cell(2)), page.keyboard
    editor.canvas.focus()
    for name in ("number", "double"):
        keys.press("a")
        editor.choose(name)
        expect(editor.inspector.locator(".jb-name code")).to_have_text(name)
        expect(editor.inspector.get_by_role("textbox").first).to_be_focused()
        keys.press("Escape")
    keys.press("ArrowLeft")
    keys.press("w")
    editor.choose("double.x")
    expect(editor.inspector.get_by_label("Value")).to_be_visible()
    keys.press("Enter")
    keys.press("Control+a")
    keys.type("21")
    keys.press("Escape")
    keys.press("Control+Enter")
    expect(editor.node("double").locator(".jb-glimpse")).to_have_text("42")

    for focused in (editor.canvas, editor.node("number"), editor.button("Run"), editor.button("Run up to here")):
        focused.focus()
        for key in ("d", "d", "x", "v", "y", "r", "1", "Shift+Enter"):
            keys.press(key)
    editor.canvas.focus()
    for key in ("Delete", "d", "d", "x"):
        keys.press(key)
    book.wait_until("ids()", ["double"])
    assert book.cell_count() == 3
    expect(editor.canvas).to_be_focused()

    keys.press("Shift+F")
    assert editor.root.bounding_box() == {"x": 0, "y": 0, "width": 1400, "height": 1000}
    for _ in ("the notice", "the selection", "the full window"):
        keys.press("Escape")
    expect(editor.button("Full window")).to_have_attribute("aria-pressed", "false")


def test_saving_opening_and_a_file_changed_by_someone_else(notebook, page):
    opened = """
        other = jb.Flow("Report")
        other.add(blocks.WriteFileBlock, "write", path="out.txt", content="x")
        other.save("report.flow.json")
    """
    book = notebook(SMALL_BLOCKS, CHAIN, opened)
    editor = Editor(book.cell(2))
    editor.button("Commands").click()
    editor.choose("save as")
    editor.choose("sums")
    expect(editor.root.get_by_role("toolbar")).to_contain_text("sums.flow.json")
    editor.button("Run").click()
    editor.expect_status("completed", "c")
    editor.button("Earlier runs").click()
    editor.inspector.get_by_role("button", name="Done").click()
    expect(editor.inspector.locator(".jb-history-run")).to_contain_text("result: 12")
    screenshot(editor.root, "editor-history")

    editor.button("Commands").click()
    editor.choose("copy as python")
    expect(editor.root.locator(".jb-toast")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").strip() == book.execute("print(flow.to_python())")

    file = book.path.with_name("sums.flow.json")
    file.write_text(theirs := file.read_text().replace('"value": 3', '"value": 50'))
    editor.select("a")
    editor.inspector.get_by_label("Value").fill("4")
    expect(editor.root.get_by_role("alert")).to_contain_text("changed by someone else")
    assert file.read_text() == theirs
    editor.button("Load the file").click()
    expect(editor.node("a")).to_contain_text("50")

    editor.button("Save as").click()
    editor.choose("copy")
    expect(editor.root.get_by_role("toolbar")).to_contain_text("copy.flow.json")
    assert file.read_text() == theirs

    editor.button("Open").click()
    editor.root.get_by_role("option", name="report.flow.json").click()
    expect(editor.root.get_by_role("status")).to_contain_text("Nodes that write files: write.")
    editor.expect_status("idle", "write")
    expect(editor.canvas).to_be_focused()


def test_a_report_is_put_together_without_the_manual(notebook, page):
    read = 'flow.add(jb.registry.get("ReadTableBlock"), "read", path="penguins.csv")\nflow'
    book = notebook(SMALL_BLOCKS, read)
    editor = Editor(book.cell(2))
    drag(page, centre_of(editor.pin("read", "table", "source")), editor.point(0.7, 0.1))
    editor.choose("average")
    editor.inspector.get_by_role("button", name="Add", exact=True).first.click()
    expect(editor.inspector.get_by_label("Item 1")).to_be_focused()
    page.keyboard.type("species")
    book.wait_until("flow['group_rows'].values['by']", ["species"])

    above = editor.node("group_rows").bounding_box()
    just_below = (above["x"] + 5, above["y"] + above["height"] + 10)
    drag(page, centre_of(editor.pin("group_rows", "table", "source")), just_below)
    editor.choose("template")
    book.wait_until("len(flow.links)", 2)
    editor.button("Fit to view").click()
    above, below = (editor.node(id).bounding_box() for id in ("group_rows", "fill_text_template"))
    assert below["y"] > above["y"] + 1.5 * above["height"]  # room for the glimpse

    expect(editor.root.get_by_role("toolbar")).to_contain_text("will not survive a restart")
    editor.button("Save").click()
    editor.root.get_by_role("status").filter(has_text="Saved.").get_by_role("button", name="Copy").click()
    expect(editor.root.get_by_role("status").filter(has_text="Copied")).to_be_visible()
    assert book.execute(f"print({page.evaluate('navigator.clipboard.readText()')} is flow)") == "True"
    screenshot(editor.root, "editor-saved")


def test_an_import_asks_first_and_opens_in_view_with_titles(notebook, page):
    book = notebook(SMALL_BLOCKS, CHAIN)
    book.path.with_name("export.json").write_text(json.dumps(wide_export()))
    editor, keys = Editor(book.cell(2)), page.keyboard
    expect(editor.node("b").get_by_title("x: int").last).to_have_text("xinteger")
    editor.select("b")
    editor.button("Run options").click()
    editor.inspector.get_by_label("Retries").fill("2")
    for answer in (lambda: keys.press("Escape"), editor.button("Save first").click):
        editor.button("Open").click()
        editor.root.get_by_role("option", name="export.json").click()
        expect(editor.button("Cancel")).to_be_focused()
        expect(editor.nodes).to_have_count(3)
        screenshot(editor.root, "editor-unsaved")
        answer()
    editor.choose("sums")
    expect(editor.nodes).to_have_count(12)
    assert '"retries": 2' in book.path.with_name("sums.flow.json").read_text()
    expect(editor.canvas).to_be_focused()
    for card in (editor.nodes.first, editor.nodes.last):
        expect(card).to_be_in_viewport(ratio=1)
    expect(editor.nodes.first).to_contain_text("Search the webBlock is missing")
    expect(editor.root).not_to_contain_text("0000")
    screenshot(editor.root, "editor-import")


def test_a_large_flow_is_first_drawn_where_it_stays(notebook, page):
    chains = """
for n in range(300):
    flow.add(double, f"n{n}", x=flow[f"n{n - 1}"].outputs.result if n % 10 else 1)
flow
"""
    page.evaluate("""() => {
        window.firstPlace = new Promise(found => {
            const look = () => {
                const card = document.querySelector(".react-flow__node[data-id='n0']");
                card ? found(card.closest(".react-flow__viewport").style.transform) : requestAnimationFrame(look);
            };
            look();
        });
    }""")
    editor = Editor(notebook(SMALL_BLOCKS, chains).cell(2))
    expect(editor.node("n36")).to_be_visible()
    place = editor.root.locator(".react-flow__viewport").evaluate("view => view.style.transform")
    assert page.evaluate("firstPlace") == place == "translate(20px, 20px) scale(0.5)"
