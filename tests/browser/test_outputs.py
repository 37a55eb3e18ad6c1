"""Reviews and outputs under a hasty hand."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.firefox import downloaded_by
from tests.browser.lab import Editor, centre_of, screenshot

PAY = """
    paid = []

    @jb.block(is_sensitive_action=True)
    def pay(to: str, amount: int = 500) -> str:
        paid.append((to, amount))
        return f"{to}: {amount}"

    flow = jb.Flow()
    names = flow.add(blocks.StepThroughItemsBlock, "names", items=["Ada", "Bo", "Cy", "Di"])
    flow.add(pay, "pay", to=names.outputs.item)
    flow
"""
# Whether a click on each new card's Approve would have reached it, at the moment that the card appeared.
WATCH_CARDS = """root => {
    window.reached = [];
    const seen = new Set();
    new MutationObserver(() => {
        const button = [...root.querySelectorAll(".jb-review button")].find(each => each.textContent === "Approve");
        if (!button || seen.has(button)) return;
        seen.add(button);
        reached.push(getComputedStyle(button).pointerEvents !== "none");
    }).observe(root, {childList: true, subtree: true, attributes: true});
}"""


def test_a_payment_is_made_once_and_as_it_was_read(notebook, page):
    book = notebook(PAY)
    editor = Editor(book.cell(1))
    card = editor.root.locator(".jb-review")
    editor.root.evaluate(WATCH_CARDS)
    editor.button("Run").click()
    expect(card).to_contain_text("1 of 4")
    editor.button("Approve").dblclick(delay=100)
    expect(card).to_contain_text("2 of 4")
    editor.button("Reject").click()
    expect(card).to_contain_text("3 of 4")
    expect(card).to_be_focused()
    assert page.evaluate("reached") == [False] * 3

    card.get_by_label("Amount").fill("7")
    editor.select("names")
    editor.select("pay")
    expect(card.get_by_label("Amount")).to_have_value("7")
    editor.button("Approve").click()
    expect(card.get_by_text("4 of 4")).to_be_in_viewport()
    card.get_by_label("Amount").fill("")
    editor.button("Approve").click()
    expect(card.get_by_role("alert")).to_contain_text("cleared")
    screenshot(editor.root, "review-cleared")
    card.get_by_label("Amount").fill("8")
    editor.button("Approve").click()
    editor.expect_status("failed", "pay")
    expect(editor.inspector.locator(".jb-failure")).to_contain_text("Item 2 to = 'Bo'")

    editor.button("Run").click()
    expect(card).to_contain_text("2 of 4")
    editor.button("Approve").click()
    editor.expect_status("completed", "pay")
    screenshot(editor.root, "review-resumed")
    editor.button("Offer them again").click()
    expect(card).to_contain_text("Already done at")
    book.use_dark_theme()
    screenshot(editor.root, "review-repeat")
    book.use_dark_theme(False)
    editor.select("pay")
    page.keyboard.press("Delete")
    expect(editor.button("Stop")).to_be_disabled()
    assert book.execute("print(paid)") == "[('Ada', 500), ('Cy', 7), ('Di', 8), ('Bo', 500)]"


WORK = """
    import os, threading, time, pandas as pd
    lines = threading.Semaphore(0)

    class Slow:
        def __str__(self):
            while not os.path.exists("go"):
                time.sleep(0.02)
            return "slow"

    @jb.block
    def table() -> pd.DataFrame:
        return pd.DataFrame({"n": range(1000), "odd": [*(n % 9 for n in range(999)), Slow()]})

    @jb.block
    def talk():
        for part in range(3):
            print(*(f"line {part * 50 + n}" for n in range(50)), sep="\\n")
            lines.acquire()
        yield from [1, 0, 2, 0]

    @jb.block
    def after(x: int) -> float:
        return 1 / x

    flow = jb.Flow()
    flow.add(table, "table")
    flow.add(after, "after", x=flow.add(talk, "talk").outputs.result)
    flow
"""
# How far the end of the log lies under the lowest edge that clips it.
HIDDEN_BELOW = """log => {
    const end = log.getBoundingClientRect().bottom;
    const edges = [".jb-scroll", ".jb-bottom"].map(each => log.closest(each).getBoundingClientRect().bottom);
    return end - Math.min(...edges);
}"""


@pytest.mark.firefox
def test_paging_searching_and_the_log_keep_up_during_a_run(notebook, page):
    book = notebook(WORK)
    editor = Editor(book.cell(1))
    editor.button("Run").click()
    editor.expect_status("running", "talk")
    editor.select("talk")
    log = editor.inspector.locator(".jb-log pre")
    for last in (49, 99):
        expect(log).to_contain_text(f"line {last}")
        screenshot(editor.root, "log")
        page.wait_for_function(f"log => ({HIDDEN_BELOW})(log) < 4", arg=log.element_handle())
        if last == 49:
            book.execute("lines.release()")
    editor.root.evaluate("root => root.scrollIntoView({block: 'end'})")
    box = log.bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + box["height"] - 20)
    page.mouse.wheel(0, -300)
    page.wait_for_function(f"log => ({HIDDEN_BELOW})(log) > 250", arg=log.element_handle())
    top = log.bounding_box()["y"]
    book.execute("lines.release()")
    expect(log).to_contain_text("line 149")
    assert abs(log.bounding_box()["y"] - top) < 2  # someone who scrolled back is left to read

    editor.select("table")
    editor.button("Run up to here").click()
    expect(editor.root.locator(".jb-toast")).to_contain_text("This node and those above it are up to date.")
    editor.expect_status("running", "talk")
    expect(editor.node("after")).to_contain_text("Waiting")

    bar = editor.inspector.locator(".jb-table .jb-bar")
    editor.button("Next page").evaluate("button => { for (let n = 0; n < 5; n++) button.click() }")
    expect(bar).to_contain_text("51–60 of")
    page.mouse.move(*centre_of(editor.button("Next page")))
    page.mouse.down()  # and the page is drawn anew before the button comes up
    editor.button("Next page").evaluate("button => button.click()")
    expect(bar).to_contain_text("61–70 of")
    page.mouse.up()
    expect(bar).to_contain_text("71–80 of")

    editor.inspector.get_by_label("Search the table").fill("slow")
    expect(editor.inspector.locator(".jb-table").get_by_text("Working…")).to_be_visible()
    screenshot(editor.root, "searching")
    (book.path.parent / "go").touch()  # the kernel is busy, and runs no code
    expect(bar).to_contain_text("1–1 of 1")
    expect(editor.inspector.locator(".jb-table").get_by_text("Working…")).to_be_hidden()
    assert downloaded_by(editor.button("Download")).name == "table-result-1-of-1000-rows.csv"

    book.execute("lines.release()")
    editor.expect_status("failed", "after")
    warning = editor.root.locator(".jb-dropouts")
    expect(warning).to_contain_text("2 of 4 failed. Which: 2, 4")
    warning.get_by_role("button", name="Show").click()
    expect(editor.inspector.locator(".jb-failure")).to_contain_text("Item 2 x = 0")
    expect(editor.root.locator(".react-flow__node.selected")).to_have_attribute("data-id", "after")
    screenshot(editor.root, "failed-items")
    failed = downloaded_by(editor.button("Download the failed items"))
    assert [each["item"] for each in json.loads(failed.read_text())] == [2, 4]
