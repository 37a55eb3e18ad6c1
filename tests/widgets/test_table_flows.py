"""What the editor tells of a flow's tables and effects."""

from pathlib import Path

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.widgets.helpers import wait_until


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
