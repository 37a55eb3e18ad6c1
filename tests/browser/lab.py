"""Real Jupyter servers on loopback, and notebooks driven in a browser."""

import contextlib
import itertools
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import nbformat
from playwright.sync_api import expect

from tests.paths import EXAMPLES, ROOT

DEADLINE = float(os.environ.get("BROWSER_DEADLINE", 60))  # seconds; only a failing test waits this long
SCREENSHOTS = ROOT / "tests" / "screenshots"
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyter-widgets/jupyterlab-manager/plugin": {"saveState": True},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}
# Else each server searches the machine for language servers, and each page asks whether JupyterLab needs a rebuild.
SERVER_CONFIG = {
    "LanguageServerManager": {"autodetect": False},
    "ServerApp": {"tornado_settings": {"page_config_data": {"buildCheck": False, "buildAvailable": False}}},
}
LAB_OPTIONS = ["--ip=127.0.0.1", "--allow-root", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
# Emulating a GPU costs more processor time than drawing without one.
THRIFTY_FLAGS = ["--disable-gpu", "--disable-software-rasterizer", "--disable-smooth-scrolling"]
PANEL = "window.jupyterapp?.shell.currentWidget"

expect.set_options(timeout=DEADLINE * 1000)


def launch_chromium(playwright):
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    flags = [only_loopback, "--disable-background-networking", *THRIFTY_FLAGS]
    return playwright.chromium.launch(executable_path=path, args=flags)


def is_firefox(browser):
    return browser.browser_type.name == "firefox"


def write_notebook(path, *cells):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    code = [nbformat.v4.new_code_cell(textwrap.dedent(cell).strip()) for cell in cells]
    nbformat.write(nbformat.v4.new_notebook(cells=code, metadata=kernel), path)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`python -m` these arguments, with throw-away settings, until the block ends."""

    def __init__(self, folder, *arguments):
        self.folder, self._arguments = folder / "files", arguments
        self._private, self.token = folder / "private", secrets.token_hex(16)
        self._numbers = itertools.count(1)
        self.folder.mkdir(exist_ok=True)

    def __enter__(self):
        places = "JUPYTER_CONFIG_DIR JUPYTER_DATA_DIR JUPYTER_RUNTIME_DIR JUPYTERLAB_WORKSPACES_DIR IPYTHONDIR"
        names = [*places.split(), "JUPYTERLAB_SETTINGS_DIR", "JUPYTER_BLOCKS_HOME"]
        env = os.environ | {name: str(self._private / name) for name in names}
        env |= {"JUPYTER_TOKEN": self.token, "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
        env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
        env["PYTHONPATH"] = str(ROOT)  # for warm_lab.py
        for plugin, values in SETTINGS.items():
            file = Path(env["JUPYTERLAB_SETTINGS_DIR"], f"{plugin}.jupyterlab-settings")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        config = Path(env["JUPYTER_CONFIG_DIR"], "jupyter_server_config.json")
        config.parent.mkdir(exist_ok=True)
        config.write_text(json.dumps(SERVER_CONFIG))
        self.log = self._private / "server.log"
        command = [sys.executable, "-m", *self._arguments, "--no-browser", f"--port={free_port()}"]
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                command, env=env, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 3 * DEADLINE  # in a new environment it first compiles all that it imports
        address = re.compile(r"http://127\.0\.0\.1:(\d+)(?=/)")  # logged a moment before it is listened on
        while not ((found := address.search(self.log.read_text())) and is_listening(int(found[1]))):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise AssertionError(f"The server did not start:\n{self.log.read_text()}")
            time.sleep(0.05)
        self.url = found[0]
        return self

    def __exit__(self, *_):
        self._process.terminate()
        try:
            self._process.wait(20)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def new_folder(self):
        """With the penguins in it."""
        folder = self.folder / f"test{next(self._numbers)}"
        folder.mkdir()
        shutil.copy(EXAMPLES / "penguins.csv", folder)
        return folder

    def new_notebook(self, *cells):
        folder = self.new_folder()
        write_notebook(folder / "test.ipynb", *cells)
        return folder / "test.ipynb"


@contextlib.contextmanager
def new_page(browser, width=1400, height=1000, **options):
    """It fails if the page's scripts raised anything that concerns widgets."""
    viewport = {"width": width, "height": height}
    permissions = [] if is_firefox(browser) else ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport=viewport, permissions=permissions, reduced_motion="reduce", **options) as context:
        page = context.new_page()
        page.set_default_timeout(DEADLINE * 1000)
        page.faults = []
        page.on("pageerror", lambda error: "blob:" in (error.stack or "") and page.faults.append(error.stack))
        yield page
        assert page.faults == []


class Notebook:
    """An open notebook in JupyterLab or Notebook 7."""

    def __init__(self, page, path):
        self.page, self.path = page, path
        self.wait_for_kernel()

    def wait_for_kernel(self):
        kernel = f"{PANEL}?.sessionContext?.session?.kernel"
        self.page.wait_for_function(
            f"{PANEL}?.context?.isReady && {kernel}?.connectionStatus === 'connected'", polling=50
        )
        self.page.evaluate(f"async () => {{ await {kernel}.info; jupyterapp.shell.collapseLeft?.(); }}")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        self.page.evaluate(f"{PANEL}.content.scrollToItem(0)")
        errors = f"[...{PANEL}.model.cells].flatMap(cell => cell.toJSON().outputs ?? []).filter(out => out.ename)"
        assert self.page.evaluate(errors) == []
        return self

    def cell(self, index):
        self.page.evaluate(f"index => {PANEL}.content.scrollToItem(index)", index)
        return self.page.locator(f".jp-Notebook .jp-Cell[data-windowed-list-index='{index}']")

    def cell_count(self):
        return self.page.evaluate(f"{PANEL}.model.cells.length")

    def index_of(self, text):
        return self.page.evaluate(
            f"text => [...{PANEL}.model.cells].findIndex(c => c.sharedModel.source.includes(text))",
            text,
        )

    def run_cell(self, index):
        self.page.evaluate(
            f"index => {{ const book = {PANEL}.content; book.deselectAll(); book.activeCellIndex = index }}", index
        )
        self.command("notebook:run-cell")
        return self.cell(index)

    def execute(self, code):
        """Run code outside any cell, and return what it printed."""
        return self.page.evaluate(
            f"""async code => {{
                const {{kernel}} = {PANEL}.context.sessionContext.session;
                const request = kernel.requestExecute({{code, store_history: false}});
                let printed = "";
                request.onIOPub = ({{content}}) => {{ if (content.name === "stdout") printed += content.text }};
                const {{content}} = await request.done;
                if (content.status !== "ok") throw Error(`${{content.ename}}: ${{content.evalue}}`);
                return printed.trim();
            }}""",
            textwrap.dedent(code),
        )

    def wait_until(self, expression, wanted=True):
        """Until the expression, evaluated in the kernel, has the wanted repr."""
        deadline = time.monotonic() + DEADLINE
        while (found := self.execute(f"print(repr({expression}))")) != repr(wanted):
            assert time.monotonic() < deadline, f"{expression} is {found}, not {wanted!r}"
            self.page.wait_for_timeout(30)

    def saved_text(self):
        self.command("docmanager:save")
        return self.path.read_text(encoding="utf-8")

    def use_dark_theme(self, is_dark=True):
        self.command("apputils:change-theme", theme=f"JupyterLab {'Dark' if is_dark else 'Light'}")
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-light", str(not is_dark).lower())
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)


def close_notebook(page):
    for button in page.locator(".jp-Dialog .jp-mod-accept").all():
        button.click()
    page.evaluate(f"async () => {{ const panel = {PANEL}; await panel.sessionContext.shutdown(); panel.dispose() }}")


def screenshot(target, name):
    """For people to look at; nothing compares them."""
    page = getattr(target, "page", target)
    folder = SCREENSHOTS / "firefox" if is_firefox(page.context.browser) else SCREENSHOTS
    target.screenshot(path=folder / f"{name}.png")


def centre_of(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end, before_release=lambda: None):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=6)
    before_release()
    page.mouse.up()


class Editor:
    def __init__(self, within):
        self.root, self.page = within.locator(".jb-editor"), within.page
        self.canvas, self.inspector = self.root.get_by_label("Flow canvas"), self.root.locator(".jb-inspector")
        self.nodes, self.wires = self.root.locator(".react-flow__node"), self.root.locator(".react-flow__edge")
        expect(self.canvas).to_be_visible()
        self.root.evaluate("root => root.scrollIntoView({block: 'center'})")

    def node(self, id):
        return self.root.locator(f".react-flow__node[data-id='{id}']")

    def pin(self, id, pin, side):
        return self.node(id).locator(f".react-flow__handle.{side}[data-handleid='{pin}']")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def select(self, id):
        self.node(id).locator("b").first.click()
        expect(self.inspector.locator(".jb-name code")).to_have_text(id)

    def point(self, x, y):
        """A place on the canvas, as fractions of its size."""
        box = self.canvas.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def wire(self, source, target, before_release=lambda: None):
        """From `node.pin` to `node.pin`."""
        ends = [self.pin(*end.split("."), side) for end, side in ((source, "source"), (target, "target"))]
        ends[1].hover(force=True)
        ends[0].hover()
        drag(self.page, centre_of(ends[0]), centre_of(ends[1]), before_release)

    def choose(self, text):
        """Type into the open list, and take its first match."""
        expect(self.root.get_by_role("dialog").get_by_role("combobox")).to_be_focused()
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")

    def expect_status(self, status, *ids):
        for id in ids:
            expect(self.node(id).locator("[data-status]")).to_have_attribute("data-status", status)


class Chart:
    def __init__(self, within, number=0):
        self.root, self.page = within.locator(".jb-chart-view").nth(number), within.page
        self.brush, self.footer = self.root.locator(".jb-chart-brush"), self.root.locator(".jb-chart-footer")
        self.surface = self.root.locator(".jb-chart")
        expect(self.root.locator("canvas")).to_be_visible()
        self.root.scroll_into_view_if_needed()

    def point(self, across, down, facet=0):
        box = self.root.locator(f".jb-chart-panel[data-facet='{facet}']").bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def drag(self, start, end, before_release=lambda: None):
        drag(self.page, self.point(*start), self.point(*end), before_release)

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)
