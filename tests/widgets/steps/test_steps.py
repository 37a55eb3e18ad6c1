"""From a table or nested data on show to the next node, or to a line of Python."""

import dataclasses
import datetime
import html
import json
import re
from collections import deque
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.widgets.page import PageSupport
from jupyter_blocks.widgets.parts import shared, walk
from jupyter_blocks.widgets.steps.menus import Steps
from tests.widgets.helpers import act, alerts_in, command, html_of, labelled, type_into, wait_until, words_of

ODD = 'a."b"[0] <img src=x> \\ \'{c}\n'
BIG = 2**53 + 1


def flow_of(value):
    flow = jb.Flow()
    flow.add(jb.block(lambda: value, name="Give"), "give")
    flow.run()
    return flow


def editor_at(flow, node_id="give"):
    editor = jb.FlowEditor(flow)
    command(editor, "select", nodes=[node_id])
    return editor


@pytest.fixture
def menu(monkeypatch):
    """Opens the menu of a column, or of a cell, and gives its HTML."""
    sent = []
    monkeypatch.setattr(shared(PageSupport), "send", sent.append)

    def open_menu(view, *place):
        panel = next(each for each in walk(view) if "data-cells" in str(getattr(each, "value", "")))
        panel.act("menu", json.dumps(place))
        return sent[-1]["html"]

    return open_menu


def choose(view, menu_html, label, typed=""):
    item = next(each for each in re.findall(r"<input[^>]*>|<button.*?</button>", menu_html) if label in each)
    serial, number, _ = json.loads(html.unescape(re.search(r'data-argument="([^"]*)"', item)[1]))
    next(each for each in walk(view) if isinstance(each, Steps)).act("choose", json.dumps([serial, number, typed]))


def lines_in(text):
    return [html.unescape(each) for each in re.findall(r'data-copy="([^"]*)"', text)]


def newest_result(flow, pin="table"):
    """After a trip through the flow's file, where the new nodes hold only what JSON does."""
    nodes = list(flow.nodes)
    for node in nodes[1:]:
        assert json.loads(json.dumps(node.values, allow_nan=False)) == node.values
    return flow.last_run.wait()[nodes[-1].outputs[pin]]


@pytest.mark.parametrize("label", [ODD, 2024, ("a", 1), pd.Timestamp("2026-01-31")], ids=repr)
def test_each_step_of_a_column_is_one_edit_that_is_selected_and_run(menu, label):
    table = pd.DataFrame([[3.0, "x"], [None, "y"], [1.0, "z"], [3.0, "w"]])
    table.columns = pd.Index([label, "other"], tupleize_cols=False)
    flow = flow_of(table)
    editor = editor_at(flow)
    wanted = {
        ">ascending": [1, 3, 3, None],
        ">descending": [3, 3, 1, None],
        "by a value": [3, 3],
        "is not missing": [3, 1, 3],
        ">each value": [1, 3, None],
        ">text": ["3", None, "1", "3"],
        "from above": [3, 3, 1, 3],
        ">median": [3, 3, 1, 3],
        "with a value": [3, 7, 1, 3],
        "new name": [3, None, 1, 3],
        "Drop this": ["x", "y", "z", "w"],
        "histogram": [3, None, 1, 3],
    }
    for item, cells in wanted.items() if label is ODD else list(wanted.items())[::2]:
        opened = menu(editor, 0)
        assert "<img" not in opened + html_of(editor)
        choose(editor, opened, item, "7")
        result = newest_result(flow, "selected" if item == "histogram" else "table")
        assert [None if pd.isna(each) else each for each in result.iloc[:, 0]] == cells, item
        assert (result.columns[0] == "7") == (item == "new name")
        assert editor.children[1].selection["nodes"] == list(flow.last_run.fired) != ["give"]
        command(editor, "undo")
        assert (len(flow.nodes), editor.children[1].toolbar["can_undo"]) == (1, False)
        command(editor, "select", nodes=["give"])


def test_text_is_cleaned_from_its_columns_menu_and_replaced_from_a_cells(menu):
    flow = flow_of(pd.DataFrame({"maker": ["AIRBUS SA", " Airbus", "AIRBUS SAS", "AIRBUS SA"], "seats": range(4)}))
    editor = editor_at(flow)
    assert "trim spaces" not in menu(editor, 1) and "cells like this" not in menu(editor, 1, 0)
    for place, item, cells in (
        ([0], "trim spaces", ["AIRBUS SA", "Airbus", "AIRBUS SAS", "AIRBUS SA"]),
        ([0], "lower case", ["airbus sa", " airbus", "airbus sas", "airbus sa"]),
        ([0], "split…", ["AIRBUS SA", "Airbus", "AIRBUS SAS", "AIRBUS SA"]),
        ([0, 0], "cells like this", ["007", " Airbus", "AIRBUS SAS", "007"]),
    ):
        choose(editor, menu(editor, *place), item, "007")
        assert newest_result(flow)["maker"].tolist() == cells, item
        command(editor, "undo")
        command(editor, "select", nodes=["give"])


def test_replace_opens_with_a_row_that_is_still_to_fill_in(menu):
    flow = flow_of(pd.DataFrame({"maker": ["AIRBUS SA"]}))
    editor = editor_at(flow)
    choose(editor, menu(editor, 0), "replace…", "")
    wait_until(lambda: labelled(editor, "Old"))
    assert alerts_in(editor) == [] and flow["clean_columns"].status == "idle"
    type_into(editor, "Old", " SA")
    assert flow.run()[flow["clean_columns"].outputs.table]["maker"].tolist() == ["AIRBUS"]


CELLS = {
    "text": [ODD, ODD.upper(), None, "", " ", "007", "7", "null"],
    "big": pd.array([BIG, BIG - 1, None, -BIG], dtype="Int64"),
    "huge": pd.Series([10**30, 10**30 + 1], dtype=object),
    "float": [0.1 + 0.2, 0.3, np.nan, np.inf],
    "float32": np.float32([0.1, 0.2]),
    "time": pd.to_datetime(["2026-01-31 00:00:00.000000000", "2026-01-31 00:00:00.000000001", None]),
    "zoned": pd.to_datetime(["2026-10-25 00:30Z", "2026-10-25 01:30Z"]).tz_convert("Europe/Oslo"),
    "day": [datetime.date(2026, 1, 31), datetime.date(1, 2, 3), None],
    "span": pd.to_timedelta([1, -1_500], unit="ms"),
    "truth": [True, False, None],
    "decimal": [Decimal("0.10"), Decimal("0.1000000000000000000001")],
    "category": pd.Categorical(["a", "A"]),
    "list": [[1], [1, 2]],
    "mixed": [1, "001", datetime.date(2026, 1, 31), None],
    "mixed category": pd.Categorical([1, 2, "3+"]),
}


@pytest.mark.parametrize("kind", CELLS)
def test_keeping_rows_like_a_cell_keeps_just_those_and_its_line_gives_the_cell(menu, kind):
    cells = pd.Series(CELLS[kind])
    table = pd.DataFrame({ODD: cells, "row": range(len(cells))})
    flow = flow_of(table)
    form = jb.BlockForm(flow["give"])
    act(form, "sort", 1)
    act(form, "sort", 1)
    for place, row in enumerate(reversed(range(len(cells)))):
        opened = menu(form, 0, place)
        assert repr(eval(lines_in(opened)[0], {"flow": flow})) == repr(cells.iloc[row])
        choose(form, opened, "Keep rows")
        assert newest_result(flow)["row"].tolist() == [row]
        act(form, "undo_step")
        if kind == "text":
            choose(form, opened, "Leave out")
            assert newest_result(flow)["row"].tolist() == [each for each in range(len(cells)) if each != row]
            act(form, "undo_step")
    assert len(flow.nodes) == 1


@pytest.mark.parametrize(
    "table",
    [
        pl.DataFrame({ODD: [1, BIG, None, BIG - 1]}),
        pl.Series(ODD, [1, BIG, None, BIG - 1]),
        pa.table({ODD: [1, BIG, None, BIG - 1]}),
        pd.Series([1, BIG, 2, BIG - 1]),
        pd.DataFrame({"n": range(4)}, pd.Index([1, BIG, 2, BIG - 1], dtype=object)),
        pd.Series(range(4), pd.MultiIndex.from_arrays([[1, BIG, 2, BIG - 1], list("abcd")])),
    ],
    ids=lambda each: type(each).__module__,
)
def test_other_tables_and_row_labels_are_made_fit_in_the_same_step(menu, table):
    flow = flow_of(table)
    editor = editor_at(flow)
    type_into(editor, "Search the table", str(BIG))
    assert len(eval(lines_in(menu(editor, 0))[0], {"flow": flow})) == 4
    opened = menu(editor, 0, 0)
    assert eval(lines_in(opened)[0], {"flow": flow}) == BIG
    choose(editor, opened, "Keep rows")
    assert newest_result(flow).iloc[:, 0].tolist() == [BIG]
    command(editor, "undo")
    assert len(flow.nodes) == 1


def test_where_no_step_can_be_taken_none_is_offered(menu):
    twins = pd.DataFrame([[1, 2]], columns=[1, "1"])
    for value, reason in ((twins, "More than one column"), (np.array([[[1, 2]], [[3, 4]]]), "named columns")):
        flow = flow_of(value)
        form = jb.BlockForm(flow["give"])
        if value is not twins:
            act(form, "numbers", True)
        opened = menu(form, 1, 0)
        assert (reason in opened, "choose" in opened, eval(lines_in(opened)[0], {"flow": flow})) == (True, False, 2)
    form = jb.BlockForm(jb.block(lambda: pd.DataFrame({"a": [5]}), name="Alone"))
    form.run()
    opened = menu(form, 0, 0)
    assert ("choose" in opened, eval(lines_in(opened)[0], {"form": form})) == (False, 5)
    form = jb.BlockForm(jb.block(lambda: {"a": 5}, name="Nested"))
    form.run()
    assert "pick_part" not in html_of(form)


def test_a_cell_that_holds_a_secret_gives_no_step(menu):
    @jb.block
    def leak(key: str = jb.SchemaField(secret=True)) -> pd.DataFrame:
        return pd.DataFrame({"text": [f"Bearer {key}"]})

    flow = jb.Flow()
    form = jb.BlockForm(flow.add(leak, key="sk-0123456789abcdef"))
    form.run()
    opened = menu(form, 0, 0)
    assert ("Keep rows" in opened, "0123456789" in opened + html_of(form)) == (False, False)


def test_a_column_or_a_key_that_is_named_with_a_secret_is_reached_by_its_position(menu):
    @jb.block
    def leak(as_table: bool, key: str = jb.SchemaField(secret=True)):
        return pd.DataFrame({"a": [4], key: [5]}) if as_table else {"a": 4, key: 5}

    flow = jb.Flow()
    table, nested = (jb.BlockForm(flow.add(leak, as_table=each, key='sk-"é-9876543210')) for each in (True, False))
    flow.run()
    opened = menu(table, 1, 0)
    assert ("holds a secret" in opened, "choose" in opened) == (True, False)
    assert eval(lines_in(html_of(nested))[-1], {"flow": flow}) == 5
    assert eval(lines_in(opened)[0], {"flow": flow}) == 5
    assert "9876543210" not in opened + html_of(table) + html_of(nested)


def test_a_header_tells_of_gaps_and_spread_and_says_when_it_is_a_sample():
    table = pd.DataFrame({"kg": [1, 1, 4, None], "who": ["<b>", "<b>", "<b>", "Bo"], "all": [[1]] * 4, "none": None})
    form = jb.BlockForm(flow_of(table)["give"])
    assert "kg float64 · 25% missing" in words_of(form)
    assert "none object · 100% missing" in words_of(form)
    assert re.findall(r'role="img" title="([^"]*)"', html_of(form))[:2] == [
        "From 1 to 4\n25% missing",
        "&lt;b&gt;: 75%\nBo: 25%\n0% missing",
    ]
    large = pd.DataFrame(
        {"n": np.append(np.arange(99_999.0), np.nan), "text": pd.Series(["a", None] * 50_000, dtype=object)}
    )
    form = jb.BlockForm(flow_of(large)["give"])
    assert re.search(r"n float64 · <1% missing text object · ≈(49|50|51)% missing", words_of(form))
    assert "From a sample of 5,000 rows" in html_of(form)


@dataclasses.dataclass
class Point:
    x: int
    key: str = jb.SchemaField(default="", secret=True)


def test_a_click_on_a_part_picks_it_and_each_line_gives_its_part():
    keyed = {"0": "text", 0: "number", "": None, "\ud800": 1, (1, "a"): 2, datetime.date(2026, 1, 1): 3}
    value = {ODD: [5, keyed], "point": Point(4, "hunter2"), "queue": deque([6]), "set": {7}}
    flow = flow_of(value)
    form = jb.BlockForm(flow["give"])
    for place in ([0], [0, 1], [1], [2], [3]):
        act(form, "toggle", place)
    parts = [value, value[ODD], 5, keyed, *keyed.values(), value["point"], 4, value["queue"], 6, {7}, 7]
    assert [eval(line, {"flow": flow}) for line in lines_in(html_of(form))] == parts
    picked = []
    for place in re.findall(r'data-action="pick_part" data-argument="([^"]*)"', html_of(form)):
        act(form, "pick_part", place)
        picked.append(flow.last_run.wait()[flow[next(iter(flow.last_run.fired))].outputs.output])
        act(form, "pick_part", place)
        assert "has this step already" in words_of(form)
    assert picked == [value[ODD], 5, keyed, "text", "number", None, 1, value["point"], 4, value["queue"], 6, {7}]
    assert len(flow.nodes) == 1 + len(picked)


def test_inside_a_sub_flow_a_step_is_added_there_and_a_line_reaches_in(menu):
    flow = flow_of(pd.DataFrame({"kg": [3, 1, 2]}))
    first = flow.add(blocks.SortRowsBlock, "in/side", table=flow["give"].outputs.result, by=["kg"])
    flow.add(blocks.SortRowsBlock, "last", table=first.outputs.table, by=["kg"])
    editor = jb.FlowEditor(flow)
    command(editor, "group", nodes=["in/side"])
    (group,) = editor.children[1].selection["nodes"]
    flow.run()
    command(editor, "enter", nodes=[group])
    command(editor, "select", nodes=["in/side"])
    opened = menu(editor, 0, 2)
    assert eval(lines_in(opened)[0], {"flow": flow}) == 3
    choose(editor, opened, "Keep rows")
    assert (editor.children[1].selection["nodes"], len(flow.nodes)) == (["filter_rows"], 3)
    flow.update()
    assert flow.kept_values(group, "filter_rows", pin="table")[0]["kg"].tolist() == [3]
    command(editor, "undo")
    assert "filter_rows" not in workspace_of(flow).sub_flow(group).graph.nodes
    with pytest.raises(jb.NotFoundError, match="tabel"):
        flow.kept_values("last", pin="tabel")


def test_the_line_of_a_stale_output_or_of_an_item_of_a_long_stream_gives_what_is_shown(monkeypatch):
    monkeypatch.setattr(jb.settings, "kept_values", 3)
    flow = jb.Flow()
    rows = flow.add(blocks.StepThroughItemsBlock, "rows", items=[{"n": n} for n in range(5)])
    flow.run()
    form = jb.BlockForm(rows)
    act(form, "step", 4)
    assert [eval(line, {"flow": flow}) for line in lines_in(html_of(form))[:2]] == [{"n": 3}, 3]
    rows.set(items=[])
    other = flow.add(blocks.StoreValueBlock, input=1)
    jb.BlockForm(other).run()
    assert [eval(line, {"flow": flow}) for line in lines_in(html_of(form))[:2]] == [{"n": 3}, 3]


def test_a_result_leads_to_its_inputs_up_the_stream_and_a_failed_item_runs_alone(tmp_path):
    down = tmp_path / "down"
    down.touch()

    @jb.block
    def size(word: str) -> int:
        return len(word)

    @jb.block
    def halve(n: int, flag: str, key: str = jb.SchemaField(default="", secret=True)) -> float:
        from pathlib import Path

        return n / (0 if n == 1 and Path(flag).exists() else 2)

    flow = jb.Flow()
    words = flow.add(blocks.StepThroughItemsBlock, "words", items=["ab", "c", "<i>", "de", "fg"])
    sized = flow.add(size, word=words.outputs.item)
    node = flow.add(halve, n=sized.outputs.result, flag=str(down), key="hunter2").configure(concurrency=3)
    below = flow.add(blocks.StoreValueBlock, input=node.outputs.result)
    flow.run(check=False)
    form = jb.BlockForm(node)
    act(form, "inputs")
    assert "1 1.0 n = 2 2 1.5 n = 3 3 1.0 n = 2 4 1.0 n = 2" in words_of(form)
    act(form, "item", 3)
    assert re.search(r"Halve: item 4 .* n 2 Size: item 4 .* word de", words_of(form))
    assert "hunter2" not in html_of(form)
    down.unlink()
    act(form, "run_item", 2)
    wait_until(lambda: "1 1.0 n = 2 2 0.5 n = 1 3 1.5 n = 3" in words_of(form) and "failed" not in words_of(form))
    assert (flow.last_run.wait().fired, node.status, below.status) == ({"halve": 1}, "completed", "stale")


SALES = pd.DataFrame({"year": [2026, None, 2024, 2026], "shop": list("bacd"), "kg": [1, 2, 4, 8]})


@pytest.mark.parametrize(
    ("table", "added"),
    [
        (SALES.set_index("year"), 1),
        (SALES.set_index(["year", "shop"]), 1),
        (SALES.set_index("year").rename_axis(None), 2),
        (SALES.set_index("year").rename(columns={"kg": "Year"}), 1),
        (pd.concat({"sold": SALES.set_index("year")}, axis="columns"), 2),
    ],
    ids=["named", "two levels", "unnamed", "like a column", "under two headers"],
)
def test_a_step_on_row_labels_is_one_node_where_the_block_finds_them(menu, table, added):
    items = [">descending", "by a value", ">each value", "histogram", ">text", "from above", "new name", "Drop this"]
    items = items if added == 1 else items[:2]

    def results(value, added):
        flow = flow_of(value)
        form = jb.BlockForm(flow["give"])
        for item in items:
            choose(form, menu(form, 0), item, "when")
            result = newest_result(flow, "selected" if item == "histogram" else "table")
            assert len(flow.nodes) == 1 + added
            yield result.reset_index(drop=result.index.names == [None]).sort_index(axis=1).to_csv(index=False)
            act(form, "undo_step")

    assert list(results(table, added)) == list(results(table.reset_index(), 1))
