"""Reloads, stalls, second views, a dead kernel, and the other front ends."""

from playwright.sync_api import expect

from tests.browser.flows import CHAIN, SMALL_BLOCKS
from tests.browser.lab import LAB_OPTIONS, Editor, Notebook, Server, screenshot, write_notebook

IMPORTS = "import jupyter_blocks as jb; from jupyter_blocks import blocks"
# anywidget loads each script from a blob, so holding the first one back stalls the page at the worst moment.
STALL = """() => {
    const create = URL.createObjectURL;
    URL.createObjectURL = (blob) => {
        if (blob.type === "text/javascript" && !window.stalled) {
            window.stalled = true;
            setTimeout(() => { for (const end = Date.now() + 3000; Date.now() < end; ); });
            return create(new Blob(["await new Promise((go) => setTimeout(go, 2100));", blob], {type: blob.type}));
        }
        return create(blob);
    };
}"""


def test_a_reload_in_the_middle_of_a_run(notebook, page, server):
    book = notebook(SMALL_BLOCKS, 'flow.add(gated, "slow", x=7); flow')
    editor = Editor(book.cell(2))
    editor.button("Run").click()
    editor.expect_status("running", "slow")
    book.saved_text()
    page.goto(f"{server.url}/lab/tree/{book.path.relative_to(server.folder).as_posix()}")
    book.wait_for_kernel()
    editor = Editor(book.cell(2))
    editor.expect_status("running", "slow")
    book.execute("gate.set()")
    expect(editor.node("slow").locator(".jb-glimpse")).to_have_text("7")


def test_every_view_shows_the_same_flow(notebook, page):
    book = notebook(SMALL_BLOCKS, CHAIN, "view = jb.FlowEditor(flow, height='320px'); view", "view", "a")
    first = Editor(book.cell(2))
    first.select("c")
    page.keyboard.press("Delete")
    first.select("a")
    first.inspector.get_by_label("Value").fill("8")
    first.button("Run").click()
    for index in (3, 4):
        other = Editor(book.cell(index))
        expect(other.nodes).to_have_count(2)
        expect(other.node("b").locator(".jb-glimpse")).to_have_text("16")
    other.wire("a.error", "b.x")
    expect(Editor(book.cell(3)).wires).to_have_count(2)
    expect(book.cell(5).get_by_label("Value")).to_have_value("8")


def test_a_page_that_stalls_while_loading(notebook, page):
    book = notebook(SMALL_BLOCKS, "if 'stall' in dir(): display(flow)")
    page.evaluate(STALL)
    book.execute('flow.add(number, "a", value=3); stall = True')
    editor = Editor(book.run_cell(2))
    assert page.evaluate("window.stalled")
    editor.button("Run").click()
    editor.expect_status("completed", "a")


def test_a_dead_kernel_is_said(notebook, page):
    book = notebook(SMALL_BLOCKS, CHAIN, "double")
    editor = Editor(book.cell(2))
    book.execute("import os; threading.Timer(0.2, os._exit, [1]).start()")
    expect(editor.root.get_by_role("alert")).to_contain_text("The kernel has stopped")
    expect(book.cell(3).get_by_role("alert")).to_contain_text("The kernel has stopped")
    marked = page.locator(".jb-root .jupyter-widgets-disconnected")
    expect(marked.first).to_be_attached()
    assert set(marked.evaluate_all("all => all.map(each => getComputedStyle(each, '::before').display)")) == {"none"}
    screenshot(page, "kernel-lost")


def test_running_a_cell_again_frees_its_flow(notebook):
    cell = """
        flow = jb.Flow()
        flow.add(number, value=slider)
        flow.auto_run = True
        flows.add(flow._graph)
        display(flow)
    """
    book = notebook(
        SMALL_BLOCKS, "import gc, weakref; flows = weakref.WeakSet(); slider = ipywidgets.IntSlider()", cell
    )
    Editor(book.run_cell(3))
    book.wait_until("(gc.collect(), len(flows))[1]", 1)


def test_notebook_7(own_page, tmp_path):
    with Server(tmp_path, "notebook", *LAB_OPTIONS[:3]) as server:
        write_notebook(path := server.folder / "flow.ipynb", IMPORTS, SMALL_BLOCKS, CHAIN)
        own_page.goto(f"{server.url}/notebooks/flow.ipynb?token={server.token}")
        book = Notebook(own_page, path).run_all()
        editor = Editor(book.cell(2))
        editor.button("Run").click()
        expect(editor.node("c").locator(".jb-glimpse")).to_have_text("12")


def test_a_flow_is_a_form_under_voila(own_page, tmp_path):
    page = own_page
    form = """
        given = flow.add(blocks.AgentNumberInputBlock, name="start", title="Start at", description="A whole number")
        unit = flow.add(blocks.AgentDropdownInputBlock, name="unit", options=["kg", "lb"], value="kg")
        a.set(value=given.outputs.result)
        flow.add(blocks.AgentOutputBlock, name="answer", value=c.outputs.result)
        flow.add(blocks.AgentOutputBlock, name="measured_in", value=unit.outputs.result)
        jb.BlockForm(flow)
    """
    server = Server(tmp_path, "voila", "app.ipynb", "--Voila.ip=127.0.0.1")
    write_notebook(server.folder / "app.ipynb", IMPORTS, SMALL_BLOCKS, CHAIN, form)
    with server:
        page.goto(f"{server.url}/?token={server.token}")
        form = page.locator(".jb-root.jb-form")
        form.get_by_label("Start at").fill("5")
        form.get_by_label("Unit").select_option("lb")
        form.get_by_role("button", name="Run").click()
        expect(form.locator(".jb-value")).to_have_text(["20", "lb"])
        expect(Editor(page.locator("body")).nodes).to_have_count(7)
        expect(page.get_by_role("alert")).to_have_count(0)
        screenshot(page, "voila")
