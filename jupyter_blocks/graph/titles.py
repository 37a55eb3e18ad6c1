"""What people call a node. Code and its errors go by ids; the editor goes by these."""

from __future__ import annotations

import re

from ..core.block.base import Block, spelled_out
from ..core.block.kinds import BlockType
from .data import End, NodeData
from .graph import Graph
from .nesting import graphs_in

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_UUID_IN_PATH = re.compile(rf"({_UUID.pattern})([./](?=\w))?", re.IGNORECASE)


def id_stem(block: Block) -> str:
    """What the id of a node starts with, when none was given."""
    # Programs look nodes up by these ids, so a built-in block's does not follow its title.
    name = spelled_out(block.name) if block.is_built_in else block.info("en").name
    return re.sub(r"\W+", "_", name.lower()).strip("_") or "node"


def is_readable(node_id: str) -> bool:
    return not _UUID.fullmatch(node_id)


def without_uuids(text: str, graph: Graph) -> str:
    """A message for code, with titles in the place of the ids that nobody can read."""
    if not _UUID.search(text):
        return text
    nodes = {node.id: node for each in graphs_in(graph) for node in list(each.nodes.values())}
    return _UUID_IN_PATH.sub(
        lambda found: short_name(nodes[found[1]]) + " › " * bool(found[2]) if found[1] in nodes else found[0], text
    )


def own_title(node: NodeData) -> str | None:
    """The title that was given to it, or the name of an input or output."""
    is_named = node.block.block_type in (BlockType.INPUT, BlockType.OUTPUT)
    name = node.values.get("name") if is_named else None
    return node.title or (str(name) if name else None)


def short_name(node: NodeData) -> str:
    """Its title; else the id that code gave it; else its block's name, as in `Filter rows 2`."""
    title = own_title(node)
    if title:
        return title
    if not is_readable(node.id):
        return node.block.info().name
    made_up = re.fullmatch(rf"{re.escape(id_stem(node.block))}(?:_(\d+))?", node.id)
    return f"{node.block.info().name} {made_up[1] or ''}".strip() if made_up else node.id


def full_name(node: NodeData) -> str:
    """As `short_name`, but an id comes with what heads the node's card: `Read table (sales)`."""
    name = short_name(node)
    return f"{node.block.info().name} ({name})" if name == node.id and not own_title(node) else name


def end_name(node: NodeData, end: End) -> str:
    name = short_name(node)
    return str(end) if name == node.id else f"{name} › {end.label}" if end.pin else name
