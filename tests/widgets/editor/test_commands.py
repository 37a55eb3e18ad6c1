"""The editor's commands, sent as the canvas sends them."""

import importlib.util
import operator
import random
from collections.abc import Iterator
from typing import Annotated

import ipywidgets
import pytest

import jupyter_blocks as jb
from jupyter_blocks.core.secrets.redaction import MASK
from tests.paths import ROOT
from tests.widgets.helpers import command, graph_on, type_into


@jb.block
def count(upto: int = 3) -> Iterator[int]:
    yield from range(upto)


@jb.block
def add(x: int = 1, y: int = 1) -> int:
    return x + y


@jb.block
def gather(items: Annotated[list[int], operator.add]) -> list[int]:
    return items


def end(node, pin):
    return {"node": node, "pin": pin, "path": []}


def state_of(editor):
    graph = graph_on(editor.children[1])
    nodes = [{**node, "block": graph["blocks"][node["block"]]["name"]} for node in graph["nodes"]]
    return sorted(map(str, nodes)), sorted(map(str, graph["links"]))


def random_command(rng, flow):
    ids = [node.id for node in flow.nodes]
    if len(ids) < 3:
        return {"type": "add", "block": add.id, "position": [rng.randrange(999), 0], "wire": None}
    one, other = rng.sample(ids, 2)
    link = {"source": end(one, "result"), "target": end(other, rng.choice("xy")), "static": rng.random() < 0.3}
    return rng.choice(
        [
            *[{"type": "connect", "link": link}] * 4,
            {"type": "remove", "nodes": [one], "links": []},
            {"type": "move", "positions": {one: [rng.randrange(999), 5]}},
            {"type": "rename", "node": one, "text": str(rng.random())},
            {"type": "replace", "node": one, "text": rng.choice([add, count]).id},
            {"type": "duplicate", "nodes": [one, other]},
            {"type": "group", "nodes": [one, other]},
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_every_edit_is_undone_and_redone(seed):
    rng, flow = random.Random(seed), jb.Flow()
    flow.add(add, x=ipywidgets.IntSlider(4))
    editor = jb.FlowEditor(flow)
    states = [state_of(editor)]
    for _ in range(25):
        command(editor, **random_command(rng, flow))
        states.append(state_of(editor))
    assert len(flow.nodes) > 1
    for direction, wanted in (("undo", states[0]), ("redo", states[-1])):
        while editor.children[1].toolbar[f"can_{direction}"]:
            command(editor, direction)
            assert state_of(editor) in states
        assert state_of(editor) == wanted


def test_typing_is_undone_as_one_edit_and_a_widget_keeps_its_value():
    flow, slider = jb.Flow(), ipywidgets.IntSlider(4)
    node = flow.add(add, "a", x=slider, y=5)
    editor = jb.FlowEditor(flow)
    command(editor, "select", nodes=["a"])
    for text in ("1", "12", "123"):
        type_into(editor, "Y", text)
    command(editor, "remove", nodes=["a"], links=[])
    slider.value = 10
    command(editor, "undo")
    command(editor, "undo")
    assert flow.run()[node.outputs.result] == 15


def stream_flow():
    flow = jb.Flow()
    items = flow.add(count, "items")
    first = flow.add(add, "first", x=items.outputs.result)
    second = flow.add(add, "second", x=first.outputs.result, y=items.outputs.result)
    flow.add(gather, "all", items=second.outputs.result)
    flow.add(jb.blocks.AgentOutputBlock, "out", name="out", value=flow["all"].outputs.result)
    return flow


@pytest.mark.parametrize("nodes", [["first", "second"], ["items"], ["second"], ["items", "first", "second", "all"]])
def test_grouping_keeps_the_result(nodes):
    flow = stream_flow()
    assert command(jb.FlowEditor(flow), "group", nodes=nodes) == {}
    assert not set(nodes) & {node.id for node in flow.nodes}
    assert flow.run().outputs == {"out": [[1, 3, 5]]}


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        (["items", "second"], "first lies between"),
        (["items", "first"], "second would pair"),
        (["second", "all"], "whole stream"),
        (["out"], "must stay outside"),
    ],
)
def test_a_grouping_that_would_change_the_result_is_refused(nodes, words):
    flow = stream_flow()
    assert words in command(jb.FlowEditor(flow), "group", nodes=nodes)["notice"]["text"]
    assert len(flow.nodes) == 5


def test_replacing_a_placeholder_keeps_the_wires_that_fit(tmp_path):
    stream_flow().save(file := tmp_path / "a.flow.json")
    file.write_text(file.read_text().replace(add.id, "00000000-0000-4000-8000-000000000000").replace('"add"', '"lost"'))
    flow = jb.Flow.load(file)
    editor = jb.FlowEditor(flow)
    assert [problem["node"] for problem in editor.children[1].toolbar["problems"]] == ["first", "second"]
    assert command(editor, "replace", node="first", text=add.id) == {}
    assert "no longer fit" in command(editor, "replace", node="second", text=count.id)["notice"]["text"]
    command(editor, "undo")
    command(editor, "replace", node="second", text=add.id)
    assert flow.run().outputs == {"out": [[1, 3, 5]]}


def test_text_that_is_no_fragment_is_not_pasted():
    flow = stream_flow()
    assert "holds no nodes" in command(jb.FlowEditor(flow), "paste", text="hello")["notice"]["text"]
    assert len(flow.nodes) == 5


def test_the_typescript_types_are_current():
    spec = importlib.util.spec_from_file_location("generate_types", ROOT / "js/generate_types.py")
    spec.loader.exec_module(generator := importlib.util.module_from_spec(spec))
    assert generator.TARGET.read_text(encoding="utf-8") == generator.source(), "Run js/generate_types.py"


def test_each_card_shows_its_own_values_over_its_blocks_defaults():
    flow = jb.Flow()
    flow.add(add, "plain")
    flow.add(add, "given", y=5)
    flow.add(add, "later")
    flow.add(jb.blocks.AgentInputBlock, "key", name="key", value="hunter2-hunter2", secret=True)
    values = {node["id"]: node["values"] for node in graph_on(jb.FlowEditor(flow).children[1])["nodes"]}
    assert values["plain"] == values["later"] == {"x": "1", "y": "1"}
    assert values["given"] == {"x": "1", "y": "5"}
    assert values["key"]["value"] == MASK
