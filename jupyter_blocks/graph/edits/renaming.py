"""Moving a node's values and wires to the new names of its pins."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from ...core.block.base import Block
from ..data import End
from ..graph import Graph


class Renames(NamedTuple):
    """New names by old ones."""

    inputs: Mapping[str, str]
    outputs: Mapping[str, str]


def pin_names(now: Mapping[str, str | None], earlier: Mapping[str, str]) -> dict[str, str]:
    """The pin that each input or output node of a sub-flow stands for, by the node's id.

    While a name is typed it may be empty or another's for a moment. The node then stays with its earlier pin.
    """
    counts = Counter(now.values())
    names = {
        node_id: name if name and counts[name] == 1 else earlier.get(node_id, name) for node_id, name in now.items()
    }
    return {node_id: name for node_id, name in names.items() if name is not None}


def renamed(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """From two results of `pin_names`. A pin that another node still stands for keeps its name."""
    staying = {name for node_id, name in before.items() if after.get(node_id) == name}
    return {name: after[node_id] for node_id, name in before.items() if node_id in after and name not in staying}


def swap_block(graph: Graph, node_id: str, block: Block, renames: Renames) -> None:
    """Give a node a new version of its block."""

    def moved_end(end: End, names: Mapping[str, str]) -> End:
        return end._replace(pin=names.get(end.pin, end.pin)) if end.node_id == node_id and end.pin else end

    with graph.edit():
        node = graph.node(node_id)
        values, passed = node.values, node.passed
        if renames.inputs:
            # A value that was left under the new name, from a pin that is gone, must not take the pin over.
            values, passed = (
                {
                    renames.inputs.get(name, name): value
                    for name, value in each.items()
                    if name in renames.inputs or name not in renames.inputs.values()
                }
                for each in (values, passed)
            )
        graph.swap(node, replace(node, block=block, values=values, passed=passed))
        moved = {}
        for link in dict.fromkeys(graph.inbound(node_id) + graph.outbound(node_id)):
            new = link._replace(
                source=moved_end(link.source, renames.outputs), target=moved_end(link.target, renames.inputs)
            )
            if new != link:
                moved[link] = new
        for link in moved:  # all go first, as two pins may have swapped names
            graph.swap(link, None)
        for link in moved.values():
            graph.swap(graph.links.get((link.source, link.target)), link)
