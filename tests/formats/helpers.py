import json
import linecache
import textwrap
import uuid

import jupyter_blocks as jb
from jupyter_blocks import blocks


def cell(source):
    """Run code as a notebook's cell would, and give its names."""
    names = {"__name__": "__main__", "jb": jb}
    exec(compile(textwrap.dedent(source), "<cell>", "exec"), names)
    return names


def run_cell(source, names):
    """The same in these names, and with source that can be found again."""
    source, file = textwrap.dedent(source), f"<cell {uuid.uuid4().hex}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec", dont_inherit=True), names)
    jb.registry.settle()
    return names


def unique(stem):
    """A block name that no other test has defined."""
    return f"{stem}_{uuid.uuid4().hex[:8]}"


def outline(flow):
    """What two equal flows have in common. Links into one pin keep their order, since gathering follows it."""
    return _outline(flow._graph)


def _outline(graph):
    nodes = {
        id: (_outline(node.block.graph) if hasattr(node.block, "graph") else node.block.id, node.values, node.options)
        for id, node in graph.nodes.items()
    }
    links = {}
    for link in sorted(graph.links.values(), key=lambda link: link.serial):
        links.setdefault(link.target, []).append((link.source, link.static))
    return graph.name, nodes, links


def saved_and_loaded(flow, folder):
    flow.save(folder / "copy.flow.json")
    return jb.Flow.load(folder / "copy.flow.json")


def rebuilt(flow):
    names = {}
    exec(flow.to_python(), names)
    return names["flow"]


def edit_file(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def document(nodes=None, **parts):
    return {"format": "jupyter_blocks.flow", "version": 1, "nodes": nodes or {}, **parts}


def doubling(name="Double"):
    flow = jb.Flow(name)
    number = flow.add(blocks.AgentInputBlock, "n", name="n")
    twice = flow.add(blocks.CalculatorBlock, "twice", operation="Multiply", a=number.outputs.result, b=2)
    flow.add(blocks.AgentOutputBlock, "out", name="doubled", value=twice.outputs.result)
    return flow


def tangle():
    """A flow with one of everything: parts of pins, a merge, static and ordering links, a loop and a sub-flow."""
    flow, inner = jb.Flow("Tangle"), doubling()
    out = flow.add(blocks.AgentOutputBlock, "out", name="texts")
    each = flow.add(blocks.StepThroughItemsBlock, "each", items=[{"n": [1]}, {"n": [2]}])
    double = flow.add(inner, "double", n=each.outputs.item["n"][0]).configure(retries=2, timeout=30, concurrency=3)
    again = flow.add(inner, "again", n=5)
    pair = flow.add(blocks.CreateDictionaryBlock, "pair", values={"unit": "kg", "n": double.outputs.doubled})
    flow.connect(again.outputs.doubled, pair.inputs.values["more"][1], static=True)
    flow.connect(pair.outputs.dictionary, out.inputs.value, static=False)
    flow.connect(each, again)
    gate = flow.add(blocks.ConditionBlock, "gate", operator="<", value2=3)
    step = flow.add(blocks.CalculatorBlock, "step", operation="Add", a=gate.outputs.yes_output, b=1)
    flow.connect(step.outputs.result, gate.inputs.value1)
    flow.connect(flow.add(blocks.StoreValueBlock, "seed", input=0).outputs.output, gate.inputs.value1)
    return flow
