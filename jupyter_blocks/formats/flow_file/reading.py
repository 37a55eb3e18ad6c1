"""A flow file's data as a graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_core import SchemaError

from ...ai.mcp.block import block_of
from ...ai.mcp.definitions import ToolDefinition, change_between
from ...core.block.base import Block, given
from ...core.errors import BlockDefinitionError, suggest
from ...core.language import tr
from ...core.schemas.fields import FieldSpec
from ...graph.data import End, Link, NodeData, Options
from ...graph.graph import Graph, SubFlowMaker
from ...store.catalogue import entries_by_id
from ..code.comparing import code_differences, fits
from ..code.packages import missing_of
from ..code.recipes import Recipe
from ..contents import BLOCK_TAG, FLOW_TAG, tool_keys, tool_lists
from ..encoding.document import BlockEntry, Document, FlowEntry, NodeEntry, fault_at
from ..encoding.notices import WIDGET, Omission, orphans_of, pin_differences
from ..encoding.values import Decoder
from ..lookup import find_block
from ..placeholder import MissingBlock
from .limits import check_nesting, flows_used
from .writing import keyword_for

Place = tuple[str | int, ...]
_BAD_PIN = (BlockDefinitionError, NameError, SchemaError, TypeError, ValueError)  # what pydantic makes of odd names


class Reader:
    """Reads one document. What does not fit the blocks as they are now is kept, and told in `notes`."""

    def __init__(self, document: Document, folder: Path | None, make_sub_flow: SubFlowMaker) -> None:
        self.notes: list[str] = []
        self._document, self._folder, self._make_sub_flow = document, folder, make_sub_flow
        self._flows: dict[str | None, FlowEntry] = {None: document}
        self._flows.update(document.flows.items())
        self._sub_flows: dict[str, Block] = {}
        self._scripts = {key: "\n".join(lines) for key, lines in document.code.items()}
        uses = {key: [(n.flow, n.values) for n in each.nodes.values()] for key, each in self._flows.items()}
        check_nesting({key: flows_used(nodes) for key, nodes in uses.items()})
        self._blocks = self._find_blocks()

    def _find_blocks(self) -> dict[str, Block]:
        inputs: dict[str, dict[str, None]] = {}
        outputs: dict[str, dict[str, None]] = defaultdict(dict)
        for flow in self._flows.values():
            for node in flow.nodes.values():
                if node.block is not None:
                    inputs.setdefault(node.block, {}).update(dict.fromkeys(node.values))
                for tool in tool_keys(node.values, BLOCK_TAG):
                    if tool in self._document.blocks:
                        inputs.setdefault(tool, {})
            for link in flow.links:
                for end, used in ((link.source, outputs), (link.target, inputs)):
                    key = flow.nodes[end[0]].block if len(end) > 1 and end[0] in flow.nodes else None
                    if key is not None:
                        used[key][end[1]] = None
        entries = {key: self._document.blocks.get(key) or BlockEntry() for key in inputs}
        blocks = {key: self._mcp_tool(key, entry.mcp) for key, entry in entries.items() if entry.mcp}
        entries = {key: entry for key, entry in entries.items() if key not in blocks}
        found = {key: None if e.made_in_code else find_block(e, e.name or key) for key, e in entries.items()}
        catalogued = entries_by_id([e.id for key, e in entries.items() if e.id and not found[key]])
        for key, entry in entries.items():
            block, recipe = found[key], self._recipe(key, entry)
            if block and (recipe is None or fits(recipe, block)):
                blocks[key] = block
                self.notes += [*pin_differences(entry, block), *code_differences(recipe, block)]
                continue
            name, pins = entry.name or key, ([*(entry.inputs or ())], [*(entry.outputs or ())])
            known = catalogued.get(entry.id or "")
            if known:
                name, pins = known.name, ([*known.inputs, *pins[0]], [*known.outputs, *pins[1]])
                entry = entry.model_copy(update={"secret_inputs": sorted({*entry.secret_inputs, *known.secret_inputs})})
            try:
                sides = [*pins[0], *inputs[key]], [*pins[1], *outputs[key]]
                missing = MissingBlock(name, entry.id, *sides, entry, recipe)
            except _BAD_PIN as error:
                raise fault_at(("blocks", key), tr("A pin's name cannot be used: {reason}", reason=error)) from None
            blocks[key] = missing.made_if_trusted()
            if not isinstance(blocks[key], MissingBlock):
                self.notes += pin_differences(entry, blocks[key])
                to_install = missing_of(entry.packages)  # for an import inside its function
                self.notes += [f"{name}: {to_install}"] if to_install else []
        return blocks

    def _mcp_tool(self, key: str, saved: ToolDefinition) -> Block:
        """Made from what the file and the last list of the server say, so that no server starts."""
        try:
            block = block_of(saved).current_version()
        except BlockDefinitionError as error:
            raise fault_at(("blocks", key, "mcp"), str(error)) from None
        self.notes += filter(None, [change_between(saved, block.definition)])
        return block

    def _recipe(self, key: str, entry: BlockEntry) -> Recipe | None:
        if entry.code is not None and entry.code not in self._scripts:
            name = entry.code[:80]
            message = f"{tr('There is no code {name}.', name=repr(name))} {suggest(name, self._scripts)}"
            raise fault_at(("blocks", key, "code"), message)
        if entry.code is not None and (entry.import_path or not entry.defines):
            raise fault_at(("blocks", key), tr('A block with "code" has "defines", and no "import".'))
        _decoded(
            {"options": entry.options, "arguments": entry.arguments, "keywords": entry.keywords}, {}, ("blocks", key)
        )
        return Recipe.of(entry, self._scripts)

    def add_to(
        self,
        graph: Graph,
        earlier: Mapping[str, NodeData] = {},
    ) -> None:
        """Add the outermost flow, inside an edit. A block that only code can make is taken from an `earlier` node."""
        self._add(graph, self._document, (), "", earlier)

    def _add(
        self,
        graph: Graph,
        flow: FlowEntry,
        place: Place,
        prefix: str,
        earlier: Mapping[str, NodeData],
    ) -> None:
        ids: set[str] = set()
        for key, entry in flow.nodes.items():
            at = (*place, "nodes", key)
            if not key or key.startswith("widget:"):
                raise fault_at(at, tr("A node cannot have the id {id}.", id=repr(key)))
            block = self._block_of(entry, at, f"{prefix}{key}/")
            is_lost = isinstance(block, MissingBlock) and block.recipe is None
            if is_lost and key in earlier and earlier[key].block.id == block.id:
                block = earlier[key].block
            ids.add(key)
            options = {name: getattr(entry, name) for name in Options._fields if getattr(entry, name) is not None}
            node = NodeData(
                key,
                block,
                self._values(entry, block, (*at, "values"), f"{prefix}{key}/"),
                options=Options(**options),
                position=flow.positions.get(key),
                is_from_code=bool(entry.model_fields_set & {"from_code", "code_gave"}),
                title=entry.title,
                description=entry.description,
            )
            graph.swap(None, node)
        for number, link in enumerate(flow.links):
            at = (*place, "links", number)
            source, target = _end(link.source, ids, (*at, "from")), _end(link.target, ids, (*at, "to"))
            if (source.pin is None) != (target.pin is None):
                raise fault_at(at, tr("A link joins two pins or two nodes, not one of each."))
            if (source, target) not in graph.links:
                graph.swap(None, Link(source, target, link.static, graph.next_serial()))
        for key, entry in flow.nodes.items():
            self._finish(graph.nodes[key], entry, graph, (*place, "nodes", key), prefix)

    def _values(self, entry: NodeEntry, block: Block, at: Place, prefix: str) -> dict[str, Any]:
        def tool(item: Any, pin: str) -> Any:
            for key in tool_keys({pin: [item]}, FLOW_TAG):
                return self._sub_flow(key, (*at, pin), prefix)
            for key in tool_keys({pin: [item]}, BLOCK_TAG):
                if key not in self._document.blocks:
                    raise fault_at((*at, pin), tr("There is no block {name}.", name=repr(key[:80])))
                return self._blocks[key]
            return item

        values = _decoded(entry.values, _known_pins(block), at)
        lists = tool_lists(NodeData("", block, values))
        return values | {pin: [tool(item, pin) for item in tools] for pin, tools in lists.items() if pin in values}

    def _finish(self, node: NodeData, entry: NodeEntry, graph: Graph, at: Place, prefix: str) -> None:
        """What needs the links to be there."""
        self.notes += orphans_of(node, graph, prefix)
        for name, what in entry.left_out.items():
            spec = node.block.input_pins.get(name)
            # A required pin with no value keeps the flow from running, and so tells of itself.
            if spec and (name in node.values or not spec.required) and not (what == WIDGET and name in node.values):
                self.notes.append(str(Omission(f"{prefix}{node.id}.{name}", what)))
        passed = given({name: keyword_for(node, name, graph) for name in entry.from_code})
        passed = passed | _decoded(entry.code_gave, _known_pins(node.block), (*at, "code_gave"), graph.identity)
        if passed:
            graph.swap(node, replace(node, passed=passed))

    def _block_of(self, entry: NodeEntry, at: Place, prefix: str) -> Block:
        if entry.flow is None and entry.block is not None:
            return self._blocks[entry.block]
        if entry.flow is None or entry.block is not None:
            raise fault_at(at, tr('A node has either a "block" or a "flow".'))
        return self._sub_flow(entry.flow, at, prefix)

    def _sub_flow(self, key: str, at: Place, prefix: str) -> Block:
        if key not in self._sub_flows:
            flows = self._document.flows
            if not key or key not in flows:
                raise fault_at(at, f"{tr('There is no sub-flow {name}.', name=repr(key))} {suggest(key, flows)}")
            graph = Graph(flows[key].name)
            graph.description, graph.folder = flows[key].description, self._folder
            graph.cache = flows[key].cache
            with graph.edit():
                self._add(graph, flows[key], ("flows", key), prefix, {})
            try:
                self._sub_flows[key] = self._make_sub_flow(graph)
            except _BAD_PIN as error:
                raise fault_at(("flows", key), tr("A pin's name cannot be used: {reason}", reason=error)) from None
        return self._sub_flows[key]


def _known_pins(block: Block) -> Mapping[str, FieldSpec]:
    return {} if isinstance(block, MissingBlock) else block.input_pins


def _decoded(
    encoded: Mapping[str, Any], pins: Mapping[str, FieldSpec], at: Place, flow_identity: object = None
) -> dict[str, Any]:
    values = {}
    for name, value in encoded.items():
        try:
            values[name] = Decoder(pins.get(name), flow_identity).decode(value)
        except ValueError as error:
            raise fault_at((*at, name), str(error)) from None
    return values


def _end(parts: list[Any], ids: Collection[str], at: Place) -> End:
    node_id, *rest = parts
    if node_id not in ids:
        raise fault_at(at, f"{tr('There is no node {id}.', id=repr(node_id[:80]))} {suggest(node_id[:80], ids)}")
    return End(node_id, rest[0], tuple(rest[1:])) if rest else End(node_id)
