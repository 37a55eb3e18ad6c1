"""A flow file as a tab of JupyterLab and a page of Notebook."""

import json
import os
import signal

import pytest
from playwright.sync_api import expect

import jupyter_blocks as jb
from tests.browser.flow_tab import FlowTab, write_flow
from tests.browser.lab import PANEL, Notebook, centre_of, drag, screenshot
from tests.engine.parts import until


def sorted_by(path):
    return json.loads(path.read_text())["nodes"]["top"]["values"]["by"]


def sort_by(editor, column, path):
    editor.select("top")
    editor.inspector.locator("input[type=text]").first.fill(column)
    until(lambda: sorted_by(path) == [column])


def run(editor):
    editor.button("Run").click()
    editor.expect_status("completed", "read", "top")


@pytest.fixture
def tab(page, server):
    tab = FlowTab(page, server)
    yield tab
    tab.close_all()


@pytest.fixture
def folder(tab, server):
    folder = server.new_folder()
    tab.browse(folder)
    return folder


def test_jupyterlabs_shortcuts_work_in_a_flows_tab(tab, folder, page):
    editor = tab.double_click(write_flow(folder / "birds.flow.json"))
    editor.select("top")
    page.keyboard.press("Control+Shift+KeyC")
    expect(page.locator(".lm-CommandPalette-input")).to_be_focused()
    page.keyboard.press("Escape")


@pytest.mark.essential
@pytest.mark.firefox
def test_from_the_launcher_to_a_result_and_on_to_a_notebook(tab, folder, page):
    tab.command("launcher:create", cwd=tab.named(folder))
    page.locator(".jp-LauncherCard:visible").filter(has_text="Flow").click()
    editor = tab.editor()
    assert tab.path() == folder / "untitled.flow.json"
    screenshot(page, "tab-empty")
    editor.root.get_by_role("button", name="Chart a file").dblclick()
    expect(editor.nodes).to_have_count(3)
    tab.from_palette("Run Flow")
    editor.expect_status("completed", "chart")
    expect(editor.inspector.locator(".jb-chart canvas")).to_be_visible()
    screenshot(page, "tab-chart")

    drag(page, centre_of(tab.item("penguins.csv")), editor.point(0.3, 0.8))
    editor.button("Run up to here").click()
    expect(editor.node("read_table")).to_contain_text("344 rows")
    assert json.loads(tab.path().read_text())["nodes"]["read_table"]["values"] == {"path": "penguins.csv"}

    page.get_by_role("button", name="Open in a notebook").click()
    page.wait_for_function(f"{PANEL}.context.path.endsWith('.ipynb')")
    book = Notebook(page, tab.path()).run_all()
    expect(book.cell(book.index_of("read_table"))).to_contain_text("344 rows")
    book.execute("flow.remove('read_table')")
    tab.command("docmanager:open", path=tab.named(folder / "untitled.flow.json"))
    expect(tab.editor().nodes).to_have_count(3)
    tab.editor().expect_status("completed", "chart")


def test_the_file_browser_treats_it_like_a_notebook(tab, folder, page):
    path = write_flow(folder / 'it\'s "a" 鸟.flow.json')
    editor = tab.double_click(path)
    run(editor)
    content = path.read_bytes()
    tab.command("docmanager:save-all")
    assert path.read_bytes() == content

    tab.from_menu_of(path.name, "Rename")
    page.locator(".jp-DirListing-editor").fill("birds.flow.json")
    page.keyboard.press("Enter")
    expect(editor.root.get_by_role("toolbar")).to_contain_text("birds.flow.json")
    editor.expect_status("completed", "top")
    sort_by(editor, "year", folder / "birds.flow.json")

    (folder / "away").mkdir()
    drag(page, centre_of(tab.item("birds.flow.json")), centre_of(tab.item("away")))
    moved = folder / "away/birds.flow.json"
    expect(editor.node("read")).to_contain_text("../penguins")
    sort_by(editor, "island", moved)
    run(editor)
    assert [each.name for each in folder.glob("*.json")] == []

    tab.browse(moved.parent)
    tab.from_menu_of(moved.name, "Open With", "Editor")
    expect(page.locator(".jp-FileEditor")).to_contain_text('"jupyter_blocks.flow"')
    tab.from_menu_of(moved.name, "Duplicate")
    tab.command("docmanager:open", path=tab.named(moved), factory="Flow")
    tab.command("application:close")
    expect(page.locator(".jb-Document")).to_have_count(0)
    tab.from_menu_of(moved.name, "Open With", "Flow")
    tab.editor().expect_status("completed", "top")  # its kernel lives on, and the text editor has joined it
    sort_by(tab.editor(), "sex", moved)
    assert sorted_by(moved.with_name("birds-Copy1.flow.json")) == ["island"]

    page.evaluate("void jupyterapp.commands.execute('docmanager:save-as')")
    page.locator(".jp-Dialog input").fill(tab.named(folder / "again"))
    page.keyboard.press("Enter")
    page.wait_for_function(f"{PANEL}.context.path.endsWith('again.flow.json')")
    assert jb.Flow.load(tab.path()).run().fired == {"read": 1, "top": 1}

    tab.from_menu_of(moved.name, "Move to Trash")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(page.locator(".lm-TabBar-tabLabel").get_by_text(moved.name, exact=True)).to_have_count(0)
    assert not moved.exists()

    page.get_by_role("menuitem", name="File", exact=True).click()
    tab.choose("New", "Flow")
    page.wait_for_function(f"{PANEL}.context.path.endsWith('away/untitled.flow.json')")
    expect(tab.editor().root).to_contain_text("This flow is empty")


def test_a_damaged_file_and_a_lost_kernel_each_say_so_and_offer_one_button(tab, folder, page):
    path = write_flow(folder / "birds.flow.json")
    whole = path.read_bytes()
    path.write_bytes(damaged := whole[:200] + b"\xff")
    tab.item(path.name).dblclick()
    expect(tab.notice).to_contain_text("birds.flow.json cannot be opened")
    screenshot(page, "tab-damaged")
    assert path.read_bytes() == damaged
    path.write_bytes(whole)
    tab.notice.get_by_role("button").click()
    sort_by(tab.editor(), "year", path)

    whole = path.read_bytes()
    path.write_text("<<<<<<< a merge went wrong")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(tab.notice).to_contain_text("a merge conflict is still marked")
    path.write_bytes(whole)
    tab.notice.get_by_role("button").click()
    expect(tab.editor().node("top")).to_contain_text("year")

    os.kill(int(tab.execute("import os; print(os.getpid())")), signal.SIGKILL)
    expect(tab.notice).to_contain_text("The kernel has restarted")
    screenshot(page, "tab-restarted")
    tab.notice.get_by_role("button").click()
    expect(tab.editor().node("top")).to_contain_text("year")
    sort_by(tab.editor(), "island", path)

    tab.from_palette("Shut Down Flow's Kernel")
    expect(tab.notice).to_contain_text("The kernel has stopped")
    tab.notice.get_by_role("button").dblclick()
    expect(tab.editor().node("top")).to_contain_text("island")
    run(tab.editor())


def test_the_tab_and_its_results_come_back_after_a_reload(own_page, server):
    path = write_flow(server.new_folder() / "birds.flow.json")
    own_page.goto(f"{server.url}/lab/workspaces/reloaded?token={server.token}")
    tab = FlowTab(own_page, server)
    expect(own_page.locator(".jp-Launcher")).to_be_visible()
    with own_page.expect_response(lambda reply: '"current":"jupyter-blocks:' in (reply.request.post_data or "")):
        tab.command("docmanager:open", path=tab.named(path))
    run(tab.editor())
    own_page.reload()
    tab.editor().expect_status("completed", "top")
    sort_by(tab.editor(), "year", path)

    own_page.goto(f"{server.url}/edit/{tab.named(path)}")  # Notebook 7
    sort_by(tab.editor(), "island", path)
    run(tab.editor())
    api = {"headers": {"Authorization": f"token {server.token}"}}
    (session,) = own_page.request.get(f"{server.url}/api/sessions", **api).json()  # one kernel served all three pages
    own_page.request.delete(f"{server.url}/api/sessions/{session['id']}", **api)
