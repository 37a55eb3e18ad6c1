"""Kept results on the canvas: the switches, a flow that is opened again, and Run again."""

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.engine.cache import executor
from jupyter_blocks.engine.runner import Runner
from jupyter_blocks.widgets.live import Follower
from tests.widgets.helpers import act, command, labelled, press, wait_until, words_of

fired = []


class Heavy:
    def __init__(self, n):
        self.weights = np.full(600_000, n)


@jb.block
def make_heavy(n: int) -> Heavy:
    fired.append("make")
    return Heavy(n)


@jb.block
def weigh_heavy(model: Heavy, extra: int = 0) -> int:
    fired.append("weigh")
    return int(model.weights[0]) + extra


@pytest.fixture
def loaded(monkeypatch):
    """A 1 for each time that a value with an array is read from disk."""
    times, unpack = [], executor.unpack
    monkeypatch.setattr(
        executor, "unpack", lambda parts, code: times.extend([1] * (len(parts) > 1)) or unpack(parts, code)
    )
    return times


@pytest.fixture
def path(tmp_path):
    flow = jb.Flow("Study")
    flow.cache = True
    n = flow.add(blocks.AgentInputBlock, "n", name="n", value=7).outputs.result
    weigh = flow.add(weigh_heavy, "weigh", model=flow.add(make_heavy, "make", n=n).outputs.result)
    flow.add(blocks.AgentOutputBlock, "out", name="weight", value=weigh.outputs.result)
    flow.save(tmp_path / "study.flow.json")
    flow.run()
    fired.clear()
    return flow.path


def statuses(flow):
    return {node.id: node.status for node in flow.nodes}


def test_a_flow_opens_with_its_results_and_a_large_one_stays_on_disk_until_it_is_needed(path, loaded):
    flow = jb.Flow.load(path)
    editor = jb.FlowEditor(flow)
    canvas = editor._canvas
    wait_until(lambda: canvas.glimpses.get("weigh") == {"text": "7"})
    assert "Heavy" in canvas.glimpses["make"]["text"]
    assert canvas.states["make"]["detail"].startswith("kept from ")
    assert set(statuses(flow).values()) == {"completed"}
    assert (flow.last_run.outputs, flow.update().fired, fired, loaded) == ({"weight": [7]}, {}, [], [])

    flow["weigh"].set(extra=1)
    assert (flow.update().outputs, fired, loaded) == ({"weight": [8]}, ["weigh"], [1])


def test_results_that_come_back_in_the_middle_of_a_draw_show_whole(path, monkeypatch):
    restore = Runner.restore
    monkeypatch.setattr(Runner, "restore", lambda runner: (run := restore(runner)) and run.wait())
    monkeypatch.setattr(Follower, "draw_soon", lambda self, _=None: None)  # so that no later draw mends the first
    canvas = jb.FlowEditor(jb.Flow.load(path))._canvas
    assert canvas.glimpses["weigh"] == {"text": "7"}
    assert canvas.states["make"]["detail"].startswith("kept from ")


def test_a_large_value_stays_on_disk_through_the_pins_of_a_sub_flow(path, loaded):
    flow = jb.Flow.load(path)
    editor = jb.FlowEditor(flow)
    command(editor, "group", nodes=["make"])
    command(editor, "group", nodes=["weigh"])
    flow.save()
    assert set(statuses(jb.Flow.load(path)).values()) == {"completed"}
    assert (fired, loaded) == ([], [])


def test_a_file_that_is_opened_in_an_editor_that_has_run_shows_its_results_too(path):
    flow = jb.Flow()
    flow.run()
    editor = jb.FlowEditor(flow)
    command(editor, "open", text=str(path))
    wait_until(lambda: editor._canvas.glimpses.get("weigh") == {"text": "7"} and "jb-unrun" not in editor._dom_classes)
    assert fired == []


def test_a_flow_whose_results_no_longer_fit_says_so_until_it_runs(path):
    note = "No kept results fit this flow."
    fitting = jb.FlowEditor(jb.Flow.load(path))
    wait_until(lambda: fitting._canvas.glimpses.get("weigh"))
    assert note not in words_of(fitting)

    path.write_text(path.read_text().replace('"value": 7', '"value": 8'))
    flow = jb.Flow.load(path)
    editor = jb.FlowEditor(flow)
    wait_until(lambda: note in words_of(editor))
    flow.run()
    wait_until(lambda: note not in words_of(editor))


def test_a_flow_that_lost_some_results_names_the_first_node_without_them(path):
    edited = jb.Flow.load(path)
    edited["weigh"].set(extra=1)
    edited.add(blocks.WriteFileBlock, "never_kept", path="a.txt", content="a")
    edited.save()
    flow = jb.Flow.load(path)
    editor = jb.FlowEditor(flow)
    wait_until(lambda: "No kept results fit weigh. " in words_of(editor))
    assert [node.id for node in flow.nodes if node.status == "completed"] == ["n", "make"]
    flow.update()
    wait_until(lambda: "No kept results" not in words_of(editor))


def test_only_what_is_still_true_comes_back(path):
    flow = jb.Flow.load(path)
    flow["weigh"].set(extra=5)
    assert statuses(flow) == {"n": "completed", "make": "completed", "weigh": "idle", "out": "idle"}
    flow = jb.Flow.load(path)
    flow["make"].configure(cache=False)
    assert (set(statuses(flow).values()), flow.last_run, fired) == ({"idle"}, None, [])


def test_a_value_that_is_damaged_while_it_waits_on_disk_is_made_again(path, blocks_home):
    flow = jb.Flow.load(path)
    assert flow["make"].status == "completed"
    max((blocks_home / "cache" / "results").iterdir(), key=lambda file: file.stat().st_size).write_bytes(b"")
    with pytest.raises(jb.NotFoundError, match="damaged"):
        flow.last_run[flow["make"].outputs.result]
    assert flow["make"].status == "stale"
    assert (flow.update().outputs, fired) == ({"weight": [7]}, ["make"])


def test_a_node_says_that_it_was_kept_and_runs_again(path):
    flow = jb.Flow.load(path)
    assert flow["weigh"].status == "completed"
    editor = jb.FlowEditor(flow)
    command(editor, "select", nodes=["weigh"])
    assert "This result was kept from 20" in words_of(editor)
    act(editor, "afresh")
    assert (flow.last_run.wait().fired, fired) == ({"weigh": 1, "out": 1}, ["weigh"])
    wait_until(lambda: "was kept" not in words_of(editor))


def test_the_switches_are_in_sight_and_undone_like_any_edit():
    flow = jb.Flow()
    flow.add(blocks.SortRowsBlock, "sort", table=pd.DataFrame({"a": [1]}))
    flow.add(blocks.WriteFileBlock, "write")
    editor = jb.FlowEditor(flow)
    switch = labelled(editor, "Keep the flow's results")[0]
    switch.value = True
    command(editor, "undo")
    assert (flow.cache, switch.value) == (False, False)
    command(editor, "redo")

    def box(node_id):
        command(editor, "select", nodes=[node_id])
        press(editor, "Run options")
        return labelled(editor, "Keep results")[0]

    assert (lambda each: (each.value, each.disabled))(box("write")) == (False, True)
    own = box("sort")
    assert own.value
    own.value = False
    assert flow["sort"]._data.options.cache is False
    own.value = True
    assert flow["sort"]._data.options.cache is None

    flow.cache = False
    command(editor, "add", block="AITextGeneratorBlock", position=[0, 0], wire=None)
    assert labelled(editor, "Keep results")[0].value  # with nothing to unfold
    assert flow.add(blocks.AITextGeneratorBlock)._data.options.cache is None


def test_the_flows_switch_offers_to_keep_results_from_before_it(tmp_path):
    flow = jb.Flow.open(tmp_path / "late.flow.json")
    flow.add(blocks.WordCharacterCountBlock, "count", text="two words")
    flow.run()
    editor = jb.FlowEditor(flow)
    assert "were not kept" not in words_of(editor)
    labelled(editor, "Keep the flow's results")[0].value = True
    assert "were not kept" in words_of(editor)
    press(editor, "Run all and keep them")
    wait_until(lambda: "were not kept" not in words_of(editor) and flow.last_run.status == "completed")
    assert statuses(jb.Flow.load(flow.path)) == {"count": "completed"}
