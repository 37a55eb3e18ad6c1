"""Pictures, sound and displays, as the browser shows them."""

from playwright.sync_api import expect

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
    expect(editor.node("report").locator("img")).to_be_visible()
    expect(book.cell(1).locator(".jp-OutputArea-child:not(.jb-display *)")).to_have_count(1)
    screenshot(editor.root, "viewer-displays")
    book.use_dark_theme()
    editor.select("volume")
    expect(picture).to_be_visible()
    screenshot(editor.root, "viewer-stack-dark")
    book.use_dark_theme(False)
