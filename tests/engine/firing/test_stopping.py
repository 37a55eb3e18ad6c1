"""Stop and timeouts. A block here ends only if it is stopped, so a run that ends was not waiting for it."""

import asyncio
import contextlib
import itertools
import threading
from collections.abc import AsyncIterator, Iterator

import pytest

import jupyter_blocks as jb
from tests.engine.parts import add, blocked, count, held, same, until


@pytest.fixture(params=["cancel", "timeout"])
def stop(request, flow):
    """Runs the flow, and ends the node's firing once a condition holds."""

    def stop(node: jb.Node, condition) -> jb.Run:
        node.configure(timeout=0.3 if request.param == "timeout" else None)
        run = flow.start()
        until(condition)
        if request.param == "cancel":
            run.cancel()
        expected = "cancelled" if request.param == "cancel" else "failed"
        assert (run.wait(10).status, node.status) == (expected, expected)
        return run

    return stop


def test_an_async_generators_finally_runs_and_its_outputs_stand(flow, stop):
    closed = []

    @jb.block
    async def stream() -> AsyncIterator[int]:
        try:
            yield 1
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0)
            closed.append(True)

    node = flow.add(stream)
    run = stop(node, lambda: node.outputs.result in flow.last_run)
    assert (closed, run.values(node.outputs.result), "abandoned" in repr(run)) == ([True], [1], False)


def test_a_plain_generators_finally_runs_on_its_own_thread(flow, stop):
    threads = []

    @jb.block
    def endless() -> Iterator[int]:
        threads.append(threading.current_thread())
        try:
            yield from itertools.count()
        finally:
            threads.append(threading.current_thread())

    stop(flow.add(endless), lambda: threads)
    until(lambda: len(threads) == 2)
    assert threads[0] is threads[1]


def test_a_generator_that_waits_for_its_consumer_is_closed(flow, gate):
    events = []

    @jb.block
    async def endless() -> AsyncIterator[int]:
        try:
            for i in itertools.count():
                yield i
        finally:
            events.append("closed")

    flow.add(held, x=add(flow, endless), gate=gate)
    run = flow.start()
    gate.reached()
    run.cancel()
    assert (run.wait().status, events) == ("cancelled", ["closed"])


def test_a_blocking_function_is_abandoned_its_result_dropped_and_a_new_run_can_start(flow, gate, stop):
    returned = threading.Event()

    @jb.block
    def sleeps() -> int:
        gate.block()
        returned.set()
        return 1

    node = flow.add(sleeps)
    below = add(flow, same, x=node.outputs.result)
    run = stop(node, lambda: gate.arrivals)
    assert "abandoned" in run.notes["sleeps"]

    node.configure(timeout=None)
    gate.open()
    assert returned.wait(30)
    assert flow.update()[below] == 1
    assert (run.values(node.outputs.result), run.fired) == ([], {"sleeps": 1})


def test_an_async_block_that_swallows_the_stop_is_abandoned(flow, gate, stop):
    @jb.block
    async def stubborn() -> int:
        while True:
            with contextlib.suppress(asyncio.CancelledError):
                await gate.wait()
                return 1

    node = flow.add(stubborn)
    run = stop(node, lambda: gate.arrivals)
    assert "abandoned" in run.notes["stubborn"]
    assert run.values(node.outputs.result) == []


def test_reporting_progress_ends_a_stopped_function(flow, stop):
    events = []

    @jb.block
    def spins(context: jb.Context) -> None:
        try:
            events.append("started")
            until(lambda: context.progress(0.5))
        finally:
            events.append("ended")

    stop(flow.add(spins), lambda: events)
    until(lambda: "ended" in events)


def test_an_async_block_that_holds_up_the_loop_is_left_behind_with_it(flow, gate):
    @jb.block
    async def hogs() -> int:
        gate.block()
        return 1

    flow.add(same, "below", x=add(flow, hogs))
    run = flow.start()
    gate.reached()
    run.cancel()
    assert run.wait(10).status == "cancelled"
    assert "abandoned" in run.notes["hogs"]
    other = jb.Flow()
    other.add(same)
    assert other.start().wait(10).status == "completed"


def test_an_update_after_a_stop_runs_only_what_had_not_finished(flow, gate):
    node = flow.add(blocked, x=add(flow, count, n=2), gate=gate)
    run = flow.start()
    until(lambda: flow["count"].status == "completed" and gate.arrivals)
    run.cancel()
    gate.open()
    run.wait()
    run = flow.update()
    assert (run.fired, run.values(node.outputs.result)) == ({"blocked": 2}, [0, 1])


def test_stopping_a_run_that_has_ended_changes_nothing(flow):
    flow.add(same)
    run = flow.run()
    run.cancel()
    assert (run.status, flow["same"].status) == ("completed", "completed")


def test_a_wait_that_runs_out_leaves_the_run_going(flow, gate):
    value = add(flow, held, x=1, gate=gate)
    run = flow.start()
    with pytest.raises(TimeoutError, match="It goes on"):
        run.wait(0.01)
    gate.open()

    async def awaited() -> jb.Run:
        return await run

    assert asyncio.run(awaited())[value] == 1


def test_cancelling_the_task_that_awaits_a_run_stops_it(flow, gate):
    flow.add(held, x=1, gate=gate)
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(flow.arun(), 0.05))
    assert flow.last_run.wait(10).status == "cancelled"


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_block_that_cancels_the_engines_task_does_not_leave_a_run_that_passes_for_complete(flow, is_nested):
    @jb.block
    async def careless() -> None:
        asyncio.current_task().cancel()

    flow.add(careless)
    if is_nested:
        inner, flow = flow, jb.Flow()
        flow.add(inner)
    assert flow.start().wait(10).status == ("failed" if is_nested else "cancelled")
