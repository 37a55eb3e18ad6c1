"""`@jb.block`."""

import asyncio
import dataclasses
import functools
import threading
from collections.abc import AsyncIterator, Iterator
from typing import NamedTuple, NotRequired

import pandas as pd
import pytest
from typing_extensions import TypedDict

import jupyter_blocks as jb


@jb.block
def repeat(text: str, times: int = jb.SchemaField(default=2, ge=1), gap: str = "") -> str:
    """Says it again.

    Args:
        text: What to say.
        times: How often.

    Returns:
        The longer text.
    """
    return gap.join([text] * times)


def in_a_flow(block, **inputs):
    flow = jb.Flow()
    node = flow.add(block, **inputs)
    run = flow.run()
    return {pin: run.values(node.outputs[pin]) for pin in block.output_pins if pin != "error"}


def test_a_call_validates_and_runs_on_the_callers_thread():
    assert (repeat("ab"), repeat("a", "3", gap="-"), repeat("a", ...)) == ("abab", "a-a-a", "aa")
    assert jb.block(lambda: threading.current_thread())() is threading.current_thread()
    for call, cause in [
        (lambda: repeat("a", 0), "times: Must be at least 1"),
        (lambda: repeat(), "text: This field is required"),
        (lambda: repeat("a", text="b"), "twice"),
        (lambda: repeat("a", 1, "", 4), "takes 3 inputs"),
    ]:
        with pytest.raises(jb.BlockExecutionError, match=cause):
            call()


def test_the_docstring_describes_and_a_plain_default_stays_in_sight():
    inputs = repeat.input_schema.jsonschema()["properties"]
    assert [(field.get("description"), field.get("advanced", False)) for field in inputs.values()] == [
        ("What to say.", False),
        ("How often.", True),
        (None, False),
    ]
    assert repeat.description == "Says it again."
    assert repeat.output_schema.jsonschema()["properties"]["result"]["description"] == "The longer text."


def test_all_four_kinds_of_function():
    @jb.block
    async def later(n: int) -> int:
        return n

    @jb.block
    def count(n: int) -> Iterator[int]:
        yield from range(n)

    @jb.block(description="Counts")
    async def count_later(n: int) -> AsyncIterator[int]:
        for number in range(n):
            yield number

    async def both():
        return await later("2"), [number async for number in count_later(2)]

    assert (list(count("2")), asyncio.run(both())) == ([0, 1], (2, [0, 1]))
    assert [in_a_flow(block, n=2)["result"] for block in (later, count, count_later)] == [[2], [0, 1], [0, 1]]
    assert [block.streams for block in (repeat, later, count, count_later)] == [False, False, True, True]


class AsTuple(NamedTuple):
    low: int
    high: int


class AsDict(TypedDict):
    low: int
    high: int
    odd: NotRequired[int]


@dataclasses.dataclass
class AsClass:
    low: int
    high: int


@pytest.mark.parametrize("record", [AsTuple, AsDict, AsClass])
def test_a_record_gives_a_pin_for_each_field(record):
    @jb.block
    def bounds(values: list[int]) -> record:
        return record(low=min(values), high=max(values))

    assert bounds([2, 1]) == record(low=1, high=2)
    assert in_a_flow(bounds, values=[2, 1]) == {"low": [1], "high": [2]} | ({"odd": []} if record is AsDict else {})


def test_any_name_and_any_type_may_be_a_pin():
    @jb.block
    def odd(json: pd.DataFrame, /, model_name, _hidden=1, *, self: "AsTuple | None" = None, copy: int = 0):
        return json, model_name, _hidden, self, copy

    table = pd.DataFrame()
    got = odd(table, model_name="m", _hidden=2, self=(1, 2), copy=3)
    assert got[0] is table and got[1:] == ("m", 2, AsTuple(1, 2), 3)


def test_a_wrong_result_fails():
    @jb.block
    def forgetful() -> int:
        pass

    with pytest.raises(jb.BlockExecutionError, match="should be int, but the block gave NoneType"):
        forgetful()


def test_the_context_is_no_pin():
    @jb.block
    def where(context: jb.Context) -> list:
        return [context.node_id, context.language, dict(context.inputs), context.run_id is None]

    flow = jb.Flow()
    flow.add(jb.blocks.AgentInputBlock, name="city")
    node = flow.add(where, "here")
    assert flow.run({"city": "Oslo"})[node.outputs.result] == ["here", "en", {"city": "Oslo"}, False]
    assert (where(), where.input_pins) == ([None, "en", {}, True], {})


def test_a_decorated_function_keeps_its_pins():
    @jb.block
    @functools.cache
    def double(n: int) -> int:
        return n * 2

    assert in_a_flow(double, n=2) == {"result": [4]}


def test_what_cannot_be_a_block_is_refused():
    def unknown(x: "Missing"): ...  # noqa: F821

    for make, cause in [
        (lambda: jb.block(unknown), "Missing"),
        (lambda: jb.block(jb.blocks.EmptyBlock), "takes a function"),
        (lambda: jb.block(descripton=""), "Did you mean 'description'"),
        (lambda: jb.Flow().add(3), "a function or a class, not int"),
    ]:
        with pytest.raises(jb.BlocksError, match=cause):
            make()
