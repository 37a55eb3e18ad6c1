"""Blocks and classes that exist only in a kernel's cells."""

import pytest

from tests.kernel import Kernel

CELL = """
import dataclasses, os, threading
from collections.abc import Iterator
import jupyter_blocks as jb
from distributed import Client

factor = 2

@dataclasses.dataclass
class Reading:
    value: int
    def scaled(self):
        return self.value * factor

@jb.block
def measure(n: int | None) -> Iterator[Reading | None]:
    for value in range(n):
        yield Reading(value)

class ScaleBlock(jb.Block):
    class Input(jb.BlockSchemaInput):
        reading: Reading = jb.SchemaField()

    class Output(jb.BlockSchemaOutput):
        scaled: float = jb.SchemaField()

    def setup(self):
        print("set up")

    async def run(self, input_data, **kwargs):
        yield "scaled", 12 / input_data.reading.scaled()

flow = jb.Flow()
readings = flow.add(measure, n=4).outputs.result
scale = flow.add(ScaleBlock, "scale", reading=readings)
"""


@pytest.mark.parametrize("workers", ["processes", "threads"])
def test_a_notebooks_blocks_run_on_the_workers(client, workers):
    with Kernel() as kernel:
        kernel.run(CELL)
        given = repr(client.scheduler.address) if workers == "processes" else "processes=False, dashboard_address=None"
        kernel.run(f"flow.executor = Client({given})\nruns = [flow.run(check=False) for _ in range(3)]")
        assert kernel.value("list(map(str, runs[0].errors))") == ["scale: division by zero"]
        assert kernel.value("runs[0].values(scale.outputs.scaled)") == [6, 3, 2]
        assert "12 / input_data.reading.scaled()" in kernel.value("runs[0].errors[0].traceback")
        assert kernel.value("sum(run.logs.get('scale', '').count('set up') for run in runs)") in (1, 2)

        kernel.run("factor = 1\nrun = flow.run(check=False)")
        assert kernel.value("run.values(scale.outputs.scaled)") == [12, 6, 4]
        kernel.run("factor = 10")
        assert kernel.value("(type(run[readings]) is Reading, run[readings].scaled())") == (True, 30)

        kernel.run("guard = threading.Lock()\n@jb.block\ndef guarded(): return guard.locked()\nflow.add(guarded)")
        assert (
            "The variable guard, which the block uses, cannot be pickled" in kernel.run("flow.run()", check=False).error
        )
        kernel.run("flow.executor.close()")


TYPES = """
import dataclasses, datetime, enum, typing, pydantic, typing_extensions
import jupyter_blocks as jb
from distributed import Client

class Colour(enum.Enum):
    RED = "red"

@dataclasses.dataclass(frozen=True)
class Point:
    x: int
    y: int = 0
    tags: list[str] = dataclasses.field(default_factory=list)

class Pair(typing.NamedTuple):
    left: Point
    right: Colour = Colour.RED

class Entry(typing_extensions.TypedDict):
    name: str
    day: typing.NotRequired[datetime.date]

class Tree(pydantic.BaseModel):
    kind: typing.Literal["oak", "elm"] = "oak"
    children: list["Tree"] = []
    key: pydantic.SecretStr | None = None

    @pydantic.field_validator("children")
    @classmethod
    def at_most_two(cls, children):
        return children[:2]

values = {Colour: Colour.RED, Point: Point(1), Pair: Pair(Point(2)), Entry: {"name": "a"}}
values[Tree] = Tree(children=[Tree()])
flow, pins = jb.Flow(), {}
for kind, value in values.items():
    def listed(x: kind) -> list[kind]: return [x]
    def whole(x: kind) -> kind: return x
    pins[kind] = flow.add(jb.block(listed), x=value).outputs.result
    flow.add(jb.block(whole), x=value)
"""


def test_a_notebooks_types_go_there_and_back(client):
    with Kernel() as kernel:
        kernel.run(TYPES)
        kernel.run(f"with Client({client.scheduler.address!r}) as client: run = flow.run(executor=client)")
        assert kernel.value("[run[pins[kind]] == [value] for kind, value in values.items()]") == [True] * 5
