"""Writing a Python node, sending a flow with its code, and trusting one."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.firefox import double_click
from tests.browser.flow_tab import FlowTab
from tests.browser.lab import Editor, screenshot
from tests.engine.parts import until

FLOW = """
def numbers() -> list[int]:
    return [1, 2, 0]

flow = jb.Flow.open("a.flow.json")
flow.add(numbers, "numbers")
flow
"""


@pytest.mark.essential
@pytest.mark.firefox
def test_a_python_node_is_written_run_undone_and_trusted_by_a_colleague(notebook, page, server):
    book = notebook(FLOW)
    editor, path = Editor(book.cell(1)), book.path.with_name("a.flow.json")
    editor.button("Include the code").click()
    until(lambda: "return [1, 2, 0]" in path.read_text())

    double_click(editor.canvas, position={"x": 420, "y": 60})
    editor.choose("python")
    box = editor.inspector.get_by_role("textbox", name="Code")
    expect(box).to_be_focused()
    editor.root.get_by_role("button", name="Fit").click()
    editor.wire("numbers.result", "transform.value")
    editor.select("transform")

    def write(text):
        box.click()
        page.keyboard.press("Control+A")
        page.keyboard.type(text)

    write("def invert(value, top: float = 1):\nfirst = value[0]\nreturn [top / each for each in value")
    page.keyboard.press("Escape")
    expect(box.locator(".jb-error-line")).to_have_text("    return [top / each for each in value")
    expect(editor.node("transform")).to_contain_text("Has a problem")
    box.click()
    page.keyboard.press("Control+End")
    page.keyboard.type("]")
    page.keyboard.press("Control+Enter")
    editor.expect_status("failed", "transform")
    expect(editor.inspector).to_contain_text("Line 3: division by zero")
    expect(editor.pin("transform", "top", "target")).to_be_visible()
    screenshot(page, "python-node")

    write("def invert(items, top: float = 1):\nreturn sum(items) + top")
    editor.button("Run").click()
    editor.expect_status("completed", "transform")
    book.wait_until("flow.last_run[flow['transform'].outputs.result]", 4)
    editor.button("Undo").click()
    expect(box).to_contain_text("top / each")
    editor.button("Redo").click()
    expect(box).to_contain_text("sum(items)")

    data = json.loads(path.read_text())
    data["code"]["cells"].append("open('marker', 'w').close()  # <b>\u202e")
    sent = path.with_name("sent.flow.json")
    sent.write_text(json.dumps(data))
    tab = FlowTab(page, server)
    tab.command("docmanager:open", path=tab.named(sent))
    theirs = tab.editor()
    expect(theirs.node("numbers")).to_contain_text("Not trusted yet")
    theirs.select("numbers")
    screenshot(page, "untrusted")
    theirs.button("Read the code").click()
    expect(theirs.root.locator(".jb-code-review")).to_contain_text("open('marker', 'w').close()  # <b>\\u202e")
    screenshot(page, "code-review")
    assert not path.with_name("marker").exists()
    theirs.button("Trust this code").click()
    theirs.button("Run").click()
    theirs.expect_status("completed", "numbers", "transform")
    assert path.with_name("marker").exists()
    tab.close()
