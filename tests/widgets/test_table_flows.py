"""What the editor tells of a flow's tables and effects."""

from pathlib import Path

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.widgets.helpers import wait_until


def test_cards_count_the_rows_in_and_out_and_a_join_those_without_a_partner(tmp_path):
    flow = jb.Flow()
    orders, prices = pd.DataFrame({"id": list("aabcd")}), pd.DataFrame({"id": list("abbyz"), "price": range(5)})
    kept = flow.add(blocks.FilterRowsBlock, "kept", table=orders, column="id", operator="!=", value="d").outputs.table
    join = flow.add(blocks.JoinTablesBlock, "join", left=kept, right=prices, on="id")
    flow.add(blocks.WriteWorkbookBlock, "write", sheets={"A": kept, "B": join.outputs.table}, path=tmp_path / "a.xlsx")
    flow.run()
    glimpses = jb.FlowEditor(flow).children[1].glimpses
    assert glimpses["kept"]["text"] == "In: 5 rows\nOut: 4 rows"
    assert glimpses["join"] == {
        "text": "In: 4 + 5 rows\nOut: 5 rows\nNo partner: 1 left, 2 right",
        "warning": "Multiplies rows: 1 with several partners",
    }
    assert glimpses["write"]["text"].startswith("In: 4 + 5 rows\n")


def test_a_card_names_a_written_file_from_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flow = jb.Flow()
    flow.add(blocks.WriteTableBlock, "write", table=pd.DataFrame({"n": [1]}), path=tmp_path / "late.csv")
    flow.run()
    assert "late.csv" in jb.FlowEditor(flow).children[1].glimpses["write"]["text"].splitlines()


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
        "This flow has not run since it was opened. Nodes that write files: write. Nodes that reach the network: wired."
    )
    opened.run()
    assert Path("out.csv").read_text() == "kg\n4\n"
    wait_until(lambda: not banner_of(editor))


def banner_of(editor):
    return (editor.children[1].toolbar["banner"] or {}).get("text")
