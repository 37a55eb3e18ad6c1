"""The flow file: what it holds, how it reads in a diff, and what a bad one is told."""

import difflib
import json
import re
import shutil
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.formats.encoding.document import json_schema
from jupyter_blocks.graph.edits.nodes import change_node
from tests.formats.helpers import document, doubling, outline, saved_and_loaded, tangle
from tests.paths import PENGUINS

EMPTY = {"block": "EmptyBlock"}


def test_a_flow_comes_back_equal_and_is_saved_again_to_the_byte(tmp_path):
    flow = tangle()
    change_node(flow._graph, "each", position=(1.5, -20), title="每个")
    copy = saved_and_loaded(flow, tmp_path)
    assert outline(copy) == outline(flow)
    assert (copy._graph.nodes["each"].position, copy._graph.nodes["each"].title) == ((1.5, -20), "每个")
    assert copy.run().outputs == flow.run().outputs != {}
    copy.save(tmp_path / "again.flow.json")
    assert (tmp_path / "again.flow.json").read_bytes() == (tmp_path / "copy.flow.json").read_bytes()


def test_version_1_is_still_read():
    flow = jb.Flow.load(Path(__file__).with_name("version-1.flow.json"))
    outputs = flow.run().outputs
    assert outputs["doubled"] == [2, 4]
    assert [str(each) for each in outputs["kept"][0]] == ["2024-02-29", "1.10", str(Path("a/b.csv")), "(1, 2)"]


def test_the_published_schema_is_current_and_accepts_what_is_written(tmp_path):
    published = json.loads((files("jupyter_blocks.formats") / "flow.schema.json").read_text())
    assert published == json_schema()
    tangle().save(tmp_path / "a.flow.json")
    jsonschema.validate(json.loads((tmp_path / "a.flow.json").read_text()), published)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document(links=[{"from": [1], "to": ["a"]}]), published)


def test_a_move_changes_one_line(tmp_path):
    flow = tangle()
    for number, node in enumerate(flow.nodes):
        change_node(flow._graph, node.id, position=(number, 0))
    flow.save(path := tmp_path / "a.flow.json")
    before = path.read_text().splitlines()
    change_node(flow._graph, "pair", position=(40, 50))
    flow.save()
    changed = [line for line in difflib.ndiff(before, path.read_text().splitlines()) if line[0] in "+-"]
    assert changed == ['-     "pair": [4, 0],', '+     "pair": [40, 50],']


def test_the_order_of_keywords_does_not_show(tmp_path):
    for name, values in (("a", {"old": "x", "new": "y"}), ("b", {"new": "y", "old": "x"})):
        flow = jb.Flow()
        flow.add(blocks.TextReplaceBlock, "node", **values)
        flow.save(tmp_path / name)
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text()


def test_relative_paths_start_from_the_files_folder(tmp_path, monkeypatch):
    (project := tmp_path / "project").mkdir()
    shutil.copy(PENGUINS, project)
    monkeypatch.chdir(project)
    inner = jb.Flow("Inner")
    inner.add(
        blocks.AgentOutputBlock, name="table", value=inner.add("ReadTableBlock", path="penguins.csv").outputs.table
    )
    flow = jb.Flow()
    flow.add(inner, "inner")
    flow.add(blocks.ReadTableBlock, "read", path=Path("penguins.csv"))
    name = flow.add(blocks.AgentInputBlock, name="file", value="penguins.csv")
    flow.add(blocks.ReadTableBlock, "wired", path=name.outputs.result)
    flow.save("a.flow.json")
    monkeypatch.chdir(tmp_path)
    copy = jb.Flow.load(project.rename(tmp_path / "moved") / "a.flow.json")
    run = copy.run()
    assert [len(run[copy[id].outputs.table]) for id in ("inner", "read", "wired")] == [344] * 3
    assert copy["read"].values == {"path": Path("penguins.csv")}


def test_an_address_in_a_path_pin_is_not_taken_for_a_relative_path(tmp_path):
    flow = jb.Flow.open(tmp_path / "a.flow.json")
    read = flow.add(blocks.ReadTableBlock, path="data:text/csv,a%0A1")
    assert flow.run()[read.outputs.table].to_dict("list") == {"a": [1]}


def test_saving_in_another_folder_keeps_a_path_on_its_file(tmp_path, monkeypatch):
    shutil.copy(PENGUINS, tmp_path)
    monkeypatch.chdir(tmp_path)
    flow = jb.Flow()
    flow.add(blocks.ReadTableBlock, "read", path="penguins.csv")
    flow.save("flows/a.flow.json")
    for each in (flow, jb.Flow.load("flows/a.flow.json")):
        assert each["read"].values == {"path": "../penguins.csv"}
        assert len(each.run()[each["read"].outputs.table]) == 344


def test_a_wire_that_cannot_fit_is_kept_and_listed():
    nodes = {"read": {"block": "ReadTableBlock", "values": {"path": "a.csv"}}, "sum": {"block": "CalculatorBlock"}}
    flow = jb.Flow.from_dict(document(nodes, links=[{"from": ["read", "table"], "to": ["sum", "a"]}]))
    assert len(flow.links) == 1
    assert any((each.node_id, each.field) == ("sum", "a") and "DataFrame" in each.message for each in flow.problems())


def test_problems_reach_into_sub_flows():
    flow, inner = jb.Flow(), doubling()
    flow.add(inner, "double", n=1)
    assert flow.problems() == []
    inner["twice"].set(b=...)
    assert [(each.node_id, each.field) for each in flow.problems()] == [("double/twice", "b")]


def chain_of_sub_flows(depth, uses=1):
    flows = {f"f{n}": {"nodes": {f"n{k}": {"flow": f"f{n + 1}"} for k in range(uses)}} for n in range(1, depth)}
    return document({"top": {"flow": "f1"}}, flows={**flows, f"f{depth}": {"nodes": {"leaf": EMPTY}}})


def test_sub_flows_may_be_fifty_deep(tmp_path):
    flow = saved_and_loaded(jb.Flow.from_dict(chain_of_sub_flows(50)), tmp_path)
    assert flow.run().status == "completed"
    outer = jb.Flow()
    outer.add(flow)
    with pytest.raises(jb.BlocksError, match="50 deep"):
        outer.save(tmp_path / "unreadable.flow.json")


def with_value(value):
    return document({"a": {"block": "StoreValueBlock", "values": {"input": value}}})


BAD_FILES = {
    "It is empty": b" \n",
    "line 2, column 12": b'{\n  "nodes": oops}',
    "line 2, column 1: a merge conflict": b"{\n<<<<<<< HEAD\n}",
    "not UTF-8 text, at byte 0": b"\x80\x04\x95\x10\x11\x12",
    "'a' is given twice": b'{"nodes": {"a": {}, "a": {}}}',
    "nested too deep": b"[" * 100_000,
    "too many digits": b"9" * 5_000,
    "not a flow file": {"cells": [], "nbformat": 4},
    "version is 3, which is newer": {**document(), "version": 3, "novelty": True},
    "version: ": {**document(), "version": "one"},
    "nodes.a.valeus: ": document({"a": {**EMPTY, "valeus": {}}}),
    "nodes.a.retries: ": document({"a": {**EMPTY, "retries": -1}}),
    'nodes.a: A node has either a "block"': document({"a": {}}),
    "nodes.a: There is no sub-flow 'gone'": document({"a": {"flow": "gone"}}),
    "positions.a[0]: ": document({"a": EMPTY}, positions={"a": [float("nan"), 0]}),
    "links[0].to: There is no node 'b'": document({"a": EMPTY}, links=[{"from": ["a"], "to": ["b"]}]),
    "links[0].from: An end": document({"a": EMPTY}, links=[{"from": ["a", 1], "to": ["a"]}]),
    "links[0]: A link joins": document({"a": EMPTY}, links=[{"from": ["a", "data"], "to": ["a"]}]),
    "nodes.a.values.input: The value is not a valid $date": with_value({"$date": "2023-02-29"}),
    "not a valid $set": with_value({"$set": [[1]]}),
    "nested over 100 deep": with_value(json.loads("[" * 200 + "]" * 200)),
    "flows.f: A flow cannot contain itself: f > f": document(
        {"a": {"flow": "f"}}, flows={"f": {"nodes": {"b": {"flow": "f"}}}}
    ),
    "flows.f51: Sub-flows are nested over 50 deep": chain_of_sub_flows(3_000),
    "unfold to over 20,000": chain_of_sub_flows(40, uses=2),
    "20,001 nodes, and the limit is 20,000": document({f"n{n}": 0 for n in range(20_001)}),
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_told_its_fault_and_left_alone(message, tmp_path):
    content = BAD_FILES[message]
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    (path := tmp_path / "bad.flow.json").write_bytes(content)
    with pytest.raises(jb.BlocksError, match=rf"bad\.flow\.json.*{re.escape(message)}"):
        jb.Flow.open(path)
    assert path.read_bytes() == content


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.flow.json").open("wb") as file:
        file.truncate(2**32)  # sparse
    with pytest.raises(jb.BlocksError, match="50 MB"):
        jb.Flow.load(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(jb.BlocksError, match=r"absent\.flow\.json.*No such file"):
        jb.Flow.load(tmp_path / "absent.flow.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_a_windows_editor_opens(encoding, tmp_path):
    (flow := doubling("加倍")).save(path := tmp_path / "a.flow.json")
    path.write_text(path.read_text("utf-8"), encoding=encoding, newline="\r\n")
    assert outline(jb.Flow.load(path)) == outline(flow)
