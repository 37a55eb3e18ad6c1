"""Seeded random flows under random edits and restarts give with the cache what they give without it.

Set RANDOM_FLOWS to try more seeds than the usual 4.
"""

import os
import random

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks

pytestmark = pytest.mark.thorough

CELL = """
from pathlib import Path
import pandas as pd

RATE, WEIGHTS = {rate}, {{"a": [{weight}]}}

class Box:
    def __init__(self, n): self.n, self.padding = n, bytes({padding})
    def opened(self): return self.n + {method}

def helper(x): return x * RATE + {helper}
def spread(x, salt): yield from (x + n for n in range(salt % 4))
def scale(x, salt): return helper(x) % 7 + salt
def weigh(x, salt): return x + WEIGHTS["a"][0] * salt
def fragile(x, salt): return {source} // ((x + salt) % 3)
def join(x, y, salt): return x * 3 - y + salt
def read(x, salt, file: Path): return x + int(file.read_text())
def box(x, salt): return Box(x)
def bump(x, salt):
    x.n += salt
    return x
def unbox(x, salt): return x.opened()
def table(x, salt): return pd.DataFrame({{"a": range(x, x + {padding} // 8 + 1)}})
def total(x, salt):
    x["a"] += salt
    return int(x["a"].sum()) % 11
def fold(x, salt): return sum(x)
"""
CHAINS = [["spread"], ["scale"], ["weigh"], ["fragile"], ["join"], ["read"], ["box", "bump", "unbox"]]
CHAINS += [["table", "total"], ["collect", "fold"]]


class Study:
    """A notebook's cell, a file, and a description of the flow from which any kernel can build it."""

    def __init__(self, seed, folder):
        self.rng, self.file = random.Random(seed), folder / "number.txt"
        self.file.write_text("1")
        self.cell = dict.fromkeys(["rate", "weight", "method", "helper", "source"], 1)
        self.cell["padding"] = self.rng.choice([8, 80_000])
        self.nodes, self.numbers = {}, []
        for _ in range(self.rng.randint(3, 6)):
            self.add()
        self.restart()

    def add(self):
        rng, last = self.rng, None
        for kind in rng.choice(CHAINS):
            wires = {pin: last or rng.choice(self.numbers[-3:] or [None]) for pin in "xy"[: 1 + (kind == "join")]}
            last = f"{kind}{len(self.nodes)}"
            self.nodes[last] = {"kind": kind, "wires": wires, "salt": rng.randrange(4), "inside": rng.random() < 0.2}
        self.numbers.append(last)

    def restart(self):
        self.flow, self.namespace = jb.Flow("Study"), {"__name__": "__main__"}
        self.flow.cache = True
        exec(CELL.format(**self.cell), self.namespace)
        self.build(self.flow, self.namespace)

    def build(self, flow, namespace):
        for id, node in self.nodes.items():
            if id in flow:
                continue
            inputs = {pin: 2 if source is None else self.output(flow, source) for pin, source in node["wires"].items()}
            if node["kind"] == "collect":
                flow.add(blocks.CollectBlock, id, items=inputs["x"] if node["wires"]["x"] else [2])
                continue
            block, inputs = namespace[node["kind"]], inputs | {"salt": node["salt"]}
            inputs |= {"file": self.file} if node["kind"] == "read" else {}
            flow.add(as_sub_flow(block, inputs) if node["inside"] else block, id, **inputs)

    def output(self, flow, id):
        return flow[id].outputs["items" if self.nodes[id]["kind"] == "collect" else "result"]

    def edit(self, home):
        rng = self.rng
        id = rng.choice([id for id, node in self.nodes.items() if node["kind"] != "collect"])
        match rng.choice(["value", "value", "cell", "cell", "global", "file", "add", "restart", "off", "damage"]):
            case "value":
                self.nodes[id]["salt"] = rng.randrange(4)
                self.flow[id].set(salt=self.nodes[id]["salt"])
            case "cell":
                self.cell[rng.choice(["rate", "weight", "method", "helper", "source"])] = rng.randint(1, 3)
                self.restart()
            case "global":
                self.namespace["RATE"] = self.cell["rate"] = rng.randint(1, 3)
                self.namespace["WEIGHTS"]["a"][0] = self.cell["weight"] = rng.randint(1, 3)
            case "file":
                self.file.write_text(str(rng.choice([1, 20, 300])))
            case "add":
                self.add()
                self.build(self.flow, self.namespace)
            case "restart":
                self.restart()
            case "off":
                self.flow[id].configure(cache=False)
            case _:
                for file in sorted(home.glob("cache/results/*"))[::3]:
                    file.write_bytes(file.read_bytes()[:-1])

    def results(self, flow, run):
        return {id: run.values(self.output(flow, id)) for id in self.numbers}

    def without_cache(self):
        flow, namespace = jb.Flow(), {"__name__": "__main__"}
        exec(CELL.format(**self.cell), namespace)
        self.build(flow, namespace)
        return self.results(flow, flow.run(check=False))


def as_sub_flow(block, pins):
    inner = jb.Flow("Inner")
    inputs = {name: inner.add(blocks.AgentInputBlock, name=name).outputs.result for name in pins}
    inner.add(blocks.AgentOutputBlock, name="result", value=inner.add(block, **inputs).outputs.result)
    return inner


@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_FLOWS", "4"))))
def test_the_cache_changes_no_result(seed, tmp_path, blocks_home):
    study = Study(seed, tmp_path)
    for _ in range(8):
        flow, expected = study.flow, study.without_cache()
        is_new = flow.last_run is None
        shown = [id for id in study.numbers if is_new and flow[id].status == "completed"]
        for id in shown:  # as after opening it again
            assert flow.last_run.values(study.output(flow, id)) == expected[id]
        assert study.results(flow, study.rng.choice([flow.run, flow.update])(check=False)) == expected
        study.edit(blocks_home)

    study.restart()
    study.flow.run(check=False)
    study.restart()
    run = study.flow.run(check=False)
    assert {id for id in run.fired if not id.startswith("fragile") and not study.nodes[id]["inside"]} == set()
