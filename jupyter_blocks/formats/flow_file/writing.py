"""A graph as a flow file's document, ready for `laid_out`."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.schemas.fields import UNSET
from ...core.types.values import same
from ...engine.sub_flow import SubFlowBlock
from ...graph.data import End, Link, NodeData, Options
from ...graph.graph import Graph
from ...graph.nesting import graphs_in, moving_with
from ...graph.paths import is_same_folder, moving, relocated
from ...graph.pins import Pin
from ...graph.widget_nodes import WidgetBlock, is_hidden
from ..contents import BLOCK_TAG, FLOW_TAG, Contents, block_of_tool, tool_lists
from ..encoding.document import FORMAT, KEYS_OF_VERSION_2
from ..encoding.masking import masked, masked_spellings, masking
from ..encoding.notices import Omission
from ..encoding.storable import encode_all, storable
from ..encoding.text import Lines, link_line, node_lines, position_line
from ..encoding.values import Unread
from .block_table import BlockTable, free_key, present
from .limits import flows_used
from .memory import GraphMemory, NodeText, is_self_contained

_NOT_LISTED = (SubFlowBlock, WidgetBlock)


def visible_links(graph: Graph, node_ids: Collection[str]) -> list[Link]:
    links = (link for link in graph.links.values() if all(end.node_id in node_ids for end in link[:2]))
    return sorted(links, key=lambda link: link.serial)


def keyword_for(node: NodeData, name: str, graph: Graph) -> Any:
    """The keyword of `flow.add` that gives a pin what it has now; UNSET if that is no one value or wire."""
    links = [link for link in graph.inbound(node.id) if link.target.pin == name]
    if not links:
        return node.values.get(name, UNSET)
    return Pin(graph.identity, links[0].source, True) if len(links) == 1 and not links[0].target.path else UNSET


def _end(end: End) -> list[Any]:
    return [end.node_id] if end.pin is None else [end.node_id, end.pin, *end.path]


def _number(value: float) -> float:
    return int(value) if value == int(value) else value


class Writer:
    """Writes one document. `folder` is where its relative paths will start from, if that is known."""

    def __init__(self, folder: Path | None = None, earlier: Mapping[Graph, GraphMemory] | None = None) -> None:
        """`earlier` is the `memory` of the writer that last wrote the same whole flow."""
        self.omissions: list[Omission] = []
        self.memory: dict[Graph, GraphMemory] = {}
        self._earlier = earlier or {}
        self.flows_used: dict[str | None, list[str]] = {}
        """The sub-flow of each such node and tool, by the flow that it is in; None is the outermost."""
        self._folder = folder
        self.refusals: list[str] = []
        """Why code that should have been stored was not."""
        self._blocks = BlockTable((), with_code=None)
        self._needs_version_2 = False
        self._open: list[Graph] = []
        self._flow_keys: dict[Graph, str] = {}
        self._flows: dict[str, dict[str, Any]] = {}
        self._moving: list[Graph] = []

    def document(self, graph: Graph, only: Collection[str] | None = None) -> dict[str, Any]:
        """With `only`, it holds just those nodes, and nothing of what code gave them."""
        contents, self._moving = Contents(graph, only), moving_with(graph)
        with masking({*contents.graphs, *graphs_in(graph)}):
            self._blocks = BlockTable(contents.blocks, with_code=graph.with_code)
            flow = self._flow(graph, "", only)
        self.refusals = self._blocks.refusals
        self._blocks.trust_own_code()
        entries, positions = dict(sorted(self._blocks.entries.items())), flow.pop("positions", None)
        rest = present(with_code=graph.with_code, code=self._blocks.code, blocks=entries, flows=self._flows)
        parts = (flow, rest, *self._flows.values(), *entries.values())
        is_new = any(KEYS_OF_VERSION_2 & each.keys() for each in parts) or self._needs_version_2
        return {"format": FORMAT, "version": 2 if is_new else 1, **flow, **rest, **present(positions=positions)}

    def _flow(self, graph: Graph, prefix: str, only: Collection[str] | None = None) -> dict[str, Any]:
        self._open.append(graph)
        with graph.lock:
            nodes = graph.some_nodes(only)
            memory = self._memory_of(graph, nodes)
            links = memory.links(graph, lambda link: self._link(link, graph, only))
            texts = memory.nodes(
                nodes,
                lambda node: self._node(node, graph, prefix, with_code=only is None),
                lambda node: self._may_keep(node, graph),
            )
        self._open.pop()
        for node, text in zip(nodes, texts, strict=True):
            if text.left_out:
                self.omissions += [Omission(f"{prefix}{node.id}.{pin}", what) for pin, what in text.left_out.items()]
            if text.needs_version_2:
                self._needs_version_2 = True
        return {
            "name": masked(graph.name),
            **present(description=masked(graph.description), cache=graph.cache and only is None),
            "nodes": Lines([text.entry for text in texts if text.entry]),
            "links": links,
            **present(positions=Lines([text.position for text in texts if text.position])),
        }

    def _memory_of(self, graph: Graph, nodes: list[NodeData]) -> GraphMemory:
        circumstances = (self._folder, graph.folder or Path.cwd(), masked_spellings())
        memory = self._earlier.get(graph)
        if memory is None or memory.circumstances != circumstances:
            memory = GraphMemory(circumstances)
        blocks = (block for block in {node.block: None for node in nodes} if not isinstance(block, _NOT_LISTED))
        memory.note_block_keys({block: self._blocks.key_of(block) for block in blocks})
        self.memory[graph] = memory
        return memory

    def _may_keep(self, node: NodeData, graph: Graph) -> bool:
        """What a path becomes in another folder depends on the files that are there."""
        has_moving_paths = node.block.path_pins and not is_same_folder(graph.folder, self._folder)
        return not has_moving_paths and is_self_contained(node, graph)

    def _link(self, link: Link, graph: Graph, only: Collection[str] | None) -> str:
        source, target, static, _ = link
        for end in (source, target):
            if is_hidden(graph.nodes[end.node_id]) or (only is not None and end.node_id not in only):
                return ""
        entry = {"from": _end(source), "to": _end(target), **({} if static is None else {"static": static})}
        return link_line(entry, graph in self._flow_keys)

    def _node(self, node: NodeData, graph: Graph, prefix: str, *, with_code: bool) -> NodeText:
        if is_hidden(node):
            return NodeText()
        rebase = None
        if self._folder and node.block.path_pins:
            if graph in self._moving:
                rebase = moving(graph.folder, self._folder)
            else:  # a sub-flow from elsewhere, which will be read as if it lay beside the file
                node = relocated(node, graph.folder, self._folder)
        values, left_out = storable(self._with_tools_named(node, prefix), graph, rebase)
        if isinstance(node.block, SubFlowBlock):
            entry: dict[str, Any] = {"flow": self._flow_key(node.block.graph, f"{prefix}{node.id}/")}
        else:
            entry = {"block": self._blocks.key_of(node.block)}
        texts = {"title": masked(node.title or ""), "description": masked(node.description)}
        entry |= present(**texts, values=values, left_out=left_out)
        for name, value, default in zip(Options._fields, node.options, Options(), strict=True):
            if value is not None and value not in (default, float("inf")):
                entry[name] = value if isinstance(value, bool) else _number(value)
        if with_code and (node.passed or node.is_from_code):
            entry |= self._from_code(node, graph, left_out)
        key = self._flow_keys.get(graph)
        self.flows_used.setdefault(key, []).extend(flows_used([(entry.get("flow"), values)]))
        is_sub_flow = key is not None
        position = position_line(node.id, [*map(_number, node.position)], is_sub_flow) if node.position else ""
        is_new = not KEYS_OF_VERSION_2.isdisjoint(entry)
        return NodeText(node_lines(node.id, entry, is_sub_flow), position, left_out, is_new)

    def _with_tools_named(self, node: NodeData, prefix: str) -> NodeData:
        """A tool that the registry could not give back is stored as a key of `flows` or of `blocks`."""

        def named(tool: Any) -> Any:
            block = block_of_tool(tool)
            if isinstance(block, SubFlowBlock) and block.graph not in self._open:
                reference = {FLOW_TAG: self._flow_key(block.graph, f"{prefix}{node.id}/")}
            elif block is not None and self._blocks.can_make(block):
                reference = {BLOCK_TAG: self._blocks.key_of(block)}
            else:
                return tool
            self._needs_version_2 = True
            return Unread(reference)

        tools = {pin: [*map(named, given)] for pin, given in tool_lists(node).items()}
        return replace(node, values={**node.values, **tools}) if tools else node

    def _from_code(self, node: NodeData, graph: Graph, left_out: Collection[str]) -> dict[str, Any]:
        """What is left out is not recorded as given, so that the cell gives it again."""
        passed = {name: value for name, value in node.passed.items() if name not in left_out and value is not UNSET}
        unedited = []
        for name, value in passed.items():
            now = keyword_for(node, name, graph)
            if (isinstance(now, Pin) and value == now) if isinstance(value, Pin) else same(value, now):
                unedited.append(name)
        gave = encode_all(node, {name: value for name, value in passed.items() if name not in unedited})
        whole = {name: value for name, value in gave.values.items() if name not in gave.left_out}
        return present(from_code=sorted(unedited), code_gave=whole) or {"from_code": []}

    def _flow_key(self, graph: Graph, prefix: str) -> str:
        if graph not in self._flow_keys:
            key = self._flow_keys[graph] = free_key(masked(graph.name), self._flows)
            self._flows[key] = {}  # takes the key before a flow further in can
            self._flows[key] = self._flow(graph, prefix)
        return self._flow_keys[graph]
