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
from .links import connect
from .nodes import add_node, change_node, remove_node, store_values


def group(outer: Graph, node_ids: Collection[str], make_sub_flow: SubFlowMaker) -> str:
    """Replace the nodes by one, and return its id."""
    nodes = [node for node in outer.nodes.values() if node.id in node_ids and not is_hidden(node)]
    node_id = outer.free_id("group")
    builder = _Builder(outer, node_id, nodes)
    places = [node.position for node in nodes if node.position]
    with outer.edit():
        add_node(outer, make_sub_flow(builder.inner), node_id, {})
        if places:
            change_node(outer, node_id, position=(fmean(x for x, _ in places), fmean(y for _, y in places)))
        for link in builder.crossing:
            connect(outer, link.source, link.target, link.static)
        for node in nodes:
            remove_node(outer, node.id)
    return node_id


class _Builder:
    """The inner flow, with an input or output node wherever a wire crosses its border."""

    def __init__(self, outer: Graph, node_id: str, nodes: list[NodeData]) -> None:
        self.inner = Graph(node_id)
        self.crossing: list[Link] = []
        self._outer, self._node_id = outer, node_id
        self._pins: dict[object, End] = {}
        self._names: dict[bool, set[str]] = {True: set(), False: {ERROR_PIN}}
        inside = {node.id for node in nodes}
        with self.inner.edit():
            for node in nodes:
                self.inner.swap(None, replace(node, passed={}))
            for link in sorted(outer.links.values(), key=lambda link: link.serial):
                source, target = link.source, link.target
                if source.node_id in inside and target.node_id in inside:
                    connect(self.inner, source, target, link.static)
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
            return End(self._node_id)
        spec = self._outer.nodes[target.node_id].block.input_pins[target.pin]
        key = link if spec.reducer else (True, target)  # a gathering pin takes each of its links apart
        if key not in self._pins:
            border = self._border_node(key, target.pin, is_input=True, is_secret=spec.holds_secret)
            connect(self.inner, End(border, "result"), target)
        return self._pins[key]

    def _output_for(self, source: End) -> End:
        if source.pin is None:
            return End(self._node_id)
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
        self._pins[key] = End(self._node_id, name)
        block = registry.get("AgentInputBlock" if is_input else "AgentOutputBlock")
        node_id = add_node(self.inner, block, self.inner.free_id(f"{name}_{'in' if is_input else 'out'}"), {})
        store_values(self.inner, node_id, {"name": name, **({"secret": True} if is_secret else {})})
        return node_id
