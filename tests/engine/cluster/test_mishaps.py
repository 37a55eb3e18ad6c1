"""Stops, timeouts, and workers that die."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any

import pytest
from distributed import Client, get_worker

import jupyter_blocks as jb
from tests.engine.cluster.parts import die_once, note, wait_for
from tests.engine.parts import DEADLINE, add, count, messages, until


@pytest.fixture
def forever(tmp_path):
    @jb.block
    async def forever() -> AsyncIterator[int]:
        try:
            yield 1
            await asyncio.Event().wait()
        finally:
            note(tmp_path / "closed")

    return forever


def test_stop_ends_a_generator_on_its_worker(flow, forever, tmp_path):
    result = add(flow, forever)
    run = flow.start()
    until(lambda: result in run)
    run.cancel()
    assert run.wait(DEADLINE).status == "cancelled" and wait_for(tmp_path / "closed")


def test_stopped_code_that_goes_on_holds_no_worker_and_queued_firings_never_start(flow, cluster, tmp_path):
    @jb.block
    def stuck(x: int) -> int:
        note(tmp_path / "started", x)
        return len(wait_for(tmp_path / "freed"))

    flow.add(stuck, "stuck", x=flow.add(count, "count", n=50).configure(local=True).outputs.result)
    run = flow.start()
    until(lambda: len(wait_for(tmp_path / "started").split()) == 2)
    run.cancel()
    assert run.wait(DEADLINE).status == "cancelled"
    flow.remove("stuck")
    flow["count"].configure(local=False)
    assert flow.run().values(flow["count"].outputs.result) == list(range(50))
    note(tmp_path / "freed")
    assert len(wait_for(tmp_path / "started").split()) == 2


def test_a_timeout_ends_an_attempt_and_a_retry_follows(flow, tmp_path):
    @jb.block
    async def hangs_at_first() -> str:
        if not (tmp_path / "tried").exists():
            note(tmp_path / "tried")
            await asyncio.Event().wait()
        return "second"

    node = flow.add(hangs_at_first).configure(timeout=1, retries=20)
    assert flow.run()[node.outputs.result] == "second"


def test_a_timeout_leaves_out_the_wait_for_a_worker(flow, client, cluster, tmp_path):
    busy = [client.submit(wait_for, str(tmp_path / "freed"), workers=[each], pure=False) for each in client.nthreads()]
    until(lambda: all(client.call_stack().get(each) for each in client.nthreads()))
    node = flow.add(count, n=1).configure(timeout=2)
    run = flow.start()
    until(lambda: len(cluster.scheduler.tasks) == 3)
    with pytest.raises(TimeoutError):
        run.wait(2.5)
    note(tmp_path / "freed")
    assert run.wait(DEADLINE)[node.outputs.result] == 0
    client.cancel(busy)


def test_no_item_is_lost_or_doubled_when_a_worker_dies(flow, tmp_path):
    @jb.block
    def look_up(x: int, table: Any) -> int:
        if x == 11:
            die_once(tmp_path / "died")
        time.sleep(0.005)
        return table[x]

    result = add(flow, look_up, x=add(flow, count, n=40), table=list(range(100, 100_000)))
    assert flow.run().values(result) == list(range(100, 140))
    assert (tmp_path / "died").exists()


def test_a_generator_goes_on_where_its_worker_died_even_if_its_input_died_too(flow, tmp_path):
    @jb.block
    def numbers(padding: bytes) -> Iterator[int]:
        yield from range(3)
        wait_for(tmp_path / "seen")
        die_once(tmp_path / "died")
        yield from range(3, 6)

    result = add(flow, numbers, "numbers", padding=bytes(1_000_000))
    run = flow.start()
    until(lambda: len(run.values(result)) == 3)
    note(tmp_path / "seen")
    assert run.wait(DEADLINE).values(result) == list(range(6))
    assert run.status == "completed" and "A worker died" in run.notes["numbers"]


def test_a_generator_whose_worker_is_shut_down_is_not_taken_for_finished(flow, client, tmp_path):
    @jb.block
    def numbers() -> Iterator[int]:
        note(tmp_path / "workers", get_worker().address)
        yield 0
        wait_for(tmp_path / "restarted")
        yield 1

    result = add(flow, numbers)
    run = flow.start()
    until(lambda: result in run)
    client.restart_workers(wait_for(tmp_path / "workers").split(), timeout=DEADLINE)
    note(tmp_path / "restarted")
    assert run.wait(DEADLINE).values(result) == [0, 1]


def test_a_sensitive_block_is_reviewed_here_and_never_run_again_unasked(flow, tmp_path):
    @jb.block(is_sensitive_action=True)
    def pay(amount: int) -> int:
        note(tmp_path / "paid", amount)
        die_once(tmp_path / "died")
        return os.getpid()

    node = flow.add(pay, "pay", amount=5)
    run = flow.start()
    until(lambda: run.reviews)[0].approve(amount=7)
    assert "was not run again" in messages(run.wait(DEADLINE))[0]
    assert (tmp_path / "paid").read_text() == "7\n"
    assert flow.update(approve=True)[node.outputs.result] != os.getpid()


def test_a_closed_client_fails_the_run(cluster, client, forever, tmp_path):
    flow = jb.Flow()
    result = add(flow, forever, "forever")
    with Client(cluster, set_as_default=False) as own:
        run = flow.start(executor=own)
        until(lambda: result in run)
    assert messages(run.wait(DEADLINE)) == ["forever: The Dask client is closed, or has lost its cluster."]
    assert wait_for(tmp_path / "closed")
    with pytest.raises(jb.FlowError, match="client is closed"):
        flow.run(executor=own)
