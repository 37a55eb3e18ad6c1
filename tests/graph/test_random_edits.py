"""Seeded random flows give the results that they gave before, after any edit that only rearranges them.

Set RANDOM_FLOWS to try more seeds than the usual 40.
"""

import operator
import os
import random
from collections import Counter
from collections.abc import AsyncIterator
from typing import Annotated, Any, NamedTuple

import pytest

import jupyter_blocks as jb
from jupyter_blocks import blocks
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.graph.edits.nodes import remove_all
from tests.formats.helpers import outline

pytestmark = pytest.mark.thorough

SEEDS = range(int(os.environ.get("RANDOM_FLOWS", "40")))
EDITS = 12
BORDERS = (blocks.AgentInputBlock, blocks.AgentOutputBlock)


def scramble(*numbers):
    return hash(numbers) % 1009


@jb.block
async def fan_out(x: int, salt: int) -> AsyncIterator[int]:
    for i in range((1 + scramble(x, salt)) % 4):
        yield scramble(x, salt, i)


@jb.block
async def blend(x: int, salt: int, y: int = 0) -> int:
    return scramble(x, salt, y)


@jb.block
async def brittle(x: int, salt: int) -> int:
    if scramble(x, salt) % 4 == 0:
        raise ValueError(f"no {x}")
    return x + 1


@jb.block
async def digest(x: Annotated[list[int], operator.add], salt: int) -> int:
    return scramble(salt, *sorted(x))


@jb.block
async def mention(x: str, salt: int) -> int:
    return salt


class ForkBlock(jb.Block):
    class Input(jb.BlockSchemaInput):
        x: int = jb.SchemaField()
        salt: int = jb.SchemaField()

    class Output(jb.BlockSchemaOutput):
        yes: int = jb.SchemaField()
        no: int = jb.SchemaField()

    def __init__(self):
        super().__init__(streams=False)

    async def run(self, input_data: Input, **kwargs: Any) -> jb.BlockOutput:
        yield "yes" if scramble(input_data.x, input_data.salt) % 3 else "no", input_data.x


class Source(NamedTuple):
    pin: Any
    is_ordered: bool = True
    """False below a merge, where pairing by arrival would have more than one right result."""


def grow(flow, sources, rng):
    """Add one piece to the flow, and give its pins."""

    def node(block, **inputs):
        return flow.add(block, salt=rng.randrange(100), **inputs)

    x, is_ordered = source = rng.choice(sources[-4:] if rng.random() < 0.7 else sources)
    kind = rng.choice(["stream", "stream", "map", "join", "join", "fork", "arms", "fail", "gather", "merge", "loop"])
    other = rng.choice(sources)
    if kind == "stream":
        return [source._replace(pin=node(fan_out, x=x).outputs.result)]
    if kind == "join" and is_ordered and other.is_ordered:
        return [Source(node(blend, x=x, y=other.pin).outputs.result)]
    if kind == "fork":
        fork = node(ForkBlock, x=x).outputs
        return [source._replace(pin=fork.yes), source._replace(pin=fork.no)]
    if kind == "arms":
        fork = node(ForkBlock, x=x).outputs
        both = node(blend, x=node(blend, x=fork.yes).outputs.result)
        flow.connect(node(blend, x=fork.no).outputs.result, both.inputs.x)
        return [Source(both.outputs.result, is_ordered=False)]
    if kind == "fail":
        failing = node(brittle, x=x).outputs
        handled = [node(mention, x=failing.error).outputs.result] if rng.random() < 0.6 else []
        return [source._replace(pin=pin) for pin in (*handled, failing.result)]
    if kind == "gather":
        return [Source(node(digest, x=x).outputs.result)]
    if kind == "merge":
        both = node(blend, x=x)
        flow.connect(other.pin, both.inputs.x)
        return [Source(both.outputs.result, is_ordered=False)]
    if kind == "loop":
        step = flow.add(blocks.CalculatorBlock, operation="Add", a=x, b=400)
        gate = flow.add(blocks.ConditionBlock, value1=step.outputs.result, operator="<", value2=1200).outputs
        flow.connect(gate.yes_output, step.inputs.a)
        return [Source(gate.no_output, is_ordered=False)]
    return [source._replace(pin=node(blend, x=x).outputs.result)]


def random_flow(rng):
    """The flow, and the outputs whose order is settled."""
    flow = jb.Flow()
    sources = [Source(flow.add(block, x=rng.randrange(100), salt=1).outputs.result) for block in (blend, fan_out)]
    for _ in range(rng.randint(3, 8)):
        sources += grow(flow, sources, rng)
    wired = {link.source for link in flow.links}
    shown = [source for source in sources if source.pin.end not in wired or rng.random() < 0.2]
    for number, source in enumerate(shown):
        flow.add(blocks.AgentOutputBlock, f"out{number}", name=f"out{number}", value=source.pin)
    return flow, {f"out{number}" for number, source in enumerate(shown) if source.is_ordered}


def results(flow, ordered):
    run = flow.run(check=False)
    outputs = {name: values if name in ordered else sorted(values) for name, values in run.outputs.items() if values}
    return run.status, outputs


def selection(graph, rng):
    """Some nodes, most often next to each other, as people select them."""
    free = [node.id for node in graph.nodes.values() if not isinstance(node.block, BORDERS)]
    chosen = rng.sample(free, min(len(free), 1))
    for _ in range(rng.randrange(5) if chosen else 0):
        links = [link for each in chosen for link in (*graph.inbound(each), *graph.outbound(each))]
        near = [end.node_id for link in links for end in link[:2] if end.node_id in free]
        chosen.append(rng.choice(near if near and rng.random() < 0.85 else free))
    return list(dict.fromkeys(chosen))


def is_error(link):
    return link.source.pin == "error"


def edit(flow, rng, folder):
    """Make one edit at some level of the flow. Gives its kind, and the flow to go on with."""
    root = shown = workspace_of(flow)
    history = root.history()
    groups = [node_id for node_id in shown.graph.nodes if shown.sub_flow(node_id)]
    if groups and rng.random() < 0.25:
        shown = shown.sub_flow(rng.choice(groups))
        groups = [node_id for node_id in shown.graph.nodes if shown.sub_flow(node_id)]
    nodes = selection(shown.graph, rng)
    kind = rng.choice(["group"] * 5 + ["ungroup", "ungroup", "duplicate", "cut", "undo", "redo", "load"])
    if kind == "group":
        shown.group(nodes)
    elif kind == "ungroup" and groups:
        shown.ungroup(rng.choice(groups))
    elif kind == "duplicate" and shown is root:
        # A copy whose failures nothing handles would rightly fail the run.
        handlers = [link.target.node_id for each in nodes for link in root.graph.outbound(each) if is_error(link)]
        root.duplicate(list(dict.fromkeys(nodes + handlers)))
    elif kind == "cut":
        text = shown.copy(nodes)
        remove_all(shown.graph, nodes, [])
        shown.paste(text)
        history.merge_last(2)
    elif kind in ("undo", "redo"):
        getattr(history, kind)()
    elif kind == "load":
        flow.save(folder / "saved.flow.json")
        return kind, jb.Flow.load(folder / "saved.flow.json")
    else:
        kind = "none"
    return kind, flow


def test_rearranging_a_flow_keeps_its_results(tmp_path):
    made = Counter()
    for seed in SEEDS:
        rng = random.Random(seed)
        flow, ordered = random_flow(rng)
        status, expected = results(flow, ordered)
        for step in range(EDITS):
            before = outline(flow)
            try:
                kind, flow = edit(flow, rng, tmp_path)
            except jb.EditError:
                assert outline(flow) == before, (seed, step)
                made["refused"] += 1
                continue
            made[kind] += 1
            now, given = results(flow, ordered)
            assert now == status, (seed, step, kind)
            # A failure in a sub-flow skips the gathering pins below all of its outputs.
            kept = {name: values for name, values in expected.items() if status == "completed" or name in given}
            assert given == kept, (seed, step, kind)
    assert min(made[kind] for kind in ("ungroup", "duplicate", "cut", "undo", "load", "refused")) >= len(SEEDS) / 4
    assert made["group"] > made["refused"], made
