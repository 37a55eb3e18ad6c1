"""An opened sub-flow: its results, its problems, and the way in and out."""

import gc
import weakref
from collections.abc import Iterator
from typing import Any

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.widgets.editor.catalogue import catalogue_of
from tests.widgets.helpers import alerts_in, command, graph_on, labelled, press, wait_until, words_of


@jb.block
def numbers(upto: int = 4) -> Iterator[int]:
    yield from range(1, upto + 1)


@jb.block
def share(x: int, without: list[int] = ()) -> float:
    print("sharing among", x)
    return 12 / (0 if x in without else x)


def wrapping(block, name, **values):
    flow = jb.Flow(name)
    x = flow.add(blocks.AgentInputBlock, "in", name="x").outputs.result
    flow.add(blocks.AgentOutputBlock, "out", name="result", value=flow.add(block, "step", x=x, **values).outputs.result)
    return flow


def two_deep(**values):
    inner, flow = wrapping(share, "Inner", **values), jb.Flow("Top")
    flow.add(wrapping(inner, "Middle"), "a/b", x=flow.add(numbers).outputs.result)
    return flow, inner


def opened(flow, *node_ids):
    editor = jb.FlowEditor(flow)
    for node_id in node_ids:
        command(editor, "enter", nodes=[node_id])
    return editor, editor.children[1]


def test_a_sub_flows_pins_show_the_types_that_are_wired_inside():
    inner, flow = wrapping(share, "Inner"), jb.Flow()
    flow.add(inner)

    def types():
        (view,) = graph_on(opened(flow)[1])["blocks"].values()
        return [catalogue_of([])["types"][view[side][0]["type"]] for side in ("inputs", "outputs")]

    assert types() == ["integer", "number"]
    inner.add(blocks.StoreValueBlock, input=inner["in"].outputs.result)
    inner["out"].set(format="{{ result }} each")
    assert types() == ["any", "any"]


@pytest.mark.parametrize("concurrency", [1, 4])
def test_the_first_item_that_failed_is_shown_at_any_depth(concurrency):
    flow, inner = two_deep(without=[2, 3])
    flow["a/b"].configure(concurrency=concurrency)
    flow.run(check=False)
    editor, canvas = opened(flow)
    assert canvas.states["a/b"]["message"] == "Inner (step) › Share (step): division by zero"
    editor, canvas = opened(flow, "a/b", "step")
    assert graph_on(canvas)["trail"] == ["Top", "a/b", "step"]
    assert canvas.toolbar["firings_shown"] == "a/b: item 2 of 4, the first that failed"
    assert canvas.glimpses["in"] == {"text": "2"}
    assert canvas.states["out"]["message"] == "Skipped because Share (step) failed."
    command(editor, "select", nodes=["step"])
    assert alerts_in(editor) == ["division by zero"]
    assert "sharing among 2" in words_of(editor)

    inner["step"].set(without=[])
    wait_until(lambda: canvas.states["in"]["status"] == "stale")
    command(editor, "run")
    wait_until(lambda: canvas.glimpses.get("step") == {"text": "3.0"} and not canvas.toolbar["is_running"])
    assert canvas.toolbar["firings_shown"] == "a/b: item 4 of 4"
    assert inner.last_run is None


def test_two_nodes_of_one_sub_flow_each_show_their_own_data():
    inner, flow = wrapping(share, "Inner"), jb.Flow()
    flow.add(inner, "two", x=2)
    flow.add(inner, "three", x=3)
    flow.run()
    assert [opened(flow, id)[1].glimpses["step"]["text"] for id in ("two", "three")] == ["6.0", "4.0"]
    assert opened(inner)[1].glimpses == {}


def test_a_failure_that_a_retry_mended_is_not_shown():
    tried = set()

    @jb.block
    def flaky(x: int) -> int:
        if x not in tried:
            tried.add(x)
            raise OSError("busy")
        return x

    flow = jb.Flow()
    flow.add(wrapping(flaky, "Inner"), "sub", x=flow.add(numbers).outputs.result).configure(retries=1)
    flow.run()
    _, canvas = opened(flow, "sub")
    assert (canvas.states["step"]["status"], canvas.glimpses["step"]) == ("completed", {"text": "4"})


def test_only_one_firing_of_a_sub_flow_is_kept():
    class Heavy:
        pass

    alive = weakref.WeakSet()

    @jb.block
    def make(x: int) -> Any:
        alive.add(made := Heavy())
        return made

    inner, flow = wrapping(share, "Inner"), jb.Flow()
    inner.add(make, x=inner["in"].outputs.result)
    flow.add(wrapping(inner, "Middle"), x=flow.add(numbers, upto=50).outputs.result)
    flow.run()
    gc.collect()
    assert len(alive) == 1


def test_a_review_inside_is_decided_there():
    @jb.block(is_sensitive_action=True)
    def send(x: int) -> int:
        return x

    flow = jb.Flow()
    flow.add(wrapping(send, "Inner"), "sub", x=7)
    editor, canvas = opened(flow, "sub")
    command(editor, "run")
    wait_until(lambda: canvas.states["step"]["status"] == "review" and labelled(editor, "Approve"))
    press(editor, "Approve")
    assert flow.last_run.wait()[flow["sub"].outputs.result] == 7


def test_a_problem_inside_is_marked_on_each_level_and_leads_to_its_field():
    flow, _ = two_deep(without="all")
    editor, canvas = opened(flow)
    (problem,) = canvas.toolbar["problems"]
    assert problem["label"] == "a/b › step › Share (step) › Without"
    assert canvas.states["a/b"]["problem"] == "problem_inside"
    command(editor, "seek", node=problem["node"], text=problem["field"])
    assert (len(graph_on(canvas)["trail"]), canvas.selection["nodes"]) == (3, ["step"])
    assert {id: state.get("problem") for id, state in canvas.states.items()} == {
        "in": None,
        "step": "has_problem",
        "out": None,
    }


def test_the_editor_leaves_a_sub_flow_that_is_gone():
    flow, _ = two_deep()
    editor, canvas = opened(flow, "a/b", "step")
    command(editor, "leave", number=2)
    assert (graph_on(canvas)["trail"], canvas.selection["nodes"]) == (["Top", "a/b"], ["step"])
    flow.remove("a/b")
    wait_until(lambda: graph_on(canvas)["trail"] == ["Top"])
