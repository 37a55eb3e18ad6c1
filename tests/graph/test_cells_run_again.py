"""A cell that is run again never takes back an edit without saying so."""

import json

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.graph.edits.links import unlink
from jupyter_blocks.graph.edits.nodes import remove_all, set_inputs, store_values
from jupyter_blocks.graph.edits.replacing import replace_block
from tests.engine.parts import add, plus, same
from tests.formats.helpers import cell, edit_file, outline, unique
from tests.kernel import Kernel


def build(flow):
    first, second = add(flow, plus, "a", x=1), add(flow, plus, "b", x=2)
    last = flow.add(plus, "c", x=first)
    flow.connect(second, last.inputs.y)


HAND_EDITS = {
    "It added b.": lambda flow: remove_all(flow._graph, ["b"], []),
    "It made b a Plus again.": lambda flow: replace_block(flow._graph, "b", same),
    "It wired b.result → c.y.": lambda flow: unlink(flow._graph, flow._graph.outbound("b")),
    "It added a. It added b.": lambda flow: workspace_of(flow).group(["a", "b"]),
}


@pytest.mark.parametrize("words", HAND_EDITS)
def test_code_says_which_edits_it_took_back_and_one_undo_restores_them(words):
    flow = jb.Flow()
    workspace = workspace_of(flow)
    history = workspace.history()
    build(flow)
    HAND_EDITS[words](flow)
    edited = outline(flow)
    with pytest.warns(jb.EditWarning, match="Code undid edits that were made by hand"):
        build(flow)
    assert words in workspace.notice and workspace.notice_can_be_undone
    history.undo()
    assert outline(flow) == edited
    assert workspace.notice == ""


def test_a_value_or_wire_given_by_hand_outlasts_the_same_code():
    flow = jb.Flow()
    workspace_of(flow).history()
    build(flow)
    store_values(flow._graph, "a", {"x": 10})
    set_inputs(flow._graph, "c", {"x": flow["b"].outputs.result})
    edited = outline(flow)
    build(flow)
    assert (outline(flow), workspace_of(flow).notice) == (edited, "")


def test_a_keyword_that_is_taken_out_goes_back_to_its_default(tmp_path):
    flow = jb.Flow.open(path := tmp_path / "a.flow.json")
    flow.add(plus, "stored", x=1, y=5)
    flow.add(plus, "wired", x=1, y=flow["stored"].outputs.result)
    flow.add(plus, "typed", x=1, y=5).set(y=7)
    for each in (jb.Flow.load(path), flow):
        pins = [add(each, plus, node_id, x=1) for node_id in ("stored", "wired", "typed")]
        run = each.run()
        assert [run[pin] for pin in pins] == [2, 2, 8]


def test_adding_without_an_id_again_piles_up_no_nodes(tmp_path):
    def notebook(path, x=1):
        flow = jb.Flow.open(path)
        last = add(flow, plus, x=add(flow, plus, x=x))
        return [node.id for node in flow.nodes], flow.run()[last]

    path = tmp_path / "a.flow.json"
    assert notebook(path) == notebook(path) == (["plus", "plus_2"], 3)
    (tomorrow := tmp_path / "b.flow.json").write_bytes(path.read_bytes())
    assert notebook(tomorrow) == (["plus", "plus_2"], 3)
    with pytest.warns(jb.EditWarning, match="flow.add with no id changed plus"):
        assert notebook(tomorrow, x=10) == (["plus", "plus_2"], 12)


def test_adding_without_an_id_leaves_the_nodes_of_the_canvas_alone(tmp_path):
    path = tmp_path / "a.flow.json"
    jb.Flow().save(path)
    edit_file(path, lambda data: data["nodes"].update(plus={"block": plus.id, "values": {"x": 7}}))
    flow = jb.Flow.open(path)
    assert flow.add(plus, x=1).id == "plus_2"
    assert flow["plus"].values == {"x": 7}


def redefinable():
    name = unique("scale")
    return lambda parameters, body: cell(f"@jb.block\ndef {name}({parameters}) -> int: return {body}")[name]


def test_a_renamed_parameter_keeps_its_value_and_its_wire():
    define, flow = redefinable(), jb.Flow()
    result = add(flow, define("n: int, by: int = 2", "n * by"), "node", n=add(flow, same, x=3), by=10)
    define("number: int, factor: int = 2", "number * factor")
    with pytest.warns(jb.EditWarning) as told:
        assert flow.run()[result] == 30
    assert "node.by is now called factor" in " ".join(str(each.message) for each in told)


def test_a_value_whose_parameter_is_gone_is_named_and_comes_back_with_it():
    define, flow = redefinable(), jb.Flow()
    result = add(flow, define("n: int, by: int = 2", "n * by"), "node", n=3, by=10)
    define("n: int, unit: str = 'kg'", "n")
    with pytest.warns(jb.EditWarning, match=r"node\.by: .* no longer has this pin"):
        assert flow.run()[result] == 3
    define("n: int, by: int = 2", "n * by")
    assert flow.run()[result] == 30


@pytest.mark.parametrize("is_defined_first", [False, True])
def test_a_newer_file_is_no_conflict_when_only_a_cells_block_was_defined_again(tmp_path, is_defined_first):
    define, flow = redefinable(), jb.Flow.open(path := tmp_path / "a.flow.json")
    result = add(flow, define("n: int", "n"), "node", n=3)
    if is_defined_first:
        define("n: int", "n + 1")
    edit_file(path, lambda data: data["nodes"]["node"]["values"].update(n=50))
    define("n: int, more: int = 1", "n + more")
    with pytest.warns(jb.FlowFileWarning, match="other pins than when the flow was saved: more"):
        assert jb.Flow.open(path) is flow
    assert workspace_of(flow).file.state == "saved"
    assert flow.run()[result] == 51


def test_a_flow_follows_its_file_to_a_new_name(tmp_path):
    flow = jb.Flow.open(old := tmp_path / "old.flow.json")
    node = flow.add(blocks.StoreValueBlock, "kept", input=1)
    new = old.rename(tmp_path / "new.flow.json")
    node.set(input=2)
    assert (flow.path, json.loads(new.read_text())["nodes"]["kept"]["values"]) == (new, {"input": 2})
    with pytest.warns(jb.FlowFileWarning, match=r"old\.flow\.json was renamed"):
        assert jb.Flow.open(old) is flow
    assert jb.Flow.open(new) is flow
    assert not old.exists()


def test_an_edit_does_not_bring_back_a_file_that_was_moved_away(tmp_path):
    flow = jb.Flow.open(old := tmp_path / "old.flow.json")
    (tmp_path / "archive").mkdir()
    old.rename(tmp_path / "archive/old.flow.json")
    with pytest.warns(jb.FlowFileWarning, match="was moved or deleted"):
        flow.add(blocks.StoreValueBlock, "kept", input=1)
    assert not old.exists()
    flow.save()
    assert "kept" in jb.Flow.load(old)


def test_in_a_kernel_each_cell_finds_its_own_nodes_and_a_new_flow_offers_the_old_edits():
    with Kernel() as kernel:
        kernel.run("import jupyter_blocks as jb\nfrom jupyter_blocks.blocks import StoreValueBlock as Store")
        kernel.run("opened = jb.Flow.open('a.flow.json')", cell_id="open")
        for cell_id, value in [("one", 1), ("two", 2), ("two", 20), ("one", 1), ("one", 10)]:
            assert kernel.run(f"_ = opened.add(Store, input={value})", cell_id=cell_id).printed == ""
        assert kernel.value("[node.values['input'] for node in opened.nodes]") == [10, 20]

        source = "flow = jb.Flow()\nflow.add(Store, 'a', input=1)\nflow.add(Store, 'b', input=2)\nflow"
        kernel.run(source, cell_id="build")
        assert kernel.run(source, cell_id="build").printed == ""
        kernel.run("from jupyter_blocks.graph.edits.nodes import remove_all\nremove_all(flow._graph, ['b'], [])")
        printed = kernel.run(source, cell_id="build").printed
        assert "The cell made a new flow" in printed and "It added b." in printed
        kernel.run("flow._workspace.history().undo()")
        assert kernel.value("[node.id for node in flow.nodes]") == ["a"]
