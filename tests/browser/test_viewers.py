"""Pictures, sound and displays, as the browser shows them."""

import pytest
import vl_convert
from playwright.sync_api import expect

import jupyter_blocks as jb
from tests.browser.flow_tab import FlowTab
from tests.browser.lab import Editor, screenshot

MEDIA = """
    import numpy as np, pandas as pd
    y, x = np.mgrid[:60, :80]

    def volume():
        waves = np.stack([np.hypot(y - 30, x - 10 * z) * 100 for z in range(9)]).round()
        waves[:, 5:9, 5:9] = np.nan
        return waves

    def frames():
        yield from (np.dstack([x * 3, y * 4, x * 0 + 16 * n]).astype("uint8") for n in range(15))

    def tone():
        return 8000, np.sin(np.arange(16000) / 3)

    def report():
        import matplotlib.pyplot as plt
        display(pd.DataFrame({"loss": [0.5, 0.25]}), ipywidgets.IntProgress(40, description="Epochs"))
        plt.figure(figsize=(4, 1.6)).gca().plot([3, 1, 2])
        plt.show()

    flow = jb.Flow()
    for function in (volume, frames, tone, report):
        flow.add(function)
    flow
"""


def test_arrays_streams_sound_and_displays_on_the_canvas(notebook, page):
    book = notebook(MEDIA)
    editor = Editor(book.cell(1))
    shown = editor.root.locator(".jb-outputs")
    editor.button("Run").click()
    editor.expect_status("completed", "volume", "frames", "tone", "report")

    editor.select("volume")
    shown.get_by_role("slider").press("ArrowRight")
    picture = shown.locator(".jb-pixels img")
    expect(shown.locator(".widget-readout")).to_have_text("1")
    box = picture.bounding_box()
    assert box["height"] >= 180
    picture.hover(position={"x": box["width"] * 40.5 / 80, "y": box["height"] * 30.5 / 60})
    expect(shown.locator(".jb-pointed")).to_have_text("[1, 30, 40] 3000.0")
    screenshot(editor.root, "viewer-stack")

    editor.select("frames")
    expect(shown.locator(".jb-gallery img")).to_have_count(12)
    screenshot(editor.root, "viewer-gallery")
    shown.locator(".jb-gallery button").nth(2).click()
    picture.hover()
    expect(shown.locator(".jb-pointed")).to_contain_text(", 32")

    editor.select("tone")
    played = "audio => audio.play().then(() => audio.duration)"
    assert shown.locator("audio").evaluate(played) == 2
    screenshot(editor.root, "viewer-sound")

    editor.select("report")
    expect(shown.locator(".jb-display table")).to_contain_text("0.25")
    expect(shown.get_by_text("Epochs")).to_be_visible()
    expect(shown.locator(".jb-display img")).to_be_attached()
    pane, plot = (each.bounding_box() for each in (editor.root.locator(".jb-bottom"), shown.locator(".jb-display img")))
    assert 300 < pane["height"] > plot["height"]
    expect(book.cell(1).locator(".jp-OutputArea-child:not(.jb-display *)")).to_have_count(1)
    screenshot(editor.root, "viewer-displays")
    book.use_dark_theme()
    editor.select("volume")
    expect(picture).to_be_visible()
    screenshot(editor.root, "viewer-stack-dark")
    book.use_dark_theme(False)


CHARTS = """
    import jupyter_blocks as jb, pandas as pd
    rows = pd.DataFrame({"day": [1, 2, 3], "rain": [4, 1, 6]})

    def by_plotly():
        import plotly.express
        return plotly.express.scatter(rows, x="day", y="rain", height=240)

    def by_altair():
        import altair
        return altair.Chart(rows, height=120).mark_point().encode(x="day", y="rain")

    def both():
        by_plotly().show()
        display(by_altair())

    flow = jb.Flow.open("charts.flow.json")
    for function in (by_plotly, by_altair, both):
        flow.add(function)
    flow
"""


def see_charts(editor, place):
    shown = editor.root.locator(".jb-outputs")
    points, vega = shown.locator(".scatterlayer .point"), shown.locator(".vega-embed svg.marks")
    editor.button("Run").click()
    editor.expect_status("completed", "by_plotly", "by_altair", "both")
    for node, plotly_points, altair_charts in [("by_plotly", 3, 0), ("by_altair", 0, 1), ("both", 3, 1)]:
        editor.select(node)
        expect(points).to_have_count(plotly_points)
        expect(vega).to_have_count(altair_charts)
        screenshot(editor.root, f"viewer-{node}-{place}")


@pytest.fixture
def vega(page):
    """Altair's HTML fetches Vega, and is answered here with vl-convert's copy."""
    code = vl_convert.javascript_bundle()
    page.route("https://cdn.jsdelivr.net/**", lambda route: route.fulfill(body=code, content_type="text/javascript"))
    yield
    page.unroute_all()


@pytest.mark.libraries
def test_plotly_and_altair_in_a_notebook(notebook, vega):
    see_charts(Editor(notebook(CHARTS).cell(1)), "notebook")


@pytest.mark.libraries
def test_plotly_and_altair_in_a_tab(page, server, vega):
    tab, folder = FlowTab(page, server), server.new_folder()
    jb.Flow().save(folder / "charts.flow.json")
    tab.browse(folder)
    try:
        editor = tab.double_click(folder / "charts.flow.json")
        tab.execute(CHARTS)
        see_charts(editor, "tab")
    finally:
        screenshot(page, "viewer-tab")
        tab.close_all()
