"""Putting a step before the nodes that took the table from above it."""

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks as b
from tests.widgets.helpers import command, in_sight, press, words_of


@pytest.fixture
def flow():
    """Its join fails, since the years on the left are text."""
    flow = jb.Flow()
    texts = flow.add(jb.block(lambda: pd.DataFrame({"year": ["2025", "2026"]}), name="Texts"), "texts")
    flow.add(b.JoinTablesBlock, left=texts.outputs.result, right=pd.DataFrame({"year": [2026], "kg": [3]}), on="year")
    flow.add(b.CleanColumnsBlock, "clean", table=texts.outputs.result, columns="year", type="whole number")
    return flow


def editor_at(flow, node_id):
    editor = jb.FlowEditor(flow)
    command(editor, "select", nodes=[node_id])
    return editor


def offers(editor):
    labels = (getattr(each, "description", "") for each in in_sight(editor))
    return [label for label in labels if label.startswith("Put it before")]


def test_the_last_of_several_steps_goes_before_the_join_in_one_edit(flow):
    flow.add(b.SortRowsBlock, "sort", table=flow["clean"].outputs.table, by="year", descending=True)
    assert offers(editor_at(flow, "clean")) == []
    editor, before = editor_at(flow, "sort"), set(map(str, flow.links))
    press(editor, "Put it before Join tables")
    assert flow.run()[flow["join_tables"].outputs.table]["year"].tolist() == [2026, 2025]
    command(editor, "select", nodes=["sort"])
    assert offers(editor) == []
    command(editor, "undo")
    assert (set(map(str, flow.links)), offers(editor)) == (before, ["Put it before Join tables"])


def test_there_is_no_offer_for_a_summary_or_one_that_would_make_a_loop(flow):
    table = flow["texts"].outputs.result
    flow.add(b.GroupRowsBlock, "group", table=table, by="year", aggregate="count rows")
    assert offers(editor_at(flow, "group")) == []
    flow.connect(flow["join_tables"], flow["clean"])
    assert offers(editor_at(flow, "clean")) == ["Put it before group"]


def test_a_form_says_what_a_second_wire_into_a_pin_does(flow):
    note = "The node runs for each of these wires."
    assert note not in words_of(editor_at(flow, "join_tables"))
    flow.connect(flow["clean"].outputs.table, flow["join_tables"].inputs.left)
    assert words_of(editor_at(flow, "join_tables")).count(note) == 1
    stack = flow.add(b.StackTablesBlock, "stack", tables=flow["clean"].outputs.table)
    flow.connect(flow["texts"].outputs.result, stack.inputs.tables)
    assert note not in words_of(editor_at(flow, "stack"))
