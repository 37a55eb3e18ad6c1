"""The canvas's edits that take some judgement: which pin a dropped wire means, duplicating, and replacing."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from ...core.block.base import Block
from ...core.block.kinds import BlockType
from ...core.errors import EditError
from ...core.language import tr
from ...core.schemas.schema import ERROR_PIN
from ...core.types.annotations import bare, class_of, members
from ...graph import edits, wiring
from ...graph.data import End, Link
from ...graph.graph import Graph
from ...graph.problems import input_name
from ...graph.widget_nodes import is_hidden
from ..forms.controls.choices import choices_in


def connect(graph: Graph, source: End, target: End, static: bool | None = None) -> None:
    _refuse_notes(graph, source.node_id, target.node_id)
    if (source.pin is None) != (target.pin is None):
        raise EditError(tr("An ordering wire joins two title bars. To pass a value, join two pins."))
    wiring.connect(graph, source, target, static)


def _refuse_notes(graph: Graph, *node_ids: str) -> None:
    if any(graph.node(node_id).block.block_type is BlockType.NOTE for node_id in node_ids):
        raise EditError(tr("A note takes no wires."))


def _links_to(graph: Graph, loose: End, node_id: str, *, is_source: bool) -> Iterator[tuple[End, End]]:
    """The links that could join `loose` to a pin of the node, the likeliest first."""
    block, other = graph.node(node_id).block, graph.node(loose.node_id).block
    own = (other.output_pins if is_source else other.input_pins).get(loose.pin or "")
    taken = {link.target.pin for link in graph.inbound(node_id)} if is_source else {ERROR_PIN}
    specs = sorted(
        (block.input_pins if is_source else block.output_pins).values(),
        key=lambda spec: (
            spec.name in taken,
            is_source and (spec.advanced or spec.hidden),
            own is None or bare(spec.annotation) != bare(own.annotation),
            spec.name not in (loose.pin, "value"),
        ),
    )
    for spec in specs:
        ends = (loose, End(node_id, spec.name)) if is_source else (End(node_id, spec.name), loose)
        with contextlib.suppress(EditError):
            wiring.check_link(graph, *ends)
            yield ends


def _links_to_entries(graph: Graph, source: End, node_id: str) -> Iterator[tuple[End, End]]:
    """Into a dictionary in sight, such as a template's values, under the name of the source's pin."""
    taken = {link.target for link in graph.inbound(node_id)}
    for spec in graph.node(node_id).block.input_pins.values():
        if class_of(spec.annotation) is dict and not (spec.advanced or spec.hidden):
            target = End(node_id, spec.name, (source.pin or "",))
            if target in taken:
                target = target._replace(path=(source.node_id,))
            with contextlib.suppress(EditError):
                wiring.check_link(graph, source, target)
                yield source, target


def attach(graph: Graph, loose: End, node_id: str, *, is_source: bool) -> End:
    """Wire `loose` to the node, and return the link's target."""
    _refuse_notes(graph, node_id)
    entries = _links_to_entries(graph, loose, node_id) if is_source else ()
    if loose.pin is None:
        ends = (loose, End(node_id)) if is_source else (End(node_id), loose)
    elif found := next(chain(_links_to(graph, loose, node_id, is_source=is_source), entries), None):
        ends = found
    else:
        raise EditError(tr("No pin of {node} fits {pin}.", node=node_id, pin=wiring.describe(graph, loose)))
    wiring.connect(graph, *ends)
    return ends[1]


def describe_input(graph: Graph, node_id: str, target: End) -> None:
    """Give an input node that was made for `target` that pin's name, and its choices."""
    block, spec = graph.node(node_id).block, graph.node(target.node_id).block.input_pins.get(target.pin or "")
    if block.block_type is not BlockType.INPUT or spec is None or target.path:
        return
    values: dict[str, object] = {}
    if spec.name not in map(input_name, graph.nodes.values()):
        values["name"] = spec.name
    if "options" in block.input_pins and (choices := choices_in(members(spec.annotation))):
        values["options"] = [getattr(each, "value", each) for each in choices]
    edits.store_values(graph, node_id, values)


def duplicate(graph: Graph, node_ids: list[str], offset: tuple[float, float]) -> list[str]:
    """Copy nodes with the wires into them. Unlike the clipboard, this keeps values that no file could hold."""
    copies: dict[str, str] = {}
    with graph.edit():
        for node in [graph.node(node_id) for node_id in node_ids if not is_hidden(graph.node(node_id))]:
            copies[node.id] = graph.free_id(re.sub(r"_\d+$", "", node.id) or node.id)
            position = node.position and (node.position[0] + offset[0], node.position[1] + offset[1])
            graph.swap(None, replace(node, id=copies[node.id], position=position, passed={}))
        for node_id, copy in copies.items():
            for source, target, static, _ in graph.inbound(node_id):
                source = source._replace(node_id=copies.get(source.node_id, source.node_id))
                wiring.connect(graph, source, target._replace(node_id=copy), static)
    return list(copies.values())


def replace_block(graph: Graph, node_id: str, block: Block) -> list[Link]:
    """Keep the values and wires that still fit, and return the wires that do not."""
    with graph.edit():
        old = graph.node(node_id)
        values = {name: value for name, value in old.values.items() if name in block.input_pins}
        for name in set(old.block.secret_inputs(old.values)) - set(block.secret_inputs(values)):
            values.pop(name, None)  # the new field would show it
        edits.change_node(graph, node_id, block=block, values=values, passed={})
        misfits = [
            link for link in dict.fromkeys(graph.inbound(node_id) + graph.outbound(node_id)) if not _fits(graph, link)
        ]
        dropped = [link for link in misfits if not _rewire(graph, link, node_id)]
        wiring.unlink(graph, misfits)
    return dropped


def _fits(graph: Graph, link: Link) -> bool:
    try:
        wiring.check_link(graph, link.source, link.target)
    except EditError:
        return False
    return True


def _rewire(graph: Graph, link: Link, node_id: str) -> bool:
    """Move a wire whose pin is gone to the only pin in sight that can take it."""
    is_inbound = link.target.node_id == node_id
    pins, taken = graph.node(node_id).block.input_pins, {each.target for each in graph.inbound(node_id)}
    found = [
        (source, target)
        for source, target in _links_to(
            graph, link.source if is_inbound else link.target, node_id, is_source=is_inbound
        )
        if (not pins[target.pin or ""].advanced and target not in taken if is_inbound else source.pin != ERROR_PIN)
    ]
    if len(found) == 1:
        wiring.connect(graph, *found[0], link.static)
    return len(found) == 1
