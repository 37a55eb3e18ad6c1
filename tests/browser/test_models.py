import re

from playwright.sync_api import expect

from tests.browser.lab import Editor, centre_of, drag, screenshot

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
    expect(editor.inspector.locator(".jb-filled:visible")).to_contain_text("item = rye")
    screenshot(cell, "models-filled")


def test_columns_are_made_on_the_canvas_tried_and_run(notebook, page):
    page.set_viewport_size({"width": 1500, "height": 1250})
    flow = """
        import json, pandas as pd
        go_on = threading.Event()
        def respond(request):
            number = int(request["messages"][1]["content"].split()[-2])
            answer = json.dumps({"mood": "fine" if number == 3 else ["good", "bad"][number % 2]})
            return Reply(answer, hold=go_on if number >= 30 else None)
        server.respond = respond
        @jb.block
        def reviews() -> pd.DataFrame:
            return pd.DataFrame({"id": range(40), "guest's words": [f"We <b>stayed</b> {n} nights" for n in range(40)]})
        flow = jb.Flow()
        flow.add(reviews, "reviews")
        flow
    """
    editor = Editor((book := notebook(SERVER, flow)).cell(2))
    editor.root.get_by_title("Full window").click()
    form, options = editor.inspector.locator(".jb-side"), editor.root.locator(".jb-suggestions").get_by_role("option")
    drag(page, centre_of(editor.pin("reviews", "result", "source")), editor.point(0.7, 0.3))
    editor.choose("AI columns")
    prompt = form.get_by_label("Prompt", exact=True)
    prompt.press_sequentially("Mood of: {{")
    options.filter(has_text="Run up to Reviews").click()
    expect(options).to_have_count(2)
    screenshot(editor.root, "columns-prompt")
    options.filter(has_text="guest's words").click()
    expect(prompt).to_have_value("Mood of: {{ guest's words }}")
    expect(form).to_contain_text("Row 1: Mood of: We <b>stayed</b> 0 nights")

    form.get_by_role("group", name="New columns").get_by_role("button", name="Add", exact=True).click()
    form.get_by_label("Name", exact=True).fill("mood")
    choices = form.get_by_role("group", name="Choices")
    for number, choice in enumerate(("good", "bad")):
        choices.get_by_role("button", name="Add", exact=True).click()
        choices.get_by_role("textbox").nth(number).fill(choice)
    editor.button("Try on 5 rows").dblclick()
    expect(editor.inspector.locator(".jb-trial li")).to_have_count(5)
    expect(editor.inspector.locator(".jb-trial")).to_be_in_viewport(ratio=1)
    editor.expect_status("idle", "ai_columns")
    book.wait_until("len(server.requests)", 7)
    screenshot(editor.root, "columns-trial")

    editor.button("Run up to here").click()
    expect(editor.inspector).to_contain_text(re.compile(r"30 of 40 rows · [\d,]+ tokens · \d+ s left"))
    screenshot(editor.root, "columns-running")
    book.execute("go_on.set()")
    editor.expect_status("completed", "ai_columns")
    expect(editor.node("ai_columns")).to_contain_text("1 of 40 rows have no answer")
    screenshot(editor.root, "columns-done")
