"""AutoGPT Platform exports and step lists."""

import itertools
import json
import re

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.formats.helpers import cell, outline, saved_and_loaded, unique
from tests.paths import AUTOGPT

EXPORTS = AUTOGPT / "exports"
SUB_FLOW, ORCHESTRATOR = "e189baac-8c20-45a1-94a7-55177ea42565", "3b191d9f-356f-482d-8238-ba04b6d18381"
needs_exports = pytest.mark.skipif(not EXPORTS.is_dir(), reason="the real exports are not beside this checkout")


def node(id, block, **values):
    block_id = getattr(blocks, block)().id if block.endswith("Block") else block
    return {"id": id, "block_id": block_id, "input_default": values, "metadata": {"position": {"x": 1, "y": 2}}}


def link(source, target, **more):
    (source_id, source_name), (sink_id, sink_name) = source.split("."), target.split(".")
    return {"source_id": source_id, "source_name": source_name, "sink_id": sink_id, "sink_name": sink_name, **more}


def export(nodes, links=(), **more):
    return {"name": "Export", "nodes": nodes, "links": list(links), **more}


@needs_exports
@pytest.mark.filterwarnings("ignore:.*has no such pin")
@pytest.mark.parametrize("path", sorted(EXPORTS.glob("*.json")), ids=lambda path: path.stem)
def test_a_real_export_loses_no_node_wire_or_position(path, tmp_path):
    data = json.loads(path.read_text())
    data = json.loads(data) if isinstance(data, str) else data
    flow = jb.Flow.load(path)
    copy = saved_and_loaded(flow, tmp_path)
    assert outline(copy) == outline(flow)
    assert len(copy.links) == len(data["links"])
    positions = {each["id"]: tuple(each["metadata"]["position"][axis] for axis in "xy") for each in data["nodes"]}
    assert {id: each.position for id, each in copy._graph.nodes.items()} == positions


@needs_exports
def test_hello_world_runs():
    [greeting] = jb.Flow.load(EXPORTS / "hello-world.json").run({"name": "Ada"}).outputs["greeting"]
    assert re.fullmatch(r"Hello, Ada! Today's date is \d{4}-\d\d-\d\d\.", greeting)


def test_parts_of_pins_and_static_links():
    flow = jb.Flow.from_dict(
        export(
            [
                node("each", "f8e7d6c5-b4a3-2c1d-0e9f-8g7h6i5j4k3l", items=[{"k": [0, "a"]}, {"k": [0, "b"]}]),
                node("unit", "StoreValueBlock", input={"$date": "kg"}),
                node("join", "CreateDictionaryBlock", **{"values": {}, "values_#_stored": 1}),
                node("out", "AgentOutputBlock", name="out"),
            ],
            [
                link("each.item_#_k_$_1", "join.values_#_0"),
                link("unit.output", "join.values_#_units_$_1", is_static=False),
                link("join.dictionary", "out.value"),
            ],
        )
    )
    assert [each.static for each in flow.links] == [False, True, False]
    assert flow.run().outputs["out"] == [{"stored": 1, "0": k, "units": [None, {"$date": "kg"}]} for k in "ab"]


def test_leftover_values_do_not_stop_a_run_and_an_old_key_is_not_kept(tmp_path):
    data = export(
        [
            node("pick", "AgentDropdownInputBlock", name="pick", value="b", placeholder_values=["a", "b"]),
            node("swap", "TextReplaceBlock", text=123, old="2", new="", api_key="hush-old", max_tokens=5, blank=""),
            node("sum", "CalculatorBlock", operation="Add", a="1", b=2, round_result=None),
        ]
    )
    with pytest.warns(UserWarning, match=r"swap\.api_key: a secret"):
        flow = jb.Flow.from_dict(data)
    assert flow["pick"].values["options"] == ["a", "b"]
    assert flow["swap"].values == {"text": "123", "old": "2", "new": "", "max_tokens": 5}
    assert flow.run()[flow["sum"].outputs.result] == 3


def test_tool_links_survive(tmp_path):
    pins = ["tools_^_look_up_~_values_#_query", "tools"]
    nodes = [node("brain", ORCHESTRATOR), node("tool", "StoreValueBlock")]
    flow = jb.Flow.from_dict(export(nodes, [link(f"brain.{pin}", "tool.input") for pin in pins]))
    assert [each.source.label for each in saved_and_loaded(flow, tmp_path).links] == pins


def calling(id, version, takes, gives, **values):
    schemas = {"input_schema": {"properties": {takes: {}}}, "output_schema": {"properties": {gives: {}}}}
    return node(id, SUB_FLOW, graph_id="changed-on-export", graph_version=version, **schemas, **values)


def sub_graph(version, middle, takes, gives, pins):
    nodes = [node("in", "AgentInputBlock", name=takes), middle, node("out", "AgentOutputBlock", name=gives)]
    links = [link("in.result", f"middle.{pins[0]}"), link(f"middle.{pins[1]}", "out.value")]
    return export(nodes, links, id=f"id-{takes}-{version}", version=version)


def test_sub_flows_are_found_by_version_and_pins(tmp_path):
    def times(factor):
        return node("middle", "CalculatorBlock", operation="Multiply", b=factor)

    sub_graphs = [
        sub_graph(1, times(10), "x", "y", ("a", "result")),
        sub_graph(1, calling("middle", 2, "x", "y"), "n", "m", ("x", "y")),
        sub_graph(2, times(100), "x", "y", ("a", "result")),
    ]
    nodes = [calling("new", 1, "x", "y", inputs={"x": 2}), calling("old", 1, "n", "m", data={"n": 3})]
    flow = saved_and_loaded(jb.Flow.from_dict(export(nodes, sub_graphs=sub_graphs)), tmp_path)
    run = flow.run()
    assert (run[flow["new"].outputs.y], run[flow["old"].outputs.m]) == (20, 300)


def test_a_sub_flow_that_is_not_in_the_file_is_a_placeholder():
    nodes = [calling("call", 1, "x", "y"), node("out", "AgentOutputBlock", name="out")]
    with pytest.warns(UserWarning, match="call: its sub-flow is not in the file"):
        flow = jb.Flow.from_dict(export(nodes, [link("call.y", "out.value")]))
    assert (len(flow.links), [problem.node_id for problem in flow.problems()]) == (1, ["call"])


def steps(*types):
    nodes = [{"id": "start", "type": "start", "name": "开始"}]
    nodes += [{"id": f"s{n}", "type": type, "name": "占位节点", "description": "Later"} for n, type in enumerate(types)]
    nodes += [{"id": "end", "type": "end"}]
    return {"nodes": nodes, "edges": [{"from": a["id"], "to": b["id"]} for a, b in itertools.pairwise(nodes)]}


def test_a_step_list_runs_in_order(tmp_path):
    flow = saved_and_loaded(jb.Flow.from_dict(steps("Empty", "空白", "EmptyBlock")), tmp_path)
    run = flow.run()
    assert (list(run.fired), run[flow["s0"].outputs.data]) == (["start", "s0", "s1", "s2", "end"], {})
    assert {(each.source.pin, each.target.pin) for each in flow.links} == {(None, None)}
    assert (flow._graph.nodes["s0"].title, flow._graph.nodes["s0"].description) == ("占位节点", "Later")
    assert [flow["s0"].block.info(language).name for language in ("en", "zh")] == ["Empty", "空白"]


def test_a_step_of_an_unknown_type_waits_for_its_block(tmp_path):
    name = unique("fetch")
    flow = saved_and_loaded(jb.Flow.from_dict(steps(name.title())), tmp_path)
    assert [problem.node_id for problem in flow.problems()] == ["s0"]
    cell(f"@jb.block\ndef {name}() -> int: return 4")
    assert flow.run()[flow["s0"].outputs.result] == 4


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({**steps(), "edges": [{"from": "start", "to": "nowhere"}]}, "edges[0].to: There is no node 'nowhere'"),
        ({"nodes": [{"id": "a"}]}, "nodes[0].type: "),
        ({"nodes": [{"id": "a", "type": "start"}] * 2}, "nodes[1].id: Two nodes have the id 'a'"),
        (export([{"id": "a", "block_id": "b", "input_default": 3}]), "nodes[0].input_default: "),
        (export([], sub_graphs=[export([], [{"source_id": "a"}])]), "sub_graphs[0].links[0].source_name: "),
        (export([0] * 20_001), "limit is 20,000"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_fault_is_placed_in_the_other_tools_own_terms(data, message):
    with pytest.raises(jb.BlocksError, match=re.escape(message)):
        jb.Flow.from_dict(data)
