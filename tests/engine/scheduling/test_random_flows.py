"""Seeded random flows, with random delays and edits, against the reference interpreter.

Set RANDOM_FLOWS to try more seeds than the usual 60.
"""

import asyncio
import operator
import os
import random
import time
from collections.abc import Iterator
from typing import Annotated, Any

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from tests.engine.parts import DEADLINE, until
from tests.engine.scheduling.reference import INPUTS, OUTPUTS, STORED, Spec, Wire, compute, interpret, sources_of

pytestmark = pytest.mark.thorough

SEEDS = range(int(os.environ.get("RANDOM_FLOWS", "60")))
KINDS = {"spread": 4, "map": 2, "sieve": 4, "fragile": 2, "loop": 1, "fold": 1, "join": 7}
delays = random.Random()


class Pins(jb.BlockSchemaInput):
    kind: str = jb.SchemaField()
    salt: int = jb.SchemaField()
    x: Any = jb.SchemaField(default=STORED)
    y: Any = jb.SchemaField(default=None)


class GatheringPins(Pins):
    x: Annotated[list[Any], operator.add] = jb.SchemaField(default_factory=list)


class AwaitingBlock(jb.Block):
    class Output(jb.BlockSchemaOutput):
        out: Any = jb.SchemaField()
        rest: Any = jb.SchemaField()
        again: Any = jb.SchemaField()

    async def run(self, input_data: Pins, **kwargs: Any) -> jb.BlockOutput:
        for entry in compute(**vars(input_data)):
            for _ in range(delays.choice([0, 0, 1, 2, 9])):
                await asyncio.sleep(0.001 if delays.random() < 0.01 else 0)
            yield entry


class ThreadedBlock(AwaitingBlock):
    def run(self, input_data: Pins, **kwargs: Any) -> Iterator[Any]:
        time.sleep(0.001 if delays.random() < 0.05 else 0)
        yield from compute(**vars(input_data))


def block_for(spec: Spec, rng: random.Random) -> jb.Block:
    made = rng.choice([AwaitingBlock, AwaitingBlock, ThreadedBlock])(
        input_schema=GatheringPins if spec.kind == "fold" else Pins, streams=spec.kind == "spread"
    )
    if spec.kind not in ("map", "spread") or rng.random() < 0.8:
        return made
    inner = jb.Flow()
    pins = {name: inner.add(blocks.AgentInputBlock, name=name, value=STORED) for name in ("kind", "salt", "x")}
    core = inner.add(made, **{name: node.outputs.result for name, node in pins.items()})
    inner.add(blocks.AgentOutputBlock, name="out", value=core.outputs.out)
    return inner.as_block()


class RandomFlow:
    """A flow, and the description of it that the reference reads."""

    def __init__(self, seed: int) -> None:
        delays.seed(seed)
        self.rng, self.flow = random.Random(seed), jb.Flow()
        self.specs: dict[str, Spec] = {}
        for _ in range(self.rng.randint(4, 12)):
            self.add()

    def add(self) -> None:
        rng = self.rng
        kind = rng.choices([*KINDS], [*KINDS.values()])[0] if self.specs else "spread"
        spec = Spec(kind, rng.randrange(100), {})
        node = self.flow.add(block_for(spec, rng), f"n{rng.getrandbits(32):x}", kind=kind, salt=spec.salt)
        node.configure(concurrency=rng.choice([1, 1, 3]), timeout=rng.choice([None] * 5 + [DEADLINE]))
        if kind == "join":
            node.set(y=STORED)
        if self.specs and kind != "loop" and rng.random() < 0.1:
            spec.after = [rng.choice(list(self.specs))]
            self.flow.connect(self.flow[spec.after[0]], node)
        self.specs[node.id] = spec
        for pin in INPUTS[kind]:
            self.rewire(node.id, pin)

    def rewire(self, id: str, pin: str) -> None:
        rng, spec, node = self.rng, self.specs[id], self.flow[id]
        earlier = list(self.specs)[: list(self.specs).index(id)]
        wires = {}
        for _ in range(rng.choices([0, 1, 2], [1, 20, 6])[0] if earlier else 0):
            source = rng.choice(earlier[-3:] + earlier[:3])
            output = rng.choice(["out", "out", *OUTPUTS[self.specs[source].kind]])
            wires[source, output] = Wire(source, output, rng.choice([None] * 6 + [True, False]))
        spec.wires[pin] = list(wires.values())
        self.flow.disconnect(node.inputs[pin])
        for wire in spec.wires[pin]:
            self.flow.connect(self.flow[wire.node].outputs[wire.pin], node.inputs[pin], wire.static)
        if spec.kind == "loop":
            self.flow.connect(node.outputs.again, node.inputs.x)

    def remove(self, id: str) -> None:
        self.flow.remove(id)
        del self.specs[id]
        for spec in self.specs.values():
            spec.after = [source for source in spec.after if source != id]
            spec.wires = {pin: [wire for wire in wires if wire.node != id] for pin, wires in spec.wires.items()}

    def edit(self) -> str:
        """Make one edit, and return the id of the node that it was made to."""
        rng = self.rng
        id = rng.choice(list(self.specs))
        match rng.choice(["value", "value", "wire", "wire", "add", "remove", "invalidate"]):
            case "value":
                self.specs[id].salt = rng.randrange(100)
                self.flow[id].set(salt=self.specs[id].salt)
            case "wire":
                self.rewire(id, rng.choice(INPUTS[self.specs[id].kind]))
            case "remove" if len(self.specs) > 2:
                self.remove(id)
            case "invalidate":
                self.flow[id].invalidate()
            case _:
                self.add()
        return id

    def check(self, run: jb.Run, *, ran_all: bool) -> None:
        """Compare every determined node with the reference."""
        expected = interpret(self.specs)
        for id, result in expected.items():
            for pin in OUTPUTS[self.specs[id].kind]:
                wanted = [item.value for item in result.outputs[pin]]
                if len(wanted) <= jb.settings.kept_values:
                    got = run.values(self.flow[id].outputs[pin])
                    assert got == wanted if result.ordered else unordered(got) == unordered(wanted), (id, pin)
            assert run.fired.get(id, 0) in ([result.fired] if ran_all else [0, result.fired]), id
            assert unordered(run.waiting.get(id, [])) == unordered(result.waiting), id
            assert sum(failure.node_id == id for failure in run.errors) == result.unhandled, id
        assert run.status == ("failed" if run.errors else "completed")


def unordered(values: list[Any]) -> list[str]:
    return sorted(map(repr, values))


def test_the_random_flows_are_worth_running():
    flows = [RandomFlow(seed).specs for seed in range(60)]
    results = [(specs[id].kind, result) for specs in flows for id, result in interpret(specs).items()]
    assert len(results) > 0.8 * sum(map(len, flows))
    assert sum(kind == "join" and result.fired > 1 and bool(result.waiting) for kind, result in results) >= 8
    assert sum(result.parents_reused > 0 for _, result in results) >= 6
    assert sum(kind == "loop" and result.fired > 3 for kind, result in results) >= 8
    assert sum(result.fired > 64 for _, result in results) > 20


@pytest.mark.parametrize("seed", SEEDS)
def test_a_run_agrees_with_the_reference(seed):
    case = RandomFlow(seed)
    case.check(case.flow.start().wait(DEADLINE), ran_all=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_edits_an_update_gives_what_a_run_would(seed):
    case = RandomFlow(-seed - 1)
    flow, rng = case.flow, case.rng
    jb.settings.kept_values = rng.choice([3, 1_000])
    for _ in range(5):
        started = flow.start() if rng.random() < 0.2 else None  # these edits are then made during a run
        for _ in range(rng.randint(1, 3)):
            case.edit()
            if rng.random() < 0.2:
                flow.update(upto=rng.choice(list(case.specs)), check=False)
        if started and rng.random() < 0.5:
            started.cancel()
        case.check(flow.update(check=False), ran_all=False)
        if started:
            started.wait(DEADLINE)
    case.check(flow.run(check=False), ran_all=True)


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_an_update_fires_nothing_that_an_edit_did_not_reach(seed):
    case = RandomFlow(seed)
    reached = {failure.node_id for failure in case.flow.run(check=False).errors}
    reached.add(edited := case.rng.choice(list(case.specs)))
    case.flow[edited].set(salt=-1)
    for id, spec in case.specs.items():
        reached |= {id} if reached.intersection(sources_of(spec)) else set()
    assert case.flow.update(check=False).fired.keys() <= reached


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_with_auto_run_the_last_edit_is_always_caught_up_with(seed):
    case = RandomFlow(seed)
    case.flow.auto_run = True
    for _ in range(6):
        case.edit()
    case.add()
    until(lambda: all(node.status in ("completed", "failed", "skipped") for node in case.flow.nodes))
    case.check(case.flow.last_run.wait(DEADLINE), ran_all=False)


@pytest.mark.parametrize("seed", SEEDS[::3])
def test_a_run_stopped_at_any_point_ends_and_an_update_completes_it(seed):
    case = RandomFlow(seed)
    stop_after = case.rng.choice(list(case.specs))
    run = case.flow.start()
    until(lambda: stop_after in run.fired or run.status != "running")
    run.cancel()
    run.wait(DEADLINE)
    assert not any(node.status == "running" for node in case.flow.nodes)
    case.check(case.flow.update(check=False), ran_all=False)
