"""The engine's overhead beside its peers', its scaling and its memory.

python -m tests.benchmarks.engine [scaling] [chain] [plain] [langgraph] [stream] [memory] [table] [stop]
"""

import asyncio
import operator
import resource
import subprocess
import sys
import time
import tracemalloc
import types
from collections.abc import AsyncIterator
from functools import partial
from importlib.metadata import version
from typing import Annotated, Any, TypedDict

import jupyter_blocks as jb
from tests.benchmarks.timing import Case, machine, medians, ready
from tests.kernel import Kernel

NODES, ITEMS, ROWS = 200, 1_000, 5_000_000


@jb.block
async def step(x: int) -> int:
    return x + 1


@jb.block
def plain_step(x: int) -> int:
    return x + 1


@jb.block
async def count(n: int) -> AsyncIterator[int]:
    for i in range(n):
        yield i


@jb.block
async def collect(items: Annotated[list[int], operator.add]) -> int:
    return len(items)


def chain_flow(block: jb.Block, nodes: int) -> jb.Flow:
    flow, x = jb.Flow(), 0
    for i in range(nodes):
        x = flow.add(block, f"n{i + 1}", x=x).outputs.result
    return flow


def stream_flow(items: int, *, gathers: bool = True) -> jb.Flow:
    flow = jb.Flow()
    each = flow.add(step, "each", x=flow.add(count, n=items).outputs.result).outputs.result
    flow.add(collect, "last", items=each) if gathers else flow.add(step, "last", x=each)
    return flow


def fan_in_flow(nodes: int) -> jb.Flow:
    flow = jb.Flow()
    last = flow.add(collect, "last")
    for i in range(nodes):
        flow.connect(flow.add(step, x=i).outputs.result, last.inputs.items)
    return flow


def result(flow: jb.Flow, node_id: str) -> Any:
    return flow.run()[flow[node_id].outputs.result]


def giving(expected: object, call: Any, *args: Any) -> Any:
    """`call`, checked: a peer that did less work must not look faster."""

    def checked() -> None:
        got = call(*args)
        assert got == expected, got

    return checked


def hamilton_chain() -> Any:
    from hamilton import driver

    module = sys.modules["chain"] = types.ModuleType("chain")
    exec("".join(f"def n{i + 1}(n{i}: int) -> int:\n    return n{i} + 1\n" for i in range(NODES)), vars(module))
    runner = driver.Builder().with_modules(module).build()
    return lambda: runner.execute([f"n{NODES}"], inputs={"n0": 0})[f"n{NODES}"]


def dask_chain() -> Any:
    import dask.threaded

    graph = {"n0": 0} | {f"n{i + 1}": (lambda x: x + 1, f"n{i}") for i in range(NODES)}
    return lambda: dask.threaded.get(graph, f"n{NODES}")


class ChainState(TypedDict):
    x: int


class FanState(TypedDict):
    items: Annotated[list[int], operator.add]


def langgraph_chain(*, is_async: bool) -> Any:
    from langgraph.graph import START, StateGraph

    async def async_node(state: ChainState) -> ChainState:
        return {"x": state["x"] + 1}

    graph, before = StateGraph(ChainState), START
    for i in range(NODES):
        graph.add_node(f"n{i}", async_node if is_async else lambda state: {"x": state["x"] + 1})
        graph.add_edge(before, before := f"n{i}")
    compiled, arguments = graph.compile(), ({"x": 0}, {"recursion_limit": NODES + 1})
    return lambda: (asyncio.run(compiled.ainvoke(*arguments)) if is_async else compiled.invoke(*arguments))["x"]


def langgraph_fan_out(*, is_async: bool) -> Any:
    from langgraph.graph import START, StateGraph
    from langgraph.types import Send

    async def async_node(state: ChainState) -> FanState:
        return {"items": [state["x"] + 1]}

    graph = StateGraph(FanState)
    graph.add_node("each", async_node if is_async else lambda state: {"items": [state["x"] + 1]})
    graph.add_conditional_edges(START, lambda _: [Send("each", {"x": i}) for i in range(ITEMS)])
    compiled, state = graph.compile(), {"items": []}
    return lambda: len((asyncio.run(compiled.ainvoke(state)) if is_async else compiled.invoke(state))["items"])


def ours(name: str, build: Any, last: str, expected: int) -> dict[str, Case]:
    """A first run also analyses the flow, which the peers do untimed, when they compile or build theirs."""
    return {
        name: ready(giving(expected, result, build(), last)),
        f"{name}, first run": lambda: giving(expected, result, build(), last),
    }


def show(title: str, seconds: dict[str, float], per: int) -> None:
    print(f"\n{title}")
    for name, each in seconds.items():
        print(f"  {name:<44}{each / per * 1e6:10.1f}")


def judge(name: str, ratio: float, most: float) -> None:
    print(f"  {name:<44}{ratio:10.3f}   at most {most:g}: {'met' if ratio <= most else 'MISSED'}")


def chain_beside(name: str, block: jb.Block, peers: dict[str, Any], most: float, rounds: int = 41) -> None:
    cases = ours(name, partial(chain_flow, block, NODES), f"n{NODES}", NODES)
    seconds = medians(cases | {peer: ready(giving(NODES, call)) for peer, call in peers.items()}, rounds)
    show(f"Chain of {NODES} nodes: microseconds a node", seconds, NODES)
    fastest = min(peers, key=seconds.__getitem__)
    for case in cases:
        judge(f"{case} / {fastest}", seconds[case] / seconds[fastest], most)


def chain() -> None:
    chain_beside("async", step, {"Hamilton": hamilton_chain()}, 1)


def plain() -> None:
    chain_beside("plain", plain_step, {"Dask, threaded": dask_chain()}, 0.5)


def langgraph() -> None:
    peers = {"LangGraph, invoke": langgraph_chain(is_async=False), "LangGraph, ainvoke": langgraph_chain(is_async=True)}
    chain_beside("async", step, peers, 0.1, rounds=21)


def stream() -> None:
    cases = ours("async", partial(stream_flow, ITEMS), "last", ITEMS)
    cases["LangGraph, invoke"] = ready(giving(ITEMS, langgraph_fan_out(is_async=False)))
    cases["LangGraph, ainvoke"] = ready(giving(ITEMS, langgraph_fan_out(is_async=True)))
    seconds = medians(cases, rounds=11)
    show(f"{ITEMS:,} items made, mapped and gathered: microseconds an item", seconds, ITEMS)
    faster = min(seconds["LangGraph, invoke"], seconds["LangGraph, ainvoke"])
    for name in ("async", "async, first run"):
        judge(f"{name} / faster LangGraph", seconds[name] / faster, 0.1)


def scaling() -> None:
    jobs = {
        "chain": (NODES, lambda size: result(chain_flow(step, size), f"n{size}")),
        "links into one pin": (NODES, lambda size: result(fan_in_flow(size), "last")),
        "stream": (ITEMS, lambda size: result(stream_flow(size), "last")),
    }
    print("\nBuilding and running ten times as much: ratio of times")
    for name, (size, job) in jobs.items():
        seconds = medians({str(each): ready(giving(each, job, each)) for each in (size, 10 * size)}, rounds=21)
        small, large = seconds.values()
        judge(f"{name}, {small * 1e3:.1f} to {large * 1e3:.1f} ms", large / small, 12)


def peak_megabytes(items: int) -> float:
    assert result(stream_flow(items, gathers=False), "last") == items + 1
    if sys.platform == "linux":  # there `ru_maxrss` starts at the parent's size
        with open("/proc/self/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def memory() -> None:
    code = "from tests.benchmarks.engine import peak_megabytes; print(peak_megabytes({}))"
    small, large = (float(subprocess.check_output([sys.executable, "-c", code.format(n)])) for n in (10**5, 10**6))
    print("\nPeak resident memory of a process: 1,000,000 items through three nodes over 100,000")
    judge(f"{small:.1f} to {large:.1f} MB", large / small, 1.3)


def table() -> None:
    import numpy as np
    import pandas as pd

    @jb.block
    def load(rows: int) -> pd.DataFrame:
        return pd.DataFrame({name: np.arange(rows, dtype=float) for name in "abcd"})

    @jb.block
    def double(table: pd.DataFrame) -> pd.DataFrame:
        table["e"] = table["a"] * 2
        return table

    @jb.block
    def cell(table: pd.DataFrame, row: int) -> float:
        return table["e"].iloc[row]

    flow = jb.Flow()
    doubled = flow.add(double, table=flow.add(load, rows=ROWS).outputs.result).outputs.result
    last = flow.add(cell, "last", table=doubled, row=0)
    size = flow.run()[doubled].memory_usage().sum()

    def edit() -> jb.Run:
        last.set(row=last.values["row"] + 1)
        return flow.update()

    seconds = medians({"run": ready(flow.run), "update": ready(edit)}, rounds=5)
    tracemalloc.start()
    fired = edit().fired
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"\nEditing the last of three nodes over {ROWS:,} rows ({size / 1e6:.0f} MB)")
    print(f"  run {seconds['run'] * 1e3:.1f} ms; update {seconds['update'] * 1e3:.1f} ms")
    print(f"  the update fired {fired} and allocated at most {peak / 1e3:.0f} KB")


STOPPED_BLOCKS = """
import asyncio, itertools, pathlib, time
import ipywidgets
import jupyter_blocks as jb

@jb.block
async def awaiting():
    pathlib.Path("started").touch()
    await asyncio.sleep(60)

@jb.block
async def streaming():
    pathlib.Path("started").touch()
    for i in itertools.count():
        yield i

@jb.block
def blocking():
    pathlib.Path("started").touch()
    time.sleep(60)

@jb.block
async def blocking_the_loop():
    pathlib.Path("started").touch()
    time.sleep(60)

stop = ipywidgets.Button()
stop.on_click(lambda _: flow.last_run.cancel())
"""


def seconds_to_stop(kernel: Kernel, block: str, way: str) -> float:
    """From outside the kernel: the time from the click, the interrupt or the timeout until a cell sees the end."""
    (started := kernel.folder / "started").unlink(missing_ok=True)
    timeout, button = 0.2 if way == "timeout" else None, kernel.value("stop.model_id")
    kernel.run(f"flow = jb.Flow(); flow.add({block}).configure(timeout={timeout});")
    cell = kernel.start("flow.start();" if way == "button" else "flow.run(check=False);")
    while not started.exists():
        time.sleep(0.001)
    asked = time.perf_counter() + (timeout or 0)
    if way == "button":
        kernel.click(button)
        cell = kernel.start("flow.last_run.wait();")
    elif way == "interrupt":
        kernel.interrupt()
    kernel.wait_until(lambda: cell.has_ended)
    seconds = time.perf_counter() - asked
    assert kernel.value("flow.last_run.status") == ("failed" if timeout else "cancelled")
    return seconds


def stop() -> None:
    print("\nEnding a run in a kernel: the longest of five tries, in seconds")
    with Kernel() as kernel:
        kernel.run(STOPPED_BLOCKS)
        for block in ("awaiting", "streaming", "blocking", "blocking_the_loop"):
            for way in ("button", "interrupt", "timeout"):
                if (block, way) != ("blocking_the_loop", "timeout"):  # the timeout's clock is on that loop
                    judge(f"{block}, {way}", max(seconds_to_stop(kernel, block, way) for _ in range(5)), 1)


if __name__ == "__main__":
    sections = {each.__name__: each for each in (scaling, chain, plain, langgraph, stream, memory, table, stop)}
    print(machine(), *(f"{name} {version(name)}" for name in ("sf-hamilton", "dask", "langgraph")), sep="; ")
    for section in sys.argv[1:] or sections:
        sections[section]()
