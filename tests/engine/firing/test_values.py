"""Rules 8, 9 and 11: conversion, isolation and kept values."""

import datetime
import enum
import traceback
from collections.abc import AsyncIterator
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.engine.parts import BelowBlock, add, costly, count, each, eventually, gather, pair, plus, same


class Size(enum.Enum):
    SMALL = 1


def taking(annotation: Any) -> jb.Block:
    def take(x: annotation) -> Any:
        return x

    return jb.block(take)


def giving(annotation: Any) -> jb.Block:
    def give() -> annotation: ...

    return jb.block(give)


@pytest.mark.parametrize(
    ("value", "annotation", "expected"),
    [
        ("3", int, 3),
        ("12345678901112131", int, 12345678901112131),
        (3.0, int, 3),
        (np.int64(3), int, 3),
        (3, float, 3.0),
        ("0.1", float, 0.1),
        (0.1, Decimal, Decimal("0.1")),
        (1.5, str, "1.5"),
        (True, str, "true"),
        ({"a": ["é"]}, str, '{"a": ["é"]}'),
        ("[1, 2]", list[int], [1, 2]),
        ('{"a": "1"}', dict[str, int], {"a": 1}),
        ("word", list[str], ["word"]),
        ("[see note]", list[str], ["[see note]"]),
        ("3", list[int], [3]),
        ([1, 2], list[list[int]], [[1], [2]]),
        ([1, "2"], tuple[int, int], (1, 2)),
        ("3", int | str, "3"),
        (3, str | float, 3.0),
        (None, int | None, None),
        ("2", Literal[1, 2], 2),
        (1, Size, Size.SMALL),
        ("a.csv", Path, Path("a.csv")),
        ("2024-02-29", datetime.date, datetime.date(2024, 2, 29)),
    ],
    ids=repr,
)
def test_a_conversion_that_loses_nothing_is_made(flow, value, annotation, expected):
    taken = add(flow, taking(annotation), x=add(flow, same, x=value))
    assert repr(flow.run()[taken]) == repr(expected)


@pytest.mark.parametrize(
    ("value", "annotation"),
    [
        ("abc", int),
        (2.5, int),
        ("1e999999999", int),
        (True, int),
        (True, float),
        (True, Literal[1]),
        (True, Size),
        (1, bool),
        (2**53 + 1, float),
        ("0.12345678901234567890123", float),
        ([7, 8], float),
        (None, str),
        (None, int),
        ([1, 1], set[int]),
        ({1: "a", "1": "b"}, dict[str, str]),
        ({1: "a", "1": "b"}, str),
        (0, datetime.date),
    ],
    ids=repr,
)
def test_any_other_conversion_fails_the_receiver_naming_pin_and_value(flow, value, annotation):
    flow.add(taking(annotation), "receiver", x=add(flow, same, x=value))
    (failure,) = flow.run(check=False).errors
    assert failure.node_id == "receiver"
    assert "input x" in failure.message
    assert repr(value)[:8] in failure.message


@pytest.mark.parametrize(
    ("given", "wanted"), [(pd.DataFrame, int), (bool, float), (list[int], int), (int, dict), (str, pd.DataFrame)]
)
def test_a_wire_that_can_never_fit_is_refused_naming_both_types(flow, given, wanted):
    source, target = flow.add(giving(given)), flow.add(taking(wanted))
    with pytest.raises(jb.BlocksError, match=rf"gives {given.__name__}.*never fit.*takes {wanted.__name__}"):
        flow.connect(source.outputs.result, target.inputs.x)
    assert not flow.links


@pytest.mark.parametrize(("given", "wanted"), [(str, int), (float, int), (int, list[str]), (int | None, str)])
def test_a_wire_that_may_fit_is_made(flow, given, wanted):
    flow.add(taking(wanted), x=add(flow, giving(given)))
    assert len(flow.links) == 1


def test_editing_an_input_changes_nothing_for_siblings_kept_results_or_stored_values(flow):
    @jb.block
    def spoil(x: Any) -> None:
        x["rows"][0].append("spoiled")
        x["table"].loc[0, "a"] = -1
        x["table"]["new"] = 0

    value = {"rows": [[1]], "table": pd.DataFrame({"a": [1]})}
    source = add(flow, same, x=value)
    spoiler, sibling = flow.add(spoil, x=source), flow.add(same, x=source)
    stored = flow.add(spoil, x=value)
    flow.connect(spoiler, sibling)
    run = flow.run()
    for seen in (value, run[source], run[sibling.outputs.result], stored.values["x"]):
        assert (seen["rows"], seen["table"].to_dict("list")) == ([[1]], {"a": [1]})


def test_a_static_value_is_fresh_for_each_firing(flow):
    @jb.block
    def append(items: Any, item: int) -> list[int]:
        items.append(item)
        return items

    longer = add(flow, append, items=add(flow, same, x=[]), item=add(flow, count, n=2))
    assert flow.run().values(longer) == [[0], [1]]


ARRAYS = {
    "small": lambda: np.arange(6.0),
    "large": lambda: np.arange(60_000.0),
    "read-only": lambda: np.frombuffer(np.arange(60_000.0).tobytes()),
    "strided": lambda: np.arange(60_000.0).reshape(300, 200).T[::2],
    "masked": lambda: np.ma.masked_less(np.arange(60_000.0), 0),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_a_block_may_write_to_its_array_and_nobody_else_sees_it(flow, name):
    @jb.block
    def spoil(x: Any) -> Any:
        x["image"][-1] = -1
        return x["image"]

    array = ARRAYS[name]()
    source = add(flow, same, x={"image": array})
    spoiled = add(flow, spoil, x=source)
    run = flow.run()
    assert (type(run[spoiled]), run[spoiled].min()) == (type(array), -1)
    assert run[source]["image"].min() == array.min() == 0


def test_results_do_not_keep_a_copy_of_a_large_array_for_each_item(flow):
    @jb.block
    def row(matrix: np.ndarray, i: int) -> Any:
        return matrix[i], matrix

    matrix = np.arange(30_000.0).reshape(3, -1)
    rows = add(flow, row, matrix=matrix, i=add(flow, count, n=3))
    for i, (part, whole) in enumerate(flow.run().values(rows)):
        assert (part[0], part.base, whole is matrix) == (i * 10_000, None, True)


def test_an_array_that_is_larger_than_its_memory_is_not_copied(flow, tmp_path):
    on_disk = np.memmap(tmp_path / "data", mode="w+", shape=100)
    both = add(flow, pair, a=np.broadcast_to(1.0, (10**6, 10**6)), b=on_disk)
    assert [each.flags.writeable for each in flow.run()[both]] == [False, False]


CELLS = {
    "table": (lambda: pd.DataFrame([[0, ["a"], None], [1, ["b"], {}]], [7, 7], list("xyy")), lambda x: x.iloc[0, 1]),
    "series": (lambda: pd.Series([["a"], ["b"]], name="tags"), lambda x: x.iloc[0]),
    "one cell": (lambda: pd.Series([["a"]]), lambda x: x.iloc[0]),
    "after text": (lambda: pd.DataFrame({"x": ["text", 1, {"tags": ["a"]}]}), lambda x: x["x"][2]["tags"]),
    "array": (lambda: np.array([[["a"], None], [1, 2]], dtype=object).T, lambda x: x[0, 0]),
}


@pytest.mark.parametrize("name", CELLS)
def test_a_list_in_a_cell_is_not_shared(flow, name):
    make, cell_of = CELLS[name]

    @jb.block
    def tag(x: Any) -> Any:
        assert repr(x) == repr(make())
        cell_of(x).append("new")
        return cell_of(x)

    source = add(flow, same, x=make())
    tagged = add(flow, tag, x=source)
    run = flow.run()
    assert (run[tagged], cell_of(run[source])) == (["a", "new"], ["a"])


def test_a_dict_keeps_its_class_and_other_objects_are_shared(flow):
    class Bunch(dict):
        pass

    class Frozen(dict):
        __setitem__ = None

    bunch, frozen, thing = Bunch(data=[1]), Frozen(data=[1]), object()
    result = add(flow, same, x=[bunch, frozen, thing])
    arrived = flow.run()[result]
    assert arrived == [bunch, frozen, thing]
    assert (type(arrived[0]), arrived[0]["data"] is bunch["data"]) == (Bunch, False)


def test_changing_the_last_node_fires_it_alone_and_copies_no_table(flow):
    @jb.block
    def column(table: pd.DataFrame, name: str) -> Any:
        return table[name].to_numpy()

    table = pd.DataFrame({"a": np.arange(1e4), "b": np.arange(1e4)})
    last = flow.add(column, table=add(flow, same, x=add(flow, same, x=table)), name="a")
    flow.run()
    last.set(name="b")
    run = flow.update()
    assert run.fired == {"column": 1}
    copies_on_write = not pd.__version__.startswith("2.")
    assert np.shares_memory(run[last.outputs.result], table["b"].to_numpy()) == copies_on_write


def test_a_run_keeps_the_last_thousand_values_and_refuses_a_cut_list(flow):
    whole, cut = add(flow, count, n=1_000), add(flow, count, n=1_001)
    run = flow.run()
    assert (run.values(whole), run[cut]) == (list(range(1_000)), 1_000)
    with pytest.raises(jb.BlocksError, match=r"jb\.settings\.kept_values"):
        run.values(cut)


def test_outputs_and_costly_nodes_keep_every_value(flow):
    jb.settings.kept_values = 2
    paid = add(flow, costly, x=add(flow, count, n=5))
    flow.add(blocks.AgentOutputBlock, name="all", value=paid)
    run = flow.run()
    assert run.values(paid) == run.outputs["all"] == [0, 1, 2, 3, 4]


def test_a_node_whose_values_were_dropped_runs_again_when_they_are_needed(flow):
    jb.settings.kept_values = 2
    item = add(flow, count, n=add(flow, same, x=5))
    edited = flow.add(plus, x=item)
    gathered = add(flow, gather, items=edited.outputs.result)
    sibling = flow.add(costly, x=item)
    flow.run()
    edited.set(y=10)
    run = flow.update()
    assert (run[gathered], run.fired) == ([10, 11, 12, 13, 14], {"count": 1, "plus": 5, "gather": 1})
    assert sibling.status == "completed"


@pytest.mark.parametrize("merge_was_run_again", [False, True])
def test_items_still_meet_their_own_when_a_merge_runs_again_in_another_order(flow, merge_was_run_again):
    runs = []

    @jb.block
    async def takes_turns(items: list[int], side: int) -> AsyncIterator[int]:
        runs.append(side)
        if side == runs.count(side) % 2:
            await eventually(lambda: flow[f"side{1 - side}"].status == "completed")
        for item in items:
            yield item

    jb.settings.kept_values = 2
    merge = flow.add(same, "merge", x=add(flow, takes_turns, "side0", items=[1, 10, 11], side=0))
    flow.connect(add(flow, takes_turns, "side1", items=[20, 21, 2], side=1), merge.inputs.x)
    small = flow.add(BelowBlock, x=merge.outputs.result, limit=5).outputs.yes
    flow.add(costly, x=merge.outputs.result)
    flow.run()
    other_arm = merge.outputs.result
    if merge_was_run_again:
        other_arm = flow.add(BelowBlock, x=other_arm, limit=4).outputs.yes
        flow.update()
    both = add(flow, pair, a=small, b=other_arm)
    run = flow.update()
    assert (sorted(run.values(both)), "costly" in run.fired) == ([(1, 1), (2, 2)], False)


def test_asking_for_a_value_that_is_not_there_says_why(flow):
    silent = add(flow, same, "silent", x=add(flow, each, items=[]))
    run = flow.run()
    with pytest.raises(KeyError, match="no value arrived on x"):
        run[silent]
    with pytest.raises(KeyError, match="not part of this run"):
        run[add(flow, same)]
    with pytest.raises(KeyError, match="another flow"):
        run[add(jb.Flow(), same, "silent")]


def test_the_cause_of_a_failed_run_starts_at_the_blocks_own_code():
    flow = jb.Flow()
    flow.add(jb.block(lambda: 1 / 0, name="Share"))
    with pytest.raises(jb.FlowError) as raised:
        flow.run()
    assert [frame.name for frame in traceback.extract_tb(raised.value.__cause__.__traceback__)] == ["<lambda>"]
