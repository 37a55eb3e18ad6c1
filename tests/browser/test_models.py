import re

from playwright.sync_api import expect

from tests.browser.lab import Editor, screenshot

SERVER = """
    import datetime, threading
    from jupyter_blocks.testing import Reply, ScriptedServer
    server = ScriptedServer().start()
"""
TOOLS = '''
    @jb.block
    def price_of(item: str) -> float:
        """Looks up what an item costs."""
        return 2.5

    @jb.block(is_sensitive_action=True)
    def order(item: str, count: int, day: datetime.date | None = None, is_urgent: bool = False) -> str:
        """Orders an item from the supplier."""
        return f"Ordered {count} of {item}"
'''
AGENT = """
    go_on = threading.Event()
    server.add(
        Reply("I need the price first.", calls=[("price_of", {"item": "flour"})]),
        Reply(calls=[("order", {"item": "flour", "count": 4})]),
        Reply("Four bags of flour are on their way, which comes to ten euros in all.", hold=go_on),
    )
    flow = jb.Flow("Errand")
    flow.add(blocks.AgentBlock, "agent", task="Order flour for ten euros.", model="retired-9")
    flow
"""


def test_an_agent_gets_its_tools_streams_and_waits_for_review(notebook, page):
    editor = Editor(book_cell := (book := notebook(SERVER, TOOLS, AGENT)).cell(3))
    editor.select("agent")
    for name in ("Price of", "Order"):
        editor.inspector.get_by_label("Add a tool").select_option(label=f"{name} (this notebook)")
        expect(editor.inspector.locator(".jb-tool").filter(has_text=name)).to_be_visible()
    editor.button("Run up to here").click()
    editor.expect_status("review", "agent")
    expect(editor.inspector).to_contain_text("price_of gives: 2.5")
    expect(editor.inspector.locator(".jb-review")).to_contain_text("Order · Check these inputs")
    screenshot(book_cell, "models-review")
    expect(editor.button("Approve")).to_be_in_viewport(ratio=1)
    editor.button("Approve").click()
    expect(editor.inspector.locator(".jb-arriving")).to_contain_text("Four bags of flour")
    expect(editor.node("agent")).to_contain_text("Four bags of flour")
    screenshot(book_cell, "models-streaming")
    book.execute("go_on.set()")
    editor.expect_status("completed", "agent")
    expect(editor.node("agent")).to_contain_text(re.compile(r"\d+ tokens"))
    expect(editor.node("agent")).to_contain_text("has no model retired-9")
    expect(editor.inspector).to_contain_text("ten euros in all")
    screenshot(book_cell, "models-done")


def test_a_form_is_filled_from_a_description(notebook):
    script = """server.add('{"item": "rye", "count": 12, "day": "2026-03-02", "is_urgent": true}')"""
    book = notebook(SERVER, TOOLS, script, "form = jb.BlockForm(order, item='flour'); form")
    form = book.cell(4).locator(".jb-form")
    form.get_by_role("button", name="Fill from a description").click()
    form.get_by_label("Description").fill("A dozen bags of rye on 2 March 2026, and hurry")
    form.get_by_role("button", name="Propose").click()
    expect(form.locator(".jb-proposal")).to_have_count(3)
    form.locator(".jb-proposal").get_by_label("Is urgent").uncheck()
    screenshot(form, "models-proposal")
    form.get_by_role("button", name="Accept").click()
    expect(form.get_by_role("textbox", name="Count")).to_have_value("12")
    book.wait_until("[str(each) for each in form.value.values()]", ["flour", "12", "2026-03-02", "False"])


def test_a_filled_node_is_marked(notebook):
    flow = """
        server.add('{"item": "rye"}')
        flow = jb.Flow()
        flow.add(blocks.AgentInputBlock, "wish", name="wish", value="What does rye cost?")
        flow.add(price_of, "price").configure(enable_filling=True)
        flow
    """
    editor = Editor(cell := notebook(SERVER, TOOLS, flow).cell(3))
    editor.select("price")
    editor.button("Run all").click()
    expect(editor.node("price")).to_contain_text("tokens · filled")
    expect(editor.inspector.locator(".jb-filled")).to_contain_text("item = rye")
    screenshot(cell, "models-filled")
