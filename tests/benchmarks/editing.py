"""How long one edit of an open flow holds the kernel, on 10 nodes and on 1,000.

python -m tests.benchmarks.editing [saving] [drawing]

It runs in a real kernel, where each message to the browser is also encoded and sent.
"""

import itertools
import sys
import time
from pathlib import Path

import jupyter_blocks as jb
from jupyter_blocks.flow import workspace_of
from jupyter_blocks.graph.edits.nodes import move_nodes
from tests.benchmarks.timing import machine, medians, ready
from tests.kernel import Kernel

SIZES = (10, 1_000)
numbers = itertools.count(1)


def opened_chain(size):
    """Each node has a wire, a stored value and a place on the canvas."""
    flow, value = jb.Flow(), 0
    for number in range(size):
        value = flow.add(jb.blocks.StoreValueBlock, f"n{number}", input=value, data="text").outputs.output
    move_nodes(workspace_of(flow).graph, {f"n{number}": (240 * number, 0) for number in range(size)})
    path = Path(f"{next(numbers)}.flow.json")
    flow.save(path)
    return jb.Flow.open(path)


def set_a_value(flow):
    flow["n5"].set(data=f"text {next(numbers)}")


def change_a_wire(flow):
    is_usual = workspace_of(flow).graph.inbound("n5")[0].source.node_id == "n4"
    flow["n5"].set(input=flow["n3" if is_usual else "n4"].outputs.output)


def add_or_remove_a_node(flow):
    if "new" in workspace_of(flow).graph.nodes:
        flow.remove(flow["new"])
    else:
        flow.add(jb.blocks.StoreValueBlock, "new", input=1)


def compare(name, edits):
    for label, clock in (("elapsed", time.perf_counter), ("processor", time.process_time)):
        small, large = medians({str(size): ready(edit) for size, edit in edits.items()}, 21, clock).values()
        print(f"  {name:<24}{label:<10}{small * 1e3:7.1f} ms{large * 1e3:7.1f} ms{large / small:7.2f} times")


def saving():
    print("\nAn edit, until its file is on the disk")
    flows = {size: opened_chain(size) for size in SIZES}
    for edit in (set_a_value, change_a_wire, add_or_remove_a_node):
        compare(edit.__name__.replace("_", " "), {size: lambda f=flow, e=edit: e(f) for size, flow in flows.items()})
    assert all(workspace_of(flow).file.state == "saved" for flow in flows.values())


def drawing(has_run=False):
    print(f"\nA command of the canvas, until it is saved and drawn, {'after' if has_run else 'before'} a run")
    flows = {size: opened_chain(size) for size in SIZES}
    for flow in flows.values() if has_run else ():
        flow.run()
    editors = {size: jb.FlowEditor(flow) for size, flow in flows.items()}

    def move_a_node(editor):
        editor._perform({"type": "move", "positions": {"n5": [next(numbers), 100]}})

    def remove_or_undo(editor):
        is_there = "n9" in editor._root.graph.nodes
        editor._perform({"type": "remove", "nodes": ["n9"], "links": []} if is_there else {"type": "undo"})

    for edit in (move_a_node, remove_or_undo):
        compare(edit.__name__.replace("_", " "), {size: lambda f=one, e=edit: e(f) for size, one in editors.items()})
    for editor in editors.values():
        editor.close()


def print_from(kernel, code):
    """`kernel.run` would give up after a minute. This waits for as long as messages come."""
    cell = kernel.start(code)
    while not cell.has_ended:
        kernel.wait_until(lambda seen=len(cell.messages): len(cell.messages) > seen)  # noqa: B008
    print(cell.printed, cell.error or "", sep="", end="")


if __name__ == "__main__":
    print(machine())
    sections = {"saving": ["saving()"], "drawing": ["drawing()", "drawing(has_run=True)"]}
    with Kernel() as kernel:
        kernel.run(f"import os, sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})")
        kernel.run("os.environ['JUPYTER_BLOCKS_HOME'] = os.getcwd(); from tests.benchmarks import editing")
        for section in sys.argv[1:] or sections:
            for call in sections[section]:
                print_from(kernel, f"editing.{call}")
