"""Values and sub-flows work up to their limits, and are refused by name beyond them."""

import dataclasses
import datetime
import json
from typing import Any

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.flow import workspace_of
from tests.formats.helpers import saved_and_loaded

WRAPPERS = {"list": lambda value: [value], "dict": lambda value: {"a": value}, "tuple": lambda value: (value,)}


def nested(depth, kind="list", leaf=1):
    for _ in range(depth):
        leaf = WRAPPERS[kind](leaf)
    return leaf


def cyclic():
    items: list[Any] = [1]
    items.append({"again": (items,)})
    return items


@pytest.mark.parametrize(
    ("value", "cause"),
    [(cyclic(), "contains itself"), *((nested(201, kind), "nested over 200 deep") for kind in WRAPPERS)],
    ids=["cyclic", *WRAPPERS],
)
def test_a_value_that_cannot_be_walked_is_refused_with_its_place(value, cause):
    flow = jb.Flow()
    node = flow.add(blocks.AgentInputBlock, "in", name="x", value=1)
    for place, give in [
        ("in.value", lambda: node.set(value=value)),
        ("in.value", lambda: flow.add(blocks.AgentInputBlock, "in", name="x", value=value)),
        ("new.input", lambda: flow.add(blocks.StoreValueBlock, "new", input=value)),
        ("x", lambda: flow.run({"x": value})),
    ]:
        with pytest.raises(jb.BlocksError, match=f"^{place}: .*{cause}"):
            give()
    assert (len(flow.nodes), flow.run()[node.outputs.result]) == (1, 1)


@pytest.mark.parametrize("kind", WRAPPERS)
def test_a_value_at_the_limit_runs_and_a_save_says_that_it_is_left_out(kind, tmp_path):
    flow, shared = jb.Flow(), nested(199, kind)
    for _ in range(2):
        node = flow.add(blocks.StoreValueBlock, "a", input=[shared, shared]).set(input=[shared, nested(199, kind)])
    assert flow.run()[node.outputs.output] == [shared, shared]
    with pytest.warns(UserWarning, match=r"a\.input.*nested over 100 deep"):
        flow.save(tmp_path / "a.flow.json")


def test_records_that_lead_back_to_themselves_can_be_given_again():
    @dataclasses.dataclass(eq=False)
    class Twig:
        parent: Any = None

    flow = jb.Flow()
    node = flow.add(blocks.StoreValueBlock)
    for twig in (Twig(), Twig()):
        twig.parent = twig
        assert node.set(input=twig).values["input"] is twig


@pytest.mark.parametrize("kind", ["list", "dict"])
@pytest.mark.parametrize(
    ("leaf", "value", "deepest"),
    [
        ("1", 1, 100),
        ("[]", [], 99),
        ("1e999", float("inf"), 99),
        ('{"$date": "2026-01-31"}', datetime.date(2026, 1, 31), 99),
    ],
)
def test_a_value_loads_only_if_a_save_keeps_it(kind, leaf, value, deepest, tmp_path):
    def load(depth):
        node = {"block": "StoreValueBlock", "values": {"input": nested(depth, kind, json.loads(leaf))}}
        return jb.Flow.from_dict({"format": "jupyter_blocks.flow", "version": 1, "nodes": {"a": node}})

    assert saved_and_loaded(load(deepest), tmp_path)["a"].values["input"] == nested(deepest, kind, value)
    with pytest.raises(jb.BlocksError, match=r"input: .*nested over 100 deep"):
        load(deepest + 1)


def test_sub_flows_run_a_hundred_deep_and_no_edit_takes_them_further():
    innermost = flow = jb.Flow("Innermost")
    leaf = flow.add(blocks.AgentOutputBlock, name="out", value=1)
    for level in range(100):
        inner, flow = flow, jb.Flow(f"Level {level}")
        held = flow.add(inner)
        out = flow.add(blocks.AgentOutputBlock, name="out", value=held.outputs.out)
    leaf.set(value=2)
    spare = innermost.add(blocks.EmptyBlock)
    assert (flow.run()[out.outputs.output], flow.problems()) == (2, [])
    for deepen in (
        lambda: jb.Flow().add(flow),
        lambda: innermost.add(jb.Flow()),
        lambda: workspace_of(flow).group([held.id]),
        lambda: workspace_of(innermost).group([spare.id]),
    ):
        with pytest.raises(jb.BlocksError, match="nested over 100 deep"):
            deepen()
    assert flow.update()[out.outputs.output] == 2
    flow.remove(held)
    assert innermost.add(jb.Flow()).id in innermost
