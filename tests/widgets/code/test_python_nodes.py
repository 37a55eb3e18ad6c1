"""Editing a Python node as the canvas does."""

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.formats.python_nodes import code_of
from tests.widgets.helpers import command

ADD = "def add(a: int, b: int = 1): return a + b"


@pytest.fixture
def flow(tmp_path):
    return jb.Flow.open(tmp_path / "a.flow.json")


@pytest.fixture
def editor(flow):
    editor = jb.FlowEditor(flow)
    command(editor, "add", block="<python>", position=[0, 0], wire=None)
    write(editor, ADD)
    flow["transform"].set(a=flow.add(blocks.StoreValueBlock, "ten", input=10).outputs.output, b=5)
    flow.add(blocks.AgentOutputBlock, "out", name="out", value=flow["transform"].outputs.result)
    return editor


def write(editor, code, node="transform"):
    return command(editor, "rewrite", node=node, text=code)


def from_file(flow):
    return jb.Flow.load(flow.path).run().outputs["out"]


def test_wires_and_values_stay_through_a_mistake_and_a_rename(flow, editor):
    write(editor, "def add(a: int, b: int = 1): return (")
    with pytest.raises(jb.FlowError, match="Line 1: SyntaxError"):
        from_file(flow)
    write(editor, ADD.replace("+", "*"))
    assert from_file(flow) == flow.update().outputs["out"] == [50]
    assert write(editor, "def add(first: int, b: int = 1): return first - b") == {}
    assert from_file(flow) == flow.update().outputs["out"] == [5]


def test_a_wire_that_goes_with_its_pin_is_named_and_comes_back_with_undo(flow, editor):
    assert "Wires that no longer fit were removed" in write(editor, "def add(): return 0")["notice"]["text"]
    assert from_file(flow) == [0]
    command(editor, "undo")
    assert from_file(flow) == [15] and code_of(flow["transform"].block) == ADD


def test_a_copy_and_a_grouped_node_are_edited_on_their_own(flow, editor):
    (copy,) = workspace_of(flow).duplicate(["transform"])
    write(editor, ADD.replace("+", "-"), copy)
    group = workspace_of(flow).group(["transform"])
    assert from_file(flow) == [15]
    command(editor, "enter", nodes=[group])
    write(editor, ADD.replace("+", "*"))
    assert from_file(flow) == [50] and flow.run()[flow[copy].outputs.result] == 5


def test_a_secrets_value_does_not_move_to_a_pin_that_shows_it(flow, editor):
    write(editor, "from pydantic import SecretStr\ndef add(a: int, word: SecretStr): return a")
    with pytest.warns(jb.FlowFileWarning, match="a secret is never stored"):
        flow["transform"].set(word="marker-secret")
    write(editor, "def add(a: int, word: str): return (")
    write(editor, "def add(a: int, word: str): return a")
    assert "marker-secret" not in flow.path.read_text() and "word" not in flow["transform"].values


def test_code_that_waits_for_trust_cannot_be_run_by_an_edit(flow, editor, tmp_path):
    marker = tmp_path / "marker"
    code = f"open({str(marker)!r}, 'w').close(); add = print"
    other = tmp_path / "b.flow.json"
    other.write_text(flow.path.read_text().replace(ADD, code))
    write(jb.FlowEditor(jb.Flow.open(other)), code)
    assert not marker.exists()
