"""A flow's results outlast its kernel."""

from playwright.sync_api import expect

from tests.browser.flow_tab import FlowTab, write_flow
from tests.browser.lab import screenshot


def test_results_are_there_after_a_restart_and_a_node_runs_again(page, server):
    tab, path = FlowTab(page, server), write_flow(server.new_folder() / "birds.flow.json")
    try:
        tab.command("docmanager:open", path=tab.named(path))
        editor = tab.editor()
        editor.inspector.get_by_label("Keep the flow's results").check()
        editor.button("Run").click()
        editor.expect_status("completed", "read", "top")
        screenshot(page, "kept-switch")
        tab.close()

        tab.command("docmanager:open", path=tab.named(path))
        editor = tab.editor()
        editor.expect_status("completed", "read", "top")
        expect(editor.node("top")).to_contain_text("kept from")
        expect(editor.node("read")).to_contain_text("344 rows")
        editor.select("top")
        editor.button("Run options").click()
        expect(editor.inspector.get_by_label("Keep results")).to_be_checked()
        expect(editor.inspector).to_contain_text("This result was kept from")
        screenshot(page, "kept-reopened")
        editor.button("Run again").dblclick()
        expect(editor.node("top")).not_to_contain_text("kept from")
        editor.expect_status("completed", "top")
        expect(editor.node("read")).to_contain_text("kept from")
    finally:
        tab.close_all()
