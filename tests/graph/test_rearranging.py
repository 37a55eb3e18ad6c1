"""Group, Ungroup, Duplicate, Cut and Paste keep what a flow gives, and where it reads and writes."""

import json
from pathlib import Path

import ipywidgets
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.graph.edits.nodes import remove_all, store_values
from tests.engine.parts import BelowBlock, add, count, each, gather, plus, refuse, same
from tests.formats.helpers import doubling, outline, rebuilt


def show(flow, pin, name="out"):
    return flow.add(blocks.AgentOutputBlock, name, name=name, value=pin)


def chain():
    flow = jb.Flow()
    show(flow, add(flow, plus, "b", x=add(flow, plus, "a", x=1, y=10), y=100))
    return flow, workspace_of(flow)


def cut(workspace, node_ids):
    text = workspace.copy(node_ids)
    remove_all(workspace.graph, node_ids, [])
    return text


@pytest.mark.parametrize("how", ["duplicate", "paste"])
def test_a_copy_of_a_group_has_its_own_nodes_at_every_depth(how):
    flow, workspace = chain()
    outer = workspace.group([workspace.group(["a"]), "b"])
    (copy,) = workspace.duplicate([outer]) if how == "duplicate" else workspace.paste(workspace.copy([outer]))
    show(flow, flow[copy].outputs.result, "copy")
    store_values(workspace.sub_flow(copy).graph, "b", {"y": 200})
    store_values(workspace.sub_flow(copy).sub_flow("group").graph, "a", {"y": 20})
    assert flow.run().outputs == {"out": [111], "copy": [221]}
    assert rebuilt(flow).run().outputs == {"out": [111], "copy": [221]}


def test_a_stream_is_not_grouped_away_from_the_join_of_its_branches():
    flow = jb.Flow()
    item = add(flow, each, "items", items=[1, 2, 3])
    show(flow, add(flow, plus, "join", x=add(flow, refuse, "picky", x=item, bad=2), y=item))
    workspace, before = workspace_of(flow), outline(flow)
    with pytest.raises(jb.EditError, match="join would pair its values in another way"):
        workspace.group(["items", "picky"])
    assert outline(flow) == before
    workspace.group(["items", "picky", "join"])
    assert flow.run(check=False).outputs == {"out": [2, 6]}


def test_the_arms_of_a_condition_are_grouped_only_with_the_condition():
    flow = jb.Flow()
    test = flow.add(BelowBlock, "test", x=add(flow, count, n=4), limit=2).outputs
    show(flow, add(flow, plus, "small", x=test.yes, y=10), "small_out")
    show(flow, add(flow, plus, "large", x=test.no, y=20), "large_out")
    with pytest.raises(jb.EditError, match=r"small runs also when test\.no gives nothing"):
        workspace_of(flow).group(["small", "large"])
    workspace_of(flow).group(["test", "small", "large"])
    assert flow.run().outputs == {"small_out": [10, 11], "large_out": [22, 23]}


def test_a_value_that_served_a_whole_stream_still_does_from_inside_a_group():
    flow = jb.Flow()
    item, offset = add(flow, count, "items", n=3), add(flow, same, "offset", x=10)
    show(flow, add(flow, gather, "all", items=item), "whole")
    show(flow, add(flow, plus, x=add(flow, count, n=2), y=offset))
    workspace_of(flow).group(["items", "offset"])
    assert flow.run().outputs == {"whole": [[0, 1, 2]], "out": [10, 11]}


def test_ungrouping_a_sub_flow_keeps_the_value_that_its_node_held():
    flow = jb.Flow()
    show(flow, flow.add(doubling(), "double", n=21).outputs.doubled)
    workspace_of(flow).ungroup("double")
    assert "double" not in flow
    assert flow.run().outputs == {"out": [42]}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda flow: flow["double"].configure(retries=2), "Its options hold for all of it"),
        (lambda flow: flow.add(same, x=flow["double"].outputs.error), "Its error pin is wired"),
    ],
)
def test_a_sub_flow_that_is_more_than_its_nodes_is_not_ungrouped(change, words):
    flow = jb.Flow()
    flow.add(doubling(), "double", n=21)
    change(flow)
    with pytest.raises(jb.EditError, match=words):
        workspace_of(flow).ungroup("double")


def test_undo_keeps_one_order_across_levels():
    flow, workspace = chain()
    history = workspace.history()
    inner = workspace.sub_flow(workspace.group(["a"]))
    store_values(inner.graph, "a", {"y": 20})
    store_values(workspace.graph, "b", {"y": 200})
    store_values(inner.graph, "a", {"x": 2})
    seen = [(flow.run().outputs["out"], None)]
    for step in (history.undo,) * 4 + (history.redo,) * 4:
        changed = step()
        seen.append((flow.run().outputs["out"], "inner" if changed is inner.graph else "outer"))
    assert [out for (out,), _ in seen] == [222, 221, 121, 111, 111, 111, 121, 221, 222]
    assert [level for _, level in seen[1:5]] == ["inner", "outer", "inner", "outer"]


def test_cut_and_paste_keep_what_no_file_could_hold():
    flow, slider = jb.Flow(), ipywidgets.IntSlider(value=1)
    table = pd.DataFrame({"a": [3, 1, 2]})
    show(flow, flow.add(blocks.SortRowsBlock, "sort", table=table, by=["a"], limit=slider).outputs.table)
    workspace = workspace_of(flow)
    assert workspace.paste(cut(workspace, ["sort"])) == ["sort"]
    slider.value = 2
    assert flow.run().outputs["out"][0]["a"].tolist() == [1, 2]


def test_pasting_in_another_kernel_says_what_the_text_could_not_hold():
    flow = jb.Flow()
    flow.add(blocks.SortRowsBlock, "sort", table=pd.DataFrame({"a": [1]}), by=["a"])
    text = workspace_of(flow).copy(["sort"])
    workspace_of(flow).copy([])
    with pytest.warns(jb.FlowFileWarning, match=r"sort\.table"):
        workspace_of(jb.Flow()).paste(text)


def test_a_renamed_pin_of_a_sub_flow_keeps_its_wires_and_values(tmp_path):
    inner, flow = doubling(), jb.Flow.open(tmp_path / "a.flow.json")
    show(flow, flow.add(inner, "wired", n=add(flow, same, x=4)).outputs.doubled)
    show(flow, flow.add(inner, "stored", n=5).outputs.doubled, "other")
    for typed in ("", "c", "count"):
        inner["n"].set(name=typed)
    inner["out"].set(name="twice")
    assert flow["stored"].values == {"count": 5}
    assert flow.run().outputs == jb.Flow.load(flow.path).run().outputs == {"out": [8], "other": [10]}


# Relative paths


@pytest.fixture
def writer(tmp_path, monkeypatch):
    """A flow in sub/ that copies in.csv to out.csv, opened from the folder above, which has other such files."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/in.csv").write_text("a\n1\n")
    (tmp_path / "in.csv").write_text("a\n2\n")
    (tmp_path / "out.csv").write_text("mine")
    flow = jb.Flow.open("sub/a.flow.json")
    read = flow.add(blocks.ReadTableBlock, "read", path="in.csv")
    flow.add(blocks.WriteTableBlock, "write", table=read.outputs.table, path="out.csv", overwrite=True)
    return flow


def writes_in_sub(flow):
    Path("sub/out.csv").unlink(missing_ok=True)
    flow.run()
    return Path("sub/out.csv").read_text().split() == ["a", "1"] and Path("out.csv").read_text() == "mine"


def test_a_group_reads_and_writes_where_its_nodes_did(writer):
    workspace = workspace_of(writer)
    outer = workspace.group([workspace.group(["write"]), "read"])
    assert writes_in_sub(writer)
    assert writes_in_sub(jb.Flow.load("sub/a.flow.json"))
    assert writes_in_sub(rebuilt(writer))
    workspace.ungroup(outer)
    assert writes_in_sub(writer)


def test_python_code_reads_and_writes_where_its_flow_did(writer):
    assert writes_in_sub(rebuilt(writer))


@pytest.mark.parametrize("is_grouped", [False, True])
@pytest.mark.parametrize("in_this_kernel", [False, True])
@pytest.mark.parametrize("target", [None, "b.flow.json", "far/away/b.flow.json"])
def test_pasted_nodes_read_and_write_where_they_did(writer, target, in_this_kernel, is_grouped):
    workspace = workspace_of(writer)
    text = workspace.copy([workspace.group(["read", "write"])] if is_grouped else ["read", "write"])
    if not in_this_kernel:
        workspace.copy([])
    Path("far/away").mkdir(parents=True)
    other = jb.Flow.open(target) if target else jb.Flow()
    workspace_of(other).paste(text)
    assert writes_in_sub(other)
    if target:
        assert writes_in_sub(jb.Flow.load(target))
        assert str(Path.cwd()) not in json.dumps(json.loads(Path(target).read_text()))


def test_a_pasted_path_that_comes_on_a_wire_is_named(writer):
    writer["read"].set(path=writer.add(blocks.StoreValueBlock, "name", input="in.csv").outputs.output)
    text = workspace_of(writer).copy(["name", "read"])
    with pytest.warns(jb.FlowFileWarning, match=r"read\.path: a relative path that arrives on its wire"):
        workspace_of(jb.Flow()).paste(text)
