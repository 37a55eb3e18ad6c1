"""Opening, importing and saving in the editor."""

import json
import signal
import uuid
from pathlib import Path

import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.kernel import Kernel
from tests.widgets.editor.exports import wide_export
from tests.widgets.helpers import command, graph_on

OTHER = "other.flow.json"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jb.Flow("Other").save(OTHER)
    Path("export.json").write_text(json.dumps(wide_export()))


def edited(flow):
    editor = jb.FlowEditor(flow)
    command(editor, "add", block=blocks.StoreValueBlock().id, position=[0, 0], wire=None)
    return editor


@pytest.mark.filterwarnings("ignore:.*has no such pin")
@pytest.mark.parametrize("file", [OTHER, "export.json"])
@pytest.mark.parametrize("make", [jb.Flow, lambda: jb.Flow.load(OTHER), lambda: jb.Flow.load("export.json")])
def test_unsaved_edits_are_asked_about(make, file):
    flow = make()
    editor = edited(flow)
    assert command(editor, "open", text=file)["unsaved"]["file"] == file
    assert "store_value" in flow
    command(editor, "open", text=file, discard=True)
    assert "store_value" not in flow


def test_nothing_is_asked_when_nothing_would_be_lost():
    for editor in (jb.FlowEditor(jb.Flow()), edited(jb.Flow.open("mine.flow.json"))):
        for file in ("export.json", OTHER):
            assert "unsaved" not in command(editor, "open", text=file)
        assert graph_on(editor.children[1])["trail"] == ["Other"]
    assert "cannot be opened" in command(edited(jb.Flow()), "open", text="absent.json")["notice"]["text"]


def test_saving_first_goes_on_to_open_unless_the_file_lacks_a_value():
    flow = jb.Flow()
    command(edited(flow), "save", text="mine", then_open=OTHER)
    assert (flow.name, "store_value" in jb.Flow.load("mine.flow.json")) == ("Other", True)

    flow = jb.Flow()
    flow.add(blocks.DescribeTableBlock, "describe", table=pd.DataFrame({"a": [1]}))
    unsaved = command(jb.FlowEditor(flow), "save", text="tables", then_open=OTHER)["unsaved"]
    assert "describe.table" in unsaved["text"]
    assert "describe" in flow


def test_save_as_leaves_the_old_file_and_takes_the_place_of_none():
    flow = jb.Flow.open("mine.flow.json")
    editor = edited(flow)
    assert "exists already" in command(editor, "save", text=OTHER)["notice"]["text"]
    command(editor, "save", text="copy")
    flow.remove("store_value")
    assert [len(jb.Flow.load(name).nodes) for name in ("mine.flow.json", "copy.flow.json")] == [1, 0]

    flow.path.write_text(Path(OTHER).read_text())
    assert "changed by someone else" in command(editor, "save", text="copy")["notice"]["text"]
    command(editor, "open", text="export.json", discard=True)
    assert "exists already" in command(editor, "save", text="export.json")["notice"]["text"]


def test_an_import_is_told_of_by_titles_and_drawn_closer_once():
    editor = jb.FlowEditor(flow := jb.Flow())
    canvas, notice = editor.children[1], command(editor, "open", text="export.json")["notice"]["text"]
    titles = {node["id"]: node["title"] for node in graph_on(canvas)["nodes"]}
    assert list(titles.values())[:3] == ["Search the web", "Store value 1", "Store value 2"]
    assert "Store value 1 › gone" in notice
    assert [canvas.states[id].get("problem") for id in titles][:3] == ["missing_block", "has_problem", None]
    refusal = command(editor, "run")["notice"]["text"]
    assert refusal.startswith("The flow cannot start. Search the web: ")
    assert all(uuid.UUID(id) and id not in notice + refusal for id in titles)
    places = [node["position"][0] for node in graph_on(jb.FlowEditor(flow).children[1])["nodes"]]
    assert places[:3] == [0, 240, 480]


def test_a_killed_kernel_leaves_every_edit_that_the_canvas_was_sent(tmp_path):
    flow = jb.Flow()
    for number in range(300):
        flow.add(blocks.StoreValueBlock, f"n{number}", input=0)
    flow.save("work.flow.json")
    editing = """if True:
        import jupyter_blocks as jb
        editor = jb.FlowEditor(jb.Flow.open("work.flow.json"))
        for number in range(300):
            move = {"type": "move", "positions": {f"n{number}": [number, 77]}}
            editor.children[1]._handle_custom_msg({"view": "test", "command": move}, [])
    """

    def shown_as_moved():
        states = (message["data"].get("state", {}) for message in cell.contents("comm_msg"))
        shards = (state[name] for state in states for name in state if name.startswith("shard_"))
        nodes = (node for shard in shards for node in shard["nodes"])
        return {node["id"] for node in nodes if node["position"] and node["position"][1] == 77}

    with Kernel(tmp_path) as kernel:
        cell = kernel.start(editing)
        kernel.wait_until(lambda: cell.error or len(shown_as_moved()) >= 5)
        kernel.manager.signal_kernel(getattr(signal, "SIGKILL", signal.SIGTERM))
    saved = json.loads(Path("work.flow.json").read_text())["positions"]
    assert cell.error is None
    assert shown_as_moved() <= {node_id for node_id, position in saved.items() if position[1] == 77}
    assert len(jb.Flow.open("work.flow.json").nodes) == 300
