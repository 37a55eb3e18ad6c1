"""Firings on a Dask cluster against `client.map` of the same function: python -m tests.benchmarks.cluster"""

import time
from collections.abc import Callable, Iterator

from distributed import Client, LocalCluster

import jupyter_blocks as jb
from tests.benchmarks.timing import machine, medians, ready

FIRINGS, STREAMED = 200, 10_000


def burn(x: int, seconds: float, model: bytes = b"") -> int:
    """Use this much of a core, however busy the machine is."""
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(200))
    return x


@jb.block
def numbers(n: int) -> Iterator[int]:
    yield from range(n)


def in_a_flow(client: Client, seconds: float, model: bytes = b"") -> Callable[[], list[int]]:
    flow = jb.Flow()
    items = flow.add(numbers, n=FIRINGS).outputs.result
    burnt = flow.add(jb.block(burn), x=items, seconds=seconds, model=model).outputs.result
    return lambda: flow.run(executor=client).values(burnt)


def mapped(client: Client, seconds: float) -> Callable[[], list[int]]:
    return lambda: client.gather(client.map(burn, range(FIRINGS), seconds=seconds, pure=False))


def compare(client: Client, seconds: float) -> None:
    calls = {"flow": in_a_flow(client, seconds), "client.map": mapped(client, seconds)}
    for name, call in calls.items():
        started = time.process_time()
        assert call() == list(range(FIRINGS))
        print(
            f"  {name}: {(time.process_time() - started) / FIRINGS * 1e3:.1f} ms of CPU a firing, kernel and scheduler"
        )
    flow, plain = medians({name: ready(call) for name, call in calls.items()}, rounds=5).values()
    print(f"{FIRINGS} of {seconds * 1e3:g} ms: flow {flow:.2f} s, client.map {plain:.2f} s, {flow / plain:.2f} times")


def with_large_value(client: Client) -> None:
    cases = {"with": in_a_flow(client, 0.05, bytes(100_000_000)), "without": in_a_flow(client, 0.05)}
    large, small = medians({name: ready(call) for name, call in cases.items()}, rounds=3).values()
    print(f"With a static value of 100 MB: {large:.2f} s, and {small:.2f} s without")


def stream(client: Client) -> None:
    flow = jb.Flow()
    flow.add(numbers, n=STREAMED)
    seconds = medians({"stream": ready(lambda: flow.run(executor=client))}, rounds=5)["stream"]
    print(f"One generator on a worker: {STREAMED / seconds:,.0f} values a second")


if __name__ == "__main__":
    print(machine())
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        in_a_flow(client, 0)()  # the workers import the package
        compare(client, 0.05)
        compare(client, 0)
        with_large_value(client)
        stream(client)
