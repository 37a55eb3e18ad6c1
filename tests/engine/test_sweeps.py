import _thread
import datetime
import itertools
import threading
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.engine.sweep.typed import as_typed, typed_values
from jupyter_blocks.flow import workspace_of
from tests.engine.parts import DEADLINE

calls: list[str] = []


def load(size: int = 12) -> int:
    calls.append("load")
    return size


def scale(value: int, by: int = 1) -> int:
    calls.append("scale")
    return value * by


def share(value: int, by: int = 1) -> int:
    calls.append("share")
    return value // by


@pytest.fixture
def flow():
    calls.clear()
    flow = jb.Flow()
    scaled = flow.add(scale, "scale", value=flow.add(load, "load").outputs.result, by=7)
    flow.add(share, "share", value=scaled.outputs.result)
    return flow


def rows(table):
    return table.astype(object).where(table.notna(), None).values.tolist()


def test_each_combination_is_a_row_and_the_flow_stays_as_it_was(flow):
    run = flow.run()
    calls.clear()
    tried = {flow["scale"].inputs.by: np.array([1, 2]), flow["share"].inputs.by: [4, 0, "many"]}
    table = flow.sweep(tried, collect={"scaled": flow["scale"].outputs.result, "each": flow["share"].outputs.result})
    assert list(table.columns) == ["scale.by", "share.by", "scaled", "each", "error"]
    assert [row[:4] for row in rows(table)] == [
        *([1, 4, 12, 3], [1, 0, 12, None], [1, "many", None, None]),
        *([2, 4, 24, 6], [2, 0, 24, None], [2, "many", None, None]),
    ]
    assert table["error"][0] is None
    assert "by zero" in table["error"][1]
    assert table["error"][2].startswith("share.by: ")
    assert Counter(calls) == {"load": 1, "scale": 2, "share": 4}
    assert (flow["scale"].values, flow["share"].values, flow.last_run) == ({"by": 7}, {}, run)


def test_a_failure_above_the_swept_pin_is_in_every_row_and_happens_once(flow):
    below = flow.add(scale, "below", value=flow["share"].set(by=0).outputs.result)
    table = flow.sweep({below.inputs.by: [1, 2]})
    assert [error[:6] for error in table["error"]] == ["share:"] * 2
    assert Counter(calls) == {"load": 1, "scale": 1, "share": 1}


def test_inputs_by_name_parts_wires_and_sub_flows(flow):
    def total(parts: dict[str, int], context: jb.Context) -> int:
        return sum(parts.values()) + context.inputs["bonus"]

    flow.add(blocks.AgentOutputBlock, name="shared", value=flow["share"].outputs.result)
    flow["share"].set(by=flow.add(blocks.AgentInputBlock, name="by", value=1).outputs.result)
    outer = jb.Flow()
    outer.add(blocks.AgentInputBlock, name="bonus")
    inner = outer.add(flow, "inner")
    summed = outer.add(total, parts={"a": inner.outputs.shared})
    outer.add(blocks.AgentOutputBlock, name="sum", value=summed.outputs.result)
    table = outer.sweep({inner.inputs.by: [2], summed.inputs.parts["b"]: [100, 200], "bonus": [0, 1]})
    assert list(table.columns) == ["by", "parts['b']", "bonus", "sum", "error"]
    assert table["sum"].tolist() == [142, 143, 242, 243]
    assert rows(flow.sweep({flow["scale"].inputs.value: [1]}, inputs={"by": 7})) == [[1, 1, None]]
    assert calls.count("load") == 1  # for the sub-flow; its wire was replaced in the second sweep


def test_long_streams_are_whole_and_edited_objects_are_made_anew(monkeypatch):
    class Basket:
        def __init__(self):
            self.items = []

    def numbers() -> Iterator[int]:
        calls.append("numbers")
        yield from range(5)

    def basket() -> Any:
        return Basket()

    def fill(basket: Any, item: int = 0) -> int:
        basket.items.append(item)
        return sum(basket.items)

    calls.clear()
    monkeypatch.setattr(jb.settings, "kept_values", 2)
    flow = jb.Flow()
    scaled = flow.add(scale, value=flow.add(numbers).outputs.result)
    filled = flow.add(fill, basket=flow.add(basket).outputs.result)
    collect = {"all": scaled.outputs.result, "sum": filled.outputs.result}
    table = flow.sweep({scaled.inputs.by: [1, 2], filled.inputs.item: [10, 20]}, collect)
    assert table["all"].tolist() == [[0, 1, 2, 3, 4]] * 2 + [[0, 2, 4, 6, 8]] * 2
    assert (table["sum"].tolist(), calls.count("numbers")) == ([10, 20, 10, 20], 1)


def test_what_cannot_be_swept_is_refused_before_anything_fires(flow):
    by, other = flow["scale"].inputs.by, flow["share"].inputs.by
    key = flow.add(blocks.AgentInputBlock, name="key", value="hush", secret=True)
    result = {"result": flow["share"].outputs.result}
    for tried, collect, message in [
        ({by: range(101), other: range(100)}, result, "10,000 combinations at most, not 10,100"),
        ({by: itertools.count()}, result, "10,000 combinations at most"),
        ({by: "123"}, result, "give a list"),
        ({by: []}, result, "no values"),
        ({"kye": [1]}, result, "no input 'kye'"),
        ({key.inputs.value: ["a"]}, result, "secret"),
        ({flow["load"].outputs.result: [1]}, result, "varies input pins"),
        ({by: [1]}, {"error": result["result"]}, "column error already"),
        ({by: [1]}, {"x": flow.add(share, "unfilled").outputs.result}, "unfilled.value"),
        ({by: [1]}, {"x": jb.Flow().add(load).outputs.result}, "another flow"),
    ]:
        with pytest.raises(jb.BlocksError, match=message):
            flow.sweep(tried, collect)
    assert calls == []
    assert "hush" not in repr(flow.sweep({by: [1]}, {"key": key.outputs.result}))


def test_a_review_takes_approval_beforehand():
    flow = jb.Flow()
    node = flow.add(jb.block(load, is_sensitive_action=True))
    with pytest.raises(jb.FlowError, match="approve=True"):
        flow.sweep({node.inputs.size: [1]})
    table = flow.sweep({node.inputs.size: [1, 2]}, approve=lambda review: review.inputs["size"] == 2)
    assert (table["error"].notna().tolist(), table["result"][1]) == ([True, False], 2)


def test_an_interrupted_sweep_goes_on_from_the_cache(flow):
    def slow(value: int, step: int = 0) -> int:
        calls.append(f"slow {step}")
        if step == 2 and threading.main_thread().name == "to be interrupted":
            _thread.interrupt_main()
            threading.Event().wait(DEADLINE)
        return value + step

    flow.cache = True
    node = flow.add(slow, value=flow["load"].outputs.result)
    main = threading.main_thread()
    name, main.name = main.name, "to be interrupted"  # a switch that the cache's key does not see
    try:
        with pytest.raises(KeyboardInterrupt):
            flow.sweep({node.inputs.step: range(4)}, {"sum": node.outputs.result})
    finally:
        main.name = name
    assert flow.sweep({node.inputs.step: range(4)}, {"sum": node.outputs.result})["sum"].tolist() == [12, 13, 14, 15]
    assert calls == ["load", "slow 0", "slow 1", "slow 2", "slow 2", "slow 3"]


def test_typed_values():
    def fields(number: float = 0, text: str = "", day: datetime.date | None = None, anything: Any = None) -> None: ...

    flow = jb.Flow()
    flow.add(fields, "node")
    step = workspace_of(flow).runner.plan().steps["node"]
    for pin, text, values in [
        ("number", "0..0.3 step 0.1, 5，1e3,", [0.0, 0.1, 0.2, 0.3, 5.0, 1000.0]),
        ("text", '007, "a, b", 1..3', ["007", "a, b", "1..3"]),
        ("text", "Yes, please\nNo", ["Yes, please", "No"]),
        ("day", "2026-01-31, null, soon", [datetime.date(2026, 1, 31), None, "soon"]),
        ("anything", "3..1, true, x", [3, 2, 1, True, "x"]),
    ]:
        assert repr(typed_values(text, step, pin)) == repr(values) == repr(typed_values(as_typed(values), step, pin))
    for text, message in [
        ("1..", "no range"),
        ("1..5 step 0", "no range"),
        ("0..0.5", "one value"),
        ("1..1e9", "most"),
    ]:
        with pytest.raises(jb.BlockInputError, match=message):
            typed_values(text, step, "number")
