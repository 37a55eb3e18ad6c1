"""Forms under a careless hand: what is on screen is what runs, and the focus is where the next key is meant."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.firefox import double_click
from tests.browser.lab import Editor, screenshot

BOOKING = """
import datetime as dt, pathlib
calls = []

@jb.block
def book(
    day: dt.date | None = None,
    at: dt.time = dt.time(8),
    guests: list[str] = jb.SchemaField(),
    rooms: list[str] = ["a", "b", "c"],
    file: pathlib.Path | None = None,
    credentials: jb.CredentialsMetaInput | None = None,
) -> str:
    calls.append(day)
    return f"{day} {at} {guests} {rooms} {file}"

form = jb.BlockForm(book)
form
"""


@pytest.mark.essential
@pytest.mark.firefox
def test_a_form_used_carelessly(notebook, page, tmp_path):
    page.set_viewport_size({"width": 1000, "height": 560})
    book = notebook(BOOKING)
    form = book.cell(1).locator(".jb-root")
    day, run = form.get_by_label("Day"), form.get_by_role("button", name="Run")
    guests, rooms = (form.get_by_role("group", name=name) for name in ("Guests", "Rooms"))

    rooms.get_by_role("button", name="Add").click()
    expect(rooms.get_by_label("Item 4")).to_be_focused()
    guests.get_by_role("button", name="Add").click()
    page.keyboard.type("Ada L")  # without waiting for the box
    expect(guests.get_by_label("Item 1")).to_have_value("Ada L")
    double_click(rooms.get_by_role("button", name="Remove").first)
    rooms.get_by_role("button", name="Move down").first.press("Enter")
    expect(rooms.get_by_role("button", name="Move down").nth(1)).to_be_focused()
    rooms.get_by_role("button", name="Remove").last.press("Enter")
    expect(rooms.get_by_role("button", name="Add")).to_be_focused()

    form.get_by_label("Credentials").select_option("Enter a new one…")
    form.get_by_label("Name").fill("work")
    form.get_by_label("Secret").fill("canary-1234")
    day.press_sequentially("02/30/2027")
    form.get_by_label("At", exact=True).fill("09:30")
    run.evaluate("button => button.scrollIntoView()")
    expect(day).not_to_be_in_viewport()
    run.click()
    expect(day).to_be_focused()
    expect(day).to_be_in_viewport()
    expect(day).to_have_accessible_description("There is no such date.")
    expect(form).to_contain_text("then press Keep")
    form.locator(".jb-calendar input").fill("2027-02-28")
    expect(day).to_have_value("2027-02-28")
    form.get_by_role("button", name="Keep").click()
    expect(form.get_by_label("Credentials")).to_be_focused()

    # The page reads the file only when the test lets it.
    page.evaluate("""() => {
        const read = Blob.prototype.arrayBuffer;
        const allowed = new Promise(resolve => window.allowReading = resolve);
        allowed.then(() => Blob.prototype.arrayBuffer = read);
        Blob.prototype.arrayBuffer = async function () { await allowed; return read.call(this) };
    }""")
    (upload := tmp_path / "plan.txt").write_text("north wing")
    form.get_by_role("button", name="Browse").click()
    expect(form.get_by_label("Upload a file")).to_be_attached()
    expect(form.get_by_role("button", name="Browse")).to_be_focused()
    form.get_by_label("Upload a file").set_input_files(upload)
    expect(form.get_by_role("progressbar", name="Uploading plan.txt: 0%")).to_be_visible()
    run.click()
    expect(form.get_by_role("alert")).to_contain_text("The upload has not finished")
    screenshot(page, "form-uploading")
    page.evaluate("allowReading()")
    expect(form.get_by_role("alert")).to_have_count(0)
    form.get_by_role("button", name="Browse").click()
    form.get_by_role("button", name="plan.txt").click()
    expect(form.get_by_label("File", exact=True)).to_be_focused()

    double_click(run, delay=100)
    expect(form.locator(".jb-value")).to_have_text("2027-02-28 09:30:00 ['Ada L'] ['c', 'b'] plan.txt")
    book.wait_until("form.last_run.wait() and len(calls)", 1)


WIRED = """
@jb.block
def shout(text: str) -> str:
    return text.upper()

first = jb.BlockForm(shout, text="hello")
first
"""
WIRING = """
flow = jb.Flow()
flow.add(first, "first")
flow.add(second, "second", text=first.outputs.result)
flow
"""


def test_wired_forms_outlive_their_cells_and_a_refusal_does_not(notebook, page):
    book = notebook(WIRED, "second = jb.BlockForm(shout); second", WIRING)
    book.run_cell(2)
    first = book.run_cell(1).locator(".jb-root")
    expect(first.locator(".jb-name code")).to_have_text("first")
    first.get_by_label("Text").fill("again")
    first.get_by_role("button", name="Run").click()
    expect(book.cell(2).locator(".jb-root")).to_contain_text(re.compile("From first.result.*Done.*AGAIN"))
    assert book.execute("print([node.id for node in flow.nodes])") == "['first', 'second']"

    book.execute("flow['first'].set(text=...)")
    editor = Editor(book.cell(3))
    editor.button("Run").click()
    expect(editor.root).to_contain_text("The flow cannot start")
    expect(editor.inspector.get_by_label("Text")).to_be_focused()
    page.keyboard.type("x")
    editor.button("Run up to here").click()
    editor.expect_status("completed", "first")
    expect(editor.root).not_to_contain_text("The flow cannot start")
