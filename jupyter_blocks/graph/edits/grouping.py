"""Moving nodes into a sub-flow that does what they did."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from statistics import fmean

from ...core.block.kinds import BlockType
from ...core.registry.registry import registry
from ...core.schemas.schema import ERROR_PIN
from ..data import End, Link, NodeData
from ..graph import Graph, SubFlowMaker
from ..widget_nodes import is_hidden
from .links import connect, put_link
from .nodes import add_node, remove_node, store_values


class Grouping:
    """A sub-flow of some nodes, with an input or output node wherever a wire crosses its border."""

    def __init__(self, outer: Graph, node_ids: Collection[str], make_sub_flow: SubFlowMaker) -> None:
        nodes = [node for node in outer.nodes.values() if node.id in node_ids and not is_hidden(node)]
        self.inside = [node.id for node in nodes]
        self.node_id = outer.free_id("group")
        self.crossing: list[Link] = []
        """The wires of the sub-flow's node."""
        self._outer, self.inner = outer, Graph(self.node_id)
        self.inner.folder = outer.folder
        self._pins: dict[object, End] = {}
        self._names: dict[bool, set[str]] = {True: set(), False: {ERROR_PIN}}
        with self.inner.edit():
            self._fill(nodes)
        places = [node.position for node in nodes if node.position]
        position = (round(fmean(x for x, _ in places)), round(fmean(y for _, y in places))) if places else None
        self._node = NodeData(self.node_id, make_sub_flow(self.inner), position=position)

    def apply(self, graph: Graph) -> None:
        """Put the sub-flow in the place of its nodes, in the outer graph or a draft of it."""
        with graph.edit():
            graph.swap(None, self._node)
            for link in self.crossing:
                put_link(graph, link)
            for node_id in self.inside:
                remove_node(graph, node_id)

    def _fill(self, nodes: list[NodeData]) -> None:
        outer, inside = self._outer, set(self.inside)
        for node in nodes:
            self.inner.swap(None, replace(node, passed={}, is_from_code=False))
        for link in sorted(outer.links.values(), key=lambda link: link.serial):
            source, target = link.source, link.target
            if source.node_id in inside and target.node_id in inside:
                put_link(self.inner, link)
            elif target.node_id in inside:
                self.crossing.append(link._replace(target=self._input_for(link)))
            elif source.node_id in inside:
                self.crossing.append(link._replace(source=self._output_for(source)))
        for node in nodes:  # what the last nodes give would otherwise be out of sight
            is_last = not outer.outbound(node.id) and node.block.block_type is not BlockType.NOTE
            for pin in node.block.output_pins if is_last else ():
                if pin != ERROR_PIN:
                    self._output_for(End(node.id, pin))

    def _input_for(self, link: Link) -> End:
        target = link.target
        if target.pin is None:
            return End(self.node_id)
        spec = self._outer.nodes[target.node_id].block.input_pins[target.pin]
        # A gathering pin takes each of its links apart.
        key = link if spec.reducer and not target.path else (True, target)
        if key not in self._pins:
            border = self._border_node(key, target.pin, is_input=True, is_secret=spec.holds_secret)
            put_link(self.inner, Link(End(border, "result"), target, None, link.serial))
        return self._pins[key]

    def _output_for(self, source: End) -> End:
        if source.pin is None:
            return End(self.node_id)
        key = (False, source)
        if key not in self._pins:
            spec = self._outer.nodes[source.node_id].block.output_pins[source.pin]
            border = self._border_node(key, source.pin, is_input=False, is_secret=spec.holds_secret)
            connect(self.inner, source, End(border, "value"))
        return self._pins[key]

    def _border_node(self, key: object, pin: str, *, is_input: bool, is_secret: bool) -> str:
        taken = self._names[is_input]
        name = next(each for each in (pin, *(f"{pin}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)
        taken.add(name)
        self._pins[key] = End(self.node_id, name)
        block = registry.get("AgentInputBlock" if is_input else "AgentOutputBlock")
        node_id = add_node(self.inner, block, self.inner.free_id(f"{name}_{'in' if is_input else 'out'}"))
        store_values(self.inner, node_id, {"name": name, **({"secret": True} if is_secret else {})})
        return node_id
