"""What happens to a graph's nodes when the cell that defines their block is run again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...core.block.base import Block
from ...core.language import tr
from ...core.listeners import Listeners
from ...core.registry.registry import redefined, registry
from ...core.schemas.fields import FieldSpec
from ...core.types.annotations import type_name
from ...core.types.values import same
from ..data import Link, NodeData
from ..graph import Graph
from .links import unlink
from .nodes import change_node
from .renaming import Renames, swap_block


class Redefiner:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.on_news: Listeners[[list[str]]] = Listeners()
        """Told of each value and wire that moved to another pin, or lost its pin."""
        registry.on_define.add(self._block_defined)

    def _block_defined(self, definition: Block | type[Block], replaces: bool) -> None:
        if not replaces:
            return
        graph, news = self._graph, list[str]()
        with graph.edit(by_user=False):
            successors = {old: redefined(old, definition) for old in {node.block for node in graph.nodes.values()}}
            for node in list(graph.nodes.values()):
                old, new = node.block, successors[node.block]
                if new is not None:
                    renames = Renames(
                        _renamed(old.input_pins, new.input_pins), _renamed(old.output_pins, new.output_pins)
                    )
                    news += _news_of(graph, node, new, renames)
                    swap_block(graph, node.id, new, renames)
        if news:
            self.on_news.notify(news)


def _renamed(old: Mapping[str, FieldSpec], new: Mapping[str, FieldSpec]) -> dict[str, str]:
    """A pin was renamed if a new one has its place among the others, its type and its default."""
    gone, come = ([name for name in one if name not in other] for one, other in ((old, new), (new, old)))
    if len(gone) == len(come) == 1:
        pairs = [(gone[0], come[0])]
    else:
        pairs = [(one, other) for one, other in zip(old, new, strict=False) if one in gone and other in come]
    return {one: other for one, other in pairs if _is_alike(old[one], new[other])}


def _is_alike(one: FieldSpec, other: FieldSpec) -> bool:
    return (
        type_name(one.annotation) == type_name(other.annotation)  # by name, as the cell defines its classes anew
        and one.holds_secret == other.holds_secret
        and same(one.default(), other.default())
    )


def _news_of(graph: Graph, node: NodeData, block: Block, renames: Renames) -> Iterator[str]:
    inputs = [*node.values, *(link.target.pin for link in graph.inbound(node.id))]
    outputs = [link.source.pin for link in graph.outbound(node.id)]
    sides = [
        (inputs, node.block.input_pins, block.input_pins, renames.inputs),
        (outputs, node.block.output_pins, block.output_pins, renames.outputs),
    ]
    for used, before, after, names in sides:
        for pin in before:
            field = f"{node.title or node.id}.{pin}"
            if pin in used and pin in names:
                yield tr("{field} is now called {name}, and keeps what it had.", field=field, name=names[pin])
            elif pin in node.values and used is inputs and pin not in after:  # a wire to it stops the run anyway
                yield tr(
                    "{field}: {block} no longer has this pin. What it had is kept, but not used.",
                    field=field,
                    block=block.name,
                )


def rewrite(graph: Graph, node_id: str, block: Block) -> list[Link]:
    """Give one node an edited version of its block. Returns the wires that went with their pins."""
    with graph.edit():
        old = graph.node(node_id).block
        renames = Renames(_renamed(old.input_pins, block.input_pins), _renamed(old.output_pins, block.output_pins))
        hidden = {renames.inputs.get(name, name) for name in old.secret_inputs({})} - {*block.secret_inputs({})}
        swap_block(graph, node_id, block, renames)
        values = graph.node(node_id).values
        kept = {name: value for name, value in values.items() if name in block.input_pins and name not in hidden}
        change_node(graph, node_id, values=kept)
        lost = [link for link in graph.inbound(node_id) if link.target.pin not in (None, *block.input_pins)]
        lost += [link for link in graph.outbound(node_id) if link.source.pin not in (None, *block.output_pins)]
        unlink(graph, list(dict.fromkeys(lost)))
    return lost
