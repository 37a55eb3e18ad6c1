"""Trying several values, and going back to an earlier run."""

from playwright.sync_api import expect

from tests.browser.lab import Editor, centre_of, screenshot
from tests.browser.sweeps import vary_years_and_rate

SAVINGS = """
def deposit(amount: int = 100) -> int:
    return amount

def growth(start: int, years: int = 5, rate: float = 0.01) -> float:
    if years * rate > 1.5:
        raise ValueError("Too good to be true")
    return round(start * (1 + rate) ** years, 2)

flow = jb.Flow.open("savings.flow.json")
grow = flow.add(growth, start=flow.add(deposit).outputs.result)
flow
"""


def test_values_are_tried_applied_and_brought_back(notebook, page):
    book = notebook(SAVINGS)
    editor = Editor(book.cell(1))
    editor.select("growth")
    pane = vary_years_and_rate(editor, "Growth")
    pane.get_by_role("button", name="Try them").dblclick()
    expect(pane).to_contain_text("8 of 8 combinations done. Failed: 1.")
    expect(pane.get_by_role("row").last).to_contain_text("Too good to be true")
    expect(pane.get_by_role("img", name="Growth › Result")).to_be_visible()

    page.mouse.click(*centre_of(pane.get_by_role("cell", name="215.89")))
    expect(editor.inspector.get_by_label("Years")).to_have_value("10")
    expect(pane.get_by_role("button", pressed=True)).to_have_text("10")
    screenshot(editor.root, "sweep")
    editor.button("Run").click()
    book.wait_until("len(flow.history())", 1)
    editor.button("Undo").click()
    book.wait_until("grow.values", {})
    pane.get_by_role("button", name="Close").click()
    editor.button("Run").click()
    book.wait_until("len(flow.history())", 2)

    page.mouse.click(*editor.point(0.5, 0.9))
    editor.button("Earlier runs").click()
    runs = editor.inspector.get_by_role("button", name="Done")
    runs.last.click()
    expect(editor.inspector).to_contain_text("years = 10")
    screenshot(editor.root, "history-run")
    editor.button("Compare").click()
    expect(editor.inspector).to_contain_text("Click the run")
    runs.first.click()
    expect(editor.inspector).to_contain_text("Growth › result: 215.89 → 105.1")
    editor.button("Bring back its inputs").click()
    book.wait_until("grow.values", {"years": 10, "rate": 0.08})
    screenshot(editor.root, "history-compared")
