"""The examples in a JupyterLab of their own, the steps that the manual names, and taking a picture."""

import contextlib
import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.flow_tab import FlowTab
from tests.browser.lab import LAB_OPTIONS, Server, centre_of, drag, new_page, screenshot
from tests.paths import DOCS, ROOT

SCALE = 1.5
MOST_BYTES = 130_000
EXACT_COLOURS = 48


@contextlib.contextmanager
def demo(browser, folder, width=1400, height=900):
    """As `jupyter blocks demo` leaves it. A second call with the same folder is the next day."""
    server = Server(folder, "jupyter_blocks.cli", "demo", ".", *LAB_OPTIONS)
    with server, new_page(browser, width, height, device_scale_factor=SCALE) as page:
        page.goto(f"{server.url}/lab/tree/tour.ipynb?token={server.token}")
        expect(page.locator(".jp-Notebook")).to_be_visible()
        tab = FlowTab(page, server)
        tab.wait_for_kernel()
        tab.command("filebrowser:activate")
        try:
            yield tab
        finally:
            screenshot(page, "pictures-last")


def from_main_menu(tab, menu, entry):
    tab.page.get_by_role("menuitem", name=menu, exact=True).click()
    tab.choose(entry)


def flow_tile(tab):
    from_main_menu(tab, "File", "New Launcher")
    return tab.page.locator(".jp-LauncherCard:visible").filter(has_text="Flow")


class Hands:
    def __init__(self, editor):
        self.editor, self.page, self.form = editor, editor.page, editor.inspector.locator(".jb-side")

    def field(self, label):
        return self.form.get_by_label(label, exact=True).locator("visible=true").last

    def write(self, label, text):
        self.field(label).click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text)

    def pick(self, text):
        options = self.editor.root.locator(".jb-suggestions").get_by_role("option")
        options.filter(has=self.page.get_by_text(text, exact=True)).click()

    def add_to(self, group):
        self.form.get_by_role("group", name=group).get_by_role("button", name="Add", exact=True).click()

    def pull(self, pin, to, block, id):
        """A wire from the pin to a place on the canvas, and the block for its end."""
        pin.hover()
        drag(self.page, centre_of(pin), self.editor.point(*to))
        self.editor.choose(block)
        expect(self.form.locator(".jb-name code")).to_have_text(id)

    def tidy_up(self):
        self.editor.canvas.get_by_role("button", name="Tidy up").click()


def with_palette(picture):
    """A third of the size. The commonest colours stay exact, or the grey canvas would get a tint."""
    reduced = picture.quantize(256 - EXACT_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    pixels, indices, palette = np.asarray(picture), np.array(reduced), reduced.getpalette()
    for _, colour in sorted(picture.getcolors(2**24))[-EXACT_COLOURS:]:
        indices[(pixels == colour).all(axis=2)] = len(palette) // 3
        palette += colour
    result = Image.fromarray(indices)
    result.putpalette(palette)
    return result


def take_picture(name, element, down_to=None):
    """Of the element, or of its part that ends with `down_to`, once nothing in it moves."""
    page = element.page
    page.mouse.move(0, 0)
    before, now = None, element.screenshot()
    while before != now:
        before, now = now, element.screenshot()
    assert not any(place in element.inner_text() for place in (str(ROOT), "pytest-"))
    picture = Image.open(io.BytesIO(now)).convert("RGB")
    if down_to:
        last = down_to.bounding_box()
        height = last["y"] + last["height"] + 8 - element.bounding_box()["y"]
        picture = picture.crop((0, 0, picture.width, round(height * SCALE)))
    with_palette(picture).save(DOCS / name, optimize=True)
    assert (DOCS / name).stat().st_size < MOST_BYTES
