"""Putting a sub-flow's nodes in the place of its node."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from statistics import fmean
from typing import Any

from ...core.block.kinds import BlockType
from ...core.errors import EditError
from ...core.language import tr
from ...core.registry.registry import registry
from ...core.schemas.schema import ERROR_PIN
from ...core.types.annotations import bare, class_of, members
from ..data import End, Link, NodeData, Options, PartPath, input_default, input_name
from ..graph import Graph, SubFlowMaker
from ..nesting import inner_graph
from ..paths import is_same_folder, wired_paths
from ..titles import short_name
from ..widget_nodes import is_hidden
from ..wiring import type_at
from .copying import Copier, copy_id
from .links import put_link
from .nodes import remove_node
from .undo import up_to_date

_BORDER = (BlockType.INPUT, BlockType.OUTPUT)


class Ungrouping:
    """It refuses a sub-flow whose node, inputs or outputs do more than pass values on."""

    def __init__(self, outer: Graph, node_id: str, make_sub_flow: SubFlowMaker) -> None:
        self._outer, self._node = outer, outer.node(node_id)
        inner = inner_graph(self._node.block)
        assert inner is not None
        self._inner = inner
        self._refuse_unless_plain()
        self._draft = outer.draft()
        """Takes each new node, so that the next one gets another id."""
        self._nodes: list[NodeData] = []
        self._ids: dict[str, str] = {}
        self._links: list[Link] = []
        copier = Copier(make_sub_flow, inner.folder, outer.folder)
        with self._draft.edit():
            for node in inner.nodes.values():
                if node.block.block_type not in _BORDER:
                    self._ids[node.id] = self._add(copier.node(node))
            self._wire()
        self._centre()

    @property
    def inside(self) -> list[str]:
        return [node.id for node in self._nodes if not is_hidden(node)]

    def apply(self, graph: Graph) -> None:
        """Make the edit, in the outer graph or a draft of it."""
        with graph.edit():
            for node in self._nodes:
                if node.id not in graph.nodes:
                    graph.swap(None, up_to_date(node))
            for link in self._links:
                put_link(graph, link)
            remove_node(graph, self._node.id)

    def _refuse_unless_plain(self) -> None:
        node, outer, inner = self._node, self._outer, self._inner
        if node.options._replace(concurrency=None) != Options():
            raise EditError(tr("Its options hold for all of it: set them back first."))
        if any(link.source.pin == ERROR_PIN for link in outer.outbound(node.id)):
            raise EditError(tr("Its error pin is wired, and stands for all of its nodes."))
        if not is_same_folder(inner.folder, outer.folder) and wired_paths(inner, inner.nodes):
            raise EditError(tr("A path that it gets on a wire starts from another folder than this flow's."))
        borders = [each for each in inner.nodes.values() if each.block.block_type in _BORDER]
        names = Counter((each.block.block_type, each.values.get("name")) for each in borders)
        for each in borders:
            if names[each.block.block_type, each.values.get("name")] > 1 or not self._only_passes_on(each):
                raise EditError(tr("{node} does more than pass its value on.", node=short_name(each)))

    def _only_passes_on(self, border: NodeData) -> bool:
        inbound, outbound = self._inner.inbound(border.id), self._inner.outbound(border.id)
        if border.block.block_type is BlockType.OUTPUT:
            is_wired_whole = bool(inbound) and all(link.target == End(border.id, "value") for link in inbound)
            return border.block.is_built_in and is_wired_whole and not outbound and not border.values.get("format")
        feeds = self._feeds(border)
        if inbound or any(link.source.pin != "result" for link in outbound) or any(link.target.path for link in feeds):
            return False
        if not border.block.is_built_in or border.block.effects or (border.values.get("secret") and not feeds):
            return False
        wanted = bare(border.block.run_input_type(border.values))
        kinds = {class_of(option) for option in members(wanted)}
        given = [type_at(self._outer, link.source, is_source=True) for link in feeds] or [type(self._value_of(border))]
        return wanted is Any or all(bare(option) in kinds for each in given for option in members(each))

    def _feeds(self, border: NodeData) -> list[Link]:
        return [link for link in self._outer.inbound(self._node.id) if link.target.pin == input_name(border)]

    def _value_of(self, border: NodeData) -> Any:
        return self._node.values.get(input_name(border) or "", input_default(border))

    def _add(self, node: NodeData) -> str:
        node = replace(
            node, id=node.id if is_hidden(node) else copy_id(self._draft, node.id), passed={}, is_from_code=False
        )
        if node.id not in self._draft.nodes:
            self._draft.swap(None, node)
        self._nodes.append(node)
        return node.id

    def _sources_of(self, link: Link) -> list[Link]:
        """A link of the inner graph, as links from wherever its values come from once the border is gone."""
        source = self._inner.nodes[link.source.node_id]
        feeds = self._feeds(source) if source.block.block_type is BlockType.INPUT else []
        if feeds:
            return [feed._replace(source=_part_of(feed.source, link.source.path)) for feed in feeds]
        if source.block.block_type is not BlockType.INPUT:
            return [link._replace(source=link.source._replace(node_id=self._ids[source.id]))]
        if source.id not in self._ids:
            held = NodeData(source.id, registry.get("StoreValueBlock"), {"input": self._value_of(source)})
            self._ids[source.id] = self._add(replace(held, position=source.position, title=input_name(source)))
        return [link._replace(source=End(self._ids[source.id], "output", link.source.path))]

    def _wire(self) -> None:
        inner, outer, own_id = self._inner, self._outer, self._node.id
        for link in sorted(inner.links.values(), key=lambda link: link.serial):
            target = inner.nodes[link.target.node_id]
            for each in self._sources_of(link):
                if target.block.block_type is not BlockType.OUTPUT:
                    end = link.target._replace(node_id=self._ids[target.id])
                    self._links.append(each._replace(target=end, serial=link.serial))
                    continue
                for onward in outer.outbound(own_id):
                    if onward.source.pin == str(target.values.get("name", target.id)):
                        self._links.append(onward._replace(source=_part_of(each.source, onward.source.path)))
        for node_id in self.inside:  # an ordering link held, or waited for, all of it
            self._links += [each._replace(target=End(node_id)) for each in outer.inbound(own_id) if not each.target.pin]
            self._links += [
                each._replace(source=End(node_id)) for each in outer.outbound(own_id) if not each.source.pin
            ]
        if any(own_id in (link.source.node_id, link.target.node_id) for link in self._links):
            raise EditError(tr("It is wired to itself."))
        if len({link[:2] for link in self._links}) < len(self._links):
            raise EditError(tr("Two of its wires would become one."))

    def _centre(self) -> None:
        """Lay the nodes out as they were inside, around where the sub-flow's node was."""
        places, centre = [node.position for node in self._nodes if node.position], self._node.position
        if places and centre:
            dx, dy = (centre[axis] - round(fmean(place[axis] for place in places)) for axis in (0, 1))
            self._nodes = [
                replace(node, position=node.position and (node.position[0] + dx, node.position[1] + dy))
                for node in self._nodes
            ]


def _part_of(end: End, path: PartPath) -> End:
    return end._replace(path=(*end.path, *path))
