"""Filling in the pane that tries several values."""

from playwright.sync_api import expect

from tests.browser.lab import screenshot


def vary_years_and_rate(editor, title):
    """Of the selected node, which has this title. Returns the pane, ready to try eight combinations."""
    years = editor.inspector.locator(".jb-field", has=editor.page.get_by_label("Years"))
    years.hover()
    screenshot(editor.root, "sweep-offer")
    years.get_by_role("button", name="Try several values").click()
    pane = editor.root.locator(".jb-sweep")
    pane.get_by_label(f"{title} › Years").fill("5..20 step 5")
    pane.get_by_label("Vary another field").select_option(label=f"{title} › Rate")
    pane.get_by_label(f"{title} › Rate").fill("0.02, 0.08")
    expect(pane).to_contain_text("8 combinations.")
    return pane
