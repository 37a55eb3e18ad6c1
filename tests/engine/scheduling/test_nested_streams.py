"""Rule 2 for a stream inside a stream: each item meets the item that it came from."""

import gc
import weakref
from collections.abc import AsyncIterator
from typing import Any

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.engine.parts import BelowBlock, add, count, each, held, pair, refuse, same, until

TEAMS = [{"name": "x", "members": [1, 2]}, {"name": "none", "members": []}, {"name": "y", "members": [3, 4, 5]}]
PAIRS = [("x", 1), ("x", 2), ("y", 3), ("y", 4), ("y", 5)]


@pytest.fixture
def team(flow):
    return add(flow, each, "teams", items=TEAMS)


@pytest.fixture
def member(flow, team):
    return add(flow, each, "members", items=team["members"])


@pytest.mark.parametrize("static", [None, True, False])
@pytest.mark.parametrize("late", ["a", "b"])
def test_a_parent_serves_all_its_items_whichever_comes_first(flow, team, member, gate, late, static, capsys):
    pins = {"a": team["name"], "b": member}
    pins[late] = add(flow, held, x=pins[late], gate=gate)
    node = flow.add(pair, "both", b=pins["b"])
    flow.connect(pins["a"], node.inputs.a, static=static)
    run = flow.start()
    until(lambda: flow["members"].status == "completed")
    gate.open()
    assert (run.wait().values(node.outputs.result), run.waiting) == (PAIRS, {"both": ["none"]})


def test_three_levels_meet_in_any_order_of_pins(flow, team, member):
    task = add(flow, count, n=member)
    rows = [add(flow, same, x=pins) for pins in ([team["name"], member, task], [task, team["name"], member])]
    run = flow.run()
    expected = [[name, n, i] for name, n in PAIRS for i in range(n)]
    assert run.values(rows[0]) == expected
    assert run.values(rows[1]) == [[i, name, n] for name, n, i in expected]


def test_a_lost_parent_or_item_leaves_the_others_in_place(flow, team, member):
    name, kept = add(flow, refuse, x=team["name"], bad="x"), add(flow, refuse, x=member, bad=4)
    both = add(flow, pair, "both", a=name, b=kept)
    run = flow.run(check=False)
    assert (run.values(both), run.waiting) == ([("y", 3), ("y", 5)], {"both": ["none", 1, 2]})


def test_the_key_of_an_outer_item_is_a_parent_too(flow):
    outer = flow.add(blocks.StepThroughItemsBlock, items=[[1, 2], [3]])
    inner = flow.add(blocks.StepThroughItemsBlock, items=outer.outputs.item)
    row = add(flow, same, x=[outer.outputs.key, inner.outputs.key, inner.outputs.item])
    assert flow.run().values(row) == [[0, 0, 1], [0, 1, 2], [1, 0, 3]]


def test_two_inner_streams_pair_within_their_parent(flow, team, member):
    both = add(flow, pair, "both", a=add(flow, each, items=[team["name"]]), b=member)
    run = flow.run()
    assert (run.values(both), run.waiting) == ([("x", 1), ("y", 3)], {"both": ["none", 2, 4, 5]})


def test_a_static_inner_stream_repeats_its_last_value_within_its_parent(flow, team, member):
    node = flow.add(pair, b=member)
    flow.connect(add(flow, each, items=[team["name"]]), node.inputs.a, static=True)
    assert flow.run().values(node.outputs.result) == PAIRS


def test_parents_and_items_that_are_both_static_still_meet(flow):
    team = add(flow, each, items=[TEAMS[0], TEAMS[2]])
    stored = [
        flow.add(blocks.StoreValueBlock, input=pin).outputs.output
        for pin in (team["name"], add(flow, each, items=team["members"]))
    ]
    both = add(flow, pair, a=stored[0], b=stored[1])
    assert flow.run().values(both) == PAIRS


def test_items_that_a_merge_shuffles_find_their_parents(flow, team, member, gate):
    test = flow.add(BelowBlock, x=member, limit=2)
    node = flow.add(pair, a=team["name"], b=add(flow, held, x=test.outputs.yes, gate=gate))
    flow.connect(test.outputs.no, node.inputs.b)
    run = flow.start()
    until(lambda: len(run.values(node.outputs.result)) == 4)
    gate.open()
    assert run.wait().values(node.outputs.result) == [*PAIRS[1:], PAIRS[0]]


class HalfBlock(jb.Block):
    """It does not say `streams=False`, as most classes do not."""

    class Input(jb.BlockSchemaInput):
        x: int = jb.SchemaField()

    class Output(jb.BlockSchemaOutput):
        whole: int = jb.SchemaField()
        half: int = jb.SchemaField()

    async def run(self, input_data: Input, **kwargs: Any) -> jb.BlockOutput:
        yield "whole", input_data.x
        if input_data.x % 2 == 0:
            yield "half", input_data.x // 2


def test_a_pin_that_some_firings_leave_out_does_not_shift_the_others(flow):
    item = add(flow, each, items=[1, 2, 3, 4])
    node = flow.add(HalfBlock, x=item)
    row = add(flow, same, x=[item, node.outputs.whole, node.outputs.half])
    assert flow.run().values(row) == [[2, 2, 1], [4, 4, 2]]


def test_a_node_added_later_pairs_the_kept_values(flow, team, member):
    flow.run()
    both = add(flow, pair, "both", a=team["name"], b=member)
    run = flow.update()
    assert (run.values(both), run.fired) == (PAIRS, {"both": 5})


@pytest.mark.parametrize("static", [None, True])
def test_a_parent_is_let_go_once_its_items_have_passed(flow, gate, static):
    class Parent:
        items = (1, 2)

    alive = weakref.WeakSet()

    @jb.block
    async def parents() -> AsyncIterator[Any]:
        for _ in range(200):
            parent = Parent()
            alive.add(parent)
            yield parent
        await gate.wait()

    jb.settings.kept_values = 1
    parent = add(flow, parents)
    node = flow.add(pair, "both", b=add(flow, each, items=parent["items"]))
    flow.connect(parent, node.inputs.a, static=static)
    run = flow.start()
    until(lambda: run.fired.get("both") == 400)
    gc.collect()
    assert len(alive) < 30  # a record keeps the inputs of its last 20 firings
    gate.open()
    run.wait()
