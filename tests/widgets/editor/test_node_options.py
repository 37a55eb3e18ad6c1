"""A node's options, set in its form."""

import json

import jupyter_blocks as jb
from tests.widgets.helpers import alerts_in, command, labelled, press, text_in, type_into, words_of


@jb.block
def echo(x: int = 1) -> int:
    return x


def unfolded(flow, node_id):
    editor = jb.FlowEditor(flow)
    command(editor, "select", nodes=[node_id])
    press(editor, "Run options")
    return editor


def test_options_are_checked_saved_and_undone(tmp_path):
    flow = jb.Flow.open(tmp_path / "a.flow.json")
    flow.add(echo, "a")
    editor = unfolded(flow, "a")

    def saved():
        document = json.loads(flow.path.read_text())
        names = ("retries", "timeout", "concurrency", "auto_run")
        return document["version"], {name: value for name, value in document["nodes"]["a"].items() if name in names}

    for label, text in [("Retries", "1"), ("Retries", "12"), ("Timeout", "2.5"), ("Concurrency", "3")]:
        type_into(editor, label, text)
    options = {"retries": 12, "timeout": 2.5, "concurrency": 3}
    assert saved() == (1, options)
    for text in ("0", "soon", "inf"):
        type_into(editor, "Timeout", text)
        assert len(alerts_in(editor)) == 1
    assert saved() == (1, options)
    type_into(editor, "Timeout", "")
    labelled(editor, "Run after edits")[0].value = False
    assert saved() == (2, {"retries": 12, "concurrency": 3, "auto_run": False})
    assert "auto_run=False" in jb.Flow.load(flow.path).to_python()

    command(editor, "undo")
    command(editor, "undo")
    assert saved() == (1, options)
    assert (text_in(editor, "Timeout"), labelled(editor, "Run after edits")[0].value) == ("2.5", True)
    for _ in ("concurrency", "timeout", "both digits of retries"):
        command(editor, "undo")
    assert (saved(), text_in(editor, "Retries")) == ((1, {}), "0")


def test_no_edit_starts_a_node_that_opted_out_even_in_a_sub_flow(tmp_path):
    flow = jb.Flow()
    first = flow.add(echo, "first")
    flow.add(echo, "slow", x=first.outputs.result).configure(auto_run=False)
    flow.auto_run = True
    first.set(x=2)
    assert flow.last_run.wait().fired == {"first": 1}
    command(jb.FlowEditor(flow), "group", nodes=["slow"])
    first.set(x=3)
    assert flow.last_run.wait().fired == {"first": 1}
    assert flow.update().fired == {"group": 1}
    flow.save(tmp_path / "a.flow.json")
    assert json.loads(flow.path.read_text())["version"] == 2


def test_a_block_that_forbids_auto_run_cannot_be_given_it():
    flow = jb.Flow()
    flow.add(jb.blocks.WriteFileBlock, "write")
    editor = unfolded(flow, "write")
    box = labelled(editor, "Run after edits")[0]
    assert (box.value, box.disabled) == (False, True)
    assert "An edit never starts this block." in words_of(editor)
