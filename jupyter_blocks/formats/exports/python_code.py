"""A graph as the Python that builds it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from ...ai.mcp.block import ToolBlock
from ...core.block.base import Block, is_loose
from ...core.errors import EditError
from ...core.kernel import shell
from ...core.language import tr
from ...core.registry.registry import registry
from ...engine.sub_flow import SubFlowBlock
from ...graph.data import End, Link, NodeData, Options
from ...graph.graph import Graph
from ...graph.paths import is_same_folder, relocated, wired_paths
from ...graph.topology import components
from ...graph.widget_nodes import WidgetBlock, is_hidden
from ...graph.wiring import check_link
from ..code.describing import Recipes
from ..contents import Contents, block_of_tool, tool_lists
from ..encoding.masking import masked, masking
from ..encoding.notices import WIDGET, Omission, warn, wired_path_notes
from ..encoding.spelling import ExpressionWriter, Namespace, comment, is_name, keywords, quoted, wrapped
from ..encoding.storable import storable
from ..encoding.values import SECRET, tag_of
from ..flow_file.writing import visible_links
from ..placeholder import MissingBlock
from .python_blocks import ScriptParagraphs

_MACHINE_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|\d+")


def to_python(graph: Graph) -> str:
    """A script that leaves an equal flow in `flow`. What it cannot say is in a comment, and in a warning."""
    contents = Contents(graph)
    graphs = list(contents.graphs)
    with masking(graphs):
        script = _Script(graphs, contents.blocks)
        paragraphs = script.code.paragraphs(script.names)
        for each in graphs:
            with each.lock:
                paragraphs.append(_FlowCode(script, each).lines())
    head = [
        script.code.future_imports(),
        script.names.import_lines(standard=True),
        ["import jupyter_blocks as jb", *script.names.import_lines(standard=False)],
    ]
    warn(script.notes)
    return "\n\n".join("\n".join(lines) for lines in (*head, *paragraphs) if lines) + "\n"


def _needs_recipe(block: Block) -> bool:
    """Whether no import gives the block itself."""
    origin = block.defined_by
    if isinstance(block, MissingBlock):
        return False
    if origin is type(block):
        return is_loose(origin) or any(block.constructor_arguments)
    is_named = hasattr(origin, "__qualname__") and isinstance(getattr(origin, "__module__", None), str)
    return not is_named or is_loose(origin) or Namespace(()).of(block, origin) is None


class _Script:
    def __init__(self, graphs: list[Graph], blocks: Collection[Block]) -> None:
        self.notes: list[str] = []
        namespace = dict(getattr(shell(), "user_ns", {}))
        self._variables = {id(value): name for name, value in namespace.items() if not name.startswith("_")}
        nodes = [node for graph in graphs for node in list(graph.nodes.values())]
        things = [thing for node in nodes for thing in (getattr(node.block, "widget", None), *node.values.values())]
        used = [self._variables.get(id(thing), "") for thing in (*things, *(node.block for node in nodes))]
        self._recipes = Recipes(filter(_needs_recipe, blocks), with_code=True).of
        self.code = ScriptParagraphs(self._recipes.values())
        self.names = Namespace([*self.code.names, *used])
        self.flows = {each: self.names.fresh(f"{masked(each.name).lower()}_flow") for each in graphs[:-1]}
        self.flows[graphs[-1]] = "flow"

    def variable_of(self, value: Any) -> str | None:
        """The notebook's own name for an object that has no literal, such as a table or a slider."""
        name = self._variables.get(id(value))
        return name if name and is_name(name) else None

    def block(self, block: Block) -> str:
        if isinstance(block, SubFlowBlock):
            return self.flows[block.graph]
        if isinstance(block, MissingBlock):
            return self._placeholder(block)
        if isinstance(block, ToolBlock):
            return f"jb.mcp.connect({quoted(block.definition.server)})[{quoted(block.definition.tool)}]"
        if block in self._recipes:
            return self.code.expression(block, self._recipes[block], self.names)
        origin = block.defined_by
        if isinstance(origin, type) and any(block.constructor_arguments):
            return self.variable_of(block) or self._placeholder(block)
        if block.is_built_in:
            return f"{self.names.imported('jupyter_blocks', 'blocks')}.{block.name}"
        if not is_loose(origin):
            name = self.names.of(origin if isinstance(origin, type) else block, origin)
            if name:
                return name
        if block.name in registry and registry.get(block.name).defined_by is origin:
            return quoted(block.name)
        if block.id in registry and registry.get(block.id).defined_by is origin:
            return quoted(block.id)
        return self.variable_of(block) or self._placeholder(block)

    def tool(self, tool: Any, within: Graph) -> str | None:
        block, order = block_of_tool(tool), list(self.flows)
        if isinstance(block, SubFlowBlock):
            return self.flows[block.graph] if order.index(block.graph) < order.index(within) else None
        if block in self._recipes or isinstance(block, MissingBlock | ToolBlock):
            return self.block(block)
        name = tool if isinstance(tool, str) else registry.name_of(tool)
        return name and quoted(masked(name))

    def _placeholder(self, block: Block) -> str:
        if not isinstance(block, MissingBlock):
            self.notes.append(tr("{block} is made by code, so a placeholder stands for it.", block=block.name))
        has_id = isinstance(block, MissingBlock) and block.entry.id is not None
        sides = {"inputs": block.input_pins, "outputs": [pin for pin in block.output_pins if pin != "error"]}
        pins = [wrapped(f"{side}=[", map(quoted, names), "]") for side, names in sides.items() if names]
        name = self.names.imported("jupyter_blocks.formats.placeholder", "MissingBlock")
        return wrapped(f"{name}(", [quoted(block.name), *([quoted(block.id)] if has_id else []), *pins], ")")


class _FlowCode:
    def __init__(self, script: _Script, graph: Graph) -> None:
        self._script, self._graph, self._flow = script, graph, script.flows[graph]
        self._lines = [f"{self._flow} = jb.Flow({quoted(masked(graph.name))})"]
        self._lines += [f"{self._flow}.cache = True"] if graph.cache else []
        self._names: dict[str, str] = {}
        """The variable of each node that was added so far, and of each wired widget that has one."""
        for node in graph.nodes.values():
            name = script.variable_of(node.block.widget) if isinstance(node.block, WidgetBlock) else None
            if name:
                self._names[node.id] = name
        # The script's flow has no file, so its paths start from the working folder.
        self._nodes = {
            node.id: relocated(node, graph.folder, None) for node in graph.nodes.values() if not is_hidden(node)
        }
        self._links = dict.fromkeys(visible_links(graph, {*self._nodes, *self._names}))

    def lines(self) -> list[str]:
        graph = self._graph
        if not is_same_folder(graph.folder, None):
            notes = wired_path_notes(wired_paths(graph, self._nodes), graph.folder)
            self._script.notes += notes
            self._lines += map(comment, notes)
        for link in list(self._links):
            try:
                check_link(graph, link.source, link.target)
            except EditError as error:
                del self._links[link]
                self._leave_out(f"{link.source} -> {link.target}: {error}")
        sources = {node_id: [link.source.node_id for link in graph.inbound(node_id)] for node_id in graph.nodes}
        for unit in components(sources):
            for node_id in filter(self._nodes.__contains__, unit):
                self._add(self._nodes[node_id])
        for link in self._links:
            ends = [self._end(link.source, "outputs"), self._end(link.target, "inputs")]
            static = [] if link.static is None else [f"static={link.static}"]
            self._lines.append(wrapped(f"{self._flow}.connect(", [*ends, *static], ")"))
        return self._lines

    def _leave_out(self, note: object) -> None:
        self._script.notes.append(masked(str(note)))
        self._lines.append(comment(tr("Left out: {note}", note=self._script.notes[-1])))

    def _warn_of_validators(self, field: str, kind: str) -> None:
        note = tr(
            "{field}: these values of {type} are validated already, and the script would change them again.",
            field=field,
            type=kind,
        )
        self._script.notes.append(masked(note))
        self._lines.append(comment(self._script.notes[-1]))

    def _add(self, node: NodeData) -> None:
        block, arguments = self._script.block(node.block), self._arguments(node)
        options = zip(Options._fields, node.options, Options(), strict=True)
        settings = [f"{name}={value!r}" for name, value, default in options if value not in (default, float("inf"))]
        target = ""
        if settings or self._graph.is_linked(node.id):
            wish = (node.title or node.block.info("en").name) if _MACHINE_ID.fullmatch(node.id) else node.id
            self._names[node.id] = self._script.names.fresh(wish if wish == node.id else masked(wish).lower())
            target = f"{self._names[node.id]} = "
        remarks = (masked(text) for text in (node.title, node.description) if text)
        self._lines += [comment(text) for text in remarks]
        self._lines.append(wrapped(f"{target}{self._flow}.add(", [block, quoted(node.id), *keywords(arguments)], ")"))
        if settings:
            self._lines.append(f"{self._names[node.id]}.configure({', '.join(settings)})")

    def _arguments(self, node: NodeData) -> dict[str, str]:
        pins = node.block.input_pins
        values, left_out = storable(node, self._graph, skip=self._names)
        arguments = {}
        for name in sorted(values.keys() - pins.keys()):
            self._leave_out(tr("{field}: {block} has no such pin.", field=f"{node.id}.{name}", block=node.block.name))
        for name, tools in tool_lists(node).items():
            spelled = [self._script.tool(tool, self._graph) for tool in tools]
            if all(spelled):
                arguments[name] = wrapped("[", map(str, spelled), "]")
                values.pop(name, None)
                left_out.pop(name, None)
        for name, what in left_out.items():
            is_object = what not in (SECRET, WIDGET) and name in pins
            variable = self._script.variable_of(node.values.get(name, object())) if is_object else None
            if variable:
                arguments[name] = variable
                values.pop(name, None)  # a plainer form of it
            else:
                self._leave_out(Omission(f"{node.id}.{name}", what))
        inbound = defaultdict(list)
        for link in self._graph.inbound(node.id):
            if link in self._links:
                inbound[link.target.pin].append(link)
        for name, spec in pins.items():
            writer, links = ExpressionWriter(self._script.names, spec), inbound[name]
            if name in values:
                arguments[name] = self._with_wires(values[name], links, writer)
                if writer.altered:
                    self._warn_of_validators(f"{node.id}.{name}", writer.altered)
            elif name not in arguments and len(links) == 1 and not links[0].target.path and self._is_plain(links[0]):
                arguments[name] = self._take(links[0])
        return {name: arguments[name] for name in pins if name in arguments}

    def _with_wires(self, value: Any, links: list[Link], writer: ExpressionWriter) -> str:
        """A dict whose entries are wired is written with the wires in it."""
        keys = [link.target.path[0] for link in links if len(link.target.path) == 1 and self._is_plain(link)]
        is_dict = isinstance(value, dict) and tag_of(value) is None
        if not links or not is_dict or len({*keys} - value.keys()) < len(links):
            return writer.spell(value)
        entries = [f"{quoted(key)}: {writer.spell(item)}" for key, item in value.items()]
        wires = [f"{writer.spell(key)}: {self._take(link)}" for key, link in zip(keys, links, strict=True)]
        return wrapped("{", [*entries, *wires], "}")

    def _is_plain(self, link: Link) -> bool:
        """Whether a keyword of `add` can make the link."""
        return link.static is None and link.source.node_id in self._names

    def _take(self, link: Link) -> str:
        del self._links[link]
        return self._end(link.source, "outputs")

    def _end(self, end: End, side: str) -> str:
        name = self._names[end.node_id]
        if end.pin is None or end.node_id not in self._nodes:
            return name
        pin = f".{end.pin}" if is_name(end.pin) and not end.pin.startswith("_") else f"[{quoted(end.pin)}]"
        parts = "".join(f"[{quoted(key) if isinstance(key, str) else key}]" for key in end.path)
        return f"{name}.{side}{pin}{parts}"
