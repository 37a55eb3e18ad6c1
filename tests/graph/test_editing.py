"""Adding, wiring, changing and removing nodes."""

from itertools import pairwise
from typing import Any

import pytest
import traitlets

import jupyter_blocks as jb
from tests.engine.parts import add, count, each, gather, pair, plus, same


class Slider(traitlets.HasTraits):
    value = traitlets.Int()


def links(flow: jb.Flow) -> list[str]:
    return sorted(f"{link.source} > {link.target}" for link in flow.links)


def test_nodes_get_free_ids_and_the_views_are_live(flow):
    nodes = flow.nodes
    first, second = flow.add(plus, x=1), flow.add("CalculatorBlock")
    third = flow.add(plus, x=first.outputs.result)
    assert ([node.id for node in nodes], len(flow.links)) == (["plus", "calculator", "plus_2"], 1)
    assert (flow["plus_2"], third.block, first.values) == (third, plus, {"x": 1})
    flow.remove(second)
    assert (second in flow, "plus" in flow, first in flow, len(nodes)) == (False, True, True, 2)
    assert jb.Flow().add(plus) not in flow
    with pytest.raises(KeyError, match="Did you mean 'plus'"):
        flow["plos"]


def test_running_a_cell_again_applies_only_the_keywords_that_changed(flow):
    node = flow.add(plus, "n", x=1, y=2)
    node.set(x=10, y=20)
    assert flow.add(plus, "n", x=1, y=3) is node
    assert (node.values, len(flow.nodes)) == ({"x": 10, "y": 3}, 1)


def test_running_a_cell_again_keeps_a_wire_moved_since_and_stales_nothing(flow):
    def cell():
        return flow.add(same, "n", x={"a": add(flow, same, "a", x=[1]), "b": 2})

    node = cell()
    flow.run()
    cell()
    assert flow.update().fired == {}
    node.set(x=add(flow, same, "other"))
    cell()
    assert links(flow) == ["other.result > n.x"]


def test_running_a_cell_again_brings_back_a_removed_node_with_its_wire(flow):
    for _ in range(2):
        flow.add(same, "b", x=add(flow, same, "a"))
        assert links(flow) == ["a.result > b.x"]
        flow.remove("a")
        assert links(flow) == []


def test_a_keyword_replaces_links_and_only_connect_merges(flow):
    a, b = add(flow, same, "a"), add(flow, same, "b")
    node = flow.add(same, "n", x=a)
    flow.connect(b, node.inputs.x)
    flow.connect(b, node.inputs.x, static=True)
    assert [(link.source.node_id, link.static) for link in flow.links] == [("a", None), ("b", True)]
    node.set(x=b)
    assert links(flow) == ["b.result > n.x"]
    node.set(x=3)
    assert (links(flow), node.values, node.set(x=...).values) == ([], {"x": 3}, {})


def test_disconnect_takes_two_ends_a_link_or_an_input(flow):
    node, sources = flow.add(same, "n"), [flow.add(same, id) for id in "abcd"]
    for source in sources:
        flow.connect(source.outputs.result, node.inputs.x[source.id])
    flow.connect(sources[0], node)
    flow.disconnect(sources[0], node)
    flow.disconnect(sources[0].outputs.result, node.inputs.x["a"])
    flow.disconnect(next(iter(flow.links)))
    assert links(flow) == ["c.result > n.x['c']", "d.result > n.x['d']"]
    flow.disconnect(node.inputs.x)
    assert links(flow) == []
    with pytest.raises(jb.BlocksError, match=r"no link from a\.result to n\.x"):
        flow.disconnect(sources[0].outputs.result, node.inputs.x)


def test_no_pin_name_is_reserved(flow):
    @jb.block
    def odd(block: int, id: int, values: int, items: int, name: int, self: int = 0) -> int:
        return block + id + values + items + name + self

    node = flow.add(odd, "n", block=1, id=2, values=3).set(self=100)
    for pin in (node.inputs.items, node.inputs["name"]):
        flow.connect(add(flow, same, x=10), pin)
    assert flow.run()[node.outputs["result"]] == 126


def test_wires_inside_a_list_or_dict_fill_its_parts(flow):
    slider = Slider(value=7)
    filled = add(flow, same, x={"list": [0, add(flow, count, n=2)], "widget": slider})
    assert flow.run().values(filled) == [{"list": [0, i], "widget": 7} for i in range(2)]


def test_stored_values_are_copied_in_and_out(flow):
    items = [[1]]
    node = flow.add(same, x=items)
    items[0].append(2)
    node.values["x"][0].append(3)
    assert flow.run()[node.outputs.result] == [[1]]


def test_a_widget_serves_every_item_and_is_no_node(flow):
    slider, label = Slider(value=10), Slider()
    node = flow.add(plus, x=add(flow, count, n=3), y=slider)
    flow.connect(node.outputs.result, label)
    run = flow.run()
    assert (run.values(node.outputs.result), label.value) == ([10, 11, 12], 12)
    assert (len(flow.nodes), len(flow.links), set(run.fired)) == (2, 1, {"count", "plus"})
    slider.value = 20
    assert (flow.update().fired, label.value) == ({"plus": 3}, 22)
    node.set(y=0)
    flow.update()
    slider.value = 30
    assert flow.update().fired == {}


REFUSED = {
    "Did you mean 'x'": lambda flow: flow.add(plus, xx=1),
    "has no output 'reslt'": lambda flow: flow["n"].outputs.reslt,
    "id is a name": lambda flow: flow.add(plus, 3),
    "never fit": lambda flow: flow["n"].set(y=5, x=flow["pair"].outputs.result),
    "never fit new.x": lambda flow: flow.add(plus, "new", y=Slider(), x=flow["pair"].outputs.result),
    "another flow": lambda flow: flow["n"].set(x=add(jb.Flow(), same, "n")),
    "starts at an output pin": lambda flow: flow.connect(flow["n"].inputs.x, flow["n"].inputs.y),
    "ends at an input pin": lambda flow: flow.connect(flow["n"].outputs.result, flow["pair"]),
    "wait for itself": lambda flow: flow.connect(flow["n"], flow["n"]),
    "no `value` trait": lambda flow: flow["n"].set(x=traitlets.HasTraits()),
    "index to fill": lambda flow: flow.connect(flow["n"].outputs.result, flow["pair"].inputs.a[-1]),
    "concurrency must be": lambda flow: flow["n"].configure(concurrency=0),
    "retries must be": lambda flow: flow["n"].configure(retries=1.5),
    "timeout must be": lambda flow: flow["n"].configure(timeout=0),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refused_edit_says_why_and_changes_nothing(flow, message):
    def state() -> Any:
        return {node.id: node.values for node in flow.nodes}, links(flow)

    flow.add(pair, a=add(flow, plus, "n", x=1), b=2)
    flow.run()
    before = state()
    with pytest.raises(jb.BlocksError, match=message):
        REFUSED[message](flow)
    assert (state(), flow.update().fired) == (before, {})


def test_a_long_chain_added_backwards_hits_no_recursion_limit(flow):
    nodes = [flow.add(same) for _ in range(2_000)]
    for below, above in pairwise(nodes):
        flow.connect(above.outputs.result, below.inputs.x)
    nodes[-1].set(x=1)
    assert flow.run()[nodes[0].outputs.result] == 1
    nodes[-1].set(x=2)
    assert flow.update(upto=nodes[0])[nodes[0].outputs.result] == 2


def test_hundreds_of_streams_merge_into_one_pin(flow):
    node = flow.add(same)
    for i in range(300):
        flow.connect(add(flow, each, items=[i] * 5), node.inputs.x)
    gathered = add(flow, gather, items=node.outputs.result)
    assert sorted(flow.run()[gathered]) == sorted([*range(300)] * 5)
