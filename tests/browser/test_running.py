"""Running a flow from the editor, and what its nodes show."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.flows import CHAIN, PENGUINS, SMALL_BLOCKS
from tests.browser.lab import Editor, screenshot


@pytest.mark.firefox
def test_run_up_to_here_progress_counts_stop_and_auto_run(notebook):
    nodes = """
        items = flow.add(count, "items", upto=5)
        twice = flow.add(double, "twice", x=items.outputs.result)
        slow = flow.add(gated, "slow", x=twice.outputs.result)
        flow
    """
    book = notebook(SMALL_BLOCKS, nodes)
    editor = Editor(book.cell(2))
    editor.select("twice")
    editor.button("Run up to here").click()
    editor.expect_status("completed", "items", "twice")
    editor.expect_status("idle", "slow")
    expect(editor.node("twice")).to_contain_text(re.compile(r"\d+ ms · 5 items"))
    expect(editor.root.locator(".jb-wire-label")).to_have_text(["5", "5"])
    editor.button("Previous item").click()
    expect(editor.inspector.locator(".jb-value")).to_have_text("8")
    editor.button("Inputs of each firing").click()
    editor.button("Previous firing").click()
    expect(editor.inspector.locator(".jb-tree")).to_have_text("x4")

    editor.select("slow")
    editor.button("Run").click()
    editor.expect_status("running", "slow")
    expect(editor.node("slow").get_by_role("progressbar")).to_have_attribute("value", "0.5")
    expect(editor.inspector).to_contain_text("waiting with 2")
    screenshot(editor.root, "editor-running")
    editor.button("Stop").click()
    editor.expect_status("cancelled", "slow")

    book.execute("gate.set()")
    editor.root.get_by_label("Auto-run").check()
    editor.select("items")
    editor.inspector.get_by_label("Upto").fill("7")
    expect(editor.node("slow").locator(".jb-glimpse")).to_have_text("14")


@pytest.mark.firefox
def test_failures_and_problems_name_their_place(notebook):
    own = """
        @jb.block
        def share(of: int = 0) -> float:
            return 100 / of

        flow.add(share, "share")
        flow
    """
    book = notebook(PENGUINS, own)
    editor = Editor(book.cell(2))
    editor.select("read")
    editor.inspector.get_by_label("File").fill("pinguins.csv")
    editor.button("Run").click()
    editor.expect_status("failed", "read", "share")
    editor.expect_status("skipped", "heavy")
    expect(editor.node("read").locator(".jb-glimpse")).to_contain_text("pinguins.csv")
    expect(editor.node("heavy").locator(".jb-glimpse")).to_contain_text("read")
    expect(editor.inspector.get_by_label("File")).to_have_value("pinguins.csv")
    screenshot(editor.root, "editor-failed")
    editor.inspector.get_by_label("File").fill("penguins.csv")

    editor.select("share")
    expect(editor.inspector.get_by_role("alert")).to_contain_text("division by zero")
    editor.inspector.get_by_text("Traceback", exact=True).click()
    traceback = editor.inspector.locator("pre").inner_text()
    assert "return 100 / of" in traceback
    assert "jupyter_blocks" not in traceback

    editor.select("heavy")
    editor.inspector.get_by_label("Column").fill("body_mas")
    editor.button("Run").click()
    expect(editor.node("heavy").locator(".jb-glimpse")).to_contain_text("Did you mean 'body_mass_g'?")
    editor.inspector.get_by_role("button", name="Pick from a list").first.click()
    editor.root.get_by_role("option", name="body_mass_g").click()
    expect(editor.inspector.get_by_label("Column")).to_have_value("body_mass_g")

    book.execute("plot.set(x=...)")
    editor.button("Problems (1)").click()
    editor.root.get_by_role("option", name="Plot › X").click()
    expect(editor.inspector.get_by_label("X", exact=True)).to_be_focused()
    expect(editor.inspector.locator(".jb-side").get_by_role("alert")).to_have_text("This field is required.")


def test_a_review_is_edited_approved_or_rejected(notebook):
    nodes = """
        @jb.block(is_sensitive_action=True)
        def send(to: str) -> str:
            return f"sent to {to}"

        flow = jb.Flow()
        flow.add(send, "send", to="Ada")
        flow
    """
    editor = Editor(notebook(nodes).cell(1))
    editor.button("Run").click()
    editor.expect_status("review", "send")
    editor.inspector.get_by_role("textbox", name="To").fill("Grace")
    screenshot(editor.root, "editor-review")
    editor.button("Approve").click()
    expect(editor.node("send")).to_contain_text("sent to Grace")
    editor.button("Run all").click()
    editor.button("Reject").click()
    expect(editor.node("send")).to_contain_text("Rejected in review.")


def test_inputs_and_outputs_show_with_nothing_selected(notebook):
    ends = """
        given = flow.add(blocks.AgentNumberInputBlock, name="start", title="Start at", value=1)
        a.set(value=given.outputs.result)
        flow.add(blocks.AgentOutputBlock, name="answer", value=c.outputs.result)
    """
    book = notebook(SMALL_BLOCKS, CHAIN, ends)
    editor = Editor(book.cell(2))
    editor.inspector.get_by_label("Start at").fill("5")
    editor.button("Run").click()
    expect(editor.inspector.locator(".jb-output")).to_contain_text(re.compile("answer.*20"))


@pytest.mark.parametrize("width", [900, 1400])
def test_it_fits_its_cell_in_both_themes(notebook, page, width):
    page.set_viewport_size({"width": width, "height": 1000})
    book = notebook(PENGUINS, "flow.run(); flow")
    editor = Editor(book.cell(2))
    editor.select("heavy")
    expect(editor.inspector.get_by_role("table")).to_be_in_viewport()
    backgrounds = []
    for theme in ("dark", "light"):
        book.use_dark_theme(theme == "dark")
        backgrounds.append(
            editor.node("read").locator(".jb-card").evaluate("card => getComputedStyle(card).backgroundColor")
        )
        screenshot(editor.root, f"editor-{theme}-{width}")
    assert backgrounds == ["rgb(33, 33, 33)", "rgb(255, 255, 255)"]
    assert editor.root.evaluate("root => root.scrollWidth <= root.clientWidth")
