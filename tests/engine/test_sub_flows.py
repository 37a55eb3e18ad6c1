"""A flow used as a block."""

import asyncio
from pathlib import Path
from typing import Any

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.engine.parts import add, costly, count, each, gather, held, pair, plus, refuse, same, send, until


def wrapping(block: Any, name: str = "Inner", **inputs: Any) -> jb.Flow:
    """A flow with the input `x` and the output `result`, around one node called `core`."""
    flow = jb.Flow(name)
    result = add(flow, block, "core", x=add(flow, blocks.AgentInputBlock, "in", name="x"), **inputs)
    flow.add(blocks.AgentOutputBlock, "out", name="result", value=result)
    return flow


def test_its_pins_are_the_input_and_output_nodes_and_it_can_be_called():
    inner = wrapping(plus)
    inner["core"].set(y=add(inner, blocks.AgentInputBlock, name="step size", value=10))
    block = inner.as_block()
    assert (set(block.input_pins), list(block.output_pins)) == ({"x", "step size"}, ["result", "error"])
    assert (block(x=1), block(x=1, **{"step size": 2})) == ({"result": 11}, {"result": 3})


def test_loops_nest_and_inner_state_starts_afresh(flow):
    inner = jb.Flow("Department")
    employee = add(inner, each, items=add(inner, blocks.AgentInputBlock, name="staff"))
    inner.add(blocks.AgentOutputBlock, name="employee", value=employee)
    inner.add(blocks.AgentOutputBlock, name="team", value=add(inner, gather, items=employee))
    node = flow.add(inner.as_block(), staff=add(flow, each, items=[["a", "b"], ["c", "d"]]))
    flow.add(same, x=node.outputs.employee)
    run = flow.run()
    assert (run.fired["same"], run.values(node.outputs.team)) == (4, [["a", "b"], ["c", "d"]])


def test_one_that_yields_once_keeps_items_paired_and_can_serve_every_item(flow):
    item = add(flow, count, n=3)
    checked = add(flow, wrapping(refuse, bad=1).as_block(), x=item)
    both = add(flow, pair, a=checked, b=add(flow, plus, x=item, y=add(flow, wrapping(same).as_block(), x=10)))
    assert flow.run(check=False).values(both) == [(0, 10), (2, 12)]


def test_a_failure_inside_names_its_path(flow):
    flow.add(wrapping(wrapping(refuse, bad=1).as_block(), "Middle").as_block(), "outer", x=1)
    (failure,) = flow.run(check=False).errors
    assert (failure.node_id, failure.message) == ("outer", "outer/core/core: no 1")
    assert isinstance(failure.exception, ValueError)


def test_a_review_inside_names_its_path(flow):
    sent = add(flow, wrapping(wrapping(send).as_block(), "Middle").as_block(), "outer", x=1)
    with pytest.raises(jb.FlowError, match="approve=True"):
        flow.run()
    run = flow.start()
    (review,) = until(lambda: run.reviews)
    assert (review.node_id, flow["outer"].status) == ("outer/core/core", "review")
    review.approve(x=5)
    assert run.wait()[sent] == 5


@pytest.mark.parametrize("ending", ["cancel", "timeout"])
def test_stopping_reaches_inside(flow, ending):
    events = []

    @jb.block
    async def hangs(x: int) -> None:
        try:
            events.append("started")
            await asyncio.Event().wait()
        finally:
            events.append("closed")

    node = flow.add(wrapping(wrapping(hangs).as_block(), "Middle").as_block(), x=1)
    node.configure(timeout=0.3 if ending == "timeout" else None)
    run = flow.start()
    until(lambda: events)
    if ending == "cancel":
        run.cancel()
    assert (run.wait().status, events) == ("cancelled" if ending == "cancel" else "failed", ["started", "closed"])


def test_nothing_inside_starts_after_a_stop_that_found_the_loop_held_up(flow, gate):
    started = []

    @jb.block
    async def hogs(x: int) -> int:
        gate.block()
        return x

    @jb.block
    async def below(x: int) -> None:
        started.append(x)

    inner = wrapping(hogs)
    inner.add(below, x=inner["core"].outputs.result)
    flow.add(inner.as_block(), x=1)
    run = flow.start()
    gate.reached()
    run.cancel()
    gate.open()
    assert (run.wait().status, started) == ("cancelled", [])


def test_a_stream_inside_waits_for_a_consumer_outside(flow, gate):
    made = []

    @jb.block
    async def source(x: int) -> Any:
        for i in range(x):
            made.append(gate.arrivals)
            yield i

    gate.open()
    flow.add(held, x=add(flow, wrapping(source).as_block(), x=1_000), gate=gate)
    assert flow.run().fired["held"] == 1_000
    assert max(i - consumed for i, consumed in enumerate(made)) < 300


def test_a_flow_that_contains_itself_is_refused():
    inner = wrapping(same)
    outer = wrapping(inner.as_block(), "Outer")
    with pytest.raises(jb.BlocksError, match="cannot contain itself: Inner > Inner"):
        inner.add(inner.as_block())
    with pytest.raises(jb.BlocksError, match="cannot contain itself: Inner > Outer > Inner"):
        inner.add(outer.as_block())


def test_an_edit_inside_makes_every_use_stale(flow):
    inner = wrapping(plus)
    middle = wrapping(inner.as_block(), "Middle")
    result = add(flow, middle.as_block(), x=add(flow, middle.as_block(), x=add(flow, same, x=0)))
    assert flow.run()[result] == 2
    assert flow.update().fired == {}
    inner["core"].set(y=10)
    run = flow.update()
    assert (run[result], "same" in run.fired) == (20, False)


def test_a_file_read_inside_is_watched(flow, tmp_path):
    @jb.block
    def read(x: Path) -> str:
        return x.read_text()

    (path := tmp_path / "text").write_text("old")
    text = add(flow, wrapping(read).as_block(), x=str(path))
    flow.run()
    path.write_text("newer")
    assert flow.update()[text] == "newer"


def test_a_costly_block_inside_is_not_started_by_an_edit(flow):
    flow.auto_run = True
    node = flow.add(wrapping(costly).as_block(), x=1)
    assert (node.status, flow.last_run) == ("stale", None)


def test_prints_and_leftovers_inside_belong_to_the_outer_node(flow):
    @jb.block
    def speaks(x: int) -> Any:
        print("hello", x)
        yield from range(x)

    inner = wrapping(speaks)
    inner.add(pair, a=inner["core"].outputs.result, b=add(inner, count, n=1))
    flow.add(inner.as_block(), "outer", x=add(flow, each, items=[2, 3]))
    run = flow.run()
    assert (run.logs, run.waiting) == ({"outer": "hello 2\nhello 3\n"}, {"outer": [1, 1, 2]})
    assert run.notes["outer"].startswith("pair: Values on a found no partner")


def test_a_problem_at_any_depth_is_listed_and_keeps_the_flow_from_starting(flow, tmp_path):
    inner = wrapping(plus, "Inner", y="many")
    flow.add(blocks.WriteFileBlock, "write", content="new", path=tmp_path / "out.txt")
    flow.add(wrapping(inner.as_block(), "Middle").as_block(), "outer", x=add(flow, same, x=1))
    assert [problem[:2] for problem in flow.problems()] == [("outer/core/core", "y")]
    for start in (flow.run, flow.update, flow.start):
        with pytest.raises(jb.FlowError, match=r"cannot start.\s+outer/core/core\.y: "):
            start()
    assert not (tmp_path / "out.txt").exists()

    flow.auto_run = True
    flow["write"].set(content="newer")
    assert (flow.last_run.wait().status, "outer" in flow.last_run.fired) == ("completed", False)
    inner["core"].set(y=2)
    assert flow.problems() == []
    assert flow.update()[flow["outer"].outputs.result] == 3


def test_a_flows_form_gives_all_the_flows_outputs_and_hides_the_secret_ones():
    jb.settings.kept_values = 2
    inner = jb.Flow()
    n = add(inner, blocks.AgentInputBlock, name="n", value=4)
    inner.add(blocks.AgentOutputBlock, name="each", value=add(inner, count, n=n))
    inner.add(blocks.AgentOutputBlock, name="pin", value=add(inner, plus, x=n, y=7770), secret=True)
    outputs = jb.BlockForm(inner).run().outputs
    assert outputs == inner.run().outputs == {"each": [0, 1, 2, 3], "pin": [7774]}
    assert "7774" not in repr(outputs)
