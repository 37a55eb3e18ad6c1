"""Forms and outputs in the browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.firefox import downloaded_by
from tests.browser.lab import Editor, screenshot

EVERY_TYPE = """
import datetime as dt, decimal, enum, pathlib, pandas as pd
from typing import Annotated, Any, Literal
from pydantic import BaseModel, Field, SecretStr
from jupyter_blocks import SchemaField

class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"

class Address(BaseModel):
    street: str
    postcode: Annotated[str, Field(pattern=r"^\\d{4}$")]

class Card(BaseModel):
    kind: Literal["card"] = "card"
    last_digits: str

class Invoice(BaseModel):
    kind: Literal["invoice"] = "invoice"
    days: int = 30

@jb.block
def order(
    name: str = SchemaField(description="Who it is for", placeholder="Ada"),
    count: int = SchemaField(default=1, ge=1, le=20, advanced=False),
    serial: int = 0,
    price: decimal.Decimal = decimal.Decimal("9.90"),
    size: Size = Size.SMALL,
    extras: set[Literal["gift wrap", "express"]] = set(),
    wanted_on: dt.date | None = None,
    at: dt.time | None = None,
    deadline: dt.datetime | None = None,
    tags: list[str] = ["new"],
    weights: dict[str, float] = {},
    address: Address = SchemaField(),
    payment: Annotated[Card | Invoice, Field(discriminator="kind")] = SchemaField(),
    colour: str = SchemaField(default="#336699", format="color", advanced=False),
    stock: pd.DataFrame | None = None,
    urgent: bool = False,
    token: SecretStr = SchemaField(),
    remark: str = SchemaField(default="", format="long-text"),
) -> str:
    "Places an order."
    return name

shelf = pd.DataFrame({"n": [1]})
form = jb.BlockForm(order)
form
"""


@pytest.mark.firefox
def test_every_type_is_filled_in(notebook, page):
    page.set_viewport_size({"width": 1000, "height": 1700})
    book = notebook(EVERY_TYPE)
    form = book.cell(1).locator(".jb-root")
    form.get_by_role("button", name="Run").click()
    expect(form.get_by_label("Name")).to_have_attribute("aria-invalid", "true")
    expect(form.get_by_label("Name")).to_have_accessible_description("This field is required. Who it is for")
    screenshot(form, "form-errors")

    form.get_by_label("Price").press_sequentially(",5")
    expect(form.get_by_label("Price")).to_have_accessible_description(re.compile("takes no comma"))
    form.get_by_label("Payment").select_option("card")
    form.get_by_role("group", name="Weights").get_by_role("button", name="Add").click()
    typed = {
        **{"Name": "Ada", "Serial": "12345678901112131", "Price": " 1.50 ", "Street": "High St", "Postcode": "0150"},
        **{"Wanted on": "2026-02-01", "At": "14:30:05", "Deadline": "2026-03-29T01:30", "Time zone": "Europe/Oslo"},
        **{"Key 1": "box", "Value 1": "0.5", "Last digits": "0042", "Token": "canary-1234"},
    }
    for label, text in typed.items():
        form.get_by_label(label, exact=True).fill(text)
    form.get_by_label("Size").select_option("large")
    form.get_by_label("Stock").select_option("shelf")
    form.get_by_label("express").check()
    form.get_by_label("Urgent").check()
    form.get_by_label("Name").press("Control+Enter")
    expect(form.locator(".jb-value")).to_have_text("Ada")
    book.execute("""
        import zoneinfo
        got = form.value
        assert got.pop("stock") is shelf and got.pop("token").get_secret_value() == "canary-1234"
        assert got == dict(
            name="Ada", count=1, serial=12345678901112131, price=decimal.Decimal("1.50"), size=Size.LARGE,
            extras={"express"}, wanted_on=dt.date(2026, 2, 1), at=dt.time(14, 30, 5),
            deadline=dt.datetime(2026, 3, 29, 1, 30, tzinfo=zoneinfo.ZoneInfo("Europe/Oslo")), tags=["new"],
            weights={"box": 0.5}, address=Address(street="High St", postcode="0150"),
            payment=Card(last_digits="0042"), colour="#336699", urgent=True, remark="",
        ), got
    """)
    assert "canary" not in book.saved_text()

    unnamed = """form => [...form.querySelectorAll("input, select, textarea, button")].filter(
        each => each.checkVisibility() && each.tabIndex >= 0
            && !(each.labels?.[0]?.textContent || each.ariaLabel || each.matches("button") && each.textContent)
    ).map(each => each.outerHTML)"""
    assert form.evaluate(unnamed) == []
    screenshot(form, "form-light")
    book.execute("form.layout.width = '320px'")
    book.use_dark_theme()
    expect(form).to_have_css("width", "320px")
    jutting = """form => [...form.querySelectorAll("input, select, button, label, .jb-html")]
        .filter(each => each.getBoundingClientRect().right > form.getBoundingClientRect().right)
        .map(each => each.outerHTML)"""
    assert form.evaluate(jutting) == []
    assert form.evaluate("form => form.scrollWidth <= form.clientWidth")
    screenshot(form, "form-dark-320")
    book.use_dark_theme(False)


@pytest.mark.firefox
def test_a_file_is_browsed_uploaded_explored_and_downloaded(notebook, page, tmp_path):
    book = notebook("form = jb.BlockForm(blocks.ReadTableBlock); form")
    form = book.cell(1).locator(".jb-root")
    form.get_by_role("button", name="Browse").click()
    screenshot(form, "form-browser")
    form.get_by_role("button", name="penguins.csv").click()
    form.get_by_role("button", name="Run").click()
    form.get_by_role("button", name="Next page").press("Enter")
    expect(form).to_contain_text("11–20 of 344")
    page.keyboard.press("Enter")  # the focus outlives the redrawing
    expect(form).to_contain_text("21–30 of 344")
    form.get_by_label("Search the table").click()  # `fill` alone would reach a box that is covered
    form.get_by_label("Search the table").fill("gentoo")
    form.get_by_role("button", name="body_mass_g", exact=True).click()
    expect(form.locator("tbody tr").first).to_contain_text("3950")
    form.get_by_role("button", name="Summary").click()
    expect(form).to_contain_text("commonest Gentoo")
    screenshot(form, "form-table")
    form.get_by_role("button", name="Copy the Python that gets this").click()
    assert book.execute(f"print(len({page.evaluate('navigator.clipboard.readText()')}))") == "344"

    (upload := tmp_path / "penguins.csv").write_text(content := "n\n" + "1234567\n" * 400_000)
    form.get_by_role("button", name="Browse").click()
    form.get_by_label("Upload a file").set_input_files(upload)
    expect(form.get_by_label("File", exact=True)).to_have_value("penguins (2).csv")
    form.get_by_role("button", name="Run").click()
    expect(form).to_contain_text("400,000 rows")
    form.get_by_label("Search the table").fill("")  # a download holds only the matches
    expect(form).to_contain_text("1–10 of 400,000")
    assert downloaded_by(form.get_by_role("button", name="Download")).read_text(encoding="utf-8-sig") == content


def test_text_stays_text(notebook, page):
    cell = """
        import pandas as pd
        from typing import Literal
        BAD = "<img src=x onerror=window.hacked=1> $1 and $2"
        FIELD = jb.SchemaField(title=BAD, description=BAD)

        @jb.block(description=BAD)
        def hostile(text: str = FIELD, tick: bool = FIELD, pick: Literal[BAD] = BAD):
            print(BAD)
            yield from [f"{BAD} [link](javascript:window.hacked=1)", {BAD: [BAD]}, pd.DataFrame({BAD: [BAD]})]
            raise ValueError(BAD)

        flow = jb.Flow(BAD)
        flow.add(hostile, BAD, text=BAD, tick=True)
        flow.add(hostile, 'quoted "id"', text=flow[BAD].outputs.error, tick=True)
        flow.add(blocks.NoteBlock, text=BAD)
        run = flow.run(check=False)
        flow
    """
    book = notebook(cell, "run")
    editor = Editor(book.cell(1))
    editor.nodes.first.locator("b").first.click()
    expect(editor.inspector.locator("td")).to_contain_text("<img src=x")
    expect(editor.inspector.get_by_label("<img src=x onerror=window.hacked=1> $1 and $2")).to_have_count(2)
    for _ in range(2):
        editor.button("Previous item").click()
        expect(editor.inspector.locator(".jb-pager").first).not_to_contain_text("3 of 3")
    expect(editor.inspector.locator(".jb-pager").first).to_contain_text("1 of 3")
    editor.button("Markdown").click()
    expect(editor.inspector.locator(".jb-markdown")).to_contain_text("<img src=x")
    screenshot(editor.root, "editor-hostile")
    expect(book.cell(2).get_by_role("alert")).to_contain_text("<img src=x")
    screenshot(book.cell(2), "run-view")
    expect(page.locator(".jb-root :is(img, a[href^=javascript], mjx-container)")).to_have_count(0)
    assert page.evaluate("window.hacked") is None


def test_a_long_stream_ends_on_its_exact_count(notebook):
    cell = """
        @jb.block
        async def words():
            for number in range(100_000):
                yield f"word{number} "

        flow = jb.Flow()
        flow.add(words, "words")
        flow
    """
    editor = Editor(notebook(cell).cell(1))
    editor.select("words")
    editor.button("Run").click()
    expect(editor.node("words")).to_contain_text(re.compile("Done.*100,000 items"))
    expect(editor.inspector.locator(".jb-text")).to_contain_text("word99998 word99999")
