"""The starters of an empty canvas, and files that are dropped on one."""

import pytest

import jupyter_blocks as jb
from jupyter_blocks.testing import ScriptedServer
from tests.widgets.helpers import command


@pytest.fixture
def flow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    return jb.Flow.open("sub/a.flow.json")


def started(flow, starter):
    assert command(jb.FlowEditor(flow), "start", starter=starter) == {}
    return jb.Flow.load(flow.path)


def test_the_table_is_cleaned(flow):
    flow = started(flow, "clean")
    table = flow.run()[flow["whole"].outputs.table]
    assert table["order"].tolist() == [1001, 1002, 1003, 1004, 1006, 1007, 1008, 1009]
    assert set(table["town"]) == {"Bergen", "Lyon", "Porto"}


def test_the_chart_has_a_bar_for_each_product(flow):
    flow = started(flow, "chart")
    assert flow["chart"].values["kind"] == "bar"
    assert flow.run()[flow["chart"].outputs.selected]["amount"].tolist() == pytest.approx([30.5, 55.7, 34.65])


def test_the_model_is_asked_about_each_row(flow):
    flow = started(flow, "ask")
    flow["ask"].set(concurrency=1)
    with ScriptedServer("good", "mixed", "bad", *["good"] * 6) as server:
        table = flow.run()[flow["ask"].outputs.table]
        flow.run()
    assert table["mood"].tolist() == ["good", "mixed", "bad", "bad", *["good"] * 6]  # the sample has one order twice
    assert flow.last_run.cached == {"ask": 1}
    assert server.requests[0]["messages"][-1]["content"].endswith("Fresh and well packed.")


def test_a_starter_is_one_step_and_leaves_an_edited_sample_alone(flow):
    (mine := flow.path.with_name("sample-orders.csv")).write_text("mine")
    editor = jb.FlowEditor(flow)
    for _ in range(2):
        command(editor, "undo")
        assert not flow.nodes
        command(editor, "start", starter="chart")
        assert flow["read"].values == {"path": "sample-orders-2.csv"}
    assert mine.read_text() == "mine"


def test_dropped_files_are_read_from_where_they_are(flow, tmp_path):
    (tmp_path / "~a.CSV").write_text("n\n1\n")
    (tmp_path / "sub/b.txt").write_text("hello")
    editor = jb.FlowEditor(flow)
    refusal = command(editor, "add_files", files=["~a.CSV", "c.png"], position=[0, 0])["notice"]["text"]
    assert "c.png is not a table" in refusal and not flow.nodes
    command(editor, "add_files", files=["~a.CSV", "sub/b.txt"], position=[0, 0])
    run, (table, text) = flow.run(), flow.nodes
    assert (run[table.outputs.table]["n"].tolist(), run.values(text.outputs.content)) == ([1], ["hello"])
    assert table.values == {"path": "../~a.CSV"}


def test_one_click_saves_under_a_name_that_is_free(flow, tmp_path):
    (tmp_path / "sums.flow.json").write_text("mine")
    editor = jb.FlowEditor(unsaved := jb.Flow("Sums"))
    command(editor, "save_now")
    command(editor, "save_now")
    assert sorted(path.name for path in tmp_path.glob("*.json")) == ["sums-2.flow.json", "sums.flow.json"]
    assert eval(command(editor, "copy_opening")["clipboard"]) is unsaved
