"""The pages in docs/how-to/, and the picture of a sweep."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.lab import Editor, Notebook, centre_of, drag, write_notebook
from tests.browser.pictures.studio import Hands, demo, flow_tile, take_picture
from tests.browser.sweeps import vary_years_and_rate
from tests.manual import scripted_model, snippets_of
from tests.paths import DOCS

pytestmark = pytest.mark.pictures

SAVINGS = """
    import jupyter_blocks as jb

    def savings(start: int = 1000, years: int = 5, rate: float = 0.01) -> float:
        return round(start * (1 + rate) ** years, 2)

    flow = jb.Flow.open("savings.flow.json")
    flow.add(savings)
    flow
"""


def editor_after(tab, *cells):
    """The last cell shows it."""
    path = tab.server.folder / "how-to.ipynb"
    write_notebook(path, *cells)
    tab.command("docmanager:open", path=path.name)
    return Editor(Notebook(tab.page, path).run_all().cell(len(cells) - 1))


def test_tables(browser, tmp_path):
    with demo(browser, tmp_path, width=1600) as tab:
        page, folder = tab.page, tab.server.folder / "flights"
        tab.item("flights").dblclick()
        expect(tab.item("exports")).to_be_visible()
        flow_tile(tab).click()
        editor = tab.editor()
        hands = Hands(editor)
        for name, place, id in (("exports", (0.02, 0.03), "read_table"), ("airports.csv", (0.02, 0.5), "read_table_2")):
            drag(page, centre_of(tab.item(name)), editor.point(*place))
            expect(editor.node(id)).to_be_visible()
        editor.button("Run").click()
        editor.expect_status("completed", "read_table", "read_table_2")

        def follow(last, block, id):
            hands.tidy_up()
            hands.pull(editor.pin(last, "table", "source"), (0.98, 0.02), block, id)

        follow("read_table", "Add column", "add_column")
        hands.write("Name", "late")
        hands.write("Formula", "arr_delay >= 15")
        follow("add_column", "Join tables", "join_tables")
        hands.tidy_up()
        editor.wire("read_table_2.table", "join_tables.right")
        hands.add_to("Match on")
        hands.pick("Run up to Add column")
        hands.pick("dest")
        hands.add_to("Right table's columns")
        hands.pick("faa")
        follow("join_tables", "Group rows", "group_rows")
        hands.add_to("Group by")
        hands.pick("Run up to Join tables")
        hands.pick("name")
        hands.field("Column").click()
        hands.pick("late")
        hands.field("Aggregate").select_option(label="sum")
        follow("group_rows", "Write table", "write_table")
        hands.write("File", "late.xlsx")
        editor.button("Run").click()
        editor.expect_status("completed", "write_table")

        flights = pd.concat(map(pd.read_csv, (folder / "exports").iterdir()))
        flights = flights.merge(pd.read_csv(folder / "airports.csv"), how="left", left_on="dest", right_on="faa")
        expect(editor.node("join_tables")).to_contain_text(f"No partner: {flights.faa.isna().sum()} left")
        late = (flights.arr_delay >= 15).groupby(flights.name, dropna=False).sum()
        written = pd.read_excel(folder / "late.xlsx", index_col=0, engine="calamine").iloc[:, 0]
        pd.testing.assert_series_equal(written.sort_index(), late, check_names=False)

        tab.command("application:toggle-left-area")
        hands.tidy_up()
        editor.select("group_rows")
        expect(editor.inspector.locator(".jb-table")).to_contain_text(f"{len(late)} rows")
        take_picture("how-to/tables.png", editor.root)


def test_own_python(browser, tmp_path):
    with demo(browser, tmp_path) as tab:
        editor = editor_after(tab, *snippets_of(DOCS / "how-to/own-python.md")[:2])
        editor.select("far")
        plot = editor.inspector.locator(".jb-display img")
        expect(plot).to_be_in_viewport(ratio=1)
        take_picture("how-to/own-python.png", editor.root, down_to=plot)
        tab.run_cell(0)
        editor.expect_status("stale", "far")
        editor.expect_status("completed", "read")


def test_models(browser, tmp_path, monkeypatch):
    with scripted_model(monkeypatch) as model, demo(browser, tmp_path) as tab:
        editor = editor_after(tab, snippets_of(DOCS / "how-to/models.md")[0])
        editor.select("ask")
        editor.button("Try on 5 rows").click()
        expect(editor.inspector.locator(".jb-trial li")).to_have_count(4)
        expect(editor.inspector).to_contain_text("Row 1: A customer wrote: Fresh and well packed.")
        assert len(model.requests) == 4
        editor.inspector.locator(".jb-name").scroll_into_view_if_needed()
        take_picture("how-to/models.png", editor.root, down_to=editor.inspector.locator(".jb-trial"))


def test_a_sweep(browser, tmp_path):
    with demo(browser, tmp_path) as tab:
        editor = editor_after(tab, SAVINGS)
        editor.select("savings")
        pane = vary_years_and_rate(editor, "Savings")
        pane.get_by_role("button", name="Try them").click()
        expect(pane).to_contain_text("8 of 8 combinations done.")
        expect(pane.get_by_role("row").last).to_contain_text(f"{1000 * 1.08**20:.2f}")
        expect(pane.get_by_role("img", name="Savings › Result")).to_be_visible()
        take_picture("sweeps.png", pane)
