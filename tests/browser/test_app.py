"""`jupyter blocks app` with two visitors at once, and the editor's preview of that page."""

import re
import shutil
import time

import pytest
from playwright.sync_api import expect

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from jupyter_blocks.formats.python_nodes import python_block
from tests.browser.lab import DEADLINE, Server, is_firefox, new_page, screenshot
from tests.paths import EXAMPLES

BLOCKS = """
import time
import pandas as pd
import jupyter_blocks as jb

@jb.block
def scale_mass(table: pd.DataFrame, factor: float, context: jb.Context) -> pd.DataFrame:
    while factor == 99:
        context.progress(0.5, "Weighing the birds")
        time.sleep(0.02)
    return table.assign(mass=table["mass"] / (1 / factor))
"""
# The kernel answers in order, so by the second reply it would have run the first request.
ASK_TO_RUN_CODE = """code => new Promise(resolve => {
    const { kernelId } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    const socket = new WebSocket(`ws://${location.host}/api/kernels/${kernelId}/channels?session_id=test`);
    const send = (msg_type, content) => socket.send(JSON.stringify({
        header: { msg_type, msg_id: msg_type, session: "test", username: "", version: "5.3" },
        channel: "shell", parent_header: {}, metadata: {}, content,
    }));
    socket.onopen = () => { send("execute_request", { code, silent: false }); send("comm_info_request", {}) };
    socket.onmessage = ({ data }) => String(data).includes("comm_info_reply") && resolve();
})"""


def write_flow(folder):
    (folder / "mine.py").write_text(BLOCKS)
    (folder / "salaries.txt").write_text("private")
    (folder / "notes.txt").write_text("Weighed in May.")
    (scale,) = jb.registry.discover(folder / "mine.py")
    flow = jb.Flow.open(folder / "Bird weights.flow.json")
    flow._workspace.file.describe("Upload your **weighings**, and get them back corrected.")
    file = flow.add(b.AgentFileInputBlock, "in_file", name="weighings", description="A table with a column 'mass'")
    factor = flow.add(b.DecimalInputBlock, "in_factor", name="factor", value=1.5)
    notes = flow.add(b.AgentShortTextInputBlock, "in_notes", name="notes", value="notes.txt")
    flow.add(b.FilesInputBlock, "in_photos", name="photos", value=["notes.txt"])
    flow.add(b.FolderInputBlock, "in_folder", name="archive", value=".", advanced=True)
    read = flow.add(b.ReadTableBlock, "read_it", path=file.outputs.result)
    scaled = flow.add(scale, "scale_it", table=read.outputs.table, factor=factor.outputs.result).outputs.result
    flow.add(b.WriteTableBlock, "write_it", table=scaled, path="corrected.csv")
    flow.add(b.AgentOutputBlock, "out_table", name="corrected", value=scaled)
    text = flow.add(b.FileReadBlock, "read_notes", file_input=notes.outputs.result).outputs.content
    text = flow.add(python_block("def same(text): return text"), "pass_on", text=text).outputs.result
    flow.add(b.AgentOutputBlock, "out_notes", name="field_notes", value=text)
    return flow.path


def upload(page, label, *files):
    chosen = [{"name": name, "mimeType": "text/csv", "buffer": content} for name, content in files]
    page.get_by_label(label).set_input_files(chosen)


def run(page, status):
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".jb-app-status")).to_have_text(status)


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.url, download.value.path().read_text("utf-8-sig").split()


@pytest.mark.firefox
def test_two_visitors_have_their_own_files_and_nothing_else(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    options = ["--blocks=mine.py", "--trust", "--max-upload=1"]
    server = Server(tmp_path, "jupyter_blocks.cli", "app", "Bird weights.flow.json", *options)
    before = write_flow(server.folder).read_bytes()
    with server, new_page(browser, 1100, 900) as ann, new_page(browser, 390, 800) as bob:
        assert "/login" in ann.request.get(server.url).url
        for page in (ann, bob):
            page.goto(f"{server.url}/?token={server.token}", wait_until="commit")
        for page, mass in ((ann, b"10"), (bob, b"200")):
            expect(page.get_by_role("heading")).to_have_text("Bird weights")
            upload(page, "Choose a file", ("birds.csv", b"bird,mass\nAda," + mass))
            expect(page.locator(".jb-chosen").first).to_have_text("birds.csv")
        assert ann.title() == "Bird weights"
        upload(ann, "Choose files", ("a.csv", b"1" * 600_000), ("b.csv", b"1" * 600_000))
        expect(ann.get_by_role("alert")).to_have_text("That is larger than the limit of 1 MB.")
        upload(ann, "Choose files", ("a.csv", b"1" * 600_000), ("empty.csv", b""))
        expect(ann.locator(".jb-chosen").nth(1)).to_have_text("a.csv, empty.csv")
        (tmp_path / "may/week 1").mkdir(parents=True)
        shutil.copy(EXAMPLES / "penguins.csv", tmp_path / "may/week 1")
        ann.get_by_role("button", name="Advanced").click()
        if can_choose_folders := not is_firefox(browser):  # its driver cannot
            ann.get_by_label("Choose a folder").set_input_files(tmp_path / "may")
            expect(ann.locator(".jb-chosen").last).to_have_text("may")

        bob.get_by_label("Factor").fill("99")
        run(bob, re.compile("Weighing the birds"))
        screenshot(bob, "app_running")
        run(ann, "Done")
        bob.get_by_role("button", name="Stop").click()
        expect(bob.locator(".jb-app-status")).to_have_text("Stopped")
        bob.get_by_label("Factor").fill("2")
        run(bob, "Done")
        screenshot(ann, "app")
        screenshot(bob, "app_on_a_phone")
        assert bob.evaluate("document.documentElement.scrollWidth") <= 390
        link, rows = downloaded(ann, ann.get_by_role("link", name="corrected.csv"))
        assert rows == ["bird,mass", "Ada,15.0"]
        assert downloaded(bob, bob.get_by_role("link", name="corrected.csv"))[1] == ["bird,mass", "Ada,400.0"]
        value_link, rows = downloaded(bob, bob.get_by_role("button", name="Download").first)
        assert (value_link[:4], rows) == ("http", ["bird,mass", "Ada,400.0"])
        assert ann.request.get(link, headers={"Range": "bytes=5-8"}).text() == "mass"
        assert ann.request.get(re.sub(r"\d+/corrected.csv", "..%2Fuploads/2/birds.csv", link)).status in (403, 404)
        with new_page(browser) as stranger:
            assert "/login" in stranger.request.get(link).url

        ann.get_by_label("Notes").fill("salaries.txt")
        ann.get_by_label("Factor").fill("0")
        run(ann, "Failed")
        screenshot(ann, "app_failed")
        expect(ann.get_by_role("alert")).to_have_count(2)
        text = ann.locator("body").inner_text()
        assert "may not open 'salaries.txt'" in text and "Scale mass: This step did not work" in text
        assert not re.search(rf"private|_it|in_|out_|Error|division|import|{tmp_path}", text)
        assert "ZeroDivisionError" in server.log.read_text()

        ann.evaluate(ASK_TO_RUN_CODE, "open('ran', 'w').close()")
        assert not (server.folder / "ran").exists()

        (visits,) = tmp_path.glob("jupyter-blocks-*/visits")
        assert len(list(visits.glob("*/uploads/*/may/week 1/penguins.csv"))) == int(can_choose_folders)
        ann.goto("about:blank")
        deadline = time.monotonic() + DEADLINE
        while len(list(visits.iterdir())) > 1:
            assert time.monotonic() < deadline
            bob.wait_for_timeout(50)
        assert bob.request.get(value_link).ok
    assert not visits.parent.exists()
    assert (server.folder / "Bird weights.flow.json").read_bytes() == before
    assert not (server.folder / "corrected.csv").exists()


def test_the_editor_describes_and_previews_the_page(notebook, page):
    opened = notebook("""
        flow = jb.Flow.open("birds.flow.json")
        file = flow.add(blocks.AgentFileInputBlock, name="birds", value="penguins.csv")
        table = flow.add(blocks.ReadTableBlock, path=file.outputs.result).outputs.table
        flow.add(blocks.WriteTableBlock, table=table, path="copy.csv")
        flow.add(blocks.PlotBlock, table=table, kind="box", x="species", y="body_mass_g")
        flow
    """)
    page.get_by_label("Page description").fill("Counts **birds**.")
    screenshot(page, "app_description")
    page.get_by_role("button", name="Preview page").click()
    preview = page.locator(".jb-preview")
    expect(preview.locator("strong")).to_have_text("birds")
    run(preview, "Done")
    assert len(downloaded(page, preview.get_by_role("button", name="copy.csv"))[1]) > 300
    screenshot(page, "app_preview")
    page.get_by_role("button", name="Back to the editor").click()
    expect(page.locator(".react-flow__node").first).to_be_visible()
    saved = (opened.path.parent / "birds.flow.json").read_text()
    assert '"description": "Counts **birds**."' in saved and '"version": 1' in saved
    assert not (opened.path.parent / "copy.csv").exists()
