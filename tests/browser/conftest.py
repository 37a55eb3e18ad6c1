import contextlib

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.firefox import launch_firefox
from tests.browser.lab import LAB_OPTIONS, Notebook, Server, close_notebook, launch_chromium, new_page, screenshot


@pytest.fixture(scope="package")  # Playwright's event loop must be gone before other tests start their own
def browser(pytestconfig):
    launch = launch_firefox if pytestconfig.getoption("tier") == "firefox" else launch_chromium
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab"), "tests.browser.warm_lab", *LAB_OPTIONS) as server:
        yield server


@pytest.fixture(scope="package")
def lab_page(browser, server):
    """JupyterLab is loaded once. Each test has a notebook, a folder and a kernel of its own."""
    with new_page(browser) as page:
        page.goto(f"{server.url}/lab?token={server.token}")
        expect(page.locator(".jp-Launcher")).to_be_visible()
        page.evaluate("async () => { await jupyterapp.restored }")
        yield page


@pytest.fixture
def page(lab_page):
    lab_page.set_viewport_size({"width": 1400, "height": 1000})
    yield lab_page
    faults, lab_page.faults[:] = list(lab_page.faults), []
    assert faults == []


@pytest.fixture
def own_page(browser, request):
    with new_page(browser) as page:
        yield page
        screenshot(page, request.node.name)


@pytest.fixture
def notebook(page, server, request):
    """Opens a notebook of these cells in JupyterLab, and runs them."""
    with contextlib.ExitStack() as opened:

        def open_notebook(*cells):
            path = server.new_notebook(
                "import ipywidgets, jupyter_blocks as jb; from jupyter_blocks import blocks", *cells
            )
            opening = "async path => { await jupyterapp.commands.execute('docmanager:open', {path}) }"
            page.evaluate(opening, path.relative_to(server.folder).as_posix())
            opened.callback(close_notebook, page)
            opened.callback(screenshot, page, request.node.name)
            return Notebook(page, path).run_all()

        yield open_notebook
