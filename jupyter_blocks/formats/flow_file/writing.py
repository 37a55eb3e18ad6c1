"""A graph as the data of a flow file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ...core.block.base import Block
from ...core.schemas.fields import UNSET
from ...core.types.values import same
from ...engine.sub_flow import SubFlowBlock
from ...graph.data import End, Link, NodeData, Options
from ...graph.graph import Graph
from ...graph.nesting import graphs_in, moving_with
from ...graph.paths import moving, relocated
from ...graph.pins import Pin
from ...graph.widget_nodes import is_hidden
from ..encoding.document import FORMAT, NODE_KEYS_OF_VERSION_2
from ..encoding.masking import masked, masking
from ..encoding.notices import Omission, pin_types
from ..encoding.storable import encode_all, storable
from ..placeholder import MissingBlock


def visible_links(graph: Graph, node_ids: Collection[str]) -> list[Link]:
    links = (link for link in graph.links.values() if all(end.node_id in node_ids for end in link[:2]))
    return sorted(links, key=lambda link: link.serial)


def keyword_for(node: NodeData, name: str, graph: Graph) -> Any:
    """The keyword of `flow.add` that gives a pin what it has now; UNSET if that is no one value or wire."""
    links = [link for link in graph.inbound(node.id) if link.target.pin == name]
    if not links:
        return node.values.get(name, UNSET)
    return Pin(graph.identity, links[0].source, True) if len(links) == 1 and not links[0].target.path else UNSET


def _free_key(name: str, taken: Collection[str]) -> str:
    keys = (name if number == 1 else f"{name} {number}" for number in range(1, len(taken) + 2))
    return next(key for key in keys if key not in taken)


def _end(end: End) -> list[Any]:
    return [end.node_id] if end.pin is None else [end.node_id, end.pin, *end.path]


def _number(value: float) -> float:
    return int(value) if value == int(value) else value


def _present(**entries: Any) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


class Writer:
    """Writes one document. `folder` is where its relative paths will start from, if that is known."""

    def __init__(self, folder: Path | None = None) -> None:
        self.omissions: list[Omission] = []
        self._folder = folder
        self._block_keys: dict[Block, str] = {}
        self._blocks: dict[str, dict[str, Any]] = {}
        self._flow_keys: dict[Graph, str] = {}
        self._flows: dict[str, dict[str, Any]] = {}
        self._shared_ids: set[str] = set()
        self._moving: list[Graph] = []

    def document(self, graph: Graph, only: Collection[str] | None = None) -> dict[str, Any]:
        """With `only`, it holds just those nodes, and nothing of what code gave them."""
        graphs, self._moving = graphs_in(graph), moving_with(graph)
        functions = {node.block for each in graphs for node in list(each.nodes.values())}
        counts = Counter(block.id for block in functions if not isinstance(block.defined_by, type))
        self._shared_ids = {id for id, count in counts.items() if count > 1}  # closures from one factory
        with masking(graphs):
            flow = self._flow(graph, "", only)
        positions = flow.pop("positions", None)
        rest = _present(blocks=dict(sorted(self._blocks.items())), flows=self._flows, positions=positions)
        nodes = (node for each in (flow, *self._flows.values()) for node in each["nodes"].values())
        version = 2 if any(NODE_KEYS_OF_VERSION_2 & node.keys() for node in nodes) else 1
        return {"format": FORMAT, "version": version, **flow, **rest}

    def _flow(self, graph: Graph, prefix: str, only: Collection[str] | None = None) -> dict[str, Any]:
        with graph.lock:
            nodes = {id: n for id, n in graph.nodes.items() if not is_hidden(n) and (only is None or id in only)}
            entries = {id: self._node(node, graph, prefix, with_code=only is None) for id, node in nodes.items()}
            links = visible_links(graph, nodes)
        return {
            "name": masked(graph.name),
            **_present(description=masked(graph.description)),
            "nodes": entries,
            "links": [
                {"from": _end(source), "to": _end(target), **({} if static is None else {"static": static})}
                for source, target, static, _ in links
            ],
            **_present(positions={id: [*map(_number, node.position)] for id, node in nodes.items() if node.position}),
        }

    def _node(self, node: NodeData, graph: Graph, prefix: str, *, with_code: bool) -> dict[str, Any]:
        rebase = None
        if self._folder and node.block.path_pins:
            if graph in self._moving:
                rebase = moving(graph.folder, self._folder)
            else:  # a sub-flow from elsewhere, which will be read as if it lay beside the file
                node = relocated(node, graph.folder, self._folder)
        values, left_out = storable(node, graph, rebase)
        self.omissions += [Omission(f"{prefix}{node.id}.{name}", what) for name, what in left_out.items()]
        if isinstance(node.block, SubFlowBlock):
            entry: dict[str, Any] = {"flow": self._flow_key(node.block.graph, f"{prefix}{node.id}/")}
        else:
            entry = {"block": self._block_key(node.block)}
        texts = {"title": masked(node.title or ""), "description": masked(node.description)}
        entry |= _present(**texts, values=values, left_out=left_out)
        for name, value, default in zip(Options._fields, node.options, Options(), strict=True):
            if value is not None and value not in (default, float("inf")):
                entry[name] = value if isinstance(value, bool) else _number(value)
        return (
            entry | self._from_code(node, graph, left_out)
            if with_code and (node.passed or node.is_from_code)
            else entry
        )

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
        return _present(from_code=sorted(unedited), code_gave=whole) or {"from_code": []}

    def _flow_key(self, graph: Graph, prefix: str) -> str:
        if graph not in self._flow_keys:
            key = self._flow_keys[graph] = _free_key(masked(graph.name), self._flows)
            self._flows[key] = {}  # takes the key before a flow further in can
            self._flows[key] = self._flow(graph, prefix)
        return self._flow_keys[graph]

    def _block_key(self, block: Block) -> str:
        if block not in self._block_keys:
            entry = self._block_entry(block)
            key = block.name
            if self._blocks.get(key, entry) != entry:
                key, entry = _free_key(key, self._blocks), {**entry, "name": block.name}
            self._block_keys[block], self._blocks[key] = key, entry
        return self._block_keys[block]

    def _block_entry(self, block: Block) -> dict[str, Any]:
        if isinstance(block, MissingBlock):
            return block.entry.model_dump(exclude_defaults=True, exclude={"name"})
        has_arguments = isinstance(block.defined_by, type) and any(block.constructor_arguments)
        made = _present(made_in_code=has_arguments or block.id in self._shared_ids or block.name == "<lambda>")
        if block.is_built_in:
            return {"id": block.id, **made}
        secret = sorted(name for name, spec in block.input_pins.items() if spec.secret or spec.has_secret_items)
        pins = {"inputs": pin_types(block.input_pins), "outputs": pin_types(block.output_pins)}
        return {"id": block.id, **pins, **_present(secret_inputs=secret), **made}
