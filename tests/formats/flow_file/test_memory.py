"""A save after an edit reuses the text of the last one, and must still give the file that a whole save does."""

import contextlib
import dataclasses
import json
import random
import subprocess
import sys

import ipywidgets
import pytest
from pydantic import SecretStr

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.core.secrets import redaction
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.formats.encoding.text import laid_out
from jupyter_blocks.formats.flow_file import writing
from jupyter_blocks.graph.edits.nodes import move_nodes
from jupyter_blocks.graph.edits.replacing import replace_block
from tests.formats.helpers import doubling, run_cell, unique

pytestmark = pytest.mark.filterwarnings("ignore::jupyter_blocks.FlowFileWarning", "ignore::jupyter_blocks.EditWarning")


@dataclasses.dataclass
class Point:
    x: int


@jb.block
def locate(input: Point | None = None, data: object = None) -> object:
    return input


def namesake(kind):
    def same_name(input: object = None, data: kind | None = None) -> object: ...

    return jb.block(same_name)


@pytest.fixture
def flow(tmp_path):
    return jb.Flow.open(tmp_path / "work.flow.json")


def assert_file_is_whole(flow):
    """From another `Writer`, since `flow.save` would also renew what the flow remembers."""
    document = writing.Writer(flow.path.parent).document(workspace_of(flow).graph)
    assert flow.path.read_text(encoding="utf-8") == laid_out(document)


@pytest.mark.parametrize("seed", range(2))
def test_the_file_is_that_of_a_whole_save_after_any_edits(flow, seed):
    chance, workspace, slider, inner = random.Random(seed), workspace_of(flow), ipywidgets.IntSlider(), doubling()
    name, names = unique("in_a_cell"), {"__name__": "__main__", "jb": jb, "SecretStr": SecretStr}

    def define(kind="object"):
        source = f"@jb.block\ndef {name}(input: object = None, data: {kind} = None) -> object: ..."
        return run_cell(source, names)[name]

    kinds = [blocks.StoreValueBlock, locate, namesake(int), namesake(str), define()]

    def node():
        return chance.choice([each for each in flow.nodes if "data" in dir(each.inputs)])

    def pin():
        outputs = node().outputs
        return outputs["result" if "result" in dir(outputs) else "output"]

    edits = [
        lambda: flow.add(chance.choice(kinds), data=None),
        lambda: flow.add(blocks.StoreValueBlock, input=pin()),
        lambda: flow.add(inner, n=1),
        lambda: inner.add(blocks.EmptyBlock),
        lambda: flow.remove(node()),
        lambda: node().set(input=pin()),
        lambda: node().set(input=chance.choice([1, True, 1.0, [1], slider, ...])),
        lambda: flow.connect(pin(), node().inputs.data, static=chance.choice([None, True])),
        lambda: flow.connect(pin(), ipywidgets.Label()),
        lambda: flow.disconnect(node().inputs.input),
        lambda: node().configure(cache=chance.choice([None, True])),
        lambda: move_nodes(workspace.graph, {node().id: (chance.random(), 0)}),
        lambda: workspace.group([node().id]),
        lambda: workspace.ungroup(chance.choice([each.id for each in flow.nodes if workspace.sub_flow(each.id)])),
        lambda: workspace.duplicate([node().id]),
        lambda: replace_block(workspace.graph, node().id, locate),
        lambda: node().set(data="some text"),
        lambda: define(chance.choice(["object", "str | None", "SecretStr | None"])),
        workspace.history().undo,
        workspace.history().redo,
    ]
    for kind in kinds * 2:
        flow.add(kind)
    for _ in range(50):
        with contextlib.suppress(jb.BlocksError, IndexError):
            chance.choice(edits)()
        assert_file_is_whole(flow)


def test_an_edit_encodes_only_the_node_that_it_changed(flow, monkeypatch):
    value = 0
    for name in "abc":
        value = flow.add(blocks.StoreValueBlock, name, input=value, data={"list": [1]}).outputs.output
    encoded, storable = [], writing.storable
    monkeypatch.setattr(writing, "storable", lambda node, *rest: encoded.append(node.id) or storable(node, *rest))
    flow["b"].set(data=2)
    assert encoded == ["b"]


def test_what_changed_with_no_edit_is_stored_with_the_next_one(flow):
    point, inside, slider = Point(1), [1], ipywidgets.IntSlider(1)
    flow.add(locate, "record", input=point)
    flow.add(locate, "tuple", data=(inside,))
    flow.add(locate, "widget", data=slider)
    point.x = inside[0] = slider.value = 77
    flow.add(blocks.EmptyBlock)
    nodes = json.loads(flow.path.read_text())["nodes"]
    assert all("77" in str(nodes[name]["values"]) for name in ("record", "tuple", "widget"))


@pytest.mark.parametrize("is_in_the_flow", [True, False])
def test_text_that_becomes_a_secret_leaves_the_other_nodes(flow, is_in_the_flow, monkeypatch):
    monkeypatch.setattr(redaction, "_spellings", ())
    flow.add(blocks.NoteBlock, text="The key is tangerine-42.")
    assert "tangerine" in flow.path.read_text()
    if is_in_the_flow:
        flow.add(blocks.AgentOutputBlock, name="key", value="tangerine-42", secret=True)
    else:
        redaction.remember(["tangerine-42"])
        flow.add(blocks.EmptyBlock)
    assert "tangerine" not in flow.path.read_text()


def test_of_two_blocks_with_one_name_the_one_that_is_left_keeps_its_entry(flow):
    first = flow.add(namesake(int))
    flow.add(namesake(str))
    flow.remove(first)
    assert_file_is_whole(flow)


def test_a_killed_process_leaves_every_edit_that_it_showed_as_saved(tmp_path):
    script = """if True:
        import itertools, sys, jupyter_blocks as jb
        flow = jb.Flow()
        for n in range(1_000):
            flow.add(jb.blocks.StoreValueBlock, f"n{n}", input=0)
        flow.save(sys.argv[1])
        flow = jb.Flow.open(sys.argv[1])
        for n in range(1_000):
            flow[f"n{n}"].set(input=1)
            print(flow._file.state, flush=True)
    """
    path = tmp_path / "work.flow.json"
    with subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE, text=True) as editing:
        try:
            shown = [editing.stdout.readline() for _ in range(10)]
        finally:
            editing.kill()
        shown += editing.stdout.readlines()
    values = [node.values["input"] for node in jb.Flow.open(path).nodes]
    assert set(shown) == {"saved\n"}
    assert len(shown) <= sum(values) <= len(shown) + 1 < len(values) == 1_000
    assert values == sorted(values, reverse=True)
    assert list(tmp_path.iterdir()) == [path]
