import contextlib

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.lab import LAB_OPTIONS, Notebook, Server, launch_chromium, new_page, screenshot


@pytest.fixture(scope="package")  # Playwright's event loop must be gone before other tests start their own
def browser():
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        yield browser


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab"), "jupyterlab", *LAB_OPTIONS) as server:
        yield server


@pytest.fixture
def page(browser, request):
    with new_page(browser) as page:
        yield page
        screenshot(page, request.node.name)


@pytest.fixture
def notebook(page, server):
    """Opens a notebook of these cells in JupyterLab, and runs them."""
    with contextlib.ExitStack() as opened:

        def open_notebook(*cells):
            first = "import ipywidgets, jupyter_blocks as jb; from jupyter_blocks import blocks"
            book = Notebook.in_lab(page, server, server.new_notebook(first, *cells))
            opened.callback(book.shut_down)
            return book.run_all()

        yield open_notebook
