"""The cap on a run's worker threads, and all that must not wait for it."""

import threading
import time
from collections.abc import Iterator

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.engine.parts import DEADLINE, add, count, until

SLOW = 0.002  # longer than the loop waits for a call


@jb.block
def slowly(x: int) -> int:
    time.sleep(SLOW)
    return x


def as_sub_flow(block):
    inner = jb.Flow("Inner")
    x = inner.add(blocks.AgentInputBlock, name="x").outputs.result
    inner.add(blocks.AgentOutputBlock, name="result", value=add(inner, block, x=x))
    return inner


def mapped(flow, block, items, **options):
    node = flow.add(block, "mapped", x=add(flow, count, n=items))
    node.configure(**{"concurrency": items, **options})
    return node.outputs.result


@pytest.mark.parametrize("is_inside", [False, True])
def test_as_many_functions_run_at_once_as_the_cap_allows_and_no_more(flow, is_inside):
    jb.settings.worker_threads = 3
    together, running, seen = threading.Barrier(3), set(), []

    @jb.block
    def work(x: int) -> int:
        running.add(x)
        together.wait(DEADLINE)
        time.sleep(SLOW)
        seen.append(len(running))
        running.remove(x)
        return x

    result = mapped(flow, as_sub_flow(work).as_block() if is_inside else work, 18)
    assert flow.run().values(result) == [*range(18)]
    assert max(seen) == 3


def test_generators_do_not_all_take_a_thread(flow):
    jb.settings.worker_threads = 2
    started, seen = set(), []

    @jb.block
    def twice(x: int) -> Iterator[int]:
        started.add(x)
        for _ in range(2):
            time.sleep(SLOW)
            seen.append(len(started))
            yield x
        started.remove(x)

    result = mapped(flow, twice, 30)
    assert flow.run().values(result) == sorted(2 * [*range(30)])
    assert max(seen) < 10


def test_a_generator_that_waits_for_its_consumer_leaves_it_the_one_thread(flow):
    jb.settings.worker_threads = 1

    @jb.block
    def numbers() -> Iterator[int]:
        time.sleep(SLOW)
        yield from range(150)

    @jb.block
    def passed_on(x: int) -> Iterator[int]:
        yield x

    result = add(flow, slowly, x=add(flow, passed_on, x=add(flow, numbers)))
    assert flow.start().wait(DEADLINE).values(result) == [*range(150)]


@pytest.mark.parametrize("called", ["a flow", "a sub-flow's block", "a block that takes a thread"])
def test_the_one_thread_may_wait_for(flow, called):
    jb.settings.worker_threads = 1
    inner = as_sub_flow(slowly)
    call = {
        "a flow": lambda x: inner.run({"x": x}).outputs["result"][0],
        "a sub-flow's block": lambda x: inner.as_block()(x=x)["result"],
        "a block that takes a thread": lambda x: int(
            blocks.ExtractTextInformationBlock()(text=f"a{x}", pattern=r"\d", group=0)["positive"]
        ),
    }[called]

    @jb.block
    def calling(x: int) -> int:
        time.sleep(SLOW)
        return call(x)

    result = mapped(flow, calling, 3)
    assert flow.start().wait(DEADLINE).values(result) == [0, 1, 2]


def test_other_branches_go_on_while_an_approver_thinks(flow, gate):
    jb.settings.worker_threads = 1

    @jb.block(is_sensitive_action=True)
    def pay(x: int) -> int:
        return x

    paid, other = add(flow, pay, x=1), mapped(flow, slowly, 3)
    run = flow.start(approve=lambda review: gate.block() or True)
    until(lambda: other in run and run[other] == 2)
    gate.open()
    assert run.wait(DEADLINE)[paid] == 1


def test_a_call_past_its_timeout_makes_room_and_the_wait_is_not_timed(flow, gate):
    jb.settings.worker_threads = 1

    @jb.block
    def stuck_twice(x: int) -> int:
        if x < 2:
            gate.block()
        return x

    result = mapped(flow, stuck_twice, 3, timeout=0.2)
    run = flow.run(check=False)
    assert [failure.position for failure in run.errors] == [1, 2]
    assert run.values(result) == [2]


def test_stop_drops_those_that_wait_and_a_stuck_thread_does_not_hold_up_the_next_run(flow, gate):
    jb.settings.worker_threads = 1

    @jb.block
    def stuck_once(x: int) -> int:
        if not gate.arrivals:
            gate.block()
        done.append(x)
        return x

    done = []
    result = mapped(flow, stuck_once, 3)
    run = flow.start()
    gate.reached()
    run.cancel()
    assert (run.wait(DEADLINE).status, done) == ("cancelled", [])
    assert flow.start().wait(DEADLINE).values(result) == done == [0, 1, 2]
