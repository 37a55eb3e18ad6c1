"""What an answer from the cache costs, beside joblib.Memory: `python -m tests.benchmarks.cache`."""

import os
import tempfile
import time
from collections.abc import AsyncIterator

import joblib
import numpy as np
import pandas as pd

import jupyter_blocks as jb
from tests.benchmarks.timing import machine, medians, ready

ITEMS, NODES, ROWS = 1_000, 200, 1_000_000


def increment(x: int) -> int:
    return x + 1


async def numbers(count: int) -> AsyncIterator[int]:
    for number in range(count):
        yield number


def make_table(rows: int, with_text: bool) -> pd.DataFrame:
    random = np.random.default_rng(0)
    table = pd.DataFrame({name: random.random(rows) for name in "abcd"})
    return table.assign(town=pd.Series(random.integers(0, 999, rows)).astype("str") + " Street") if with_text else table


def total(table: pd.DataFrame) -> float:
    return float(table["a"].sum())


def doubled(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(a=table["a"] * 2)


def compare(what, flow, peer, count=1):
    flow.run()
    peer()
    assert sum(flow.run().cached.values()) == count
    took = medians({"ours": ready(flow.run), "joblib": ready(peer)}, clock=time.process_time)
    unit, scale = ("µs", 1e6 / count) if count > 1 else ("ms", 1e3)
    ours, theirs = took["ours"] * scale, took["joblib"] * scale
    print(f"{what}: {ours:.1f} {unit}, joblib {theirs:.1f} {unit}, ratio {ours / theirs:.2f}")


def one_node(function, **inputs):
    flow = jb.Flow()
    flow.add(function, **inputs).configure(cache=True)
    return flow


def main(memory):
    print(f"{machine()}, joblib {joblib.__version__}; processor time of a hit, with the engine's own work")
    remembered = memory.cache(increment)
    stream = jb.Flow()
    stream.add(increment, x=stream.add(numbers, count=ITEMS).outputs.result).configure(cache=True)
    compare("A number, in a stream", stream, lambda: [remembered(x) for x in range(ITEMS)], ITEMS)
    chain, value = jb.Flow(), 0
    chain.cache, block = True, jb.block(increment)
    for _ in range(NODES):
        value = chain.add(block, x=value).outputs.result
    compare("A number, in a chain", chain, lambda: [remembered(x) for x in range(NODES)], NODES)
    for with_text in (False, True):
        table = make_table(ROWS, with_text)
        kind = f"{ROWS:,} rows{' with text' * with_text} ({table.memory_usage(deep=True).sum() / 1e6:.0f} MB)"
        cases = {"in": (total, {"table": table}), "in and out": (doubled, {"table": table})}
        cases["out"] = make_table, {"rows": ROWS, "with_text": with_text}
        for way, (function, inputs) in cases.items():
            peer = memory.cache(function)
            compare(f"{kind}, {way}", one_node(function, **inputs), lambda p=peer, given=inputs: p(**given))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["JUPYTER_BLOCKS_HOME"] = folder
        main(joblib.Memory(f"{folder}/joblib", verbose=0))
