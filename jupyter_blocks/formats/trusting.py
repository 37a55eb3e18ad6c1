"""The code in a flow that waits for a person's trust, and giving it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ..graph.graph import Graph
from ..store import trust as trust_store
from .contents import Contents, tool_lists
from .placeholder import MissingBlock, with_values_read


def untrusted(graph: Graph) -> list[MissingBlock]:
    """The placeholders, at any depth, whose `recipe` has not been run."""
    return [block for block in Contents(graph).blocks if isinstance(block, MissingBlock) and block.awaits_trust]


def trust(graph: Graph, digests: Collection[str] | None = None) -> None:
    """Trust the recipes with these digests, or else all, and make their blocks. One that failed is tried again."""
    contents = Contents(graph)
    waiting = [block for block in contents.blocks if isinstance(block, MissingBlock)]
    agreed = [block.recipe.digest for block in waiting if block.recipe]
    trust_store.remember([digest for digest in agreed if digests is None or digest in digests])
    made = {id(block): block.made_if_trusted() for block in waiting if block.recipe}
    for each in contents.graphs:
        with each.edit(by_user=False, starts_runs=False):
            for node in list(each.nodes.values()):
                tools = {pin: [made.get(id(it), it) for it in given] for pin, given in tool_lists(node).items()}
                if made.get(id(node.block), node.block) is not node.block:
                    each.swap(node, with_values_read(replace(node, block=made[id(node.block)]), each))
                elif any(id(it) in made for given in tool_lists(node).values() for it in given):
                    passed = {pin: tools[pin] for pin in tools if node.passed.get(pin) is node.values[pin]}
                    each.swap(node, replace(node, values={**node.values, **tools}, passed={**node.passed, **passed}))
