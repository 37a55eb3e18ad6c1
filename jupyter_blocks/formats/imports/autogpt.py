"""AutoGPT Platform's exports."""

from __future__ import annotations

import contextlib
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import Any

from ...core.block.base import Block, spelled_out
from ...core.block.kinds import BlockType
from ...core.language import tr
from ...core.schemas.schema import ERROR_PIN
from ...core.types.conversion import Misfit
from ...graph.parts import LARGEST_INDEX, place
from ...graph.titles import is_readable
from ..encoding.document import DEEPEST_VALUE, BlockEntry
from ..lookup import find_block
from .autogpt_ids import DRIVE_INPUT_ID, NAMES, RENUMBERED, SUB_FLOW_ID
from .common import LenientModel, Position, imported_values, refuse_duplicate_ids
from .readability import numbered

_SEPARATOR = re.compile(r"_([#$@])_")
_TOOL_PIN = "tools_^_"
_Signature = tuple[frozenset[str], frozenset[str]]


class _Metadata(LenientModel):
    position: Position | None = None
    customized_name: str | None = None


class _Link(LenientModel):
    source_id: str
    source_name: str
    sink_id: str
    sink_name: str
    is_static: bool | None = None


class _Node(LenientModel):
    id: str
    block_id: str
    input_default: dict[str, Any] | None = None
    metadata: _Metadata | None = None
    input_links: list[_Link] | None = None
    output_links: list[_Link] | None = None

    @property
    def current_block_id(self) -> str:
        return RENUMBERED.get(self.block_id, self.block_id)


class _Graph(LenientModel):
    id: str | None = None
    version: str | None = None
    name: str | None = None
    description: str | None = None
    nodes: list[_Node]
    links: list[_Link] | None = None
    input_schema: Any = None
    output_schema: Any = None


class _Export(_Graph):
    sub_graphs: list[_Graph] | None = None


def from_autogpt(data: Mapping[str, Any], notes: list[str]) -> dict[str, Any]:
    return _Importer(_Export.model_validate(data), notes).document()


def _split(name: str) -> list[str | int]:
    """`item_#_k_$_1` as `["item", "k", 1]`. A tool's pin is one name, whatever is in it."""
    if name.startswith(_TOOL_PIN):
        return [name]
    pin, *rest = _SEPARATOR.split(name)
    parts = zip(rest[::2], rest[1::2], strict=True)
    return [pin, *(int(key) if mark == "$" and re.fullmatch(r"-?\d{1,9}", key) else key for mark, key in parts)]


def _properties(schema: Any) -> list[str]:
    properties = schema.get("properties") if isinstance(schema, dict) else None
    return list(properties) if isinstance(properties, dict) else []


def _with_parts_joined(values: Mapping[str, Any]) -> dict[str, Any]:
    """A stored `values_#_name` is an entry of `values`."""
    joined = dict(values)
    for name, value in values.items():
        pin, *path = _split(name)
        if 0 < len(path) < DEEPEST_VALUE and all(isinstance(key, str) or 0 <= key <= LARGEST_INDEX for key in path):
            with contextlib.suppress(Misfit):
                if value is not None:
                    joined[str(pin)] = place(joined.get(str(pin)), tuple(path), value)
                del joined[name]
    return joined


class _Importer:
    def __init__(self, export: _Export, notes: list[str]) -> None:
        self._export, self._notes = export, notes
        self._blocks: dict[str, dict[str, Any]] = {}
        self._find = cache(lambda block_id: find_block(BlockEntry(id=block_id), ""))
        self._sub_graphs = {f"{each.name or 'Flow'} {n}": each for n, each in enumerate(export.sub_graphs or (), 1)}
        self._used: set[str] = set()
        self._by_id: dict[object, list[str]] = defaultdict(list)
        self._by_pins: dict[_Signature, list[str]] = defaultdict(list)
        for key, graph in self._sub_graphs.items():
            self._by_id[graph.id].append(key)
            for signature in self._signatures(graph):
                self._by_pins[signature].append(key)

    def document(self) -> dict[str, Any]:
        outermost = self._flow(self._export, ())
        flows = {key: self._flow(each, ("sub_graphs", n)) for n, (key, each) in enumerate(self._sub_graphs.items())}
        for key in flows.keys() - self._used:
            self._notes.append(tr("No node uses the sub-flow {name}, so it is left out.", name=flows[key]["name"]))
        return {**outermost, "blocks": self._blocks, "flows": flows}

    def _flow(self, graph: _Graph, at: tuple[str | int, ...]) -> dict[str, Any]:
        ids = refuse_duplicate_ids([node.id for node in graph.nodes], at)
        of_nodes = [link for node in graph.nodes for link in (*(node.input_links or ()), *(node.output_links or ()))]
        blocks = {node.id: self._block(node) for node in graph.nodes}
        static_sources = {node_id for node_id, block in blocks.items() if block and block.static_output}
        links = []
        for link in graph.links or of_nodes:
            if link.source_id in ids and link.sink_id in ids:
                ends = {
                    "from": [link.source_id, *_split(link.source_name)],
                    "to": [link.sink_id, *_split(link.sink_name)],
                }
                links.append({**ends, "static": bool(link.is_static) or link.source_id in static_sources})
            else:
                source, target = f"{link.source_id}.{link.source_name}", f"{link.sink_id}.{link.sink_name}"
                self._notes.append(
                    tr("The link {link} is left out: a node of it is not in the file.", link=f"{source} -> {target}")
                )
        placed = {node.id: node.metadata.position for node in graph.nodes if node.metadata}
        nodes = {node.id: self._node(node, graph) for node in graph.nodes}
        # In the order of the picture, so that the numbers count up from left to right.
        untitled = sorted(
            (node_id for node_id, node in nodes.items() if not node["title"] and not is_readable(node_id)),
            key=lambda node_id: getattr(placed.get(node_id), "x", 0),
        )
        for node_id, title in numbered({id: self._name_of(nodes[id], blocks[id]) for id in untitled}).items():
            nodes[node_id]["title"] = title
        return {
            "name": graph.name or "Flow",
            "description": graph.description or "",
            "nodes": nodes,
            "links": links,
            "positions": {node_id: (position.x, position.y) for node_id, position in placed.items() if position},
        }

    def _name_of(self, entry: Mapping[str, Any], block: Block | None) -> str:
        if "flow" in entry:
            return self._sub_graphs[entry["flow"]].name or "Flow"
        if block is None:
            name: str = self._blocks[entry["block"]]["name"]
            return spelled_out(name) if entry["block"] in NAMES else name
        is_named = block.block_type in (BlockType.INPUT, BlockType.OUTPUT)
        return str((is_named and entry["values"].get("name")) or block.info().name)

    def _block(self, node: _Node) -> Block | None:
        return None if node.current_block_id == SUB_FLOW_ID else self._find(node.current_block_id)

    def _node(self, node: _Node, graph: _Graph) -> dict[str, Any]:
        values, block_id, block = _with_parts_joined(node.input_default or {}), node.current_block_id, self._block(node)
        title = node.metadata and node.metadata.customized_name
        key = self._sub_flow_of(node, graph) if block_id == SUB_FLOW_ID else None
        if key:
            self._used.add(key)
            names = {name for inputs, _ in self._signatures(self._sub_graphs[key]) for name in inputs}
            given = {name: values[name] for name in names & values.keys() - _SUB_FLOW_SETTINGS}
            for holder in ("data", "inputs"):
                given |= values[holder] if isinstance(values.get(holder), dict) else {}
            given = {name: value for name, value in given.items() if value is not None}
            return {"flow": key, "title": title, "values": imported_values(given, None, node.id, self._notes)}
        name = block.name if block else NAMES.get(block_id) or f"AutoGPT block {block_id[:8]}"
        self._blocks[block_id] = {"id": block_id, "name": name}
        # These name an entry of the exporter's vault, which means nothing here.
        values = {pin: value for pin, value in values.items() if not _is_vault_reference(pin, value)}
        if block and block.block_type is BlockType.INPUT:
            options = values.pop("placeholder_values", None)
            if options:
                takes_options = "options" in block.input_pins and not values.get("options")
                values["options" if takes_options else "placeholder_values"] = options
        return {"block": block_id, "title": title, "values": imported_values(values, block, node.id, self._notes)}

    def _signatures(self, graph: _Graph) -> set[_Signature]:
        """The graph's input and output names, as its nodes give them and as it states them."""
        names: dict[BlockType, set[str]] = defaultdict(set)
        for node in graph.nodes:
            block = self._block(node)
            kind = BlockType.INPUT if node.block_id == DRIVE_INPUT_ID else block and block.block_type
            name = (node.input_default or {}).get("name")
            if kind and name is not None:
                names[kind].add(str(name))
        found = {_signature(names[BlockType.INPUT], names[BlockType.OUTPUT])}
        if graph.input_schema or graph.output_schema:
            found.add(_signature(_properties(graph.input_schema), _properties(graph.output_schema)))
        return found

    def _sub_flow_of(self, node: _Node, within: _Graph) -> str | None:
        """Ids are changed on export, so a sub-flow is mostly found by its pins and its version."""
        values, graphs = node.input_default or {}, self._sub_graphs
        wanted = _signature(_properties(values.get("input_schema")), _properties(values.get("output_schema")))
        keys = self._by_id.get(str(values.get("graph_id"))) or self._by_pins.get(wanted, [])
        keys = [key for key in keys if graphs[key] is not within]
        keys = [key for key in keys if graphs[key].version == str(values.get("graph_version"))] or keys
        keys = [key for key in keys if graphs[key].name == values.get("agent_name")] or keys
        if len({graphs[key].id or key for key in keys}) == 1:
            return keys[0]
        if keys:
            self._notes.append(tr("{node}: several sub-flows fit it, so it is a placeholder.", node=node.id))
        else:
            self._notes.append(tr("{node}: its sub-flow is not in the file, so it is a placeholder.", node=node.id))
        return None


_SUB_FLOW_SETTINGS = frozenset(
    {"user_id", "graph_id", "graph_version", "agent_name", "input_schema", "output_schema", "inputs", "data"}
)


def _signature(inputs: Any, outputs: Any) -> _Signature:
    return frozenset(inputs), frozenset(outputs) - {ERROR_PIN}


def _is_vault_reference(pin: str, value: Any) -> bool:
    return (pin == "credentials" or pin.endswith("_credentials")) and isinstance(value, dict | None)
