"""A flow as the canvas draws it."""

from __future__ import annotations

import enum
import functools
from collections.abc import Collection, Mapping
from pathlib import PurePath
from typing import Any

from ...ai.mcp.block import ToolBlock
from ...core.block.base import Block
from ...core.block.kinds import BlockType
from ...core.language import tr
from ...core.secrets.redaction import MASK, clip
from ...core.types.annotations import is_record
from ...core.types.values import brief
from ...engine.results.dropouts import dropouts_of
from ...engine.results.records import NodeRecord, NodeStatus
from ...graph.data import End, Link, NodeData
from ...graph.graph import Graph
from ...graph.titles import id_stem, is_readable, own_title, short_name
from ...workspace import Workspace
from ..messages import (
    BlockView,
    EndView,
    Glimpse,
    GraphView,
    LinkView,
    NodeState,
    NodeView,
    Notice,
    Offer,
    OnNodes,
    ProblemKind,
)
from ..outputs.explanations import failure_text, note_text
from ..outputs.status import detail_of, shown_status
from ..outputs.viewers.texts import plain_text
from .catalogue import block_view
from .glimpses import LONGEST_TEXT, glimpse_of
from .problems import Problems

LONGEST_VALUE = 40
LONGEST_NOTE = 2_000
LONGEST_MESSAGE = 240


def end_view(end: End) -> EndView:
    return {"node": end.node_id, "pin": end.pin, "path": list(end.path)}


def end_of(view: EndView) -> End:
    return End(view["node"], view["pin"], tuple(view["path"]))


def link_view(link: Link) -> LinkView:
    return {"source": end_view(link.source), "target": end_view(link.target), "static": bool(link.static)}


def _value_text(value: Any) -> str:
    if isinstance(value, list) and len(value) < 10:  # an agent's tools go by their names
        value = [item.name if isinstance(item, Block) else item for item in value]
    if isinstance(value, list | tuple | set) and len(value) < 10 and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    if isinstance(value, list) and all(isinstance(item, dict) or is_record(type(item)) for item in value):
        return tr("1 item") if len(value) == 1 else tr("{count} items", count=f"{len(value):,}")
    return (
        plain_text(value)
        if isinstance(value, str | PurePath | enum.Enum) or hasattr(value, "isoformat")
        else brief(value)
    )


def _pin_texts(block: Block, values: Mapping[str, Any], secret: Collection[str] = ()) -> dict[str, str]:
    longest = LONGEST_NOTE if block.block_type is BlockType.NOTE else LONGEST_VALUE
    return {
        name: MASK if name in secret else clip(_value_text(value), longest)
        for name, value in values.items()
        if value is not None and name in block.input_pins
    }


def _default_texts(block: Block) -> dict[str, str]:
    secret, pins = block.secret_inputs({}), block.input_pins
    shown = {name: spec.info.default for name, spec in pins.items() if not spec.advanced and name not in secret}
    return _pin_texts(block, {name: each for name, each in shown.items() if isinstance(each, str | int | float)})


class Drawing:
    """Remembers what it drew, so that a large flow costs little more than what changed in it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.problems = Problems(workspace)
        self._blocks: dict[Block, BlockView] = {}
        self._block_count = 0
        self._nodes: dict[NodeData, NodeView] = {}
        self._links: dict[Link, LinkView] = {}
        self._glimpses: dict[str, tuple[object, Glimpse]] = {}

    def graph(self, trail: list[str], scene: int) -> GraphView:
        order, graph = self.workspace.runner.plan().steps, self.workspace.graph
        with graph.lock:
            nodes = [graph.nodes[id] for id in {**order, **graph.nodes} if id in graph.nodes]
            links = sorted(graph.links.values(), key=lambda link: link.serial)  # the order of a pin's entries
        self._links = {link: self._links.get(link) or link_view(link) for link in links}
        self._blocks = {block: self._block(block) for block in dict.fromkeys(node.block for node in nodes)}
        defaults = functools.cache(_default_texts)
        self._nodes = {node: self._nodes.get(node) or self._node(node, defaults(node.block)) for node in nodes}
        blocks = {view["key"]: view for view in self._blocks.values()}
        return GraphView(
            scene=scene,
            is_import=self.workspace.outermost.file.is_foreign,
            trail=trail,
            blocks=blocks,
            nodes=list(self._nodes.values()),
            links=list(self._links.values()),
        )

    def _block(self, block: Block) -> BlockView:
        self._block_count += block not in self._blocks
        return self._blocks.get(block) or block_view(block, str(self._block_count))

    def _node(self, node: NodeData, defaults: dict[str, str]) -> NodeView:
        values = defaults
        if node.values:
            secret = node.block.secret_inputs(node.values)
            kept = {name: text for name, text in defaults.items() if name not in node.values and name not in secret}
            values = kept | _pin_texts(node.block, node.values, secret)
        title = own_title(node)
        view: NodeView = {
            "id": node.id,
            "block": self._blocks[node.block]["key"],
            "title": clip(title, LONGEST_MESSAGE) if title else None,
            "position": node.position,
            "values": values,
        }
        # A tool's title says all that its made-up id does, and needs the room.
        if not is_readable(node.id) or (isinstance(node.block, ToolBlock) and node.id == id_stem(node.block)):
            view["hides_id"] = True
        return view

    def states(self) -> dict[str, NodeState]:
        kinds, records, graph = self.problems.kinds(), self.workspace.records, self.workspace.graph
        statuses = self.workspace.statuses(list(self.workspace.graph.nodes))
        return {id: _state(records.get(id), status, kinds.get(id), graph) for id, status in statuses.items()}

    def warning(self) -> Notice | None:
        """That items dropped out somewhere, which a card far from the results would tell to nobody."""
        records, nodes = self.workspace.records, self.workspace.graph.nodes
        found = [each for record in list(records.values()) for each in dropouts_of(record)]
        places = {each.node_id: nodes.get(each.node_id) for each in found}
        names = {node_id: short_name(node) for node_id, node in places.items() if node}
        statuses = self.workspace.statuses(names) if names else {}
        found = [each for each in found if statuses.get(each.node_id, "stale") != "stale"]
        if not found:
            return None
        first = found[0]
        text = tr("Items dropped out at {node}. {reason}", node=names[first.node_id], reason=first.text)
        others = [names[node_id] for node_id in dict.fromkeys(each.node_id for each in found)][1:]
        also = f" · {tr('Also at: {nodes}', nodes=', '.join(others))}" if others else ""
        show = Offer(label=tr("Show"), command=OnNodes(type="select", nodes=[first.node_id]))
        return Notice(text=clip(text, LONGEST_MESSAGE) + clip(also, LONGEST_MESSAGE), is_error=False, offers=[show])

    def glimpses(self) -> dict[str, Glimpse]:
        drawn: dict[str, tuple[object, Glimpse]] = {}
        for node_id, record in list(self.workspace.records.items()):
            mark = (record, [(kept.count, kept.on_disk) for kept in list(record.kept.values())])
            arriving = record.model_use and record.model_use.text_so_far
            if arriving:
                drawn[node_id] = None, Glimpse(text=" ".join(clip(arriving, LONGEST_TEXT // 2, keep_end=True).split()))
                continue
            earlier = self._glimpses.get(node_id)
            # While a node runs again its last glimpse stays, so that a dragged slider does not make it flicker.
            is_pending = not record.kept and record.status in ("stale", "running")
            drawn[node_id] = earlier if earlier and (earlier[0] == mark or is_pending) else (mark, glimpse_of(record))
        self._glimpses = drawn
        return {node_id: glimpse for node_id, (_, glimpse) in drawn.items() if glimpse}


def _state(record: NodeRecord | None, status: NodeStatus, problem: ProblemKind | None, graph: Graph) -> NodeState:
    state: NodeState = {"status": shown_status(record, status)}
    if problem:
        state["problem"] = problem
    if record is None or status == "stale":
        return state
    state["detail"] = detail_of(record)
    counts = {pin: kept.count for pin, kept in list(record.kept.items()) if kept.count > 1}
    if counts:
        state["counts"] = counts
    if status == "running" and record.progress and record.progress[0] is not None:
        state["progress"] = round(record.progress[0], 2)
    note = " ".join(filter(None, [*record.shortfalls[:1], note_text(record, graph), record.cache_note]))
    if status != "running" and record.model_use:  # its remarks would hide a reply as it arrives
        note = " ".join([note, *record.model_use.remarks]).strip()
    message = failure_text(record, record.failures[0]) if status == "failed" and record.failures else note
    if message:
        state["message"] = clip(message, LONGEST_MESSAGE)
    return state
