"""Cells that several browser tests start from."""

PENGUINS = """
flow = jb.Flow("Penguins")
read = flow.add(blocks.ReadTableBlock, "read", path="penguins.csv")
heavy = flow.add(blocks.FilterRowsBlock, "heavy", table=read.outputs.table, column="body_mass_g", operator=">")
heavy.set(value=4000)
mean = flow.add(blocks.GroupRowsBlock, "mean", table=heavy.outputs.table, by=["species"], column="body_mass_g")
plot = flow.add(blocks.PlotBlock, "plot", table=mean.outputs.table, kind="bar", x="species", y="body_mass_g")
"""

SMALL_BLOCKS = """
import pandas as pd, threading
from collections.abc import Iterator

gate = threading.Event()

@jb.block
def number(value: int = 1) -> int:
    "Gives a number."
    return value

@jb.block
def double(x: int) -> int:
    return 2 * x

@jb.block
def total(parts: dict[str, int], start: int = jb.SchemaField(default=0)) -> int:
    return start + sum(parts.values())

@jb.block
def height(table: pd.DataFrame) -> int:
    return len(table)

@jb.block
def count(upto: int = 3) -> Iterator[int]:
    yield from range(1, upto + 1)

@jb.block
def gated(x: int, context: jb.Context) -> int:
    context.progress(0.5)
    print("waiting with", x)
    gate.wait()
    return x

flow = jb.Flow("Sums")

def wires():
    return sorted(f"{link.source}>{link.target}" for link in flow.links)

def ids():
    return sorted(node.id for node in flow.nodes)
"""

CHAIN = """
a = flow.add(number, "a", value=3)
b = flow.add(double, "b", x=a.outputs.result)
c = flow.add(double, "c", x=b.outputs.result)
flow
"""
