"""The lists and the formula box of the table blocks' forms, asked as the page asks them."""

import json
import queue
import shutil
from decimal import Decimal
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.widgets.page import PageSupport
from jupyter_blocks.widgets.parts import shared
from tests.paths import EXAMPLES
from tests.widgets.helpers import (
    act,
    html_of,
    in_sight,
    labelled,
    pick,
    press,
    text_in,
    type_into,
    wait_until,
    words_of,
)


def ask(form, label, before="", after="", *, nth=0, **flags):
    box = labelled(form, label)[nth]
    control = next(each for each in in_sight(form) if box in getattr(each, "children", ()))
    answers = queue.SimpleQueue()
    question = {"id": "1", "before": before, "after": after, "is_typing": bool(before)} | flags
    with mock.patch.object(shared(PageSupport), "send", answers.put):
        control.children[1].act("suggest", json.dumps(question))
        return answers.get(timeout=60)


def offers(*arguments, **keywords):
    return [option["text"] for option in ask(*arguments, **keywords)["options"]]


def test_the_columns_come_from_upstream_which_one_click_runs():
    flow = jb.Flow()
    read = flow.add(blocks.ReadTableBlock, path="data:,kind,kg%0Aa,3")
    form = jb.BlockForm(flow.add(blocks.FilterRowsBlock))
    assert ask(form, "Column")["note"] == "Wire a table to this node first."
    flow.connect(read.outputs.table, form.inputs.table)
    assert (offers(form, "Column"), ask(form, "Column")["offer"]) == ([], "Run up to Read table")

    ask(form, "Column", takes_offer=True)
    wait_until(lambda: not ask(form, "Column")["note"])
    assert ask(form, "Column")["options"] == [{"text": "kind", "detail": "text"}, {"text": "kg", "detail": "numbers"}]
    assert offers(form, "Column", "G") == ["kg"]
    assert [typed for typed in ("", "k", "ki", "kind", "KIND", "x") if ask(form, "Column", typed)["completes"]] == [
        "ki",
        "KIND",
    ]

    read.set(path="data:,shop,price%0Aa,3")
    assert ask(form, "Column")["note"] == "Read table has changed since it gave this table."
    assert not ask(form, "Column", "ki")["completes"]
    jb.BlockForm(read).run(check=False)
    assert offers(form, "Column") == ["shop", "price"]


def test_each_side_of_a_join_offers_its_own_columns_and_first_those_of_both():
    left, right = pd.DataFrame({"kg": [3], "id": ["a"]}), pd.DataFrame({"price": [3], "id": ["a"]})
    form = jb.BlockForm(blocks.JoinTablesBlock, left=left, right=right, on=["id"], right_on=["id"])
    assert [offers(form, "Item 1", nth=nth) for nth in (0, 1)] == [["id", "kg"], ["id", "price"]]


def test_a_reader_offers_the_columns_that_it_gave():
    form = jb.BlockForm(blocks.ReadTableBlock, path="data:,kind,kg%0Aa,3", text_columns=["kg"])
    form.run()
    press(form, "Advanced")
    assert offers(form, "Item 1") == ["kind", "kg"]


SALES = pd.DataFrame({"unit price": [4.0, 5.0], "cost": [3, 1], "order": [1, 2], 'say "hi"': ["a", "b"]})


@pytest.mark.parametrize(
    ("before", "after", "completed"),
    [
        ("2 * un", "", '2 * "unit price"'),
        ('("unit p', '" - 1)', '("unit price" - 1)'),
        ("'😀' || CO", "s || 'x'", "'😀' || cost || 'x'"),
        ("ord", "", '"order"'),
        ("hi", "", '"say ""hi"""'),
        ("rou", "", "round("),
        ("1 or", "", None),
        ("'co", "", None),
        ("1 -- co", "", None),
        ('"cost"', "", None),
        ("cost + 1", "", None),
    ],
)
def test_a_formula_completes_the_name_at_the_caret(before, after, completed):
    answer = ask(jb.BlockForm(blocks.AddColumnBlock, table=SALES), "Formula", before, after)
    assert next((answer["before"] + each["text"] + answer["after"] for each in answer["options"]), None) == completed


def test_a_formula_shows_its_first_results_or_marks_its_fault():
    flow = jb.Flow()
    source = flow.add(blocks.SelectColumnsBlock, table=SALES)
    form = jb.BlockForm(flow.add(blocks.AddColumnBlock, table=source.outputs.table, formula='"unit price" - cost'))
    wait_until(lambda: "The table is known once Select columns has run." in words_of(form))
    act(form, "run")
    wait_until(lambda: "unit price cost Result 4 3 1 5 1 4" in words_of(form))
    type_into(form, "Formula", "'<b>' || cots")
    wait_until(lambda: "&#39;&lt;b&gt;&#39; || <mark>cots</mark>" in html_of(form))
    assert "The table has no column 'cots'. Did you mean 'cost'?" in words_of(form)
    source.set(table=pd.DataFrame({"cots": ["x", None] * 15_000}))
    jb.BlockForm(source).run()
    wait_until(lambda: "Tried on the first 20,000 rows only. Empty results: 10,000 of 20,000." in words_of(form))


@pytest.mark.parametrize(
    "cells",
    [
        pd.Series(["1.10", "1.1", "true", "[1]"]),
        pd.Series([2**63 - 1, 2**63 - 2, None], dtype="Int64"),
        pd.Series([0.1, 0.1 + 0.2, 0.3, 1e22, 3.0]),
        pd.Series([0.1, 0.7], dtype="float32"),
        pd.Series([Decimal("1.10"), Decimal("2")]),
        pd.Series([True, False]),
        pd.Series(pd.Categorical(["b", "a"], ["unused", "b", "a"])),
        pd.Series(pd.to_datetime(["2026-01-31 00:00", "2026-01-31 08:30"]).tz_localize("Asia/Tokyo")),
        pd.Series(pd.to_timedelta(["90min", "2D"])),
        pd.Series([[1], "a", 2]),
    ],
    ids=lambda cells: str(cells.dtype),
)
def test_each_listed_value_finds_just_its_rows(cells):
    form = jb.BlockForm(blocks.FilterRowsBlock, table=cells.to_frame("cell"), column="cell")
    found = []
    for text in offers(form, "Value"):
        type_into(form, "Value", text)
        assert form.value["value"] == text
        found.append(form.run()[form.outputs.table].index.tolist())
    assert sorted(found) == [[row] for row in cells.dropna().index]


def test_a_condition_lists_its_own_column_and_takes_several_values():
    table = pd.DataFrame({"kg": [1, 2, 3], "town": ["Oslo", "Rome", "Bern"]})
    conditions = [{"column": "town", "value": "Oslo"}]
    form = jb.BlockForm(blocks.FilterRowsBlock, table=table, column="kg", operator=">", value=0, conditions=conditions)
    assert offers(form, "Column", nth=1) == ["kg", "town"]
    assert [offers(form, "Value", nth=nth) for nth in (0, 1)] == [["1", "2", "3"], ["Bern", "Oslo", "Rome"]]
    pick(form, "Operator", "is one of", nth=1)
    assert text_in(form, "Item 1") == "Oslo"
    press(form, "Add")
    assert offers(form, "Item 2", "b") == ["Bern"]
    type_into(form, "Item 2", "Bern")
    assert form.run()[form.outputs.table]["kg"].tolist() == [1, 3]


def test_one_name_shows_as_a_list_of_one():
    assert text_in(jb.BlockForm(blocks.GroupRowsBlock, table=SALES, by="cost"), "Item 1") == "cost"


def test_of_many_values_the_commonest_are_listed_and_any_is_found():
    table = pd.DataFrame({"id": np.r_[np.arange(50_000), 777]})
    form = jb.BlockForm(blocks.FilterRowsBlock, table=table, column="id")
    answer = ask(form, "Value")
    assert (len(answer["options"]), answer["options"][0]) == (100, {"text": "777", "detail": "2 rows"})
    assert answer["note"] == "Only the first 100 are listed. Type to find others."
    assert offers(form, "Value", "49999") == ["49999"]


def test_sheets_are_listed_from_the_flows_own_folder(tmp_path):
    flow = jb.Flow()
    flow.save(tmp_path / "report.flow.json")
    shutil.copy(EXAMPLES / "bakery.xlsx", tmp_path)
    form = jb.BlockForm(flow.add(blocks.ReadTableBlock))
    press(form, "Advanced")
    assert ask(form, "Sheet")["note"].startswith("Choose the file first")
    type_into(form, "File", "bakery.xlsx")
    assert offers(form, "Sheet") == list(pd.read_excel(tmp_path / "bakery.xlsx", None, engine="calamine"))


def test_a_databases_tables_are_listed_and_a_server_is_contacted_only_when_asked(tmp_path):
    path = tmp_path / "shop.sqlite"
    for name in ("orders", "Customers"):
        jb.BlockForm(blocks.WriteDatabaseBlock, table=SALES, database=path, name=name).run()
    form = jb.BlockForm(blocks.ReadDatabaseBlock, database=path)
    assert (offers(form, "Table"), offers(form, "Table", "ord")) == (["Customers", "orders"], ["orders"])
    type_into(form, "Database", "nosuchdriver://127.0.0.1/shop")
    assert ask(form, "Table")["offer"] == "Connect"
    assert "nosuchdriver" in ask(form, "Table", takes_offer=True)["note"]
    assert ask(form, "Table")["offer"] == "Connect"
