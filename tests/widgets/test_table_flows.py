"""What forms and the editor tell of a flow's tables and effects."""

from pathlib import Path

import ipywidgets
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.widgets.helpers import command, in_sight, press, wait_until


def pickers(widget):
    dropdowns = (each for each in in_sight(widget) if isinstance(each, ipywidgets.Dropdown))
    return [each for each in dropdowns if each.tooltip == "Pick from the table"]


def offers(widget):
    return [list(picker.options) for picker in pickers(widget)]


def inspecting(flow, node):
    editor = jb.FlowEditor(flow)
    command(editor, "select", nodes=[node.id])
    return editor


def test_a_column_field_offers_the_columns_that_last_arrived():
    flow = jb.Flow()
    read = flow.add(blocks.ReadTableBlock, path="data:,kind,kg%0Aa,3")
    node = flow.add(blocks.FilterRowsBlock, table=read.outputs.table, column="kg", operator="is not missing")
    editor = inspecting(flow, node)
    assert offers(editor) == []
    flow.run()
    wait_until(lambda: offers(editor) == [["kind", "kg"]])
    read.set(path="data:,shop,price%0Aa,3")
    flow.run(check=False)
    wait_until(lambda: offers(editor) == [["shop", "price"]])
    pickers(editor)[0].set_state({"index": 1})
    assert node.values["column"] == "price"


@pytest.mark.parametrize("is_left_wired", [True, False])
def test_each_side_of_a_join_offers_its_own_columns(is_left_wired):
    flow = jb.Flow()
    left, right = (flow.add(blocks.ReadTableBlock, path=f"data:,{names}%0Aa,3") for names in ("id,kg", "key,price"))
    join = flow.add(blocks.JoinTablesBlock, right=right.outputs.table, on=["id"], right_on=["key"])
    join.set(left=left.outputs.table if is_left_wired else pd.DataFrame({"id": ["a"], "kg": [3]}))
    flow.run()
    editor = inspecting(flow, join)
    press(editor, "Advanced")
    assert offers(editor) == [["id", "kg"], ["key", "price"]]


@pytest.mark.parametrize("opener", [jb.Flow.load, jb.Flow.open])
def test_a_flow_from_a_file_waits_and_lists_its_effects(opener, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flow = jb.Flow()
    name = flow.add(blocks.StoreValueBlock, "name", input="data:,kg%0A3")
    local = flow.add(blocks.ReadTableBlock, "local", path="data:,kg%0A3")
    flow.add(blocks.ReadTableBlock, "wired", path=name.outputs.output)
    flow.add(blocks.WriteTableBlock, "write", table=local.outputs.table, path="out.csv")
    flow.save("made.flow.json")
    theirs = Path("made.flow.json").rename("theirs.flow.json")

    opened = opener(theirs)
    editor = jb.FlowEditor(opened)
    opened["local"].set(path="data:,kg%0A4")
    assert (opened.auto_run, opened.last_run, Path("out.csv").exists()) == (False, None, False)
    assert banner_of(editor) == (
        "This flow came from a file, and has not run yet. "
        "Nodes that write files: write. Nodes that reach the network: wired."
    )
    opened.run()
    assert Path("out.csv").read_text() == "kg\n4\n"
    wait_until(lambda: not banner_of(editor))


def banner_of(editor):
    return (editor.children[1].toolbar["banner"] or {}).get("text")
