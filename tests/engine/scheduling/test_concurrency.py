"""Rules 6, 7 and 12: concurrency, errors and review."""

import asyncio
import itertools
import threading
from collections.abc import AsyncIterator
from typing import Any

import pytest

import jupyter_blocks as jb
from tests.engine.parts import (
    Gate,
    add,
    blocked,
    count,
    each,
    eventually,
    gather,
    held,
    messages,
    refuse,
    same,
    send,
    until,
)

# Concurrency


@pytest.mark.parametrize("block", [held, blocked])
def test_branches_run_concurrently(flow, gate, block):
    source = add(flow, same, x=1)
    for _ in range(50):
        flow.add(block, x=source, gate=gate)
    run = flow.start()
    gate.reached(50)
    gate.open()
    assert run.wait().status == "completed"


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_node_runs_as_many_firings_at_once_as_configured(flow, concurrency):
    running, seen = set(), []

    @jb.block
    async def work(x: int) -> int:
        running.add(x)
        await asyncio.sleep(0)
        await eventually(lambda: len(running) >= concurrency or seen)
        seen.append(len(running))
        running.remove(x)
        return x

    flow.add(work, x=add(flow, count, n=20)).configure(concurrency=concurrency)
    flow.run()
    assert max(seen) == concurrency


def test_a_block_may_ask_for_concurrency_itself(flow, gate):
    @jb.block(concurrency=3)
    async def fetch(x: int) -> None:
        await gate.wait()

    flow.add(fetch, x=add(flow, count, n=3))
    run = flow.start()
    gate.reached(3)
    gate.open()
    assert run.wait().status == "completed"


def test_outputs_keep_firing_order_when_later_firings_end_first(flow):
    ended = [3]

    @jb.block
    async def last_first(x: int) -> AsyncIterator[int]:
        await eventually(lambda: x + 1 in ended)
        yield x
        yield x + 10
        ended.append(x)

    node = flow.add(last_first, x=add(flow, count, n=3)).configure(concurrency=3)
    assert flow.run().values(node.outputs.result) == [0, 10, 1, 11, 2, 12]


def test_concurrent_firings_that_yield_more_than_can_be_held_back_end_in_order(flow):
    node = flow.add(count, n=add(flow, each, items=[100, 200, 100])).configure(concurrency=3)
    assert flow.start().wait(30).values(node.outputs.result) == [*range(100), *range(200), *range(100)]


@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_source_keeps_only_a_backlog_ahead_of_a_slow_consumer(flow, concurrency):
    made, leads = [], []

    @jb.block
    async def source() -> AsyncIterator[int]:
        for i in range(2_000):
            made.append(i)
            yield i

    @jb.block
    async def slow(x: int) -> None:
        await asyncio.sleep(0)
        leads.append(len(made) - x)

    flow.add(slow, x=add(flow, same, x=add(flow, source))).configure(concurrency=concurrency)
    flow.run()
    assert len(leads) == 2_000
    assert max(leads) < 200


def test_an_endless_stream_leaves_other_runs_their_turn(flow):
    @jb.block
    async def endless() -> AsyncIterator[int]:
        for i in itertools.count():
            yield i

    item = add(flow, endless)
    run = flow.start()
    until(lambda: item in run)
    other = jb.Flow()
    other.add(same)
    assert other.start().wait(30).status == "completed"
    run.cancel()
    assert run.wait().status == "cancelled"


# Errors


class HalfwayBlock(jb.Block):
    class Input(jb.BlockSchemaInput):
        raises: bool = jb.SchemaField()

    class Output(jb.BlockSchemaOutput):
        early: int = jb.SchemaField()
        late: int = jb.SchemaField()

    async def run(self, input_data: Input, **kwargs: Any) -> jb.BlockOutput:
        yield "early", 1
        if input_data.raises:
            raise ValueError("broke")
        yield "error", "broke"
        yield "late", 2


@pytest.mark.parametrize("raises", [True, False])
def test_a_wired_error_pin_handles_the_failure_and_later_pins_stay_silent(flow, raises):
    node = flow.add(HalfwayBlock, raises=raises).configure(retries=2)
    handler = add(flow, same, x=node.outputs.error)
    run = flow.run()
    assert (run.status, run.errors) == ("completed", [])
    assert [run.values(pin) for pin in (node.outputs.early, node.outputs.late, handler)] == [[1], [], ["broke"]]


def test_an_unhandled_failure_lets_other_firings_go_on_and_fails_the_run(flow):
    good = add(flow, refuse, "check", x=add(flow, count, n=3), bad=1)
    add(flow, same, "starved", x=add(flow, same, x=add(flow, refuse, "doomed", x=0, bad=0)))
    with pytest.raises(jb.FlowError, match="check: no 1") as raised:
        flow.run()
    run = raised.value.run
    assert (run.status, run.values(good), run is flow.last_run) == ("failed", [0, 2], True)
    assert run.notes["starved"] == "Skipped because doomed failed."
    assert isinstance(run.errors[0].exception, ValueError)
    assert "in refuse" in run.errors[0].traceback


class Unprintable(BaseException):
    def __str__(self):
        raise ValueError


@pytest.mark.parametrize(
    "error", [SystemExit, KeyboardInterrupt, asyncio.CancelledError, StopIteration, GeneratorExit, Unprintable]
)
@pytest.mark.parametrize("kind", ["plain", "awaited", "in_a_task", "streaming"])
@pytest.mark.parametrize("timeout", [None, 30])
def test_whatever_a_block_raises_fails_only_that_firing(flow, error, kind, timeout):
    def plain() -> None:
        raise error

    async def awaited() -> None:
        raise error

    async def in_a_task() -> None:
        await asyncio.create_task(awaited())

    async def streaming() -> AsyncIterator[None]:
        yield await awaited()

    flow.add(jb.block(locals()[kind]), "odd").configure(timeout=timeout)
    flow.add(same, "other")
    run = flow.start().wait(30)
    assert ([failure.node_id for failure in run.errors], flow["other"].status) == (["odd"], "completed")
    assert (run.status, error.__name__ in run.errors[0].message) == ("failed", True)


@pytest.mark.parametrize(("retries", "status"), [(1, "failed"), (2, "completed")])
def test_a_firing_that_yielded_nothing_is_retried_on_fresh_inputs(flow, retries, status):
    seen = []

    @jb.block
    def flaky(items: Any) -> None:
        seen.append(items.copy())
        items.append("edited")
        if len(seen) < 3:
            raise OSError

    flow.add(flaky, items=[1]).configure(retries=retries)
    run = flow.run(check=False)
    assert (run.status, run.fired, seen) == (status, {"flaky": 1}, [[1]] * (retries + 1))


def test_a_timeout_is_per_attempt(flow):
    attempts = []

    @jb.block
    async def hangs_once() -> int:
        attempts.append(1)
        if len(attempts) == 1:
            await asyncio.Event().wait()
        return len(attempts)

    node = flow.add(hangs_once).configure(timeout=0.3, retries=1)
    assert flow.run()[node.outputs.result] == 2


def outlast(seconds: float) -> None:
    """Return once a timeout of that length, started now, has struck."""
    other = jb.Flow()
    other.add(held, x=1, gate=Gate()).configure(timeout=seconds)
    assert "Timed out" in other.run(check=False).errors[0].message


def test_a_timeout_leaves_out_waits_for_a_review_and_for_a_consumer(flow, gate):
    flow.add(send, x=1).configure(timeout=1)
    source = flow.add(count, n=100).configure(timeout=1)
    flow.add(held, x=source.outputs.result, gate=gate)
    run = flow.start()
    (review,) = until(lambda: run.reviews)
    outlast(1.1)
    assert source.status == "running"
    review.approve()
    gate.open()
    assert (messages(run.wait()), run.fired["held"]) == ([], 100)


def test_a_flow_that_cannot_start_names_every_field_at_fault_and_runs_nothing(flow, gate):
    flow.add(held, x=1, gate=gate)
    flow.add(count, "a")
    flow.add(count, "b", n="many")
    with pytest.raises(jb.FlowError, match=r"(?s)cannot start.*a\.n: .*b\.n: ") as raised:
        flow.run(check=False)
    assert (raised.value.run.status, raised.value.run.fired, gate.arrivals) == ("failed", {}, 0)


def test_waiting_on_the_engines_own_thread_raises_and_awaiting_works(flow):
    inner = jb.Flow()
    value = add(inner, same, x=3)

    @jb.block
    async def waits() -> None:
        inner.run()

    @jb.block
    async def awaits() -> int:
        return (await inner.arun())[value]

    add(flow, waits)
    awaited = add(flow, awaits)
    run = flow.start().wait(30)
    assert "engine's own thread" in run.errors[0].message
    assert run[awaited] == 3


# Review


def test_a_sensitive_block_waits_while_other_branches_and_its_source_go_on(flow):
    item = add(flow, count, n=100)
    node = flow.add(send, x=item)
    other = add(flow, gather, items=item)
    run = flow.start()
    until(lambda: other in run and run.reviews)
    assert (run.status, node.status, node.outputs.result in run) == ("review", "review", False)
    run.cancel()
    assert (run.wait().status, run.reviews) == ("cancelled", [])


def test_a_review_approves_edits_or_rejects(flow):
    sent = add(flow, send, x=add(flow, each, items=[1, 2, 3]))
    run = flow.start()
    (first,) = until(lambda: run.reviews)
    assert (first.node_id, first.inputs) == ("send", {"x": 1})
    first.approve()
    with pytest.raises(jb.BlocksError, match="closed"):
        first.reject()
    (second,) = until(lambda: run.reviews)
    with pytest.raises(jb.BlocksError, match="x"):
        second.approve(x="many")
    second.approve(x=20)
    until(lambda: run.reviews)[0].reject("Too many")
    assert (run.wait().values(sent), messages(run)) == ([1, 20], ["send: Rejected in review. Too many"])


def test_each_attempt_is_reviewed_and_a_rejection_is_not_retried(flow):
    @jb.block(is_sensitive_action=True)
    def fails() -> None:
        raise OSError

    verdicts = iter([True, True, False, True])
    flow.add(fails).configure(retries=5)
    run = flow.run(check=False, approve=lambda review: next(verdicts))
    assert (messages(run), list(verdicts)) == (["fails: Rejected in review."], [True])


def test_a_waiting_call_fails_at_once_unless_given_approve(flow):
    sent = add(flow, send, x=add(flow, same, x=1))
    for call in (flow.run, flow.update, lambda: asyncio.run(flow.arun())):
        with pytest.raises(jb.FlowError, match="approve=True"):
            call()
    assert flow.last_run is None

    async def doubles(review):
        return {"x": review.inputs["x"] * 2}

    assert flow.run(approve=True)[sent] == 1
    assert flow.run(approve=doubles)[sent] == 2


def test_many_threads_may_run_one_flow_at_once(flow):
    gathered = add(flow, gather, items=add(flow, same, x=add(flow, count, n=50)))
    results = []

    def work(call):
        results.extend(call()[gathered] for _ in range(10))

    threads = [threading.Thread(target=work, args=(call,)) for call in (flow.run, flow.update) * 2]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [list(range(50))] * 40
