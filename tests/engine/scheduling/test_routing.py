"""Rules 1 to 5: firing, pairing, static links, gathering and loops."""

import operator
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated, Any

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.engine.parts import BelowBlock, add, count, each, gather, held, messages, pair, plus, refuse, same, until

# Firing


def test_a_linked_pin_waits_even_if_it_has_a_default_and_a_stored_value(flow):
    node = flow.add(plus, "sum", x=1, y=5)
    flow.connect(add(flow, each, items=[]), node.inputs.y)
    run = flow.run()
    assert (run.fired, node.status) == ({"each": 1}, "skipped")
    assert run.notes == {"sum": "Skipped because no value arrived on y."}


def test_unlinked_pins_take_stored_values_then_defaults(flow):
    stored, default = add(flow, plus, x=1, y=5), add(flow, plus, x=1)
    run = flow.run()
    assert (run[stored], run[default]) == (6, 2)


def test_a_value_travels_as_soon_as_it_is_yielded(flow, gate):
    @jb.block
    def slow() -> Any:
        yield "first"
        gate.block()
        yield "second"

    below = add(flow, same, x=add(flow, slow))
    run = flow.start()
    assert until(lambda: run.values(below)) == ["first"]
    gate.open()
    assert run.wait().values(below) == ["first", "second"]


def test_empty_values_are_values(flow):
    below = add(flow, same, x=add(flow, each, items=[None, 0, "", [], False]))
    assert repr(flow.run().values(below)) == "[None, 0, '', [], False]"


def test_a_selector_that_finds_nothing_or_none_sends_nothing(flow):
    @dataclass
    class Offer:
        price: list[int]

    class Broken:
        @property
        def price(self):
            raise RuntimeError

    items = [{"price": [0]}, {"price": []}, {"price": [None]}, {}, None, "text", Offer([7]), Broken()]
    price = add(flow, each, items=items)["price"][0]
    below = add(flow, same, x=price)
    run = flow.run()
    assert run.values(below) == run.values(price) == [0, 7]


def test_each_part_of_a_pin_counts_as_a_pin(flow):
    node = flow.add(same, x={"kept": 1, "a": "old"})
    flow.connect(add(flow, each, items=["p", "q"]), node.inputs.x["a"])
    flow.connect(add(flow, each, items=["r"]), node.inputs.x["b"][1])
    run = flow.run()
    assert run.values(node.outputs.result) == [{"kept": 1, "a": "p", "b": [None, "r"]}]
    assert node.values == {"x": {"kept": 1, "a": "old"}}


def test_links_into_one_pin_merge(flow):
    node = flow.add(same, x=add(flow, each, items=[1, 2]))
    flow.connect(add(flow, each, items=[3]), node.inputs.x)
    assert sorted(flow.run().values(node.outputs.result)) == [1, 2, 3]


# Pairing


def test_arms_of_one_stream_pair_by_item_after_a_failure(flow):
    item = add(flow, each, items=[1, 2, 3])
    both = add(flow, pair, "both", a=add(flow, refuse, x=item, bad=2), b=add(flow, plus, x=item, y=10))
    run = flow.run(check=False)
    assert run.values(both) == [(1, 11), (3, 13)]
    assert run.waiting == {"both": [12]}
    assert "refuse" in run.notes["both"]


def test_arms_of_one_stream_pair_by_item_after_a_filter(flow, capsys):
    item = add(flow, each, items=[1, 9, 3])
    both = add(flow, pair, "both", a=flow.add(BelowBlock, x=item, limit=5).outputs.yes, b=item)
    run = flow.run()
    assert (run.values(both), run.waiting) == ([(1, 1), (3, 3)], {"both": [9]})
    assert "static" not in run.notes["both"] + capsys.readouterr().err


def test_branches_that_rejoin_still_pair_by_item(flow, gate):
    item = add(flow, each, items=[1, 9])
    test = flow.add(BelowBlock, x=item, limit=5)
    rejoined = flow.add(same, x=add(flow, held, x=test.outputs.yes, gate=gate))
    flow.connect(test.outputs.no, rejoined.inputs.x)
    both = add(flow, pair, a=rejoined.outputs.result, b=item)
    run = flow.start()
    until(lambda: both in run)
    gate.open()
    assert run.wait().values(both) == [(9, 9), (1, 1)]


@pytest.mark.parametrize("merges", ["two streams", "one stream with itself"])
def test_arms_below_a_merge_pair_by_item(flow, merges):
    first = add(flow, each, items=[9, 1])
    second = add(flow, each, items=[8, 2]) if merges == "two streams" else add(flow, plus, x=first, y=5)
    merged = flow.add(same, x=first)
    flow.connect(second, merged.inputs.x)
    large = flow.add(BelowBlock, x=merged.outputs.result, limit=5).outputs.no
    both = add(flow, pair, a=large, b=merged.outputs.result)
    expected = [8, 9] if merges == "two streams" else [6, 9, 14]
    assert sorted(flow.run().values(both)) == [(x, x) for x in expected]


def test_two_pins_of_one_streaming_block_pair_by_item(flow):
    step = flow.add(blocks.StepThroughItemsBlock, items=[1, 9, 3])
    small = flow.add(BelowBlock, x=step.outputs.item, limit=5).outputs.yes
    both = add(flow, pair, a=step.outputs.key, b=small)
    assert flow.run().values(both) == [(0, 1), (2, 3)]


def test_many_pins_pair_by_item_within_each_stream_and_in_order_across_them(flow):
    first, second = add(flow, each, items=[1, 9, 3]), add(flow, each, items=[9, 2, 4])
    small = [flow.add(BelowBlock, x=item, limit=5).outputs.yes for item in (first, second)]
    row = add(flow, same, x=[first, second, add(flow, count, n=5), *small])
    assert flow.run().values(row) == [[1, 2, 0, 1, 2], [3, 4, 1, 3, 4]]


def test_other_pins_pair_in_order_and_leftovers_are_reported_with_the_fix(flow, capsys):
    both = add(flow, pair, "both", a=add(flow, each, items=[1, 2, 3]), b=add(flow, each, "rate", items=["x"]))
    run = flow.run()
    assert (run.values(both), run.waiting) == ([(1, "x")], {"both": [2, 3]})
    assert "last value of rate.result for each of them, make its link static" in run.notes["both"]
    assert run.notes["both"] in capsys.readouterr().err


# Static links


@pytest.mark.parametrize("late", ["a", "b"])
def test_a_static_and_an_ordinary_link_fire_once_per_ordinary_value_whichever_comes_first(flow, gate, late):
    pins = {"a": add(flow, each, "a", items=[1, 2, 3]), "b": add(flow, each, "b", items=["x"])}
    pins[late] = add(flow, held, x=pins[late], gate=gate)
    node = flow.add(pair, a=pins["a"])
    flow.connect(pins["b"], node.inputs.b, static=True)
    run = flow.start()
    until(lambda: flow["a"].status == flow["b"].status == "completed")
    gate.open()
    assert run.wait().values(node.outputs.result) == [(1, "x"), (2, "x"), (3, "x")]


def test_a_static_value_is_reused_only_once_nothing_above_can_yield_more(flow, gate):
    @jb.block
    async def rates() -> AsyncIterator[str]:
        yield "x"
        await gate.wait()
        yield "y"

    node = flow.add(pair, a=add(flow, each, items=[1, 2, 3]))
    flow.connect(add(flow, rates), node.inputs.b, static=True)
    run = flow.start()
    until(lambda: node.outputs.result in run)
    gate.open()
    assert run.wait().values(node.outputs.result) == [(1, "x"), (2, "y"), (3, "y")]


def test_a_node_whose_pins_are_all_static_fires_for_each_later_arrival(flow):
    node = flow.add(pair, a=add(flow, same, x=0))
    flow.connect(add(flow, each, items=[1, 2, 3]), node.inputs.b, static=True)
    assert flow.run().values(node.outputs.result) == [(0, 1), (0, 2), (0, 3)]


def test_links_from_a_static_output_block_are_static(flow):
    stored = flow.add(blocks.StoreValueBlock, input=add(flow, each, items=["x"])).outputs.output
    both = add(flow, pair, a=add(flow, count, n=2), b=stored)
    assert flow.run().values(both) == [(0, "x"), (1, "x")]


def test_a_mean_computed_once_serves_every_item(flow):
    @jb.block
    def mean(items: Annotated[list[int], operator.add]) -> float:
        return sum(items) / len(items)

    item = add(flow, count, n=101)  # more than a backlog: waiting for the mean must not hold the source up
    both = add(flow, pair, a=item, b=add(flow, same, x=add(flow, mean, items=item)))
    assert flow.run().values(both) == [(i, 50) for i in range(101)]


def test_a_link_said_not_to_be_static_is_not_inferred(flow):
    node = flow.add(pair, "both", a=add(flow, count, n=2))
    flow.connect(add(flow, same, x="x"), node.inputs.b, static=False)
    assert flow.run().waiting == {"both": [1]}


def test_a_static_pin_that_its_own_loop_feeds_is_reused_at_once(flow):
    node = flow.add(plus, x=add(flow, each, items=[1, 1, 1]))
    never = flow.add(BelowBlock, x=node.outputs.result, limit=0).outputs.yes
    flow.connect(add(flow, same, x=10), node.inputs.y, static=True)
    flow.connect(never, node.inputs.y, static=True)
    assert flow.run().values(node.outputs.result) == [11, 11, 11]


# Gathering and ordering


def test_gathering_folds_link_by_link_in_the_order_made(flow, gate):
    node = flow.add(gather, items=add(flow, held, x=add(flow, each, items=[1, [2, 3]]), gate=gate))
    flow.connect(add(flow, each, "early", items=[4]), node.inputs.items)
    run = flow.start()
    until(lambda: flow["early"].status == "completed")
    gate.open()
    assert run.wait().values(node.outputs.result) == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("annotation", "arrivals", "expected"),
    [
        (Annotated[int, operator.add], ["3", 4], 7),
        (Annotated[int, max], [3, 9, 4], 9),
        (Annotated[str, operator.add], ["a", 1], "a1"),
        (Annotated[dict[str, int], operator.or_], [{"a": 1}, '{"b": 2}'], {"a": 1, "b": 2}),
        (Annotated[list[str], operator.add], [1, 2], ["1", "2"]),
        (Annotated[list[int], operator.add], [1, "[2, 3]", [4]], [1, 2, 3, 4]),
        (Annotated[list[str], operator.add], [], []),
        (Annotated[int, operator.add], [], 0),
    ],
)
def test_gathering_converts_each_arrival_and_leaves_it_unchanged(flow, annotation, arrivals, expected):
    @jb.block
    def fold(x: annotation) -> Any:
        return x

    item = add(flow, each, items=arrivals)
    folded = add(flow, fold, x=item)
    run = flow.run()
    assert (run[folded], run.values(item)) == (expected, arrivals)


def test_gathering_nothing_gives_the_default(flow):
    @jb.block
    def largest(x: Annotated[int, max] = -1) -> int:
        return x

    found = add(flow, largest, x=add(flow, count, n=0))
    assert flow.run()[found] == -1


def test_an_item_that_gives_an_empty_list_leaves_the_others_running(flow):
    inner = add(flow, each, items=add(flow, each, items=[[1], [], [2, 3]]))
    gathered = add(flow, gather, items=add(flow, plus, x=inner))
    assert flow.run()[gathered] == [2, 3, 4]


def test_an_ordering_link_holds_its_target_until_every_source_has_finished(flow, gate):
    first, second, last = flow.add(count, n=3), flow.add(held, x=1, gate=gate), flow.add(same, "last")
    flow.connect(first, last)
    flow.connect(second, last)
    run = flow.start()
    until(lambda: first.status == "completed" and gate.arrivals)
    assert "last" not in run.fired
    gate.open()
    assert run.wait().fired["last"] == 1


def test_an_unhandled_failure_above_skips_gathering_and_ordered_nodes(flow):
    checked = flow.add(refuse, "check", x=add(flow, count, n=3), bad=1)
    between = flow.add(same, x=checked.outputs.result)
    gathered = add(flow, gather, items=between.outputs.result)
    flow.connect(between, flow.add(same, "after"))
    run = flow.run(check=False)
    assert run.notes == dict.fromkeys(["gather", "after"], "Skipped because check failed.")
    assert not {"gather", "after"} & run.fired.keys()

    flow.add(same, x=checked.outputs.error)
    run = flow.update()
    assert (run[gathered], run.fired["after"]) == ([0, 2], 1)


def test_neither_a_gathering_pin_nor_an_ordering_link_may_lie_on_a_loop(flow):
    gatherer = flow.add(gather, "all")
    flow.connect(add(flow, same, x=gatherer.outputs.result), gatherer.inputs.items)
    first = flow.add(same, "first")
    flow.connect(flow.add(same, x=first.outputs.result), first)
    with pytest.raises(jb.FlowError) as raised:
        flow.run()
    assert raised.match("all.items: A gathering pin cannot lie on a loop")
    assert raised.match("first: The ordering link .* lies on a loop")


# Loops


def counting_loop(flow: jb.Flow, start: Any, limit: int) -> Any:
    step = flow.add(plus, "step", x=start)
    test = flow.add(BelowBlock, "test", x=step.outputs.result, limit=limit)
    flow.connect(test.outputs.yes, step.inputs.x)
    return test.outputs.no


def test_a_loop_ends_when_nothing_more_is_yielded_and_can_be_gathered(flow):
    gathered = add(flow, gather, items=counting_loop(flow, add(flow, count, n=100), limit=5))
    assert sorted(flow.run()[gathered]) == [5] * 5 + list(range(6, 101))


def test_arms_below_a_loop_pair_by_item(flow):
    counting_loop(flow, add(flow, same, x=0), limit=4)
    turn = flow["step"].outputs.result
    both = add(flow, pair, a=flow.add(BelowBlock, x=turn, limit=3).outputs.no, b=turn)
    assert flow.run().values(both) == [(3, 3), (4, 4)]


def test_a_node_in_a_loop_fails_at_the_limit_and_a_long_stream_does_not(flow):
    assert jb.settings.loop_limit == 100_000
    jb.settings.loop_limit = 50
    counting_loop(flow, add(flow, same, x=0), limit=10**9)
    add(flow, same, "stream", x=add(flow, count, n=60))
    run = flow.run(check=False)
    assert (run.fired["step"], run.fired["stream"]) == (50, 60)
    assert messages(run) == [
        "step: The loop was stopped after 50 firings. If it should go on, raise jb.settings.loop_limit."
    ]


def test_links_within_a_loop_never_hold_it_up(flow):
    fan = flow.add(count, "fan", n=add(flow, same, x=200))
    test = flow.add(BelowBlock, "test", x=fan.outputs.result, limit=3)
    flow.connect(test.outputs.yes, fan.inputs.n)
    assert flow.start().wait(30).fired == {"same": 1, "fan": 8, "test": 204}
