"""A flow as the canvas draws it."""

from __future__ import annotations

import datetime
import enum
import functools
from collections.abc import Collection, Mapping
from pathlib import PurePath
from typing import Any

from ....ai.mcp.block import ToolBlock
from ....core.block.base import Block
from ....core.block.kinds import BlockType
from ....core.language import tr
from ....core.secrets.redaction import MASK, clip
from ....core.types.annotations import is_record
from ....core.types.values import brief
from ....graph.data import End, Link, NodeData
from ....graph.titles import id_stem, is_readable, own_title
from ....workspace import Workspace
from ...messages import (
    BlockView,
    EndView,
    GraphView,
    LinkView,
    NodeView,
)
from ...outputs.viewers.texts import plain_text
from ..catalogue import block_view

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
    plain = (str, int, float, PurePath, enum.Enum, datetime.date, datetime.time)
    return _pin_texts(block, {name: each for name, each in shown.items() if isinstance(each, plain)})


def _is_known_by_title(node: NodeData) -> bool:
    """The title of a tool, an input or an output says all that a made-up id does, and needs the room."""
    if node.block.block_type in (BlockType.INPUT, BlockType.OUTPUT):
        return node.id.rstrip("_0123456789") == id_stem(node.block)
    return isinstance(node.block, ToolBlock) and node.id == id_stem(node.block)


class Drawing:
    """Remembers what it drew, so that a large flow costs little more than what changed in it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._blocks: dict[Block, BlockView] = {}
        self._block_count = 0
        self._nodes: dict[NodeData, NodeView] = {}
        self._links: dict[Link, LinkView] = {}
        self._version: int | None = None

    def graph(self, trail: list[str], scene: int) -> GraphView:
        plan, graph = self.workspace.runner.plan(), self.workspace.graph
        with graph.lock:
            nodes = [graph.nodes[id] for id in {**plan.steps, **graph.nodes} if id in graph.nodes]
            if graph.version != self._version:  # a move leaves it as it is
                self._version = graph.version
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
        if not is_readable(node.id) or _is_known_by_title(node):
            view["hides_id"] = True
        return view
