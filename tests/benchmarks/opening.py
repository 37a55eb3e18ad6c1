"""Opening a flow's tab, beside opening a notebook and importing pandas: `python -m tests.benchmarks.opening`."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.browser.flow_tab import FlowTab, write_flow
from tests.browser.lab import LAB_OPTIONS, PANEL, Server, launch_chromium, new_page, write_notebook

ROUNDS = 7
PAINTED = "async () => { await new Promise(requestAnimationFrame); await new Promise(requestAnimationFrame) }"


def seconds_to_open(tab, name, wait):
    """From the double click, with a new kernel."""
    item = tab.item(name)
    item.hover()
    started = time.perf_counter()
    item.dblclick()
    wait(tab.page)
    tab.page.evaluate(PAINTED)
    elapsed = time.perf_counter() - started
    tab.close_all()
    return elapsed


def until_the_cards_show(page):
    page.wait_for_function("document.querySelector('.jb-Document .jb-card')")


def until_pandas_is_imported(page):
    page.wait_for_function(f"{PANEL}?.sessionContext?.session?.kernel && {PANEL}.context.isReady")
    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")
    assert page.evaluate(f"{PANEL}.model.cells.get(0).executionCount") == 1


def main():
    with (
        tempfile.TemporaryDirectory() as root,
        Server(Path(root), "jupyterlab", *LAB_OPTIONS) as server,
        sync_playwright() as playwright,
        launch_chromium(playwright) as browser,
        new_page(browser) as page,
    ):
        folder = server.new_folder()
        write_flow(folder / "birds.flow.json")
        write_notebook(folder / "peer.ipynb", "import pandas")
        page.goto(f"{server.url}/lab?token={server.token}")
        expect(page.locator(".jp-Launcher")).to_be_visible()
        tab = FlowTab(page, server)
        tab.browse(folder)
        cases = {"birds.flow.json": until_the_cards_show, "peer.ipynb": until_pandas_is_imported}
        rounds = [[seconds_to_open(tab, name, wait) for name, wait in cases.items()] for _ in range(ROUNDS + 1)]
        flow, peer = (statistics.median(each) for each in zip(*rounds[1:], strict=True))
        print(f"A flow: {flow:.2f} s. A notebook and `import pandas`: {peer:.2f} s. Ratio: {flow / peer:.2f}")


if __name__ == "__main__":
    main()
