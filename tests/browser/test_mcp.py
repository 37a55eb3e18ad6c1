from playwright.sync_api import expect

from tests.browser.lab import Editor, screenshot

SET_UP = """
    import os, pathlib
    from tests.ai.mcp.setting import PLAIN, TIME, Home, tool
    os.environ["JUPYTER_BLOCKS_HOME"] = os.getcwd()
    home = Home(pathlib.Path.cwd())
    home.configure(time=TIME, office=PLAIN, broken={"command": "no-such-program"})
    fields = {
        "to": {"type": "string", "description": "Who <i>gets</i> it"},
        "priority": {"enum": ["low", "high"], "default": "low"},
        "copies": {"type": "array", "items": {"type": "string"}},
        "send-at": {"type": "string", "format": "date"},
        "draft": {"type": "boolean"},
    }
    home.offer(tool("send-mail", fields, ["to"], read_only=False, description="<b>Sends</b> a mail."))
"""


def test_a_tool_is_found_filled_in_and_reviewed(notebook, page):
    book = notebook(SET_UP, "flow = jb.Flow('Errand'); flow")
    editor = Editor(cell := book.cell(2))
    book.wait_until("home.requests()", [])

    def search(text, wanted):
        editor.canvas.press("a")
        expect(editor.root.get_by_role("dialog").get_by_role("combobox")).to_be_focused()
        page.keyboard.type(text)
        expect(editor.root.get_by_role("option", name=wanted)).to_be_visible(timeout=60_000)

    search("mcp", "Convert time (time)")
    screenshot(cell, "mcp-search")
    editor.root.get_by_role("option", name="MCP server broken").click()
    expect(editor.root).to_contain_text("There is no program 'no-such-program'")
    screenshot(cell, "mcp-broken")
    search("current time (", "Get current time (time)")
    page.keyboard.press("Enter")
    editor.inspector.get_by_role("textbox", name="Timezone").fill("Europe/Oslo")
    editor.button("Run up to here").click()
    editor.expect_status("completed", "get_current_time")
    expect(editor.inspector).to_contain_text("day_of_week")
    screenshot(cell, "mcp-result")
    search("send mail", "Send mail (office)")
    page.keyboard.press("Enter")
    expect(editor.inspector).to_contain_text("<b>Sends</b> a mail.")
    editor.inspector.get_by_role("textbox", name="To", exact=True).fill("Ada")
    screenshot(cell, "mcp-form")
    editor.button("Run up to here").click()
    expect(editor.inspector.locator(".jb-review")).to_contain_text("Send mail (office) · Check these inputs")
    screenshot(cell, "mcp-review")
    book.wait_until("home.calls()", [])
    editor.button("Approve").click()
    editor.expect_status("completed", "send_mail")
    book.wait_until("home.requests('tools/call')[0]['params']['arguments']", {"to": "Ada"})
    book.execute("home.configure(time=TIME)")
    editor.select("get_current_time")
    editor.select("send_mail")
    expect(editor.root).to_contain_text("'office' is not set up")
    screenshot(cell, "mcp-not-set-up")
